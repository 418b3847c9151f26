"""The JSON that doccano, Label Studio, Prodigy and spaCy write for entities, and spaCy's binary files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from rasor._errors import RasorError, first_line, require_extra
from rasor._text.files import json_fault, open_bytes, require_small_enough
from rasor.crf._corpora.corpus import Mark
from rasor.crf._corpora.records import Notes, Record

_EXPECTED = 'write each line as {"text": "...", "label": [[start, end, "TYPE"]]}'
_SPAN_KEYS = ("label", "labels", "entities", "annotations", "spans", "ents")
_SPAN_NAMES = {"start_offset": "start", "end_offset": "end"}


class _Span(msgspec.Struct):
    start: int
    end: int
    label: str | int | None = None
    labels: list[str] = []
    type: str = ""  # as a tagger gives it
    text: str | None = None


class _Result(msgspec.Struct):
    value: dict[str, Any] = {}


class _Annotation(msgspec.Struct):
    """One person's work on a task of Label Studio."""

    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


def read_json_records(lines: list[str], source: str, notes: Notes | None) -> Iterator[Record]:
    """With no `notes`, only the texts are wanted."""
    for number, where, item in _items(lines, source):
        try:
            yield _record(number, where, item, notes)
        except msgspec.ValidationError as error:
            raise RasorError(f"{where}: {first_line(error)}; {_EXPECTED}") from error


def read_pairs(pairs: Iterable[Any], notes: Notes) -> Iterator[Record]:
    for number, pair in enumerate(pairs):
        try:
            item = msgspec.to_builtins(pair, enc_hook=_plain)
            yield _record(number, f"example {number}", msgspec.json.decode(msgspec.json.encode(item)), notes)
        except (msgspec.ValidationError, RasorError, TypeError, ValueError, RecursionError) as error:
            raise RasorError(f"example {number} is {pair!r:.80}; give (text, [(start, end, type), ...])") from error


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as NumPy's numbers and arrays have
        raise TypeError(type(value).__name__)
    return value.tolist()


def read_spacy(path: Path) -> Iterator[Record]:
    require_extra("spacy", "spacy")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    require_small_enough(path)
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        docs = list(DocBin().from_bytes(content).get_docs(Vocab()))
    except Exception as error:  # spaCy passes on whatever its decoders raise
        raise RasorError(f"{path} is not a DocBin of spaCy ({first_line(error)}); write it again") from error
    for number, doc in enumerate(docs, 1):
        spans = doc.ents or doc.spans.get("sc", ())  # where its span categoriser keeps them
        marks = [Mark(span.start_char, span.end_char, span.label_) for span in spans]
        is_labelled = marks or doc.has_annotation("ENT_IOB") or "sc" in doc.spans
        yield Record(number, f"{path}, record {number}", doc.text, marks if is_labelled else None)


def _items(lines: list[str], source: str) -> Iterator[tuple[int, str, Any]]:
    """The file is one JSON list, or has a record on each line."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if (len(filled) > 1 and filled[0][1].rstrip().endswith(("}", "]"))) or _starts_like_lines(filled):
        yield from ((number, f"{source}, line {number}", _decoded(line, source, number)) for number, line in filled)
        return
    whole = _decoded("\n".join(lines), source, 1) if filled else []
    if isinstance(whole, dict) and "classes" in whole and isinstance(whole.get("annotations"), list):
        whole = [pair for pair in whole["annotations"] if pair]  # spaCy's annotation tools write null for a gap
    if not isinstance(whole, list) or (whole and isinstance(whole[0], str)):
        yield filled[0][0], f"{source}, line {filled[0][0]}", whole
        return
    yield from ((number, f"{source}, record {number}", item) for number, item in enumerate(whole, 1))


def _starts_like_lines(filled: list[tuple[int, str]]) -> bool:
    """Even if the first line is cut short."""
    return len(filled) > 1 and all(line.startswith('{"') for _, line in filled[:2])


def _decoded(text: str, source: str, line: int) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        fault = json_fault(text, source, line) or f"{source}, line {line}: {first_line(error)}"
        raise RasorError(f"{fault}; {_EXPECTED}") from error


def _record(number: int, where: str, item: Any, notes: Notes | None) -> Record:
    if isinstance(item, list) and len(item) == 2:  # spaCy's (text, {"entities": ...}), or our own pair
        item = {"text": item[0], **(item[1] if isinstance(item[1], dict) else {"entities": item[1]})}
    fields = msgspec.convert(item, dict[str, Any])
    is_task = isinstance(fields.get("data"), dict)
    text = _task_text(fields["data"]) if is_task else fields.get("text", fields.get("data"))
    if not isinstance(text, str):
        raise RasorError(f'{where}: there is no "text"; {_EXPECTED}')
    spans = None if notes is None else _task_spans(fields, where, notes) if is_task else _flat_spans(fields)
    if notes and spans and not all(map(_has_type, spans)):
        notes.add(where, "a region that has no label is left out")
        spans = list(filter(_has_type, spans))
    found = [(Mark(span.start, span.end, name), span.text) for span in map(_span, spans or ()) for name in _types(span)]
    marks = None if spans is None else [mark for mark, _ in found]
    return Record(number, where, text, marks, tuple(quote for _, quote in found), fields.get("id"))


def _flat_spans(fields: dict[str, Any]) -> list[Any] | None:
    if fields.get("answer") in ("reject", "ignore"):  # Prodigy's verdict on the whole record
        return None
    keys = [key for key in _SPAN_KEYS if fields.get(key) is not None]
    if "annotation_id" in fields:  # Label Studio's JSON-MIN, in which the project names the key
        keys = [key for key, value in fields.items() if isinstance(value, list) and any(map(_is_span, value))]
    elif "spans" in keys or "ents" in keys:  # beside these, "label" is the whole text's
        keys = [key for key in keys if isinstance(fields[key], list) and (key != "spans" or "ents" not in keys)]
    if not keys and fields.get("answer") != "accept" and not fields.get("annotation_id"):
        return None
    return [span for key in keys for span in msgspec.convert(fields[key], list[Any])]


def _is_span(value: Any) -> bool:
    return isinstance(value, dict) and "end" in value


def _has_type(span: Any) -> bool:
    return not isinstance(span, dict) or any(span.get(key) not in (None, []) for key in ("label", "labels", "type"))


def _task_text(data: dict[str, Any]) -> Any:
    texts = [value for value in data.values() if isinstance(value, str)]
    return data.get("text", texts[0] if len(texts) == 1 else None)


def _task_spans(task: dict[str, Any], where: str, notes: Notes) -> list[Any] | None:
    annotations = msgspec.convert(task.get("annotations") or [], list[_Annotation])
    finished = sorted((each for each in annotations if not each.was_cancelled), key=lambda each: each.ground_truth)
    if len(finished) > 1:
        notes.add(where, "a task has several annotations, and only its ground truth, or else its last, is used")
    return [result.value for result in finished[-1].result if "end" in result.value] if finished else None


def _span(span: Any) -> _Span:
    if isinstance(span, dict):
        return msgspec.convert({_SPAN_NAMES.get(key, key): value for key, value in span.items()}, _Span, strict=False)
    return _Span(*msgspec.convert(span, tuple[int, int, str | int], strict=False))


def _types(span: _Span) -> list[str]:
    return [" ".join(name.split()) for name in span.labels or [span.type if span.label is None else str(span.label)]]
