"""From a file or a Python object to a stream of records, whatever they hold."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from rasor._data import tables
from rasor._data.columns import Columns
from rasor._data.tables import Record
from rasor._errors import RasorError, first_line
from rasor._text import files

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Mapping[str, Any]

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_UNREAD_SUFFIXES = (".xls", ".ods", ".numbers", ".arrow", ".zip")
_SPACE = re.compile(r"\s*")


def source_name(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the data"


def read_records(source: Source, columns: Columns, any_size: bool = False) -> Iterator[Record]:
    """`any_size` lifts the limit from files that are read a row at a time, unless they are packed."""
    if isinstance(source, str | os.PathLike):
        return _file_records(Path(source), columns, any_size)
    if hasattr(source, "iterrows"):  # a pandas DataFrame
        source = source.astype(object).where(source.notna(), None).to_dict("records")  # type: ignore[union-attr]
    if isinstance(source, Mapping):
        if source and all(hasattr(split, "column_names") for split in source.values()):
            raise RasorError(f"the data has several splits; give one of them: {', '.join(source)}")
        return iter([Record("", source)])
    if not isinstance(source, Iterable):
        raise RasorError(f"the data is of type {type(source).__name__}; give a path, a list of records or a Dataset")
    return (Record(f"row {number}", value) for number, value in enumerate(source, 1))


def _file_records(path: Path, columns: Columns, any_size: bool) -> Iterator[Record]:
    suffix = files.format_suffix(path)
    if suffix in _UNREAD_SUFFIXES:
        raise RasorError(f"cannot read {suffix} files such as {path}; save the data as xlsx, CSV, JSON or Parquet")
    if files.is_gzipped(path) or not any_size:
        files.require_small_enough(path)
    if suffix in (".xlsx", ".xlsm"):
        return tables.sheet_records(path, columns)
    if suffix in (".parquet", ".pq"):
        return tables.parquet_records(path, any_size)
    lines = files.read_lines(path)
    blanks, first = next(((number, line) for number, line in enumerate(lines) if not line.isspace()), (0, ""))
    if suffix in _JSON_SUFFIXES or (suffix not in _TABLE_SUFFIXES and first.lstrip().startswith(("{", "["))):
        return _json_records(first, lines, blanks + 1, path)
    return tables.delimited_records(chain(("\n" for _ in range(blanks)), [first], lines), str(path), columns)


def _json_records(first: str, rest: Iterator[str], start: int, path: Path) -> Iterator[Record]:
    """JSON Lines if the first line is a whole value, whatever the file's name; otherwise one text."""
    try:
        values = _json_values(first, start, path)
    except RasorError:
        pieces, size = [first], len(first)
        for line in rest:
            pieces.append(line)
            files.require_within_limit(size := size + len(line), str(path))
        yield from _json_values("".join(pieces), start, path)
        return
    later = ((number, line) for number, line in enumerate(rest, start + 1) if not line.isspace())
    second = next(later, None)
    if second is None:
        yield from values
        return
    yield from (record._replace(place=f"line {start}") for record in values)
    for number, line in chain([second], later):
        yield from (record._replace(place=f"line {number}") for record in _json_values(line, number, path))


def _json_values(text: str, line: int, path: Path) -> list[Record]:
    """The values that follow one another in a text, which starts at this line of the file."""
    values, end = [], 0
    try:
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = json.JSONDecoder().raw_decode(text, start)
            values.append(value)
    except RecursionError as error:
        raise RasorError(f"{path} is nested too deeply to be labelled data; check the file") from error
    except ValueError as error:
        rest = text[end:].replace("NaN", "0.0")  # pandas writes it, and it is read
        fault = files.json_fault(rest, path, line + text.count("\n", 0, end))
        raise RasorError(fault or f"{path} is not valid JSON ({first_line(error)}); check the file") from error
    return [Record(f"value {number}" if len(values) > 1 else "", value) for number, value in enumerate(values, 1)]
