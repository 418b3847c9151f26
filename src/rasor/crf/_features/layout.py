"""How a vector of parameters becomes the weights of a model."""

import math
from typing import NamedTuple

import numpy as np

from rasor._chain.compiled import Floats, Indices
from rasor.crf._features.sparse import Table, Weights, offsets


class Layout(NamedTuple):
    """The slots of a model, and the parameter that each takes its weight from. The tables' own weights are unused."""

    states: Table
    edges: Table
    sources: Indices  # for the state slots, the edge slots, then all label pairs; `size` stands for a constant 0
    size: int

    def weights(self, parameters: Floats) -> Weights:
        states, edges, transitions = self.split(np.append(parameters, 0.0)[self.sources])
        return Weights(self.states._replace(weights=states), self.edges._replace(weights=edges), transitions)

    def split(self, slots: Floats) -> tuple[Floats, Floats, Floats]:
        first_edge = len(self.states.cells)
        first_pair = first_edge + len(self.edges.cells)
        width = math.isqrt(len(slots) - first_pair)
        return slots[:first_edge], slots[first_edge:first_pair], slots[first_pair:].reshape(width, width)

    def padded(self, width: int) -> "Layout":
        """Give a slot for every label to attributes that have many: a whole row is added with vector instructions."""
        counts, owners = np.diff(self.states.starts), self.states.owners()
        whole = counts > max(width // 6, 2)
        starts = offsets(np.where(whole, width, counts))
        ranks = np.arange(len(owners)) - self.states.starts[owners]
        slots = starts[owners] + np.where(whole[owners], self.states.cells, ranks)
        cells, sources = np.zeros(starts[-1], np.uint32), np.full(starts[-1], self.size)
        cells[slots], sources[slots] = self.states.cells, self.sources[: len(owners)]
        states = Table(starts.astype(np.uint32), cells, np.zeros(0))
        return Layout(states, self.edges, np.concatenate([sources, self.sources[len(owners) :]]), self.size)
