"""Looks up attribute names where there is no Numba to compile the scanner."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rasor._chain.compiled import HAS_COMPILER
from rasor.crf._features.attributes import Vocabulary
from rasor.crf._features.sparse import Observations, offsets


def stored_vocabulary(names: Iterable[str]) -> Vocabulary:
    return Vocabulary(names) if HAS_COMPILER else _PlainVocabulary(names)


class _PlainVocabulary(Vocabulary):
    """It cannot grow, and takes only lists of names, which is what default features and templates give."""

    def __init__(self, names: Iterable[str]) -> None:
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}

    def __len__(self) -> int:
        return len(self._numbers)

    def names(self, numbers: Iterable[int] | None = None) -> list[str]:
        names = list(self._numbers)
        return names if numbers is None else [names[number] for number in numbers]

    def encode(self, sequences: list[Sequence[Any]], first: int, grow: bool) -> Observations:
        known = self._numbers
        tokens = [[known[name] for name in token if name in known] for sequence in sequences for token in sequence]
        attributes = np.array([number for token in tokens for number in token], np.uint32)
        return Observations(offsets(list(map(len, tokens))).astype(np.uint32), attributes, np.ones(len(attributes)))
