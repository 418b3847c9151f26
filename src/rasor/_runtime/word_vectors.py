"""Frozen word vectors. Every trained model depends on this exact arithmetic: a change needs a new format version."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from rasor._runtime.vector_tables import VectorTable

UNKNOWN_WORD_VECTORS = 1_000_000
_ROOT_MEAN_SQUARE = 0.4  # about GloVe's
_ROWS_FOR_THE_MEAN = 100_000
_CACHED_WORDS = 2**16
SPELLING_MARKS = 4


def unknown_word_vector(word: str, width: int) -> np.ndarray:
    """One of a million fixed random vectors. SHAKE gives the same bytes in every process and NumPy release."""
    bucket = int.from_bytes(hashlib.sha256(word.encode()).digest()[:8], "little") % UNKNOWN_WORD_VECTORS
    noise = hashlib.shake_128(bucket.to_bytes(4, "little")).digest(width)
    return np.frombuffer(noise, dtype=np.uint8).astype(np.float32) - np.float32(127.5)


class WordVectors:
    """A table's vectors, centred and of one length, with marks for the letter case that an uncased table loses."""

    def __init__(self, table: VectorTable) -> None:
        self._table = table
        self._mean = np.asarray(table.rows[:_ROWS_FOR_THE_MEAN].mean(axis=0, dtype=np.float64), dtype=np.float32)
        self._vector = lru_cache(_CACHED_WORDS)(self._compute)
        self.width = len(self._mean) + SPELLING_MARKS

    def __call__(self, words: Iterable[str]) -> np.ndarray:
        """`[words, width]`"""
        return np.frombuffer(b"".join(map(self._vector, words)), dtype=np.float32).reshape(-1, self.width)

    def _compute(self, word: str) -> bytes:
        known = self._table.look_up(word)
        vector = unknown_word_vector(word, len(self._mean)) if known is None else known - self._mean
        vector = vector * (_ROOT_MEAN_SQUARE * len(vector) ** 0.5 / max(float(vector @ vector) ** 0.5, 1e-12))
        marks = [word[0].isupper(), len(word) > 1 and word.isupper(), word[0].isdigit(), not word[0].isalnum()]
        return vector.astype(np.float32).tobytes() + (2 * np.array(marks, dtype=np.float32)).tobytes()
