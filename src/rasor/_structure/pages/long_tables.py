"""A table's pieces, one from each page, written as one table."""

import re
from itertools import groupby

from rasor._formats.parts import Cell
from rasor._structure.builder import Builder
from rasor._structure.grids import write_grid
from rasor._structure.pages.cells import PageTable
from rasor._structure.pages.hyphens import Hyphens
from rasor._structure.pages.paragraphs import Paragraph
from rasor._structure.tables import is_regular
from rasor._text.located import substitute
from rasor._text.wording import BROKEN, is_amount, runs_on

_MOST_HEADER_ROWS = 4
_AFTER_A_BREAK = re.compile(f"(?<={BROKEN}) ")

Row = list[Cell]


def as_continuation(last: PageTable, part: PageTable | Paragraph) -> PageTable | None:
    """The part, if it goes on with the table. The end of a cell that was cut off looks like a paragraph."""
    if isinstance(part, PageTable):
        pairs = zip(last.columns, part.columns, strict=False)
        is_alike = len(last.columns) == len(part.columns) and all(a[0] < b[1] and b[0] < a[1] for a, b in pairs)
        return part if is_alike else None
    for cell in _rows(last)[-1]:
        left, right = last.columns[cell.column]
        if cell.column and left - 2 < part.lines[0].left < right and runs_on(cell.text, part.text):
            return PageTable([Cell(part.text, 0, cell.column)], last.columns)
    return None


def write_table(builder: Builder, pieces: list[PageTable], hyphens: Hyphens) -> None:
    rows: list[Row] = []
    for table in pieces:
        own = _rows(table)
        header = [[cell.text for cell in row] for row in rows[:_MOST_HEADER_ROWS]]
        while own and header and header.pop(0) == [cell.text for cell in own[0]]:
            del own[0]
        if rows and own and (whole := _rejoined(rows[-1], own[0])):
            rows[-1], own = whole, own[1:]
        rows += own
    rows = [[_tidied(cell, number, hyphens) for cell in row] for number, row in enumerate(rows)]
    is_all_bold = all(cell.is_heading for cell in rows[-1]) and all(cell.is_heading for cell in rows[len(rows) // 2])
    cells = [cell._replace(is_heading=False) if is_all_bold else cell for row in rows for cell in row if cell.text]
    write_grid(builder, cells, has_headings=is_regular(cells))


def _rows(table: PageTable) -> list[Row]:
    return [list(row) for _, row in groupby(table.cells, lambda cell: cell.row)]


def _rejoined(upper: Row, lower: Row) -> Row | None:
    """One row, if a page's end has cut it in two."""
    begun, rest = ({cell.column: cell.text for cell in row} for row in (upper, lower))
    if not rest.keys() < begun.keys() or not all(runs_on(begun[column], text) for column, text in rest.items()):
        return None
    return [cell._replace(text=(cell.text + " " + rest.get(cell.column, "")).strip()) for cell in upper]


def _tidied(cell: Cell, row: int, hyphens: Hyphens) -> Cell:
    text = hyphens.mend(substitute(_AFTER_A_BREAK, "", cell.text)) if BROKEN in cell.text else cell.text
    may_head = not is_amount(text) or (row == 0 and text.isdigit())  # sizes or weights, above their prices
    return Cell(text, row, cell.column, cell.rows, cell.columns, cell.is_heading and may_head)
