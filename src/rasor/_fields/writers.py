"""A table as CSV, XLSX, JSON Lines or Parquet, written a row at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from rasor._data import extracted
from rasor._data.cells import spreadsheet_text
from rasor._errors import RasorError, require_extra
from rasor._fields.records import Record, doubts
from rasor._fields.schema import Column, Schema
from rasor._values.types import NUMERIC

Writer = Callable[[Path, Schema, Iterable[Record]], None]

_MOST_XLSX_ROWS, _MOST_XLSX_DIGITS = 2**20 - 1, 15
_FIRST_XLSX_DATE = date(1900, 3, 1)
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_PARQUET_ROWS_AT_A_TIME = 1000


def writer_for(table: Path, rows: int) -> Writer:
    suffix = table.suffix.lower()
    if suffix not in _WRITERS:
        raise RasorError(f"cannot tell which format {table} is to have; end its name in one of: {', '.join(_WRITERS)}")
    if suffix == ".parquet":
        require_extra("parquet", "pyarrow")
    if suffix == ".xlsx" and rows > _MOST_XLSX_ROWS:
        raise RasorError(f"a sheet holds at most {_MOST_XLSX_ROWS:,} documents; write CSV or Parquet")
    return _WRITERS[suffix]


def _text(things: Sequence[Any]) -> str:
    """A list's items each have a line of the cell."""
    return "\n".join(f"{each:f}" if isinstance(each, Decimal) else str(each) for each in things)


def _write_csv(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    def cell(things: Sequence[Any]) -> str:
        is_number = len(things) == 1 and isinstance(things[0], Decimal)
        return _text(things) if is_number else spreadsheet_text(_text(things))

    # Without the byte-order mark, Excel reads a CSV file in the machine's own code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(spreadsheet_text(column.name) for column in schema.columns)
        writer.writerows(map(cell, schema.cells(record)) for record in records)


def _by_name(schema: Schema, record: Record) -> dict[str, Any]:
    cells = zip(schema.columns, schema.cells(record), strict=True)
    return {column.name: things if column.is_list else next(iter(things), None) for column, things in cells}


def _write_json_lines(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    encoder = msgspec.json.Encoder(decimal_format="number")
    with path.open("wb") as stream:
        stream.writelines(encoder.encode(_by_name(schema, record)) + b"\n" for record in records)


def _write_parquet(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    from pyarrow import parquet

    records = iter(records)
    with parquet.ParquetWriter(path, arrow_table(schema, []).schema) as writer:
        while batch := list(islice(records, _PARQUET_ROWS_AT_A_TIME)):
            writer.write_table(arrow_table(schema, batch))


def arrow_table(schema: Schema, records: Iterable[Record]) -> Any:
    """A column has one type, so a flagged date or amount is null there, and its text is in the quote."""
    import pyarrow

    def kind(column: Column) -> Any:
        name = column.field.type_name if column.field and column.part == "value" else column.part
        one = pyarrow.date32() if name == "date" else pyarrow.float64() if name in (*NUMERIC, "score") else None
        return one or pyarrow.string()

    def stored(thing: Any, kind: Any) -> Any:
        if isinstance(thing, list):
            return [stored(each, kind) for each in thing]
        is_flagged = isinstance(thing, str) and kind != pyarrow.string()
        return None if is_flagged else float(thing) if isinstance(thing, Decimal) else thing

    kinds = {column.name: kind(column) for column in schema.columns}
    lists = {column.name: pyarrow.list_(kind(column)) for column in schema.columns if column.is_list}
    rows = [{name: stored(thing, kinds[name]) for name, thing in _by_name(schema, each).items()} for each in records]
    return pyarrow.Table.from_pylist(rows, pyarrow.schema(kinds | lists))


def _write_xlsx(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("fields")
    unsure, failed = PatternFill("solid", fgColor="FFFFE699"), PatternFill("solid", fgColor="FFF8CBAD")

    def cell(things: Sequence[Any], type_name: str = "") -> Any:
        if len(things) == 1 and (number_format := _number_format(things[0], type_name)):
            made = WriteOnlyCell(sheet, things[0])
            made.number_format = number_format
        elif things:
            made = WriteOnlyCell(sheet, _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", _text(things)))
            made.data_type, made.quotePrefix = "s", True  # never a formula, even after an edit
            made.alignment = Alignment(wrap_text=len(things) > 1)
        else:
            made = WriteOnlyCell(sheet)
        return made

    sheet.freeze_panes = "B2"
    for number, column in enumerate(schema.columns, 1):
        shown = sheet.column_dimensions[get_column_letter(number)]
        shown.width = 10 if column.part == "score" else 24
        shown.hidden = column.part in (*extracted.CONSTANT_PARTS, "read_with")
    header = [cell([column.name]) for column in schema.columns]
    for each in header:
        each.font = Font(bold=True)
    sheet.append(header)
    written = 0
    for written, record in enumerate(records, 1):  # noqa: B007
        cells, doubted = [], doubts(record)
        for (_, part, field), things in zip(schema.columns, schema.cells(record), strict=True):
            cells.append(cell(things, field.type_name if field and part == "value" else ""))
            if (field and part == "value" and field.name in doubted) or (record.error and part in ("source", "error")):
                cells[-1].fill = failed if record.error else unsure
        sheet.append(cells)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(schema.columns))}{written + 1}"
    book.save(path)


def _number_format(thing: Any, type_name: str) -> str | None:
    """None for what a spreadsheet can hold only as text."""
    if isinstance(thing, date):
        return "yyyy-mm-dd" if thing >= _FIRST_XLSX_DATE else None
    if isinstance(thing, Decimal) and len(thing.normalize().as_tuple().digits) <= _MOST_XLSX_DIGITS:
        return {"money": "#,##0.00####", "percent": 'General"%"'}.get(type_name, "General")
    return "0.00" if isinstance(thing, float) else None


_WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
