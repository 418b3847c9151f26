"""The order in which to read a page that has text side by side."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from rasor._formats.page import Row, Run, drawn_together, joined, rows_of
from rasor._structure.pages.fields import fields_of
from rasor._text.wording import MARKER, ends_a_sentence, flows, is_amount, runs_on

_MOST_GUTTERS = 8  # tried in one region
_MOST_SPLITS = 12  # one within another
_INSET = 3.0  # points from the gutter to the text on its right
_TALL = 8  # lines; more than a table's cell has, as a rule


def regions(runs: list[Run], depth: int = 0) -> Iterator[list[Row]]:
    """The parts of the page that are one column wide, in reading order."""
    rows = rows_of(runs)
    found = []
    for x in _left_edges(rows) if depth < _MOST_SPLITS else ():
        found += [(part, x) for part in _beside(rows, x)]
        if any(len(part) > len(rows) / 2 for part, _ in found):
            break
    if not found:
        yield from [rows] * bool(rows)
        return
    part, x = max(found, key=lambda each: (len(each[0]), -each[1]))
    start = next(number for number, row in enumerate(rows) if row is part[0])
    for each in (rows[:start], *_sides(part, x), rows[start + len(part) :]):
        yield from regions([run for row in each for run in row], depth + 1)


def untangled(rows: list[Row]) -> list[Row]:
    """Where blocks of text stand side by side with no gutter, as in a diagram, the order of drawing is the best."""
    if sum(len(row) > 1 for row in rows) < 2:
        return rows
    lines: list[Row] = []
    for band in drawn_together(rows):
        shared = {run for row in band if len(row) > 1 and not fields_of(row) for run in row}
        drawn = sorted((run for row in band for run in row), key=lambda run: run.order)
        stacked = sum(
            0 < below.base - above.base < 1.6 * above.size and abs(below.left - above.left) < 2 * above.size
            for above, below in pairwise(drawn)
            if above in shared and below in shared
        )
        lines += band if stacked < 2 else [list(line) for _, line in groupby(drawn, lambda run: round(run.base))]
    return lines


def _left_edges(rows: list[Row]) -> list[float]:
    """Just left of where a column may begin."""
    if not rows:
        return []
    first_end = min((run.right for row in rows for run in row if len(run.text) > 5), default=0.0)
    starts = sorted(run.left for row in rows for run in row if run.left > first_end)
    edges: Counter[float] = Counter()
    edge = float("-inf")
    for start in starts:
        edge = edge if start - edge < 2 else start
        edges[edge - _INSET] += 1
    return [x for x, count in edges.most_common(_MOST_GUTTERS) if count > 1]


def _beside(rows: list[Row], x: float) -> Iterator[list[Row]]:
    """The stretches of rows that are columns to the left and right of x."""

    def is_crossed(row: Row) -> bool:
        if row[0].left < x < row[-1].right:
            for run in row:
                if run.left >= x or x < run.right:
                    return run.left < x
        return False

    inner = x + 2 * _INSET
    for is_blocked, group in groupby(rows, is_crossed):
        stretch = [] if is_blocked else list(group)
        if len(stretch) < 2 or len([run for row in stretch for run in row if x < run.left < inner]) < 2:
            continue
        if not _has_both_sides(stretch, x):
            continue
        bands = [band for band in drawn_together(stretch) if _has_both_sides(band, x, 1)]
        tall = [band for band in bands if _has_both_sides(band, x)]
        if tall:
            yield from (band for band in tall if _are_blocks(*_sides(band, x), is_one_of_many=len(bands) > 2))
            in_bands = {id(row) for band in tall for row in band}
            apart = (part for part in _close_rows(stretch, 4) if in_bands.isdisjoint(map(id, part)))
            yield from (part for part in apart if _is_prose_on_both_sides(part, x))
        else:
            yield from (part for part in _close_rows(stretch, 4) if _is_prose_on_both_sides(part, x))


def _has_both_sides(rows: list[Row], x: float, lines: int = 2) -> bool:
    left = right = 0
    for row in rows:
        left, right = left + (row[0].left < x), right + (row[-1].left >= x)
        if left >= lines and right >= lines:
            return True
    return False


def _sides(rows: list[Row], x: float) -> tuple[list[Row], list[Row]]:
    left = [[run for run in row if run.left < x] for row in rows]
    right = [[run for run in row if run.left >= x] for row in rows]
    return list(filter(None, left)), list(filter(None, right))


def _is_prose_on_both_sides(rows: list[Row], x: float) -> bool:
    wordy = [run.left < x for row in rows for run in row if run.text.count(" ") > 2]
    return any(wordy) and not all(wordy) and all(map(_is_prose, _facing(rows, x)))


def _facing(rows: list[Row], x: float) -> tuple[list[Run], list[Run]]:
    """The lines of the two columns that touch the gutter."""
    left, right = _sides(rows, x)
    ends = [row[-1] for row in left]
    starts = [row[len(row) > 1 and bool(MARKER.fullmatch(row[0].text))] for row in right]
    near_left = max(ends, key=lambda run: run.right).left if ends else 0
    near_right = min(starts, key=lambda run: run.left).right if starts else 0
    return [run for run in ends if run.right > near_left], [run for run in starts if run.left < near_right]


def _close_rows(rows: list[Row], widest_step: float) -> Iterator[list[Row]]:
    start = 0
    for number, (above, below) in enumerate(pairwise(rows), 1):
        if below[0].base - above[0].base > widest_step * min(above[0].size, below[0].size):
            yield rows[start:number]
            start = number
    yield rows[start:]


def _is_prose(lines: list[Run]) -> bool:
    texts = [line.text for line in lines]
    if len(texts) < 3 or median(text.count(" ") for text in texts) < 3:
        return False
    width = max(line.right for line in lines) - min(line.left for line in lines)
    return median(line.right - line.left for line in lines) > 0.7 * width and flows(texts)


def _are_blocks(left: list[Row], right: list[Row], is_one_of_many: bool) -> bool:
    """Are two stacks of lines, which the file draws one after the other, to be read so?

    They may also be the cells of a table's row, or a form's labels and the values that were filled in later.
    """
    if any(2 * sum(bool(row[0].label) for row in side) > len(side) for side in (left, right)):
        return False  # fields are kept apart later, with the titles that stand beside them
    lefts, rights = [joined(row) for row in left], [joined(row) for row in right]
    ordered = sorted([(line.order, 0) for line in lefts] + [(line.order, 1) for line in rights])
    turns = sum(one[1] != other[1] for one, other in pairwise(ordered))
    if _is_prose(lefts) and _is_prose(rights):
        is_one_text = runs_on(lefts[-1].text, rights[0].text) and not ends_a_sentence(lefts[-1].text)
        return is_one_text or min(len(lefts), len(rights)) >= _TALL or not (is_one_of_many or turns > 2)
    if turns > 2 or all(MARKER.fullmatch(line.text) for line in lefts):
        return False
    if is_one_of_many and min(len(lefts), len(rights)) < _TALL:
        wraps = any(flows([row[at].text for row in side]) for side, at in ((left, -1), (right, 0)))
        if wraps or min(len(lefts), len(rights)) < 3:
            return False
    levels = {round(line.base / line.size) for line in lefts}
    paired = sum(not levels.isdisjoint({round(line.base / line.size + off) for off in (-0.4, 0.4)}) for line in rights)
    if paired < 0.8 * len(rights):
        return True
    are_labels = sum(row[-1].text.endswith((":", "_")) for row in left) > len(left) / 2
    are_values = sum(is_amount(row[0].text) for row in right) > len(right) / 2
    is_loose = min((b.base - a.base) / a.size for a, b in pairwise(lefts)) > 1.6
    has_own_labels = sum(":" in line.text for line in rights) > len(rights) / 2
    return has_own_labels or not (are_labels or are_values or is_loose)
