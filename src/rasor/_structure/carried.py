"""A running sum that a page's foot hands on to the next page's head. It is no figure of the document's own."""

import re
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from rasor._structure.blocks import Block
from rasor._structure.tables import is_quantity
from rasor._text.located import turn_at

_CARRIED = re.compile(
    r"""\b(?:(?:carried|brought)\ (?:forward|over|fwd)|[bc]/f(?:wd)?|(?:to|from)\ (?:next|previous)\ page|übertrag
    |report(?:er)?|suma\ (?:y\ sigue|anterior)|riport(?:o|are)|transport(?:e|ar|eren)?|over\ te\ brengen)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_ROWS_BETWEEN = 40  # the next page's head


def with_carried_sums_aside(
    text: str, blocks: tuple[Block, ...], pages: Sequence[tuple[int, int]]
) -> tuple[Block, ...]:
    """A statement's closing balance is carried forward too, but no row brings it forward again."""
    if len(pages) < 2 or not _CARRIED.search(text):
        return blocks

    rows = [list(row) for _, row in groupby(blocks, key=lambda block: block.start if block.row is None else block.row)]
    waiting: dict[str, int] = {}
    for number, row in enumerate(rows):
        *names, amount = [text[block.start : block.end] for block in row if block.start < block.end] or [""]
        if not is_quantity(amount) or not any(map(_CARRIED.search, names[:2])):
            continue
        first = waiting.pop(amount, None)
        if (
            first is not None
            and number - first <= _MOST_ROWS_BETWEEN
            and turn_at(pages, rows[first][0].start) != turn_at(pages, row[0].start)
        ):
            for at in (first, number):
                rows[at] = [replace(block, aside=block.aside or "sum carried forward") for block in rows[at]]
        else:
            waiting[amount] = number
    return tuple(block for row in rows for block in row)
