"""Tells a data file's format, and hands it to that format's reader."""

import os
import re
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from rasor._errors import warn_user
from rasor._text.files import format_suffix, read_stream, read_text
from rasor.crf._corpora.conll import read_conll, with_tabs
from rasor.crf._corpora.conllu import CONLLU_ROW, read_conllu
from rasor.crf._corpora.corpus import Corpus, from_text, split_blocks
from rasor.crf._corpora.exports import read_json_records, read_spacy
from rasor.crf._corpora.folder import FOLDER_FILES, read_folder
from rasor.crf._corpora.marked import corpus_of, texts_of
from rasor.crf._corpora.offsets import recounted
from rasor.crf._corpora.records import Notes
from rasor.crf._text import TextRules, split_lines

_SUFFIXES = {".conllu": "conllu", ".jsonl": "doccano", ".ndjson": "doccano", ".json": "doccano"}
_COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\[\s*"|\{\s*"))')
_CLOSED_SENTENCE = re.compile(r"\w[.!?]['\"’”]?$")


class Expected(NamedTuple):
    """What a model would find in a file of columns."""

    labels: Collection[str]
    width: int


def read_corpus(
    path: Path,
    format: str = "auto",
    expected: Expected | None = None,
    *,
    rules: TextRules | None = None,
    trains: bool = False,
    encoding: str | None = None,
) -> Corpus:
    """`expected` is given where the file is to be tagged, and so may be raw text. `rules` are a model's."""
    rules, notes, source = rules or TextRules(), Notes(), "standard input" if str(path) == "-" else str(path)
    is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib's raises on a name that is too long)
    if is_folder or (path.name in FOLDER_FILES and format == "auto"):
        return read_folder(path if is_folder else path.parent, rules, encoding)
    if format_suffix(path) == ".spacy":
        records = list(read_spacy(path))
        return texts_of(records, source, rules) if expected else corpus_of(records, source, rules, trains, notes)
    is_piped = str(path) == "-"
    text = read_stream(sys.stdin.buffer, source, encoding=encoding) if is_piped else read_text(path, encoding=encoding)
    lines = split_lines(text)
    format = _guess_format(path, source, lines, expected) if format == "auto" else format
    if format == "text":
        sentences = [from_text(line, rules, number) for number, line in enumerate(lines, 1) if line.strip()]
        return Corpus(source, format, sentences, rules)
    if format in ("conll", "conllu"):
        return Corpus(source, format, list((read_conll if format == "conll" else read_conllu)(lines, source)), rules)
    records = list(read_json_records(lines, source, None if expected else notes))
    if expected:
        return texts_of(records, source, rules)
    return corpus_of(recounted(records, notes), source, rules, trains, notes)


def _guess_format(path: Path, source: str, lines: list[str], expected: Expected | None) -> str:
    suffix = format_suffix(path)
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    filled = [line for line in lines if line.strip() and not line.startswith("#")][:200]
    if filled and _JSON_START.match(filled[0]):
        return "doccano"
    if filled and CONLLU_ROW.fullmatch(filled[0]):
        return "conllu"
    if expected is None or suffix in _COLUMN_SUFFIXES:
        return "conll"
    if not filled:  # every line starts with a hashtag
        return "text"
    rows = [line.split() for line in with_tabs(filled) if line.strip()] or [[""]]
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    # Not labels such as ".", with which raw text ends too.
    if 2 * sum(len(row) > 1 and row[-1] in expected.labels and row[-1][-1].isalnum() for row in rows) > len(rows):
        return "conll"
    in_blocks = 1 < sum(1 for _ in split_blocks(lines[:200])) < len(rows) / 2
    is_prose = 2 * sum(bool(_CLOSED_SENTENCE.search(line.strip())) for line in filled) > len(filled)
    is_unspaced = width == 1 and sum(len(list(TextRules().tokens(line))) for line in filled) > 4 * len(filled)
    if is_prose or is_unspaced or count < 0.8 * len(rows) or not (width == expected.width or in_blocks):
        return "text"
    if width != expected.width and not all("\t" in line for line in filled):
        warn_user(f"{source} is read as {width} columns; if it is raw text, add --format text")
    return "conll"
