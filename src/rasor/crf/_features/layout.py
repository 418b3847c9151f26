"""How a vector of parameters becomes the weights of a model."""

import math
from typing import NamedTuple

import numpy as np

from rasor._chain.compiled import Floats, Indices
from rasor.crf._features.sparse import Table, Weights


class Layout(NamedTuple):
    """The slots of a model, and the parameter that each takes its weight from. The tables' own weights are unused."""

    states: Table
    edges: Table
    sources: Indices  # for the state slots, the edge slots, then all label pairs; `size` stands for a constant 0
    size: int

    def weights(self, parameters: Floats) -> Weights:
        return self.holding(np.append(parameters, 0.0)[self.sources])

    def holding(self, slots: Floats) -> Weights:
        states, edges, transitions = self.split(slots)
        return Weights(self.states._replace(weights=states), self.edges._replace(weights=edges), transitions)

    def split(self, slots: Floats) -> tuple[Floats, Floats, Floats]:
        first_edge = len(self.states.cells)
        first_pair = first_edge + len(self.edges.cells)
        width = math.isqrt(len(slots) - first_pair)
        return slots[:first_edge], slots[first_edge:first_pair], slots[first_pair:].reshape(width, width)
