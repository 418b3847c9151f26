"""Cutting a text of any length into overlapping windows, a block of text at a time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rasor._runtime.tokens import Splitter, Tokens
from rasor._text.words import encodable

_BLOCK_CHARACTERS = 20_000
_BLOCK_END = re.compile(r"(?<=\S)\s|(?<=[。，])")


@dataclass(frozen=True, slots=True)
class Window:
    """A span that lies in two windows belongs to the one that gives it more context.

    That is decided by its middle: this window owns the span from token `start` up to token `end` when
    `owns_above < start + end <= owns_up_to`.
    """

    tokens: Tokens
    owns_above: float = -math.inf
    owns_up_to: float = math.inf

    def owns(self, start: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
        return np.logical_and(start + end > self.owns_above, start + end <= self.owns_up_to)

    @property
    def own_characters(self) -> tuple[int, int]:
        """Where the tokens that it owns start and end."""
        first, last = (int(min(max(edge / 2, 0), len(self.tokens) - 1)) for edge in (self.owns_above, self.owns_up_to))
        return int(self.tokens.starts[first]), int(self.tokens.ends[last])


class Room(NamedTuple):
    """Counts of passage tokens."""

    whole: int  # in the longest text that is read in one window
    cut: int  # in each window of a longer text
    shared: int  # by two neighbouring windows


def split_blocks(text: str, splitter: Splitter) -> Iterator[tuple[int, Tokens]]:
    """Tokens of successive blocks, each with the character that its offsets count from."""
    start = 0
    while start < len(text):
        end = start + _BLOCK_CHARACTERS
        gap = _BLOCK_END.search(text, end, end + _BLOCK_CHARACTERS)
        end = gap.start() if gap else end + _BLOCK_CHARACTERS
        yield start, splitter.split(encodable(text[start:end]))
        start = end


def cut_windows(blocks: Iterator[tuple[int, Tokens]], room: Room) -> Iterator[Window]:
    waiting: Tokens | None = None
    owns_above, longest = -math.inf, room.whole
    for shift, block in blocks:
        waiting = block if waiting is None else waiting.followed_by(block, shift)
        while len(waiting) > longest:
            yield Window(waiting[: room.cut], owns_above, 2 * room.cut - room.shared)
            waiting, owns_above, longest = waiting[room.cut - room.shared :], room.shared, room.cut
    if waiting is not None and waiting.opens.any():
        yield Window(waiting, owns_above)
