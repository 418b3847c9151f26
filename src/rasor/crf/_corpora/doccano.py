"""doccano's JSON Lines: a text a line, with the character offsets of its entities."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import msgspec

from rasor._errors import RasorError, RasorWarning, first_line
from rasor._text.json_faults import json_fault
from rasor.crf._corpora.corpus import Sentence, from_text


class _Span(msgspec.Struct):
    start_offset: int
    end_offset: int
    label: str | int


_Spans = list[tuple[int, int, str | int] | _Span] | None


class _Record(msgspec.Struct):
    """The keys of doccano's several versions."""

    text: str | None = None
    data: str | None = None
    label: _Spans = None
    labels: _Spans = None
    entities: _Spans = None
    annotations: _Spans = None


def read_doccano(lines: list[str], source: str) -> Iterator[Sentence]:
    records = [(number, _record(line, source, number)) for number, line in enumerate(lines, 1) if line.strip()]
    labelled = any(spans is not None for _, (_, spans) in records)
    changes: dict[str, list[int]] = {}
    for number, (text, spans) in records:
        sentence = from_text(text, number)
        if labelled:
            if spans is None:
                raise RasorError(f'{source}, line {number}: there is no "label", unlike other lines; give [] for none')
            labels, notes = _token_labels(sentence, spans)
            sentence.rows = [(*row, label) for row, label in zip(sentence.rows, labels, strict=True)]
            for note in notes:
                changes.setdefault(note, []).append(number)
        yield sentence
    for note, numbers in changes.items():
        warnings.warn(f"{source}, line {numbers[0]}: {note} ({len(numbers)} in the file)", RasorWarning, stacklevel=2)


def _record(line: str, source: str, number: int) -> tuple[str, list[tuple[int, int, str]] | None]:
    where = f"{source}, line {number}"
    expected = 'write each line as {"text": "...", "label": [[start, end, "TYPE"]]}'
    try:
        record = msgspec.json.decode(line, type=_Record, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(
            f"{json_fault(line, source, number) or f'{where}: {first_line(error)}'}; {expected}"
        ) from error
    text = record.data if record.text is None else record.text
    if text is None:
        raise RasorError(f'{where}: there is no "text"; {expected}')
    given = [spans for spans in (record.label, record.labels, record.entities, record.annotations) if spans is not None]
    spans = []
    for span in (span for spans_of_key in given for span in spans_of_key):
        start, end, name = msgspec.structs.astuple(span) if isinstance(span, _Span) else span
        if not (0 <= start < end <= len(text) and text[start:end].strip() and str(name).strip()):
            raise RasorError(
                f"{where}: [{start}, {end}, {name!r:.40}] is not a labelled part of a text of {len(text)} characters; "
                "mend the span"
            )
        spans.append((start, end, " ".join(str(name).split())))
    return text, spans if given else None


def _token_labels(sentence: Sentence, spans: list[tuple[int, int, str]]) -> tuple[list[str], list[str]]:
    """IOB2 labels, and a note for each span that they cannot express."""
    starts, ends = [start for start, _ in sentence.spans], [end for _, end in sentence.spans]
    labels, notes = ["O"] * len(starts), []
    for start, end, name in sorted(set(spans), key=lambda span: (span[0] - span[1], span)):
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if any(label != "O" for label in labels[first:stop]):
            notes.append("a span that overlaps one at least as long is left out")
        elif first < stop:
            labels[first:stop] = [f"B-{name}", *[f"I-{name}"] * (stop - first - 1)]
            if starts[first] < start or ends[stop - 1] > end:
                notes.append("a span that cuts a word is widened to the whole word")
    return labels, notes
