"""Tables with a header, from the header down to their last item."""

import math
from collections.abc import Collection, Sequence
from itertools import combinations

from rasor._fields.rows import wording
from rasor._fields.rows.columns import placed
from rasor._fields.rows.figures import is_among, multiplies
from rasor._fields.rows.headers import headers_in
from rasor._fields.rows.layout import Layout, TableLine
from rasor._fields.rows.lines import FAR, MOST_CELLS, NEAR, Line
from rasor._fields.rows.listing import MONEY_ROLES, SAMPLE, Listing
from rasor._fields.rows.wrapping import whole_items

_MOST_IDLE, _SUMS_WITHIN = 80, 12  # lines
_MOST_FACTORS = 6


def headed_listings(lines: Sequence[Line], asked: Collection[str]) -> list[Listing]:
    """Each repeated header starts another."""
    found, end = [], len(lines)
    for header in reversed(list(headers_in(lines, asked))):
        if listing := _listing(lines[header.start : header.stop], lines, range(header.stop, end)):
            found.append(listing)
            # The head of a later page has a date under a label too, but the table goes on after it.
            if len(listing.items) > 1 or listing.with_role(*MONEY_ROLES):
                end = header.start
    return found[::-1]


def unheaded_listings(lines: Sequence[Line]) -> list[Listing]:
    """A table whose header is missing or unreadable starts near the first line with a product in it."""
    start = next((at for at, line in enumerate(lines) if _has_a_product(line)), None)
    if start is None:
        return []
    size = len(lines[start].cells)
    while start and lines[start].distance(lines[start - 1]) < NEAR and len(lines[start - 1].cells) in (1, size):
        start -= 1
    return list(filter(None, [_listing([], lines, range(start, len(lines)))]))


def _has_a_product(line: Line) -> bool:
    figures = [cell for cell in line.cells if cell.is_figure][-_MOST_FACTORS:]
    return any(
        amount.kind == "money" and multiplies(one.number, other.number, amount.number)
        for one, other, amount in combinations(figures, 3)
    )


def _listing(header: Sequence[Line], lines: Sequence[Line], body: range) -> Listing | None:
    if not (sample := _sample(lines, body)) or (header and lines[body.start].distance(header[-1]) > 2 * FAR):
        return None
    layout = Layout(header, sample)
    rows, others = _walk(layout, lines, body)
    if not rows:
        return None
    below = lines[rows[-1].at + 1 : rows[-1].at + 1 + _SUMS_WITHIN]
    return Listing(layout.columns, whole_items(layout, rows, others), list(below)).sampled()


def _sample(lines: Sequence[Line], body: range) -> list[Line]:
    """The first lines that look like items. Shorter ones may be sums or notes, which stand anywhere."""
    sample: list[Line] = []
    for at in body[:SAMPLE]:
        line = lines[at]
        is_sum = line.cells[0].kind == "text" and not _has_a_product(line) and _may_be_a_sum(line)
        if (is_sum and sample) or (at > body.start and line.distance(lines[at - 1]) > FAR * (1 if sample else 2)):
            break
        if 1 < len(line.cells) <= MOST_CELLS and not is_sum:
            sample.append(line)
    sample = [line for line in sample if any(cell.kind != "text" for cell in line.cells)] or sample
    size = max((len(line.cells) for line in sample), default=0)
    least = min((len(line.cells) for line in sample if _has_a_product(line)), default=size / 2)
    return [line for line in sample if len(line.cells) >= least]


def _may_be_a_sum(line: Line) -> bool:
    is_labelled = sum(cell.kind != "text" for cell in line.cells) <= sum(cell.kind == "text" for cell in line.cells)
    return wording.names_a_sum(line.label) or (is_labelled and wording.mentions_a_total(line.label))


def _walk(layout: Layout, lines: Sequence[Line], body: range) -> tuple[list[TableLine], dict[int, TableLine]]:
    """The lines that make an item, and by their numbers those that may go on with one."""
    rows: list[TableLine] = []
    waiting: list[TableLine] = []  # they are items if a sum counts them, or an item follows
    others, total, has_ended, is_apart = {}, 0.0, False, False
    for at in body:
        line = lines[at]
        if at - (rows[-1].at if rows else body.start) > _MOST_IDLE or line.grid != lines[body.start].grid:
            break
        if len(line.cells) > MOST_CELLS:
            continue
        is_apart |= bool(rows) and line.distance(lines[at - 1]) > FAR
        row, later = TableLine(at, line, placed(line, layout.columns)), sum(map(layout.amount, waiting))
        if layout.is_sum(row, total if len(rows) > 1 else math.nan, has_ended):
            is_counted = is_among(later if has_ended else total + later, [layout.amount(row)])
            if is_counted and wording.mentions_a_total(line.label) and (has_ended or later < 0):
                rows, total = rows + waiting, total + later
            waiting = []
            has_ended |= bool(rows) and not wording.is_carried(line.label) and layout.has_amount(row)
        elif not layout.is_item(row):
            if not (wording.mentions_a_sum(line.label) and any(cell.kind == "money" for cell in line.cells[1:])):
                others[at] = row
        elif (has_ended or is_apart) and not layout.lines_up(row):
            continue
        elif not layout.is_full(row) if has_ended else layout.is_astray(row) and (line.label or at - 1 not in others):
            waiting.append(row)
        else:
            counted = [*([] if has_ended or is_apart else [each for each in waiting if each.line.label]), row]
            rows += counted
            total, waiting, has_ended, is_apart = total + sum(map(layout.amount, counted)), [], False, False
    return rows, others
