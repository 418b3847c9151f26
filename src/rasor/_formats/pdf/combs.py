"""A number or a name that is written into a row of small boxes, one character in each."""

from dataclasses import replace
from itertools import groupby, pairwise

from rasor._formats.page import Row, Rule, merged
from rasor._text.located import join

_FEWEST_BOXES = 4
_WIDEST_BOX, _TALLEST_BOX = 2.2, 2.8  # in letter sizes
_SCALES = ("012345678910", "9876543210", "ABCDEFGHIJ", "SMTWTFSS")  # boxes to choose from


def with_combs_joined(row: Row, walls: list[Rule]) -> Row:
    if not walls or len([run for run in row if len(run.text) == 1]) < _FEWEST_BOXES:
        return row
    whole: Row = []
    for are_single, group in groupby(row, key=lambda run: len(run.text) == 1):
        runs = list(group)
        if are_single and _is_a_comb(runs, walls):
            runs = [replace(runs[0], text=join("", (run.text for run in runs)), right=runs[-1].right)]
        whole += runs
    return whole


def _is_a_comb(runs: Row, walls: list[Rule]) -> bool:
    """The lines between a table's columns go on past one row."""
    first, text = runs[0], "".join(run.text for run in runs)
    if len(runs) < _FEWEST_BOXES or not text.isalnum() or any(text in scale for scale in _SCALES):
        return False
    if any(after.left - run.left > _WIDEST_BOX * first.size for run, after in pairwise(runs)):
        return False
    between = merged([wall for wall in walls if first.left < wall.at < runs[-1].left])
    heights = [wall.end - wall.start for wall in between if wall.start < first.base < wall.end + 1]
    return len(heights) >= len(runs) - 1 and max(heights) < _TALLEST_BOX * first.size
