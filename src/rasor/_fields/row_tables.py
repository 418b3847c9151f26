"""A `rows` field in a workbook or a CSV file, which hold no lists: its rows have a sheet or a file of their own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rasor._data import extracted
from rasor._data.answers import ShapeError
from rasor._data.cells import plain_name, unguarded
from rasor._data.columns import Columns
from rasor._data.sources import read_records
from rasor._errors import RasorError
from rasor._fields.doubts import Grounds, doubt
from rasor._fields.fields import Field
from rasor._fields.locating import Locator
from rasor._fields.reading import identity
from rasor._fields.records import Record, rows_of

SavedRows = dict[str, list[dict[str, Any]]]  # by each document's identity, and then by plain name

_LONGEST_TITLE = 31


def is_flat(table: Path) -> bool:
    return table.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm")


def title_of(of: Field) -> str:
    """Of its sheet, and in the name of its file."""
    return re.sub(r"""[][\\/:*?'"<>|]""", "_", of.name)[:_LONGEST_TITLE]


def path_of(table: Path, of: Field) -> Path:
    is_workbook = table.suffix.lower().startswith(".xls")
    return table if is_workbook else table.with_name(f"{table.stem}.{title_of(of)}{table.suffix}")


def row_records(record: Record, of: Field) -> Iterator[Record]:
    """Each row, as a record of the field's columns. Its number is its `id`."""
    for number, row in enumerate(rows_of(record[of.name]), 1):
        reasons = {name: doubt([cell], Grounds()) for name, cell in row.items() if cell}
        check = {name: reason for name, reason in reasons.items() if reason}
        yield replace(record, _answers=row, id=number, check=check, checked=(), warnings=())


class RowsHeader(Columns):
    def __init__(self, of: Field) -> None:
        super().__init__()
        self._of, self.is_found = of, False

    def _match(self, names: tuple[object, ...]) -> dict[str, int]:
        return {}

    def skips(self, title: str, first_row: Sequence[object]) -> bool:
        numbered = plain_name(self._of.name + extracted.ROW_NUMBER) in map(plain_name, first_row)
        return not numbered and plain_name(title) != plain_name(title_of(self._of))

    def lacking(self, names: tuple[object, ...]) -> str | None:
        plain = {plain_name(unguarded(str(name))) for name in names}
        if extracted.SOURCE not in plain or plain.isdisjoint(plain_name(each.name) for each in self._of.columns):
            wanted = ", ".join([extracted.SOURCE, *(each.name for each in self._of.columns)])
            return f"no header for the rows of {self._of.name}; name its columns {wanted}"
        self.is_found = True
        return None


def saved_rows(table: Path, of: Field, locator: Locator, split: bool) -> SavedRows | None:
    """None if the table has no sheet or file for them."""
    header, path = RowsHeader(of), path_of(table, of)
    if not is_flat(table) or not path.is_file():
        return None
    rows = []
    for record in read_records(path, header):
        if record.fault:
            raise RasorError(f"{path}, {record.place}: {record.fault}")
        rows.append(extracted.by_plain_name(record.value))
    saved: SavedRows = defaultdict(list)
    for row, key in zip(rows, documents_of(rows, locator, split), strict=True):
        saved[key].append(row)
    return dict(saved) if header.is_found else None


def documents_of(rows: Iterable[Mapping[str, Any]], locator: Locator, split: bool) -> Iterator[str]:
    """The identity of each row's document, or nothing if there is none."""
    rows = list(rows)
    sources = ["" if row.get(extracted.SOURCE) is None else str(row[extracted.SOURCE]) for row in rows]
    found = locator.find(filter(str.strip, dict.fromkeys(sources)))
    for row, source in zip(rows, sources, strict=True):
        document = found.get(source, "")
        try:
            yield "" if isinstance(document, str) else identity(document, extracted.pages_in(row) if split else None)
        except ShapeError as error:
            raise RasorError(f"a row of {source}: {error}") from None
