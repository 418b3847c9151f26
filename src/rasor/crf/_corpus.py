"""Files of token sequences: CoNLL columns, CoNLL-U, seq.in with seq.out, doccano's JSON Lines, and raw text."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from rasor._errors import RasorError, RasorWarning, first_line
from rasor._text.files import read_text
from rasor.crf._text import split_lines, tokenize

CONLLU_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_SUFFIXES = {".conllu": "conllu", ".jsonl": "doccano", ".ndjson": "doccano", ".json": "doccano"}
_COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio")
_FIELD = re.compile(r"[^ \t]+")  # not str.split: a no-break space can be a token, or part of one
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")
_QUOTED_ROW = re.compile(r'"[^\t]*"(?:\t"[^\t]*")+')
_SETTING = re.compile(r"#\s*[\w.]+(?: \w+)? = ")
_HEADER = re.compile(r"(words?|tokens?|form)\s(.*\s)?(labels?|(\w+_)?tags?|ner|u?pos|chunk|bio|iob)", re.IGNORECASE)


@dataclass
class Sentence:
    rows: list[tuple[str, ...]]  # each token's columns, the word first
    lines: list[int]  # each token's line in the file
    text: str | None = None  # where the tokens were cut from a text
    spans: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Corpus:
    source: str  # the file that holds the labels
    format: str
    sentences: list[Sentence]

    @property
    def width(self) -> int:
        return next((len(sentence.rows[0]) for sentence in self.sentences if sentence.rows), 0)


class Expected(NamedTuple):
    """What a model would find in a file of columns."""

    labels: Collection[str]
    width: int


def read_corpus(path: Path, format: str = "auto", expected: Expected | None = None) -> Corpus:
    """`expected` is given where the file may also be raw text."""
    if path.is_dir():
        return _read_folder(path)
    if path.name in ("seq.in", "seq.out") and format == "auto":
        return _read_folder(path.parent)
    lines = split_lines(read_text(path))
    if format == "auto":
        format = _guess_format(path, lines, expected)
    readers = {"conll": _columns, "conllu": _conllu, "doccano": _doccano, "text": _raw_lines}
    return Corpus(str(path), format, list(readers[format](lines, str(path))))


def from_text(text: str, line: int = 1) -> Sentence:
    spans = tokenize(text)
    return Sentence([(text[start:end],) for start, end in spans], [line] * len(spans), text, spans)


def _guess_format(path: Path, lines: list[str], expected: Expected | None) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    filled = [line for line in lines if line.strip() and not line.startswith("#")][:200]
    if filled and re.match(r'\s*\{\s*"', filled[0]):
        return "doccano"
    if filled and _CONLLU_ROW.fullmatch(filled[0]):
        return "conllu"
    if expected is None or suffix in _COLUMN_SUFFIXES or not filled:
        return "conll"
    rows = [line.split() for line in filled]
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    # Not labels such as ".", with which raw text ends too.
    labelled = sum(len(row) > 1 and row[-1] in expected.labels and row[-1][-1].isalnum() for row in rows)
    in_blocks = 1 < sum(1 for _ in _blocks(lines[:200])) < len(rows) / 2
    is_table = count >= 0.8 * len(rows) and (width == expected.width or in_blocks)
    return "conll" if is_table or 2 * labelled > len(rows) else "text"


def _raw_lines(lines: list[str], source: str) -> Iterator[Sentence]:
    return (from_text(line, number) for number, line in enumerate(lines, 1) if line.strip())


def _blocks(lines: list[str]) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*lines, ""], 1):
        line = line.strip(" \t")
        if line.strip() and not line.upper().startswith("-DOCSTART-"):
            block.append((number, line))
        elif block:
            yield block
            block = []


def _columns(lines: list[str], source: str) -> Iterator[Sentence]:
    blocks = list(_blocks(lines))
    if blocks and _HEADER.fullmatch(blocks[0][0][1]):
        warnings.warn(
            f"{source}, line {blocks[0].pop(0)[0]}: read as a header, not a token", RasorWarning, stacklevel=2
        )
    filled = [line for block in blocks for _, line in block if not line.startswith("#")]
    # Spaces and tabs both part columns, as in CRF++, unless only the tabs give every line the same number.
    widths = Counter(len(_FIELD.findall(line)) for line in filled)
    tabbed = len(widths) > 1 and 2 * sum("\t" in line for line in filled) > len(filled)

    quoted = bool(filled) and all(_QUOTED_ROW.fullmatch(line) for line in filled)

    def split(line: str) -> tuple[str, ...]:
        if quoted:  # a spreadsheet's "quote all"; otherwise a quotation mark is a token like any other
            return tuple(cell.replace('""', '"') for cell in line[1:-1].split('"\t"'))
        if tabbed and "\t" in line:
            return tuple(cell.strip(" ") for cell in line.split("\t") if cell.strip(" "))
        return tuple(_FIELD.findall(line))

    usual = Counter(len(split(line)) for line in filled).most_common(1)
    for block in blocks:
        sentence = Sentence([], [])
        for number, line in block:
            row = split(line)
            width = usual[0][0] if usual else len(row)
            # "#" is also a token, so a comment must stand above its sentence and not look like a row.
            if not sentence.rows and (_SETTING.match(line) or (line.startswith("# ") and len(row) != width)):
                continue
            if len(row) != width:
                raise RasorError(
                    f"{source}, line {number}: {line!r:.60} has {len(row)} columns where the other lines have {width}; "
                    "mend or remove the line"
                )
            sentence.rows.append(row)
            sentence.lines.append(number)
        if sentence.rows:
            yield sentence


def _conllu(lines: list[str], source: str) -> Iterator[Sentence]:
    for block in _blocks(lines):
        sentence = Sentence([], [])
        for number, line in block:
            if line.startswith("#"):
                continue
            if not _CONLLU_ROW.fullmatch(line):
                raise RasorError(
                    f"{source}, line {number}: {line!r:.60} is not CoNLL-U; give a number and nine more columns, "
                    "parted by tabs"
                )
            word_number, *row = line.split("\t")
            if word_number.isdigit():  # not a multi-word token (1-2) or an empty node (1.1)
                if int(word_number[:9]) != len(sentence.rows) + 1:
                    raise RasorError(
                        f"{source}, line {number}: word {word_number:.9} stands where word {len(sentence.rows) + 1} "
                        "should; put a blank line between sentences, and only there"
                    )
                sentence.rows.append(tuple(row))
                sentence.lines.append(number)
        if sentence.rows:
            yield sentence


def _read_folder(folder: Path) -> Corpus:
    paths = [folder / "seq.in", folder / "seq.out"]
    if not paths[0].is_file():
        raise RasorError(f"{folder} has no seq.in: name a data file, or a folder with seq.in and seq.out")
    paths = paths if paths[1].exists() else paths[:1]
    files = [split_lines(read_text(path)) for path in paths]
    sentences = []
    for number, lines in enumerate(zip_longest(*files, fillvalue=""), 1):
        columns = [_FIELD.findall(line) for line in lines]
        if len(columns[0]) != len(columns[-1]):
            raise RasorError(
                f"{paths[-1]}, line {number}: {len(columns[-1])} labels for the {len(columns[0])} words of that line "
                "in seq.in; give one label a word"
            )
        if columns[0]:
            sentences.append(Sentence(list(zip(*columns, strict=True)), [number] * len(columns[0])))
    return Corpus(str(paths[-1]), "folder", sentences)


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


def _doccano(lines: list[str], source: str) -> Iterator[Sentence]:
    records = [
        (number, _record(line, f"{source}, line {number}")) for number, line in enumerate(lines, 1) if line.strip()
    ]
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


def _record(line: str, where: str) -> tuple[str, list[tuple[int, int, str]] | None]:
    expected = 'write each line as {"text": "...", "label": [[start, end, "TYPE"]]}'
    try:
        record = msgspec.json.decode(line, type=_Record, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(f"{where}: {first_line(error)}; {expected}") from error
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
