"""The table of span scores that every model yields for a window, and the masks on it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rasor._reading.config import ModelConfig
from rasor._runtime.tokens import Splitter, Tokens
from rasor._runtime.windows import Room

IMPOSSIBLE = -1e30  # a network's score for a span that it does not consider
_TOKENS_A_WORD_AT_MOST = 4  # on average over a long answer


class SpanTable(NamedTuple):
    """A network's output for one window. Row r holds the spans that start at token `positions[r]`, by width - 1."""

    scores: np.ndarray
    positions: np.ndarray
    no_answer: float
    near_miss: float = -math.inf  # if the network tells that from a window about something else


def passage_room(config: ModelConfig, splitter: Splitter, question: Tokens, max_words: int) -> Room:
    taken = splitter.special_tokens + len(question)
    whole, shared = config.window_tokens - taken, max(config.overlap_tokens, 2 * max_words)
    # Long answers widen the overlap, and short windows would then read most tokens several times.
    cut = min(whole, max(config.cut_tokens - taken, 3 * shared)) if config.cut_tokens else whole
    return Room(whole, cut, min(shared, cut * 3 // 4))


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
