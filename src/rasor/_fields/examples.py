"""Checked documents, from a table as a person saved it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from rasor._data import extracted
from rasor._data.answers import ShapeError, as_text, typed_value
from rasor._data.cells import plain_name, unguarded
from rasor._data.columns import Columns
from rasor._data.sources import read_records
from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._fields.copying import Typed, means_nothing
from rasor._fields.fields import Field
from rasor._fields.lessons import Cells
from rasor._fields.locating import Locator
from rasor._fields.reading import Input, identity
from rasor._fields.row_tables import documents_of, is_flat, path_of, saved_rows, title_of
from rasor._values.types import NUMERIC

GivenExamples = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

# How a spreadsheet saves a date whose cell has lost its format, and a number that is too wide for its column.
_DAY_COUNT, _DAY_ZERO = re.compile(r"[2-6][0-9]{4}(\.[0-9]+)?"), date(1899, 12, 30)
_GARBLED_MARK = "\ufeff".encode().decode("cp1252")
_WITH_EXPONENT = re.compile(r"-?[0-9]([.,][0-9]+)?[eE][-+][0-9]{1,2}")


class CheckedRow(NamedTuple):
    document: Input
    cells: Cells
    place: str  # in its table, for messages
    pages: range | None = None

    @property
    def identity(self) -> str:
        return identity(self.document, self.pages)


class Examples(NamedTuple):
    rows: list[CheckedRow]
    warnings: list[str]


class Header(Columns):
    """That of a table of examples has `source` and at least one of the fields."""

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__()
        self._fields = [of.name for of in fields]
        self._titles = {plain_name(title_of(of)) for of in fields if of.columns}
        self.names: tuple[object, ...] = ()  # of the last header that was found

    def _match(self, names: tuple[object, ...]) -> dict[str, int]:
        wanted = map(plain_name, [extracted.SOURCE, extracted.mark_column(self._fields), *self._fields])
        plain = [plain_name(unguarded(str(name))) for name in names]
        return {f"column {name}": plain.index(name) for name in wanted if name in plain}

    def skips(self, title: str, first_row: Sequence[object]) -> bool:
        return plain_name(title) in self._titles or super().skips(title, first_row)

    def lacking(self, names: tuple[object, ...]) -> str | None:
        plain = {plain_name(unguarded(str(name))) for name in names}
        if any(name.startswith(_GARBLED_MARK) for name in plain):
            return "garbled letters, since it was opened in the wrong encoding; open the original as UTF-8"
        if extracted.SOURCE not in plain:
            return f"no column named {extracted.SOURCE}; give that name to the column that names each row's document"
        if plain.isdisjoint(map(plain_name, self._fields)):
            return f"no column for any of the fields; give its columns their names ({', '.join(self._fields[:8])})"
        self.names = names
        return None


def folders_of(given: GivenExamples) -> list[Path]:
    """Where its relative sources may count from."""
    return extracted.source_folders(Path(given)) if isinstance(given, str | os.PathLike) else [Path()]


def read_examples(given: GivenExamples, fields: Sequence[Field], locator: Locator, split: bool = False) -> Examples:
    if isinstance(given, Mapping) or not isinstance(given, os.PathLike | Iterable):
        raise RasorError(f"the examples are a {type(given).__name__}; give a table's path, or a list of its rows")
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else "the examples"
    rows, names = dict(_rows(given, name, fields)), [of.name for of in fields]
    mark, warnings = plain_name(extracted.mark_column(names)), []
    has_marks = any(mark in row for row in rows.values())
    if not has_marks and any(plain_name(extracted.READ_WITH) in row for row in rows.values()):
        raise RasorError(extracted.no_marks(name))  # or rasor's own guesses would be copied as checked
    if isinstance(given, str | os.PathLike) and is_flat(Path(given)):
        for of in (of for of in fields if of.columns):
            warnings += _add_rows(Path(given), of, list(rows.values()), locator, split)
    found = locator.find(row[extracted.SOURCE] for row in rows.values() if isinstance(row[extracted.SOURCE], str))
    merged: dict[str, CheckedRow] = {}
    missing = []
    for place, row in rows.items():
        try:
            cells = _checked_cells({mark: None} | row if has_marks else row, fields)
            if not split and extracted.was_split(row):
                raise ShapeError("the table has a row for each document of a file; add --split, as when it was written")
            pages = extracted.pages_in(row) if split and cells else None
        except ShapeError as error:
            raise RasorError(f"{place}: {error}") from None
        source = row[extracted.SOURCE]
        document = found[source] if isinstance(source, str) else source
        if not cells:
            continue
        if isinstance(document, str):
            missing.append(f"{place}: {document}")
        else:
            _merge(merged, CheckedRow(document, cells, place, pages))
    _require_apart(merged.values())
    if not merged:
        raise RasorError(missing[0] if missing else extracted.none_marked(name) if has_marks else f"{name} has no rows")
    return Examples(list(merged.values()), warnings + [f"{each}; until then the row is left out" for each in missing])


def _add_rows(table: Path, of: Field, rows: list[dict[str, Any]], locator: Locator, split: bool) -> list[str]:
    """A `rows` field's cell only counts them, and they stand in their own sheet or file. Returns any warning."""
    name, saved = plain_name(of.name), saved_rows(table, of, locator, split)
    is_lost = saved is None and any(name in row for row in rows)
    for row, document in zip(rows, documents_of(rows, locator, split), strict=True):
        if saved is not None and (name in row or document in saved):
            row[name] = saved.get(document, [])
        else:
            row.pop(name, None)
    return [f"the rows of {of.name} are missing from {path_of(table, of)}, so they teach nothing"] * is_lost


def _rows(given: GivenExamples, name: str, fields: Sequence[Field]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row that names a document, with its place. Others are totals or notes."""
    header, number = Header(fields), 0
    for record in read_records(given, header):
        for value in record.value if isinstance(record.value, list) else [record.value]:
            number += 1
            place = f"{name}, {record.place if record.place and value is record.value else f'row {number}'}"
            if record.fault or not isinstance(value, Mapping):
                raise RasorError(f"{place}: {record.fault or 'it is no row; give each as names with their values'}")
            row = extracted.by_plain_name(dict.fromkeys(header.names) | dict(value))  # CSV may omit the last cells
            if lacking := Header(fields).lacking(tuple(row)):
                raise RasorError(f"{place} has {lacking}")
            source = row[extracted.SOURCE]
            if not isinstance(source, Document):
                row[extracted.SOURCE] = source = source if isinstance(source, str) else _source_text(source, place)
            if isinstance(source, Document) or source.strip():
                yield place, row


def _source_text(source: object, place: str) -> str:
    try:
        return os.fspath(source) if isinstance(source, Path) else as_text(source, extracted.SOURCE)
    except ShapeError as error:
        raise RasorError(f"{place}: {error}; give the document's path") from None


def _checked_cells(row: Mapping[str, Any], fields: Sequence[Field]) -> Cells:
    checked = extracted.checked_among(row, [of.name for of in fields])
    cells = {of.name: typed_items(_held(row, of), of) for of in fields if of.name in checked}
    has_failed = plain_name(extracted.READ_WITH) in row and extracted.cell_text(row.get(extracted.ERROR))
    return {} if has_failed and not any(cells.values()) else cells


def _held(row: Mapping[str, Any], of: Field) -> Any:
    """Parquet holds a date or an amount with two readings as null, and its words in the quote."""
    value, score, quote = (row.get(plain_name(of.name) + part) for part in ("", "score", "quote"))
    is_as_written = row.get(plain_name(of.name + extracted.AS_READ), "") is None
    return quote if value is None and is_as_written and score is not None else value


def typed_items(cell: Any, of: Field) -> list[Any]:
    """What a cell holds. The items of a list each have a line."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if of.columns:
        return _typed_rows([] if cell in (None, "") else cell, of)
    if isinstance(cell, str) and of.settings.many:
        cell = unguarded(cell).splitlines()
    items = [_typed(each, of) for each in (cell if isinstance(cell, list | tuple) else [cell])]
    items = [each for each in items if each != "" and not (of.judged_kind and means_nothing(of, each))]
    if len(items) > 1 and not of.settings.many:
        raise ShapeError(f"{of.name} holds a list; give one value, or set many = true")
    return items


def _typed_rows(rows: Any, of: Field) -> list[dict[str, Typed]]:
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
        raise ShapeError(f"{of.name} holds no rows; give a list, with an object of names and values for each row")
    typed = (
        {each.name: cell for each in of.columns for cell in typed_items(row.get(plain_name(each.name)), each)}
        for row in map(extracted.by_plain_name, rows)
    )
    return list(filter(None, typed))


def _typed(cell: Any, of: Field) -> Typed:
    typed = typed_value(cell)
    held = typed.value if typed else cell
    if of.type_name == "date" and _DAY_COUNT.fullmatch(str(held).strip()):
        return _DAY_ZERO + timedelta(int(float(str(held))))
    if of.type_name in NUMERIC and isinstance(held, str) and _WITH_EXPONENT.fullmatch(held.strip()):
        return Decimal(held.replace(",", "."))
    if isinstance(held, date) and of.type_name == "date":
        return held.date() if isinstance(held, datetime) else held
    if typed and isinstance(held, int | float) and of.type_name in NUMERIC:
        number = Decimal(f"{held:.15g}" if isinstance(held, float) else held)  # a sum in a spreadsheet ends in noise
        return (number * 100).normalize() + 0 if typed.number_format.endswith("%") else number
    if isinstance(held, Decimal) and of.type_name in NUMERIC:
        return held
    is_long_number = typed and typed.number_format == "General" and isinstance(held, int | float) and abs(held) >= 1e11
    if typed and not of.type and not is_long_number:
        return typed
    return " ".join(extracted.cell_text(held if is_long_number else cell).split())


def _require_apart(rows: Iterable[CheckedRow]) -> None:
    parts = sorted((identity(row.document), row.pages.start, row.pages.stop, row.place) for row in rows if row.pages)
    for (file, _, end, place), (next_file, start, _, next_place) in pairwise(parts):
        if file == next_file and start < end:
            raise RasorError(f"{next_place} shares a page with {place}; give each page to one checked row")


def _merge(merged: dict[str, CheckedRow], row: CheckedRow) -> None:
    """A document that counted twice would vouch for itself when it is left out."""
    first = merged.setdefault(row.identity, row)
    if differing := [name for name, typed in row.cells.items() if first.cells.get(name, typed) != typed]:
        raise RasorError(f"{row.place} gives another {differing[0]} for the document of {first.place}; keep one row")
    merged[row.identity] = first._replace(cells={**first.cells, **row.cells})
