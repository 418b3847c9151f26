"""What the algorithms that learn from one sequence at a time have in common."""

from typing import NamedTuple, Self

import numpy as np

from rasor._chain.compiled import Floats, Indices, Mask
from rasor._chain.labels import Targets
from rasor._chain.sparse import Sparse, Unsigned
from rasor._errors import RasorError
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded


class Problem(NamedTuple):
    """Its weights are one vector: the state slots, and then every pair of labels."""

    bounds: Indices
    labels: Indices  # [tokens]
    observations: Sparse
    slots: Unsigned
    cells: Unsigned
    has_weight: Mask  # [previous, label]

    @classmethod
    def of(cls, data: Encoded, targets: Targets, layout: Layout) -> Self:
        width = targets.masks.shape[1]
        if (targets.choices >= width).any():
            raise RasorError("only lbfgs can learn from labels that are None or a set: leave out algorithm")
        if len(layout.edges.cells):
            raise RasorError("only lbfgs can learn a template's B lines with macros: leave out algorithm")
        has_weight = (layout.sources[-width * width :] < layout.size).reshape(width, width)
        return cls(data.bounds, targets.choices, data.states[:], layout.states.starts, layout.states.cells, has_weight)


def filled_sequences(problem: Problem) -> Indices:
    return np.flatnonzero(np.diff(problem.bounds))


def weights_of(parameters: Floats, layout: Layout) -> Floats:
    return np.append(parameters, 0.0)[layout.sources]


def parameters_of(weights: Floats, layout: Layout) -> Floats:
    if not np.isfinite(weights).all():
        raise RasorError("the scores overflow: scale the feature values down")
    parameters = np.empty(layout.size + 1)
    parameters[layout.sources] = weights
    return parameters[:-1]
