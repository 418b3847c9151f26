"""Keeping apart what stands side by side with no gutter, such as an address beside a form's fields."""

from collections.abc import Container
from itertools import groupby

from rasor._formats.page import Row, Run

_WIDEST_STEP = 2.7  # within a stack, in letter sizes
_MOST_TITLES = 3  # lines above forms that stand side by side


def stacks_of(rows: list[Row], tables: Container[Run]) -> list[list[Row]]:
    """Each field or table on a line is a piece of its own, and so is the other text between them."""
    lines = [_pieces(row, tables) for row in rows]
    _split_titles(lines)
    lines = [line for _, grid in groupby(lines, key=len) for line in _joined_if_one_form(list(grid))]
    stacks: list[list[Row]] = []
    growing: list[list[Row]] = []
    for pieces in lines:
        if len(pieces) == len(growing) == 1:
            growing[0].append(pieces[0])
            continue
        first = pieces[0][0]
        growing = [stack for stack in growing if first.base - stack[-1][0].base < _WIDEST_STEP * first.size]
        above = list(growing)
        for piece in pieces:
            over = [stack for stack in above if _overlap(stack[-1], piece)]
            above = [stack for stack in above if stack not in over]
            if len(over) == 1 and piece[0] not in tables and over[0][-1][0] not in tables:
                over[0].append(piece)
            else:
                stacks.append([piece])
                growing = [*(stack for stack in growing if stack not in over), stacks[-1]]
    return stacks


def _pieces(row: Row, tables: Container[Run]) -> list[Row]:
    pieces: list[Row] = []
    for stand_alone, runs in groupby(row, key=lambda run: bool(run.label) or run in tables):
        own = list(runs)
        pieces += [[run] for run in own] if stand_alone else [own]
    return pieces


def _joined_if_one_form(lines: list[list[Row]]) -> list[list[Row]]:
    """A full grid of one-line fields is read across, as in any other format, unless its labels are twins."""
    runs = [run for pieces in lines for piece in pieces for run in piece]
    is_one_form = len({run.label for run in runs if run.label and "\n" not in run.text}) == len(runs)
    return [[[run for piece in pieces for run in piece]] for pieces in lines] if is_one_form else lines


def _split_titles(lines: list[list[Row]]) -> None:
    """Each party to a contract signs under its own name."""
    below: list[Row] = []
    left = 0
    for pieces in reversed(lines):
        if len(pieces) > 1:
            below, left = pieces, _MOST_TITLES
        elif left and len(pieces[0]) == len(below) and all(map(_overlap, ([run] for run in pieces[0]), below)):
            pieces[:], left = [[run] for run in pieces[0]], left - 1
        else:
            left = 0


def _overlap(one: Row, other: Row) -> bool:
    return one[0].left < other[-1].right and other[0].left < one[-1].right
