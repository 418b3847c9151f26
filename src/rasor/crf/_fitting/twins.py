"""Attributes that fire once, at the same token, always have the same weights. So one of them is fitted for all.

In a small data set these are most of the attributes. With `k` twins of weight `w`, the fitted number is `w sqrt(k)`:
every length and angle then stays as it was, and so the optimizer takes the same steps.
"""

from typing import NamedTuple, Self

import numpy as np

from rasor._chain.compiled import Floats, Indices, kernel
from rasor._chain.sparse import Sparse
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Observations, Table


class Twins(NamedTuple):
    layout: Layout  # in which only the first of some twins has slots
    roots: Floats  # for each of its parameters, the root of the number that it stands for
    stand_ins: Indices  # for each original parameter, one of the new layout

    @classmethod
    def of(cls, observed: Observations, layout: Layout) -> Self:
        """`layout` is from `lay_out`, with no old model."""
        table, attributes = layout.states, len(layout.states.starts) - 1
        firsts = _first_twins(observed[:], attributes)
        owners, slots = table.owners(), len(table.cells)
        first_slots = np.arange(slots) - table.starts[owners] + table.starts[firsts[owners]]
        kept = np.append(firsts[owners] == owners, np.ones(layout.size - slots, bool))
        numbers = np.append(0, kept.cumsum())  # the last stands for a constant 0
        stand_ins = numbers[np.append(first_slots, np.arange(slots, layout.size))]
        states = Table.build(owners[kept[:slots]], table.cells[kept[:slots]], np.zeros(0), attributes)
        sources = np.append(np.arange(len(states.cells)), numbers[layout.sources[slots:]])
        fewer = Layout(states, layout.edges, sources, int(numbers[-1]))
        return cls(fewer, np.sqrt(np.bincount(stand_ins, minlength=fewer.size)), stand_ins)

    @classmethod
    def none(cls, layout: Layout) -> Self:
        return cls(layout, np.ones(layout.size), np.arange(layout.size))

    def original(self, point: Floats) -> Floats:
        return (point / self.roots)[self.stand_ins]


@kernel
def _first_twins(observed: Sparse, count: int) -> Indices:
    """For each attribute, the first of its twins, or itself."""
    starts, attributes, values = observed
    firings, firsts = np.zeros(count, np.intp), np.arange(count)
    for attribute in attributes:
        firings[attribute] += 1
    for token in range(len(starts) - 1):
        first = np.intp(-1)
        for entry in range(starts[token], starts[token + 1]):
            if firings[attributes[entry]] == 1 and (not len(values) or values[entry] == 1):
                first = np.intp(attributes[entry]) if first < 0 else first
                firsts[attributes[entry]] = first
    return firsts
