"""Words as an encoder reads them: in subwords, and in windows that fit it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rasor._text.words import encodable

_MOST_TOKENS = 256  # of a window; longer ones cost more and find no more
_MOST_SUBWORDS = 12  # of a word, such as a link; its first one carries its label
_MOST_CHARACTERS = 200


class Window(NamedTuple):
    token_ids: list[int]
    labelled: list[int]  # where each word starts that this window labels; the words around those are context


class WordWindows:
    def __init__(self, tokenizer: Tokenizer, positions: int) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        frame = tokenizer.encode("a")
        opening = frame.special_tokens_mask.index(0)
        closing = len(frame.ids) - frame.special_tokens_mask[::-1].index(0)
        self._opening, self._closing = frame.ids[:opening], frame.ids[closing:]
        self._room = min(positions, _MOST_TOKENS) - len(self._opening) - len(self._closing)
        self._context = self._room // 8
        self._subwords = lru_cache(2**16)(self._split)

    def __call__(self, words: Sequence[str]) -> Iterator[Window]:
        """Together they label each word once, in order."""
        subwords = [self._subwords(word[:_MOST_CHARACTERS]) for word in words]
        ids = [each for word in subwords for each in word]
        starts, first = np.cumsum([0, *map(len, subwords)]), 0
        while first < len(words):
            left = int(starts[np.searchsorted(starts, starts[first] - self._context)])
            right = min(left + self._room, len(ids))
            stop = (
                len(words) if right == len(ids) else max(int(np.searchsorted(starts, right - self._context)), first + 1)
            )
            places = starts[first:stop] - left + len(self._opening)
            yield Window([*self._opening, *ids[left:right], *self._closing], places.tolist())
            first = stop

    def _split(self, word: str) -> list[int]:
        """After a space, by which RoBERTa knows a word's start. A word that it erases still needs a place."""
        ids = self.tokenizer.encode(f" {encodable(word)}", add_special_tokens=False).ids
        return ids[:_MOST_SUBWORDS] or self.tokenizer.encode(" _", add_special_tokens=False).ids[:1] or [0]
