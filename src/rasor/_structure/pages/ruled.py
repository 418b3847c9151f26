"""Tables whose cells have lines drawn around them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise, product
from typing import NamedTuple

import numpy as np

from rasor._formats.page import SLACK, Page, Row, Rule, Run, rows_of
from rasor._formats.parts import Cell
from rasor._structure.pages.cells import PageTable, cell_of, table_rows
from rasor._structure.pages.fields import captioned_boxes
from rasor._text.wording import flows, is_amount

_MOST_RULES = 600  # of each direction; more make a drawing
_MOST_LINES = 25  # in a cell; more make a frame around a part of the page
_MOST_SPLIT_LINES = 3  # likewise, of lines that have wide gaps
_MOST_FRAMES = 3  # side by side


class Span(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int


Band = dict[Span, list[Row]]  # the lines in each cell of a row


def take_ruled_tables(page: Page) -> dict[Run, PageTable]:
    """Put one run in the place of each table's text."""
    tables = {}
    for levels, uprights in _lattices(_without_underlines(page), page.upright_rules):
        xs, ys = _edges(uprights, levels), _edges(levels, uprights)
        inside = _within(page.runs, xs, ys) if len(xs) > 2 else []
        bands = _held(inside, xs, ys, levels, uprights) if len(inside) > 1 else []
        bands = list(dropwhile(_is_a_frame, bands))
        inside = [run for band in bands for lines in band.values() for line in lines for run in line]
        if fields := captioned_boxes([lines for band in bands for lines in band.values()]):
            taken = set(inside)
            page.runs = [run for run in page.runs if run not in taken] + fields
        elif bands and _is_a_table(bands, inside):
            size, order = inside[0].size, min(run.order for run in inside)
            stand_in = Run("", xs[0] + SLACK, xs[-1] - SLACK, min(run.base for run in inside), size, order=order)
            tables[stand_in] = PageTable(_cells(bands), list(pairwise(xs)))
            taken = set(inside)
            page.runs = [run for run in page.runs if run not in taken]
            page.level_rules = [rule for rule in page.level_rules if rule not in levels]
    page.runs += tables
    return tables


def _without_underlines(page: Page) -> list[Rule]:
    """A caption's underline may touch the side of its box."""
    if not page.upright_rules:
        return []
    runs = sorted(page.runs, key=lambda run: run.base)
    bases = [run.base for run in runs]

    def underlines(rule: Rule) -> bool:
        above = runs[bisect_left(bases, rule.at - 2 * SLACK) : bisect_right(bases, rule.at)]
        return any(max(abs(run.left - rule.start), abs(run.right - rule.end)) < 0.35 * run.size for run in above)

    return [rule for rule in page.level_rules if not underlines(rule)]


def _is_a_frame(band: Band) -> bool:
    """The head of a form may share its outline with the table below. Its text has a layout of its own."""
    laid_out = (sum(len(line) > 1 for line in lines) for lines in band.values())
    return len(band) <= _MOST_FRAMES and max(laid_out) > _MOST_SPLIT_LINES


def _lattices(levels: list[Rule], uprights: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of lines that cross each other, the smallest first."""
    if not (0 < len(levels) <= _MOST_RULES and 0 < len(uprights) <= _MOST_RULES):
        return []
    (y, left, right), (x, top, bottom) = np.array(levels).T[:, :, None], np.array(uprights).T
    crosses = (left - SLACK <= x) & (x <= right + SLACK) & (top - SLACK <= y) & (y <= bottom + SLACK)
    # Each level line's crossings are the bits of one number.
    masks = [int.from_bytes(row.tobytes(), "little") for row in np.packbits(crosses, axis=1, bitorder="little")]
    wholes: list[int] = []
    for mask in filter(None, masks):
        wholes = [whole for whole in wholes if not whole & mask] + [
            mask | sum(whole for whole in wholes if whole & mask)
        ]
    wholes.sort(key=lambda whole: next(number for number, mask in enumerate(masks) if mask & whole))
    found = [
        (
            [rule for rule, mask in zip(levels, masks, strict=True) if mask & whole],
            [rule for number, rule in enumerate(uprights) if whole >> number & 1],
        )
        for whole in wholes
    ]
    return sorted(found, key=lambda lattice: max(rule.end - rule.start for rule in lattice[0]))


def _edges(along: list[Rule], across: list[Rule]) -> list[float]:
    """Where the lines are, and where the table ends if it is open at its sides."""
    edges = sorted({rule.at for rule in along})
    start, end = min(rule.start for rule in across), max(rule.end for rule in across)
    return [start] * (start < edges[0] - 2 * SLACK) + edges + [end] * (end > edges[-1] + 2 * SLACK)


def _middle(run: Run) -> tuple[float, float]:
    return (run.left + run.right) / 2, run.base - 0.3 * run.size


def _within(runs: list[Run], xs: list[float], ys: list[float]) -> list[Run]:
    left, right, top, bottom = xs[0], xs[-1], ys[0], ys[-1]
    return [
        run for run in runs if top < run.base - 0.3 * run.size < bottom and left < (run.left + run.right) / 2 < right
    ]


def _walls(rules: list[Rule], at: list[float], along: list[float]) -> set[tuple[int, int]]:
    """Each edge that has a line, with the row or column in which it has."""
    middles = [(start + end) / 2 for start, end in pairwise(along)]
    return {
        (bisect_left(at, rule.at), place)
        for rule in rules
        for place in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }


def _spans(height: int, width: int, tops: set[tuple[int, int]], sides: set[tuple[int, int]]) -> dict[tuple, Span]:
    """The cell that each square of the lattice belongs to."""
    spans: dict[tuple, Span] = {}
    for row, column in product(range(height), range(width)):
        if (row, column) in spans:
            continue
        end, bottom = column + 1, row + 1
        while end < width and (end, row) not in sides and (row, end) not in spans:
            end += 1
        while bottom < height and not any((bottom, each) in tops for each in range(column, end)):
            bottom += 1
        span = Span(row, column, bottom - row, end - column)
        spans |= {(r, c): span for r in range(row, bottom) for c in range(column, end)}
    return spans


def _held(runs: list[Run], xs: list[float], ys: list[float], levels: list[Rule], uprights: list[Rule]) -> list[Band]:
    """The rows that have text."""
    spans = _spans(len(ys) - 1, len(xs) - 1, _walls(levels, ys, xs), _walls(uprights, xs, ys))
    held: dict[Span, list[Run]] = defaultdict(list)
    for run in runs:
        x, y = _middle(run)
        held[spans[bisect_left(ys, y) - 1, bisect_left(xs, x) - 1]].append(run)
    return [{span: rows_of(held[span]) for span in row} for _, row in groupby(sorted(held), lambda span: span.row)]


def _is_a_table(bands: list[Band], runs: list[Run]) -> bool:
    """Lines also frame a form's fields or a page's parts, or leave most columns to the text's alignment."""
    cells = [lines for band in bands for lines in band.values()]
    are_fields = sum(run.label is not None for run in runs) > len(cells) / 3
    is_a_frame = len(bands) < 3 and max(map(len, cells)) > _MOST_LINES and not any(map(_lacks_lines, bands))
    unruled = sum(
        len(line) > 1 and len(line[-2].text) > 2 and is_amount(line[-1].text) for cell in cells for line in cell
    )
    is_only_a_header = len(bands) == 1 and not any(is_amount(run.text) for run in runs) and max(map(len, cells)) < 3
    return max(map(len, bands)) > 1 and not (
        is_only_a_header or are_fields or is_a_frame or unruled > max(2, len(runs) / 8)
    )


def _cells(bands: list[Band]) -> list[Cell]:
    cells: list[Cell] = []
    numbers = [next(iter(band)).row for band in bands]
    for at, band in enumerate(bands):
        row = cells[-1].row + 1 if cells else 0
        if _lacks_lines(band):
            cells += _unruled_rows(band, row)
            continue
        for span, lines in band.items():
            rows = bisect_left(numbers, span.row + span.rows) - at
            cells.append(cell_of(lines, row, span.column, rows, span.columns))
    return cells


def _lacks_lines(row: Band) -> bool:
    """Some tables have lines between their columns, and none between their rows."""
    tall = [own for own in row.values() if len(own) > 1]
    if len(tall) < 2:
        return False
    if any(sum(is_amount(line[-1].text) for line in own) > max(1, len(own) / 2) for own in tall):
        return True
    orders = sorted((line[0].order, number) for number, own in enumerate(tall) for line in own)
    is_drawn_across = sum(a[1] != b[1] for a, b in pairwise(orders)) > len(orders) / 2 + len(tall)
    return (
        is_drawn_across and len(tall) == len(row) and not any(flows([line[0].text for line in own]) for own in tall[:1])
    )


def _unruled_rows(row: Band, first: int) -> Iterator[Cell]:
    places = {run: (span.column, span.columns) for span, own in row.items() for line in own for run in line}
    for cell in table_rows(rows_of(places), places, []):
        yield cell._replace(row=cell.row + first)
