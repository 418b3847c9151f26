"""The blocks of a CSV file, which lie over its own text."""

import re

from rasor._formats.parts import Cell
from rasor._structure.blocks import LONGEST_HEADING, Block, Outline
from rasor._structure.sheets.layout import rows_of, stacked_areas
from rasor._structure.tables import cell_blocks, is_quantity

_DATA = re.compile(r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*)|(?P<address>[^\s@]+@\S+|https?://\S+)")


def delimited_blocks(cells: dict[Cell, tuple[int, int]]) -> list[Block]:
    places = {cell.address: place for cell, place in cells.items()}
    blocks, outline = [], Outline()
    for part in stacked_areas(list(cells)):
        first = part.cells[0]
        if part.level:
            outline.enter(first.text, part.level)
            blocks.append(Block("heading", *places[first.address], outline.section, cell=first.address))
        else:
            placed = {cell: places[cell.address] for cell in _with_header(part.cells)}
            blocks += cell_blocks(placed, Block("cell", 0, 0, outline.section))
    return blocks


def _with_header(cells: list[Cell]) -> list[Cell]:
    """The first row is the header, unless it plainly holds values."""
    rows = rows_of(cells[:4096])
    if len(rows) < 2 or (len(rows[0]) == 1 and len(rows[1]) > 1) or rows[0][0].text.endswith(":"):
        return cells
    below = {cell.column: _kind_of_data(cell.text) for cell in rows[1]}
    for cell in rows[0]:
        kind = _kind_of_data(cell.text)
        if is_quantity(cell.text) or len(cell.text) > LONGEST_HEADING or (kind and kind == below.get(cell.column)):
            return cells
    return [cell._replace(is_heading=True) for cell in rows[0]] + cells[len(rows[0]) :]


def _kind_of_data(text: str) -> str | None:
    match = _DATA.match(text)
    return match.lastgroup if match else None
