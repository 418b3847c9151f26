"""An item may have several lines. Each line with no amount goes to the item above it, or to the one below."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median_low

from rasor._fields.rows.layout import Layout, TableLine
from rasor._fields.rows.lines import NEAR
from rasor._fields.rows.listing import Item

_LONE = 1.6  # stands in for the step between items, if there is only one
_WIDER = 1.15  # than the step from one of an item's lines to the next


def whole_items(layout: Layout, rows: Sequence[TableLine], others: Mapping[int, TableLine]) -> list[Item]:
    """`rows` have the amounts, and `others` go by their numbers."""
    runs = [(_run(above, others, 1), _run(row, others, -1)) for above, row in pairwise(rows)]
    gaps = [max(_steps([above, *run[0], row])) for (above, row), run in zip(pairwise(rows), runs, strict=True)]
    tight = min(median_low(gaps or [_LONE]), NEAR) / _WIDER  # a step within an item, if items are set apart
    groups = [[*_leading(layout, _run(rows[0], others, -1), rows[0], tight), rows[0]]]
    for (above, row), (after, before) in zip(pairwise(rows), runs, strict=True):
        if after and after == before:
            cut = _cut(layout, [above, *after, row])
            after, before = after[:cut], after[cut:]
        groups[-1] += after
        groups.append([*_leading(layout, before, row, tight), row])
    groups[-1] += _run(rows[-1], others, 1)
    return [_item(layout, group, row) for group, row in zip(groups, rows, strict=True)]


def _steps(rows: Sequence[TableLine]) -> list[float]:
    return [below.line.distance(above.line) for above, below in pairwise(rows)]


def _run(row: TableLine, others: Mapping[int, TableLine], step: int) -> list[TableLine]:
    """The lines that follow it closely, downwards or upwards, in the order of the page."""
    run = [row]
    while (other := others.get(run[-1].at + step)) and abs(other.line.distance(run[-1].line)) < NEAR:
        run.append(other)
    return run[1:][::step]


def _leading(layout: Layout, before: list[TableLine], row: TableLine, tight: float) -> list[TableLine]:
    """Those of the lines above an amount that begin its item. The others are the heading of a group."""
    if not layout.starts(row) and (starts := [at for at, each in enumerate(before) if layout.starts(each)]):
        return before[starts[-1] :]
    near = before[max((at + 1 for at, step in enumerate(_steps([*before, row])) if step > tight), default=0) :]
    return near or ([] if layout.name in row.cells else before)


def _cut(layout: Layout, rows: Sequence[TableLine]) -> int:
    """How many of the lines between two items belong to the first."""
    between, steps = rows[1:-1], _steps(rows)
    if not layout.starts(rows[-1]) and (starts := [at for at, row in enumerate(between) if layout.starts(row)]):
        return starts[-1]
    if max(steps) > _WIDER * min(steps):
        return max(range(len(steps)), key=lambda at: (round(steps[at], 1), at))
    return len(between) if layout.name in rows[-1].cells else 0


def _item(layout: Layout, group: Sequence[TableLine], own: TableLine) -> Item:
    name = layout.name
    item: Item = {column: [cell] for column, cell in own.cells.items() if column not in layout.texts}
    for row in group:
        if row is not own and row.line.grid is not None and name in own.cells:
            continue
        for column, cell in row.cells.items():
            is_a_name = row is not own and cell.kind == "text" and len(row.cells) == 1
            if column in layout.texts:
                item.setdefault(column, []).append(cell)
            elif is_a_name and name and column.left <= name.right:
                item.setdefault(name, []).append(cell)
            elif column not in item and cell.kind != "text":
                item[column] = [cell]
    if name and name not in item and (astray := [each for each in item if item[each][0].kind == "text"]):
        item[name] = [cell for each in astray for cell in item.pop(each)]
    return item
