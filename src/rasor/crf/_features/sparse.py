"""Attributes of tokens, weights of attributes, and the scores that are their product.

A *cell* is what a weight adds to: a label for a state attribute, `previous * labels + label` for an edge attribute.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rasor._chain.compiled import Floats, Indices
from rasor._chain.label_set import Scores
from rasor._chain.sparse import Unsigned, add_product
from rasor._chain.steps import PairTerms

_TOKENS_PER_CHUNK = 1000
_NO_ATTRIBUTES, _NO_VALUES = np.zeros(0, np.uint32), np.zeros(0)


class Observations(NamedTuple):
    """Token `t` has `attributes[starts[t] : starts[t + 1]]`, each with its value. No values means all are 1."""

    starts: Unsigned
    attributes: Unsigned
    values: Floats

    @classmethod
    def empty(cls, tokens: int) -> Self:
        return cls(np.zeros(tokens + 1, np.uint32), _NO_ATTRIBUTES, _NO_VALUES)


class Collector:
    """Joins observations in buffers that grow in place; concatenating would hold everything twice."""

    def __init__(self) -> None:
        self._starts, self._attributes, self._values = array("I", [0]), array("I"), array("d")

    def add(self, part: Observations) -> None:
        self._starts.frombytes((part.starts[1:] + len(self._attributes)).tobytes())
        if self._values or (part.values != 1).any():
            self._values.extend(repeat(1.0, len(self._attributes) - len(self._values)))
            self._values.frombytes(part.values.tobytes())
        self._attributes.frombytes(part.attributes.tobytes())

    def finish(self) -> Observations:
        return Observations(np.asarray(self._starts), np.asarray(self._attributes), np.asarray(self._values))


class Table(NamedTuple):
    """Attribute `a` has the slots `starts[a] : starts[a + 1]`, each with a cell (ascending) and a weight."""

    starts: Unsigned
    cells: Unsigned
    weights: Floats

    @classmethod
    def build(cls, owners: NDArray, cells: NDArray, weights: Floats, attributes: int) -> Self:
        """`owners` holds the attribute of each slot, in ascending order."""
        starts = offsets(np.bincount(owners, minlength=attributes))
        return cls(starts.astype(np.uint32), cells.astype(np.uint32), weights)

    def owners(self) -> Indices:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Encoded(NamedTuple):
    """Sequences laid end to end: sequence `s` is the tokens `bounds[s] : bounds[s + 1]`."""

    bounds: Indices
    states: Observations
    edges: Observations


class Weights(NamedTuple):
    states: Table
    edges: Table
    transitions: Floats  # [previous, label]

    def scores(self, data: Encoded) -> Scores:
        tokens = np.arange(len(data.states.starts) - 1)
        emissions = np.zeros((len(tokens), len(self.transitions)))
        self.add_emissions(data, tokens, emissions)
        return Scores(emissions, self.transitions, data.bounds, self.pair_terms(data, tokens))

    def add_emissions(self, data: Encoded, tokens: Indices, emissions: Floats) -> None:
        """Add the state weights that the tokens fire to `emissions`, [tokens, labels]."""
        # As plain tuples, here and below: Numba would compile the kernels again for each named one.
        add_product(data.states[:], self.states[:], tokens, emissions)

    def pair_terms(self, data: Encoded, tokens: Indices) -> PairTerms | None:
        return PairTerms(tokens, data.edges[:], self.edges[:]) if len(data.edges.attributes) else None


def offsets(lengths: NDArray | list[int]) -> Indices:
    if isinstance(lengths, list):  # often of one sentence, where NumPy's overhead would show
        return np.array([0, *accumulate(lengths)], np.intp)
    return np.concatenate([[0], lengths]).cumsum()


def chunks(sequences: list[Sequence]) -> Iterator[tuple[int, int]]:
    """Ranges of sequences that are few enough tokens to stay in the cache."""
    first = tokens = 0
    for stop, sequence in enumerate(sequences, 1):
        tokens += len(sequence)
        if tokens >= _TOKENS_PER_CHUNK or stop == len(sequences):
            yield first, stop
            first, tokens = stop, 0
