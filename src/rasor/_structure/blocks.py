"""The parts of a document's structure, as stretches of its text."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from typing import Literal, Self

import msgspec

from rasor._text.words import encodable

Kind = Literal["heading", "paragraph", "item", "note", "label", "value", "cell"]
Headings = tuple[str, ...]

LONGEST_HEADING = 120  # characters


class Block(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`text[start:end]` of a document. Blocks are in order, and do not overlap. An index stores them by position.

    A "label" and the "value" after it are a field of a form. A blank field's value is empty. A label with no
    value may instead lead in to what follows.
    """

    kind: Kind
    start: int
    end: int
    section: Headings = ()  # the headings above it, outermost first
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None  # where its table row or its field starts in the text
    cell: str | None = None  # its address in a spreadsheet, such as B3
    row_headings: Headings = ()
    column_headings: Headings = ()
    columns: tuple[int, int] | None = None  # the first that a cell fills in its table, and the one after its last
    table: int | None = None  # where its table starts in the text
    is_header: bool = False  # it is a cell of its table's header
    stored: str | None = None  # the number or ISO date that a spreadsheet shows as this text
    aside: str = ""  # why it is not the document's own text, such as "comment"
    left_out: tuple[
        int, ...
    ] = ()  # counted from `start`: the start and end, in turn, of what Markdown strikes or hides

    def shifted(self, shift: int) -> Self:
        row, table = (None if start is None else start + shift for start in (self.row, self.table))
        return msgspec.structs.replace(self, start=self.start + shift, end=self.end + shift, row=row, table=table)


class Outline:
    """The headings that are open at some point of a document."""

    def __init__(self) -> None:
        self._levels: list[int] = []
        self.section: Headings = ()

    def copy(self) -> Self:
        return copy(self)  # `enter` makes new lists, so they may be shared

    def enter(self, heading: str, level: int) -> None:
        self._levels = [above for above in self._levels if above < level] + [level]
        self.section = (*self.section[: len(self._levels) - 1], shortened(heading))


def shortened(heading: str) -> str:
    """On one line, and of a length that every block under it can carry."""
    return " ".join(encodable(heading[: 2 * LONGEST_HEADING]).split())[:LONGEST_HEADING]


def blocks_within(blocks: Sequence[Block], start: int, end: int) -> tuple[Block, ...]:
    """Those that share a character with this stretch, and the empty ones in it."""
    first = bisect_right(blocks, start, key=lambda block: block.end)
    return tuple(blocks[first : bisect_right(blocks, end, key=lambda block: min(block.start + 1, block.end))])


def block_at(blocks: Sequence[Block], offset: int) -> Block | None:
    """The block that holds this offset, or else the last one before it."""
    index = bisect_right(blocks, offset, key=lambda block: block.start)
    return blocks[index - 1] if index else None
