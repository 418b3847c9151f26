"""A table as CSV, XLSX, JSON Lines or Parquet, written a row at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from rasor._data.cells import spreadsheet_text
from rasor._errors import RasorError, require_extra
from rasor._fields.fields import YES_NO
from rasor._fields.records import Record
from rasor._fields.row_tables import row_records, title_of
from rasor._fields.schema import MOST_SHEET_ROWS, Cell, Column, Schema, as_lines
from rasor._values.types import NUMERIC

Writer = Callable[[Path, Schema, Iterable[Record]], None]

_PARQUET_ROWS_AT_A_TIME = 1000


def writer_for(table: Path, rows: int) -> Writer:
    suffix = table.suffix.lower()
    if suffix not in _WRITERS:
        raise RasorError(f"cannot tell which format {table} is to have; end its name in one of: {', '.join(_WRITERS)}")
    if suffix == ".parquet":
        require_extra("parquet", "pyarrow")
    if suffix == ".xlsx" and rows > MOST_SHEET_ROWS:
        raise RasorError(f"a sheet holds at most {MOST_SHEET_ROWS:,} documents; write CSV or Parquet")
    return _WRITERS[suffix]


def csv_text(cell: Cell) -> str:
    is_number = len(cell) == 1 and isinstance(cell[0], Decimal)
    return as_lines(cell) if is_number else spreadsheet_text(as_lines(cell))


def _write_csv(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    schema = schema.flat()
    # Without the byte-order mark, Excel reads a CSV file in the machine's own code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(spreadsheet_text(column.name) for column in schema.columns)
        writer.writerows(map(csv_text, schema.cells(record)) for record in records)


def json_value(column: Column, cell: Cell) -> Any:
    return cell if column.is_list else next(iter(cell), None)


def _objects(schema: Schema, records: Iterable[Record], stored: Callable[[Column, Cell], Any]) -> Iterator[Any]:
    for record in records:
        yield {each.name: stored(each, cell) for each, cell in zip(schema.columns, schema.cells(record), strict=True)}


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    encoder = msgspec.json.Encoder(decimal_format="number")
    with path.open("wb") as stream:
        stream.writelines(encoder.encode(row) + b"\n" for row in rows)


def _write_parquet(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    from pyarrow import parquet

    records = iter(records)
    with parquet.ParquetWriter(path, arrow_table(schema, []).schema) as writer:
        while batch := list(islice(records, _PARQUET_ROWS_AT_A_TIME)):
            writer.write_table(arrow_table(schema, batch))


def arrow_value(column: Column, cell: Cell) -> Any:
    """A column has one type, so a date or amount with no value is null there, and its text is in the quote."""
    if inner := column.inner:
        return [{each.name: arrow_value(each, [row[each.name]]) for each in inner} for row in cell]
    if column.type_name in ("date", YES_NO, *NUMERIC):
        floats = [float(each) if isinstance(each, Decimal) else each for each in cell]
        return json_value(column, [None if isinstance(each, str) else each for each in floats])
    return json_value(column, cell)


def arrow_table(schema: Schema, records: Iterable[Record]) -> Any:
    import pyarrow

    def kind(column: Column) -> Any:
        kinds = {"date": pyarrow.date32(), YES_NO: pyarrow.bool_()} | dict.fromkeys(NUMERIC, pyarrow.float64())
        one = kinds.get(column.type_name, pyarrow.string())
        if column.inner:
            one = pyarrow.struct({each.name: kind(each) for each in column.inner})
        return pyarrow.list_(one) if column.is_list else one

    kinds = pyarrow.schema({column.name: kind(column) for column in schema.columns})
    return pyarrow.Table.from_pylist(list(_objects(schema, records, arrow_value)), kinds)


def _write_xlsx(path: Path, schema: Schema, records: Iterable[Record]) -> None:
    from openpyxl import Workbook

    from rasor._fields.tables.sheets import NewSheet, save

    book = Workbook(write_only=True)
    main = NewSheet(book, "fields", schema.flat())
    of_rows = [(of, NewSheet(book, title_of(of), schema.of_rows[of.name])) for of in schema.fields if of.columns]
    for record in records:
        main.add(record)
        for of, sheet in of_rows:
            for row in row_records(record, of):
                sheet.add(row)
    save(book, path)


_WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": lambda path, schema, records: write_json_lines(path, _objects(schema, records, json_value)),
    ".parquet": _write_parquet,
}
