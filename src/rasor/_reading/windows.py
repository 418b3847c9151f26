"""Cutting a text of any length into overlapping windows, a block of text at a time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rasor._reading.config import ModelConfig
from rasor._reading.tokens import Splitter, Tokens

_BLOCK_CHARACTERS = 20_000
_BLOCK_END = re.compile(r"(?<=\S)\s|(?<=[。，])")
_TOKENS_A_WORD_AT_MOST = 4  # on average over a long answer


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


class Room(NamedTuple):
    """Counts of passage tokens."""

    whole: int  # in the longest text that is read in one window
    cut: int  # in each window of a longer text
    shared: int  # by two neighbouring windows


def passage_room(config: ModelConfig, splitter: Splitter, question: Tokens, max_words: int) -> Room:
    taken = splitter.special_tokens + len(question)
    whole, shared = config.window_tokens - taken, max(config.overlap_tokens, 2 * max_words)
    # Long answers widen the overlap, and short windows would then read most tokens several times.
    cut = min(whole, max(config.cut_tokens - taken, 3 * shared)) if config.cut_tokens else whole
    return Room(whole, cut, min(shared, cut * 3 // 4))


def encodable(text: str) -> str:
    """The text with "?" for each lone surrogate, which tokenizers refuse. Offsets stay the same."""
    return text.encode(errors="replace").decode()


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


def widest_span(tokens: Tokens, max_words: int) -> int:
    """The most tokens in a span of `max_words` words."""
    words_so_far = np.cumsum(tokens.opens)
    reach = np.searchsorted(words_so_far, words_so_far + max_words) - np.arange(len(tokens))
    return int(min(reach.max(), _TOKENS_A_WORD_AT_MOST * max_words + 16))


def whole_word_spans(tokens: Tokens, positions: np.ndarray, width: int, max_words: int) -> np.ndarray:
    """`[positions, width]`: True where a span lies inside the window and is made of at most `max_words` whole words."""
    words_so_far = np.cumsum(tokens.opens)
    never = np.iinfo(np.int64).max
    words_at_end = np.concatenate([np.where(tokens.closes, words_so_far, never), np.full(width - 1, never)])
    limit = np.where(tokens.opens, words_so_far + max_words, 0)
    return sliding_window_view(words_at_end, width)[positions] < limit[positions, None]
