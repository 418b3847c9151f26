"""Predictions as the official `{"id": "answer"}`, or with offsets and scores as JSON Lines, CSV or TSV."""

import csv
import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from rasor._data.cells import spreadsheet_text, unguarded
from rasor._errors import RasorError, first_line
from rasor._outputs import Output
from rasor._text.files import format_suffix, is_gzipped, json_fault, read_json, read_lines, require_small_enough

_LINES = (".jsonl", ".ndjson")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_UNWRITTEN = (".xlsx", ".xls", ".parquet")


class Prediction(NamedTuple):
    id: str
    question: str
    answer: str = ""
    start: int | None = None
    end: int | None = None
    score: float | None = None


class _Line(msgspec.Struct):
    id: str | int
    answer: str


def require_known_format(path: Path) -> None:
    if format_suffix(path) in _UNWRITTEN:
        raise RasorError(f"predictions cannot be written as {format_suffix(path)}; end --out in .csv, .jsonl or .json")


def write_predictions(predictions: Iterable[Prediction], output: Output) -> None:
    """One at a time, in the format that the file's name asks for."""
    suffix = format_suffix(output.path)
    encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"  # Excel needs the mark to read UTF-8
    opener = gzip.open if is_gzipped(output.path) else open
    with output.writing() as scratch, opener(scratch, "wt", encoding=encoding, newline="") as stream:
        if suffix in _SEPARATORS:
            table = csv.writer(stream, delimiter=_SEPARATORS[suffix], quoting=csv.QUOTE_NONNUMERIC)
            table.writerow(Prediction._fields)
            table.writerows([*map(spreadsheet_text, row[:3]), *row[3:]] for row in predictions)
        elif suffix in _LINES:
            stream.writelines(f"{json.dumps(row._asdict(), ensure_ascii=False)}\n" for row in predictions)
        else:
            _write_official(predictions, stream)


def _write_official(predictions: Iterable[Prediction], stream: IO[str]) -> None:
    stream.write("{")
    for number, row in enumerate(predictions):
        stream.write(f"{',' if number else ''}\n {json.dumps({row.id: row.answer}, ensure_ascii=False)[1:-1]}")
    stream.write("\n}\n")


def read_predictions(path: Path) -> dict[str, str]:
    suffix = format_suffix(path)
    if suffix not in (*_LINES, *_SEPARATORS):
        return read_json(path, dict[str, str], 'a predictions file, {"id": "answer"}')
    require_small_enough(path)
    lines = read_lines(path)
    try:
        if suffix in _LINES:
            rows = [_json_line(line, number, path) for number, line in enumerate(lines, 1) if not line.isspace()]
            return {str(row.id): row.answer for row in rows}
        cells = [msgspec.convert(row, _Line) for row in csv.DictReader(lines, delimiter=_SEPARATORS[suffix])]
        return {unguarded(str(row.id)): unguarded(row.answer) for row in cells}
    except (msgspec.DecodeError, csv.Error, RecursionError) as error:
        raise RasorError(f"{path} is not a predictions file ({first_line(error)}); give one from predict") from error


def _json_line(line: str, number: int, path: Path) -> _Line:
    try:
        return msgspec.json.decode(line, type=_Line)
    except msgspec.DecodeError as error:
        if fault := json_fault(line, path, number):
            raise RasorError(fault) from error
        raise
