"""The sheets of a workbook with what each shows."""

import math
from collections.abc import Iterable
from datetime import datetime

from rasor._errors import RasorError
from rasor._formats.cell_numbers import general
from rasor._formats.file import File, some_of
from rasor._formats.parts import Aside, Cell, Content, Paragraph, Part, Worksheet, texts_of
from rasor._formats.spreadsheets.sheet import Sheet, Value, address

_RECOMPUTE = "open it in a spreadsheet program, and save it again"


def workbook_content(sheets: Iterable[Sheet], file: File) -> Content:
    shown: list[Part] = []
    hidden, uncomputed = [], []
    for sheet in sheets:
        if sheet.is_hidden:
            hidden.append(f"sheet {sheet.name}")
            continue
        cells = _cells(sheet)
        visible = [cell for cell in cells if not _is_hidden(cell, sheet)]
        if len(visible) < len(cells):
            hidden.append(f"rows or columns in sheet {sheet.name}")
        uncomputed += [f"{sheet.name}!{address(*place)}" for place in sheet.uncomputed]
        shown.append(Worksheet(sheet.name, visible, _floating(sheet)))
    if not any(map(str.strip, texts_of(shown))):
        cure = _RECOMPUTE if uncomputed else "unhide what you need" if hidden else "give a file with text in it"
        raise RasorError(f"{file.name} is empty: no cell shows anything; {cure}")
    if hidden:
        file.warn(f"{file.name}: left out what is hidden ({some_of(hidden)}); unhide it to have it read")
    if uncomputed:
        file.warn(f"{file.name}: left out formulas that have no stored value ({some_of(uncomputed)}); {_RECOMPUTE}")
    return Content(shown)


def _cells(sheet: Sheet) -> list[Cell]:
    cells = []
    covered_until: dict[int, int] = {}  # a merged cell hides what the cells under it still hold
    for (row, column), text in sorted((sheet.texts | sheet.marked).items()):
        rows, columns = sheet.merged.get((row, column), (1, 1))
        if row < covered_until.get(column, 0):
            continue
        if rows > 1 or columns > 1:
            covered_until.update(dict.fromkeys(range(column, column + min(columns, 256)), row + rows))
        is_bold, stored = (row, column) in sheet.bold, _stored(sheet.values.get((row, column)))
        cells.append(Cell(text, row, column, rows, columns, is_bold, address(row, column), stored))
    return cells


def _stored(value: Value | None) -> str | None:
    """A percentage is its fraction, as formulas see it: 0.05 for 5%."""
    match value and value.stored:
        case float(number) if math.isfinite(number):
            return general(number)
        case datetime() as moment:
            return moment.isoformat().removesuffix("T00:00:00")
    return None


def _is_hidden(cell: Cell, sheet: Sheet) -> bool:
    return (cell.row in sheet.hidden_rows and cell.row + cell.rows - 1 in sheet.hidden_rows) or (
        cell.column in sheet.hidden_columns and cell.column + cell.columns - 1 in sheet.hidden_columns
    )


def _floating(sheet: Sheet) -> list[Part]:
    comments: list[Part] = [
        Paragraph(text, "note", address=address(row, column))
        for (row, column), text in sorted(sheet.comments.items())
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns
    ]
    return [*map(Paragraph, sheet.text_boxes), Aside(comments, "comment")]
