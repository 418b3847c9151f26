"""The sheets of a workbook as one document."""

import re
from collections.abc import Iterable

from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._formats.file import File, some_of
from rasor._formats.spreadsheets.layout import parts_of
from rasor._formats.spreadsheets.sheet import Sheet, address
from rasor._structure.builder import DocumentBuilder
from rasor._structure.grids import as_form, write_tables
from rasor._structure.tables import Cell

_UNNAMED = re.compile(r"Sheet ?\d*")
_RECOMPUTE = "open it in a spreadsheet program, and save it again"


def workbook_document(sheets: Iterable[Sheet], file: File) -> Document:
    builder, hidden, uncomputed = DocumentBuilder(), [], []
    for sheet in sheets:
        if sheet.is_hidden:
            hidden.append(f"sheet {sheet.name}")
            continue
        cells = _cells(sheet)
        visible = [cell for cell in cells if not _is_hidden(cell, sheet)]
        if len(visible) < len(cells):
            hidden.append(f"rows or columns in sheet {sheet.name}")
        uncomputed += [f"{sheet.name}!{address(*place)}" for place in sheet.uncomputed]
        _write(sheet, visible, builder)
    document = builder.build()
    if not document.text:
        cure = _RECOMPUTE if uncomputed else "unhide what you need" if hidden else "give a file with text in it"
        raise RasorError(f"{file.name} is empty: no cell shows anything; {cure}")
    if hidden:
        file.warn(f"{file.name}: left out what is hidden ({some_of(hidden)}); unhide it to have it read")
    if uncomputed:
        file.warn(f"{file.name}: left out formulas that have no stored value ({some_of(uncomputed)}); {_RECOMPUTE}")
    return document


def _cells(sheet: Sheet) -> list[Cell]:
    cells = []
    covered_until: dict[int, int] = {}  # a merged cell hides what the cells under it still hold
    for (row, column), text in sorted(sheet.texts.items()):
        rows, columns = sheet.merged.get((row, column), (1, 1))
        if row < covered_until.get(column, 0):
            continue
        if rows > 1 or columns > 1:
            covered_until.update(dict.fromkeys(range(column, column + min(columns, 256)), row + rows))
        cells.append(Cell(text, row, column, rows, columns, (row, column) in sheet.bold, address(row, column)))
    return cells


def _is_hidden(cell: Cell, sheet: Sheet) -> bool:
    return (cell.row in sheet.hidden_rows and cell.row + cell.rows - 1 in sheet.hidden_rows) or (
        cell.column in sheet.hidden_columns and cell.column + cell.columns - 1 in sheet.hidden_columns
    )


def _write(sheet: Sheet, cells: list[Cell], builder: DocumentBuilder) -> None:
    builder.sheet = sheet.name
    builder.leave_sections()
    if (cells or sheet.comments or sheet.text_boxes) and not _UNNAMED.fullmatch(sheet.name):
        builder.heading(sheet.name)
    for part in parts_of(cells):
        if part.level:
            builder.heading(part.cells[0].text, part.level + 1, part.cells[0].address)
        elif form := as_form(part.cells):
            for label, values in form:
                if values:  # as cells, which keep their addresses
                    builder.table(cell._replace(row=0, column=at) for at, cell in enumerate([label, *values]))
                else:
                    builder.field(label.text, "")
        else:
            write_tables(builder, part.cells)
    for text in sheet.text_boxes:
        builder.paragraph(text)
    for (row, column), text in sorted(sheet.comments.items()):
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns:
            builder.paragraph(text, "note", address(row, column))
