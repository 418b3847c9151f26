"""Tables with a header, from the header down to their last item."""

import math
from collections.abc import Collection, Sequence

from rasor._fields.rows import wording
from rasor._fields.rows.columns import placed
from rasor._fields.rows.figures import is_among
from rasor._fields.rows.headers import headers_in
from rasor._fields.rows.layout import Layout, TableLine
from rasor._fields.rows.lines import FAR, MOST_CELLS, Line
from rasor._fields.rows.listing import MONEY_ROLES, SAMPLE, Listing
from rasor._fields.rows.wrapping import whole_items

_MOST_IDLE, _SUMS_WITHIN = 80, 12  # lines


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


def _listing(header: Sequence[Line], lines: Sequence[Line], body: range) -> Listing | None:
    if not (sample := _sample(lines, body)):
        return None
    layout = Layout(header, sample)
    rows, others = _walk(layout, lines, body)
    if not rows:
        return None
    below = lines[rows[-1].at + 1 : rows[-1].at + 1 + _SUMS_WITHIN]
    sums = [line for line in below if wording.mentions_a_sum(line.label) or not line.label]
    return Listing(layout.columns, whole_items(layout, rows, others), sums).sampled()


def _sample(lines: Sequence[Line], body: range) -> list[Line]:
    """The first lines that may be items."""
    sample: list[Line] = []
    for at in body[:SAMPLE]:
        line = lines[at]
        figures = sum(cell.kind != "text" for cell in line.cells)
        is_sum = wording.names_a_sum(line.label) or (wording.mentions_a_total(line.label) and figures < 2)
        is_sum &= line.cells[0].kind == "text"
        if line.distance(lines[at - 1]) > FAR * (1 if sample else 2) or (is_sum and sample):
            break
        if 1 < len(line.cells) <= MOST_CELLS and not is_sum:
            sample.append(line)
    return [line for line in sample if any(cell.kind != "text" for cell in line.cells)] or sample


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
            others[at] = row
        elif (has_ended or is_apart) and not layout.lines_up(row, rows[-1]):
            continue
        elif not layout.is_full(row) if has_ended else layout.is_nameless(row) and at - 1 not in others:
            waiting.append(row)
        else:
            counted = [*([] if has_ended or is_apart else [each for each in waiting if each.line.label]), row]
            rows += counted
            total, waiting, has_ended, is_apart = total + sum(map(layout.amount, counted)), [], False, False
    return rows, others
