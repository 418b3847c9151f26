"""Word and RTF store a merged cell as several, each of which says that it goes on from its neighbour."""

from collections.abc import Iterable
from typing import NamedTuple

from rasor._formats.parts import Grid, Slot


class Piece(NamedTuple):
    slot: Slot
    joins_above: bool
    joins_left: bool


def merged(pieces: Iterable[Piece]) -> Grid:
    slots: list[Slot] = []
    ending: dict[tuple[int, int], int] = {}  # each slot, by the row below it and its column
    for slot, joins_above, joins_left in pieces:
        if joins_above and (above := ending.pop((slot.row, slot.column), None)) is not None:
            slots[above] = slots[above]._replace(rows=slots[above].rows + 1)
            ending[slot.row + 1, slot.column] = above
        elif joins_left and slots and (left := slots[-1]).row == slot.row:
            left.parts.extend(slot.parts)
            slots[-1] = left._replace(columns=slot.column + slot.columns - left.column)
        elif slot.parts or not joins_left:
            ending[slot.row + 1, slot.column] = len(slots)
            slots.append(slot)
    return Grid(slots)
