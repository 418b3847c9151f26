"""How a table's cells look in a workbook."""

import errno
import os
import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from rasor._data import extracted
from rasor._errors import RasorError, warn_user
from rasor._fields.records import Record
from rasor._fields.schema import MOST_SHEET_ROWS, Cell, Column, Schema, as_lines

_MOST_DIGITS, _MOST_CHARACTERS = 15, 32_767
_CUT = " … (cut, since a workbook's cell holds no more)"
_END = b"</worksheet>"
_FIRST_DATE = date(1900, 3, 1)
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_UNSURE, _FAILED = PatternFill("solid", fgColor="FFFFE699"), PatternFill("solid", fgColor="FFF8CBAD")


class NewSheet:
    """Of a workbook that is written a row at a time."""

    def __init__(self, book: Any, title: str, schema: Schema) -> None:
        self._sheet, self._schema, self._rows = book.create_sheet(title), schema, 0
        self._sheet.freeze_panes = "B2"
        header = [WriteOnlyCell(self._sheet) for _ in schema.columns]
        for position, (target, column) in enumerate(zip(header, schema.columns, strict=True), 1):
            put_heading(self._sheet, target, position, column)
        self._append(header)

    def add(self, record: Record) -> None:
        targets = [WriteOnlyCell(self._sheet) for _ in self._schema.columns]
        for target, column, cell in zip(targets, self._schema.columns, self._schema.cells(record), strict=True):
            put(target, column, cell)
            colour(target, column, record)
        self._append(targets)

    def _append(self, cells: list[Any]) -> None:
        if self._rows > MOST_SHEET_ROWS:
            raise RasorError(f"a sheet holds at most {MOST_SHEET_ROWS:,} rows; write CSV or Parquet")
        self._sheet.append(cells)
        self._rows += 1
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(cells))}{self._rows}"


def save(book: Any, target: Path | IO[bytes]) -> None:
    """Each sheet passes through a temporary file, whose end lxml drops without a word if the disk is full."""
    book.save(target)
    with ZipFile(target) as saved:
        for part in (part for part in saved.infolist() if part.filename.startswith("xl/worksheets/sheet")):
            with saved.open(part) as sheet:
                sheet.seek(-len(_END), os.SEEK_END)
                if sheet.read() != _END:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def put_heading(sheet: Any, target: Any, position: int, column: Column) -> None:
    put_text(target, column.name)
    target.font = Font(bold=True)
    shown = sheet.column_dimensions[get_column_letter(position)]
    shown.width = 10 if column.part in ("score", "checked", "pages", "number") else 24
    shown.hidden = column.part in (*extracted.CONSTANT_PARTS, "read_with", extracted.AS_READ)


def put(target: Any, column: Column, cell: Cell) -> None:
    if not cell:
        target.value = None
    elif len(cell) == 1 and (number_format := _number_format(cell[0], column.type_name)):
        target.value, target.quotePrefix, target.number_format = cell[0], False, number_format
    else:
        text = as_lines(cell)
        if put_text(target, text) and column.part != extracted.AS_READ:
            cause = f"the {column.name} that begins {text[:40]!r} has {len(text):,} characters, and was cut"
            warn_user(f"{cause}: a workbook's cell holds {_MOST_CHARACTERS:,}; write CSV or JSON Lines to keep all")
        target.alignment = Alignment(wrap_text=len(cell) > 1)


def put_text(target: Any, text: str) -> bool:
    """It is never a formula, even after an edit. Returns whether it had to be cut."""
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    units = text.encode("utf-16-le")  # which are what Excel counts
    is_cut = len(units) > 2 * _MOST_CHARACTERS
    target.value = units[: 2 * (_MOST_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT if is_cut else text
    target.data_type, target.quotePrefix = "s", True
    return is_cut


def colour(target: Any, column: Column, record: Record) -> None:
    """A colour that a person has given the cell stays."""
    if target.fill.fill_type and target.fill.fgColor.rgb not in (_UNSURE.fgColor.rgb, _FAILED.fgColor.rgb):
        return
    if record.error and column.part in ("source", "error"):
        target.fill = _FAILED
    elif column.part == "value" and column.name in record.check:
        target.fill = _UNSURE
    elif target.fill.fill_type:
        target.fill = PatternFill()


def _number_format(thing: Any, type_name: str) -> str | None:
    """None for what a spreadsheet can hold only as text."""
    if isinstance(thing, date):
        return "yyyy-mm-dd" if thing >= _FIRST_DATE else None
    if isinstance(thing, Decimal) and len(thing.normalize().as_tuple().digits) <= _MOST_DIGITS:
        return {"money": "#,##0.00####", "percent": 'General"%"'}.get(type_name, "General")
    return "0.00" if isinstance(thing, float) else None
