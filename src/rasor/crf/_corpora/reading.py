"""Tells a data file's format, and hands it to that format's reader."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from rasor._text.files import read_text
from rasor.crf._corpora.conll import read_conll
from rasor.crf._corpora.conllu import CONLLU_ROW, read_conllu
from rasor.crf._corpora.corpus import Corpus, Sentence, from_text, split_blocks
from rasor.crf._corpora.doccano import read_doccano
from rasor.crf._corpora.folder import FOLDER_FILES, read_folder
from rasor.crf._text import split_lines

_SUFFIXES = {".conllu": "conllu", ".jsonl": "doccano", ".ndjson": "doccano", ".json": "doccano"}
_COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio")


class Expected(NamedTuple):
    """What a model would find in a file of columns."""

    labels: Collection[str]
    width: int


def read_corpus(path: Path, format: str = "auto", expected: Expected | None = None) -> Corpus:
    """`expected` is given where the file may also be raw text."""
    if path.is_dir():
        return read_folder(path)
    if path.name in FOLDER_FILES and format == "auto":
        return read_folder(path.parent)
    lines = split_lines(read_text(path))
    if format == "auto":
        format = _guess_format(path, lines, expected)
    readers = {"conll": read_conll, "conllu": read_conllu, "doccano": read_doccano, "text": _raw_lines}
    return Corpus(str(path), format, list(readers[format](lines, str(path))))


def _guess_format(path: Path, lines: list[str], expected: Expected | None) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    filled = [line for line in lines if line.strip() and not line.startswith("#")][:200]
    if filled and re.match(r'\s*\{\s*"', filled[0]):
        return "doccano"
    if filled and CONLLU_ROW.fullmatch(filled[0]):
        return "conllu"
    if expected is None or suffix in _COLUMN_SUFFIXES or not filled:
        return "conll"
    rows = [line.split() for line in filled]
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    # Not labels such as ".", with which raw text ends too.
    labelled = sum(len(row) > 1 and row[-1] in expected.labels and row[-1][-1].isalnum() for row in rows)
    in_blocks = 1 < sum(1 for _ in split_blocks(lines[:200])) < len(rows) / 2
    is_table = count >= 0.8 * len(rows) and (width == expected.width or in_blocks)
    return "conll" if is_table or 2 * labelled > len(rows) else "text"


def _raw_lines(lines: list[str], source: str) -> Iterator[Sentence]:
    return (from_text(line, number) for number, line in enumerate(lines, 1) if line.strip())
