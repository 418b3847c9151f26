"""The tables, titles and loose cells that one sheet holds."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from rasor._formats.parts import Cell
from rasor._structure.blocks import LONGEST_HEADING
from rasor._structure.labels import is_usual_label
from rasor._structure.tables import Row, is_quantity

_MOST_TITLES = 3
_ROWS_TO_JUDGE_BY = 20
_KIND_OF_DOCUMENT = re.compile(r"(?:\w+ )?(?:invoice|quote|quotation|receipt|statement|order|slip)", re.IGNORECASE)
_NO_VALUE = re.compile(r"n/?a|none|null|nan|tb[acd]|unknown|#.*|\W*", re.IGNORECASE)


class Area(NamedTuple):
    """A table, a cell that stands alone, or a title."""

    cells: list[Cell]
    level: int = 0  # of a title, from 1


def areas_of(cells: list[Cell]) -> Iterator[Area]:
    """In reading order. The cells come row by row, with the bold ones marked as headings."""
    for part in stacked_areas(cells):
        columns = _side_by_side(part.cells)
        if len(columns) == 1:
            yield part
        else:
            yield from (piece for column in columns for piece in stacked_areas(column))


def stacked_areas(cells: list[Cell]) -> Iterator[Area]:
    """An empty row alone does not end a table, since people leave them between groups of rows."""
    rows = _with_heading_rows(rows_of(cells))
    table: list[Row] = []
    loose: list[Cell] = []  # the rows of one cell since the table's last
    for number, row in enumerate(rows):
        if len(row) == 1:
            loose.append(row[0])
            continue
        if not table or _opens_table(table, rows[number : number + _ROWS_TO_JUDGE_BY], loose):
            over_columns = _take_upper_headings(loose, row)
            yield from _finished(table, loose, is_last=False)
            table, loose = [], over_columns
        table += [*([cell] for cell in loose), row]
        loose = []
    yield from _finished(table, loose, is_last=True)


def rows_of(cells: Iterable[Cell]) -> list[Row]:
    return [list(row) for _, row in groupby(cells, key=lambda cell: cell.row)]


def _with_heading_rows(rows: list[Row]) -> list[Row]:
    """Bold marks a heading only in a row of words that is bold throughout, where most rows are not."""
    marked = [all(cell.is_heading and not is_quantity(cell.text) for cell in row) for row in rows]
    wide = [is_marked for is_marked, row in zip(marked, rows, strict=True) if len(row) > 1]
    stands_out = 2 * sum(wide) <= len(wide) + 1 and not all(wide)
    return [
        row if is_marked and stands_out else [c._replace(is_heading=False) if c.is_heading else c for c in row]
        for is_marked, row in zip(marked, rows, strict=True)
    ]


def _opens_table(table: list[Row], coming: list[Row], loose: list[Cell]) -> bool:
    row = coming[0]
    if row[0].row <= max(cell.row + cell.rows for cell in table[-1]) + len(loose):  # no empty row between
        return _follows_fields(table, row)
    above = [r for r in table[:2] + table[max(len(table) - _ROWS_TO_JUDGE_BY, 2) :] if len(r) > 1]
    if row[0].column < min(r[0].column for r in above) or row[-1].column > max(_last_column(r) for r in above):
        return True
    if (row[0].is_heading and not table[-1][0].is_heading) or (len(coming) > 1 and _heads_numbers(row, coming[1])):
        return True
    band = [below for number, below in enumerate(coming) if below[0].row == row[0].row + number and len(below) > 1]
    always_filled = set.intersection(*({cell.column for cell in r} for r in above))
    return len(band) > 1 and len(above) > 2 and max(map(_last_column, band)) < max(always_filled, default=0)


def _follows_fields(table: list[Row], row: Row) -> bool:
    """A wider header right under a few labels and their values, as in an exported report."""
    first = row[0].column
    return (
        len(row) > 2
        and len(table) <= _ROWS_TO_JUDGE_BY
        and all(above[0].column == first and _last_column(above) <= first + 1 for above in table)
        and not any(is_quantity(cell.text) for cell in row)
    )


def _heads_numbers(row: Row, below: Row) -> bool:
    if any(is_quantity(cell.text) for cell in row):
        return False
    numeric = {cell.column for cell in below if is_quantity(cell.text)}
    names = [cell.text for cell in row if cell.column in numeric and not _NO_VALUE.fullmatch(cell.text)]
    return len(names) > 1 or not all(map(str.isdecimal, names))  # a lone 2000 may as well be an amount


def _last_column(row: Row) -> int:
    return row[-1].column + row[-1].columns - 1


def _take_upper_headings(loose: list[Cell], header: Row) -> list[Cell]:
    """The last loose cell belongs to the table if it stands right over some of its columns of values."""
    if loose and loose[-1].row + loose[-1].rows == header[0].row and loose[-1].column >= max(header[0].column, 1):
        is_over_values = loose[-1].column > header[0].column or loose[-1].columns >= 2
        is_over_values &= not _KIND_OF_DOCUMENT.fullmatch(loose[-1].text)
        return [loose.pop()] if is_over_values and len(loose[-1].text) <= 30 else []
    return []


def _finished(table: list[Row], loose: list[Cell], is_last: bool) -> Iterator[Area]:
    """A table, and the loose cells under it. The last of those are titles, if another table follows."""
    cells = [cell for row in table for cell in row]
    taken = 0
    while cells and taken < len(loose) and loose[taken].row == cells[-1].row + 1:
        cells.append(loose[taken])
        taken += 1
    if cells:
        yield Area(cells)
    level = 0
    for number, cell in enumerate(loose[taken:], taken):
        is_title = not is_last and len(loose) - number <= _MOST_TITLES and _could_be_title(cell.text)
        level += is_title
        yield Area([cell], level if is_title else 0)


def _could_be_title(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and not text.endswith(".") and ": " not in text and not is_quantity(text)


def _side_by_side(cells: list[Cell]) -> list[list[Cell]]:
    """An empty column parts two tables if each has several columns, and the right one has names or rows of its own."""
    by_column: dict[int, list[Cell]] = {}
    for cell in cells:
        by_column.setdefault(cell.column, []).append(cell)
    runs: list[list[int]] = []
    reach = -2
    for column in sorted(by_column):
        if column > reach + 1:
            runs.append([])
        runs[-1].append(column)
        reach = max(reach, *(column + cell.columns - 1 for cell in by_column[column]))
    table_of: dict[int, int] = {}
    tables = width = 0
    for before, run in pairwise([runs[0], *runs]):
        keys = by_column[run[0]][:_ROWS_TO_JUDGE_BY]
        has_names = sum(cell.text[0].isalpha() for cell in keys) > 0.7 * len(keys)
        rows, rows_before = ({cell.row for column in each for cell in by_column[column]} for each in (run, before))
        are_fields = (
            width > 0 and len(run) == 2 and sum(is_usual_label(cell.text) for cell in keys) > max(1, len(keys) / 2)
        )
        if are_fields or (width > 1 and len(run) > 1 and (has_names or not rows <= rows_before)):
            tables, width = tables + 1, 0
        width += len(run)
        table_of |= dict.fromkeys(run, tables)
    apart: list[list[Cell]] = [[] for _ in range(tables + 1)]
    for cell in cells:
        apart[table_of[cell.column]].append(cell)
    return apart
