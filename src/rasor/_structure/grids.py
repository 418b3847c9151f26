"""What a grid of cells is: a form, a table, or several tables side by side."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise, takewhile
from math import inf

from rasor._formats.parts import Cell
from rasor._structure.builder import Builder
from rasor._structure.forms import form_of
from rasor._structure.labels import names_a_total
from rasor._structure.tables import is_quantity

_MOST_COLUMNS = 6  # of lists side by side
_MONEY = re.compile(r"(?:amount|price|cost|total|value|current|ytd)\b", re.IGNORECASE)


def write_grid(builder: Builder, cells: Iterable[Cell], has_headings: bool = True) -> None:
    """The cells come row by row. Without `has_headings`, a table's rows are given just as they stand."""
    filled = [cell for cell in cells if cell.text.strip()]
    if form := form_of(filled):
        for label, value, _ in form:
            builder.field(label or "", value or "")
    else:
        for table in _side_by_side(filled):
            builder.table(_with_totals_named(table), has_headings)


def _side_by_side(cells: list[Cell]) -> list[list[Cell]]:
    """Lists of names with their amounts, as on a payslip: "Earnings, Amount, Deductions, Amount" is two tables."""
    top = list(takewhile(lambda cell: cell.row == cells[0].row, cells))
    if not 4 <= len(top) <= _MOST_COLUMNS:
        return [cells]
    texts = [cell.text for cell in top]
    for width in (2, 3):
        shared = {tuple(texts[at + 1 : at + width]) for at in range(0, len(top), width)}
        if len(shared) > 1 or len(top) % width or not texts[1][0].isalpha():
            continue
        starts = [cell.column for cell in top[::width]]
        names = [cell.text for cell in cells[len(top) :] if cell.column in starts[1:]]
        is_crossed = any(cell.column < start < cell.column + cell.columns for cell in cells for start in starts)
        has_names = 2 * sum(name[0].isalpha() for name in names) > len(names)
        are_lists = len(set(texts[::width])) == 1 or (has_names and _MONEY.match(texts[width - 1]))
        if are_lists and not is_crossed and min(cell.column for cell in cells) == starts[0]:
            return [[cell for cell in cells if start <= cell.column < end] for start, end in pairwise([*starts, inf])]
    return [cells]


def _with_totals_named(cells: list[Cell]) -> list[Cell]:
    """An invoice sets "Total" beside its amount. It names its row, so it belongs to the first column."""
    first = min((cell.column for cell in cells), default=0)
    named = []
    for _, row in groupby(cells, key=lambda cell: cell.row):
        name, *rest = row
        is_last_two = name.column > first and len(rest) == 1 and name.row > cells[0].row
        if is_last_two and is_quantity(rest[0].text) and names_a_total(name.text):
            name = name._replace(column=first, columns=name.column + name.columns - first)
        named += [name, *rest]
    return named
