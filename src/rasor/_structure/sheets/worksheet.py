"""A workbook's sheet as a section of its document."""

import re

from rasor._formats.parts import Worksheet, holds_text
from rasor._structure.builder import Builder
from rasor._structure.grids import write_grid
from rasor._structure.sheets.layout import areas_of

_UNNAMED = re.compile(r"Sheet ?\d*")


def write_worksheet(builder: Builder, sheet: Worksheet) -> None:
    builder.sheet = sheet.name
    builder.leave_sections()
    if holds_text([sheet]) and not _UNNAMED.fullmatch(sheet.name):
        builder.heading(sheet.name)
    for area in areas_of(sheet.cells):
        if area.level:
            builder.heading(area.cells[0].text, area.level + 1, area.cells[0].address)
        elif len(area.cells) == 1 and area.cells[0].stored is None:
            builder.paragraph(area.cells[0].text, address=area.cells[0].address)
        else:
            write_grid(builder, area.cells)
