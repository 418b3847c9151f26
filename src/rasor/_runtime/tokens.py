"""Tokens with character offsets, and the two ways of turning text into a network's inputs."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from tokenizers import Tokenizer

from rasor._runtime.layout import layout_ids, word_layout
from rasor._runtime.word_vectors import WordVectors
from rasor._text.words import word_offsets

Arrays = dict[str, np.ndarray]

_PLACEHOLDER_TOKENS = 3  # beside the special ones


@dataclass(frozen=True, slots=True)
class Tokens:
    """`values` are words or subword ids. The offsets are those of the whole words that each token lies in."""

    values: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    opens: np.ndarray  # an answer may start here
    closes: np.ndarray  # an answer may end here
    layout: np.ndarray  # [tokens, 2], or [tokens, 0] for a network that does not read it

    @classmethod
    def of_words(cls, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Self:
        everywhere = np.ones(len(values), dtype=bool)
        return cls(values, starts, ends, everywhere, everywhere, _no_layout(len(values)))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(
            self.values[part],
            self.starts[part],
            self.ends[part],
            self.opens[part],
            self.closes[part],
            self.layout[part],
        )

    def followed_by(self, other: Self, shift: int) -> Self:
        """Append tokens whose offsets count from character `shift`."""
        return type(self)(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.starts, other.starts + shift]),
            np.concatenate([self.ends, other.ends + shift]),
            np.concatenate([self.opens, other.opens]),
            np.concatenate([self.closes, other.closes]),
            np.concatenate([self.layout, other.layout]),
        )


def _no_layout(tokens: int) -> np.ndarray:
    return np.empty((tokens, 0), dtype=np.uint8)


class Splitter(Protocol):
    special_tokens: int

    def split(self, text: str) -> Tokens: ...

    def inputs(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Arrays:
        """A padded batch from (question, passage) pairs."""


def padded(rows: Sequence[np.ndarray]) -> np.ndarray:
    batch = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), dtype=rows[0].dtype)
    for slot, row in zip(batch, rows, strict=True):
        slot[: len(row)] = row
    return batch


def _lengths(rows: Sequence[Tokens]) -> np.ndarray:
    return np.array([len(row) for row in rows], dtype=np.int64)


class WordSplitter:
    special_tokens = 0

    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors

    def split(self, text: str) -> Tokens:
        offsets = word_offsets(text)
        words = np.array([text[start:end] for start, end in offsets.tolist()], dtype=object)
        return Tokens.of_words(words, offsets[:, 0], offsets[:, 1])

    def inputs(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Arrays:
        questions, passages = zip(*pairs, strict=True)
        return {
            "question": padded([self.vectors(question.values) for question in questions]),
            "question_lengths": _lengths(questions),
            "passage": padded([self.vectors(passage.values) for passage in passages]),
            "passage_lengths": _lengths(passages),
        }


def has_vocabulary(tokenizer: Tokenizer) -> bool:
    """Where it finds no files, transformers makes a tokenizer of little but special tokens, which can read nothing."""
    return tokenizer.get_vocab_size() - len(tokenizer.get_added_tokens_decoder()) > _PLACEHOLDER_TOKENS


class SubwordSplitter:
    def __init__(self, tokenizer: Tokenizer, reads_layout: bool = False) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        self.tokenizer, self._reads_layout = tokenizer, reads_layout
        self._whole_words = True
        # Where the special tokens go is read off one encoded pair.
        probe = tokenizer.encode("a", "b")
        ids, sequence = np.array(probe.ids, dtype=np.int64), probe.sequence_ids
        first, second = sequence.index(0), sequence.index(1)
        self._before = ids[:first]
        self._between = ids[first + sequence.count(0) : second]
        self._after = ids[second + sequence.count(1) :]
        self._passage_segment = probe.type_ids[second]
        self.special_tokens = len(self._before) + len(self._between) + len(self._after)

    def by_token(self) -> Self:
        """A splitter that lets an answer start and end inside a word."""
        splitter = copy.copy(self)
        splitter._whole_words = False
        return splitter

    def split(self, text: str) -> Tokens:
        words = word_offsets(text)
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ids = np.array(encoding.ids if len(words) else [], dtype=np.int64)
        offsets = np.array(encoding.offsets if len(words) else [], dtype=np.int64).reshape(-1, 2)
        first_word = np.searchsorted(words[:, 1], offsets[:, 0], side="right")
        last_word = np.searchsorted(words[:, 0], offsets[:, 1], side="left") - 1
        visible = np.flatnonzero(first_word <= last_word)  # some tokenizers make tokens of white space
        opens, closes = np.zeros((2, len(ids)), dtype=bool)
        if len(visible):
            new_word = first_word[visible[1:]] > last_word[visible[:-1]]
            opens[visible] = np.concatenate([[True], new_word])
            closes[visible] = np.concatenate([new_word, [True]])
        first_word = np.minimum(first_word, len(words) - 1)
        starts, ends = words[first_word, 0], words[np.maximum(last_word, 0), 1]
        layout = _no_layout(len(ids))
        if self._reads_layout:
            layout = word_layout(text, words)[first_word]
            layout[~opens, 0] = 0  # no gap stands inside a word
        if not self._whole_words:
            opens[visible] = closes[visible] = True
            starts, ends = np.maximum(starts, offsets[:, 0]), np.minimum(ends, offsets[:, 1])
        return Tokens(ids, starts, ends, opens, closes, layout)

    def inputs(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Arrays:
        questions, passages = zip(*pairs, strict=True)
        rows = [
            np.concatenate([self._before, question.values, self._between, passage.values, self._after])
            for question, passage in pairs
        ]
        token_ids = padded(rows)
        passage_starts = _lengths(questions) + len(self._before) + len(self._between)
        inputs = {
            "token_ids": token_ids,
            "segment_ids": (np.arange(token_ids.shape[1]) >= passage_starts[:, None]) * np.int64(self._passage_segment),
            "lengths": _lengths(questions) + _lengths(passages) + self.special_tokens,
            "passage_starts": passage_starts,
            "passage_lengths": _lengths(passages),
        }
        if self._reads_layout:  # a question has none, so that its capitals never change the answer
            inputs["layout_ids"] = np.zeros((*token_ids.shape, 3), dtype=np.int64)
            for row, start, passage in zip(inputs["layout_ids"], passage_starts, passages, strict=True):
                row[start : start + len(passage)] = layout_ids(passage.layout)
        return inputs
