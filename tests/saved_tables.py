"""Tables as a person opens, edits and saves them."""

import csv
import json
from pathlib import Path

import openpyxl
import pyarrow
from pyarrow import parquet


def xlsx_rows(book):
    header, *rows = book.worksheets[0].iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def table_rows(path):
    path = Path(path)
    if path.suffix == ".xlsx":
        return [{name: cell.value for name, cell in row.items()} for row in xlsx_rows(openpyxl.load_workbook(path))]
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(map(json.loads, stream) if path.suffix == ".jsonl" else csv.DictReader(stream))


def save_rows(path, rows):
    path, names = Path(path), list(dict.fromkeys(name for row in rows for name in row))
    rows = [dict.fromkeys(names) | row for row in rows]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in [names, *(list(row.values()) for row in rows)]:
            book.active.append(row)
        for cell in (cell for row in book.active.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(path)
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows), encoding="utf-8")
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream).writerows([names, *(row.values() for row in rows)])
    return path


def edit_rows(path, changes):
    save_rows(path, [row | changes(row) for row in table_rows(path)])
