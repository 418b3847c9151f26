"""A workbook's sheet as a section of its document."""

import re

from rasor._formats.parts import Worksheet, holds_text
from rasor._structure.builder import Builder
from rasor._structure.grids import as_form, write_tables
from rasor._structure.sheets.layout import areas_of

_UNNAMED = re.compile(r"Sheet ?\d*")


def write_worksheet(builder: Builder, sheet: Worksheet) -> None:
    builder.sheet = sheet.name
    builder.leave_sections()
    if holds_text([sheet]) and not _UNNAMED.fullmatch(sheet.name):
        builder.heading(sheet.name)
    for part in areas_of(sheet.cells):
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
