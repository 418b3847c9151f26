"""Feature functions as attributes: each (function, cell) that ever fires is one, tied to its function's weight."""

import math
from array import array
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np

from rasor._chain.labels import Label
from rasor._errors import RasorError
from rasor.crf._features.functions import FeatureFunction, Indicator, Transition
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded, Observations, Table, offsets


class _Entries:
    def __init__(self) -> None:
        self.numbers: dict[tuple[int, int], int] = {}
        self._starts, self._attributes, self._values = array("I", [0]), array("I"), array("d")

    def add(self, function: int, cells: Iterable[tuple[int, float]]) -> None:
        for cell, value in cells:
            if value:
                self._attributes.append(self.numbers.setdefault((function, cell), len(self.numbers)))
                self._values.append(value)

    def end_token(self) -> None:
        self._starts.append(len(self._values))

    def observations(self) -> Observations:
        return Observations(np.asarray(self._starts), np.asarray(self._attributes), np.asarray(self._values))

    def table(self) -> Table:
        cells = np.array([cell for _, cell in self.numbers], np.uint32)
        return Table(np.arange(len(cells) + 1, dtype=np.uint32), cells, np.zeros(0))


def finite(value: object, name: str, where: str) -> float:
    if isinstance(value, Real | np.bool_) and math.isfinite(value):
        return float(value)
    raise RasorError(f"{where}: the feature function {name} returned {value!r:.40}; return a finite number or a bool")


def tabulate(
    functions: Sequence[FeatureFunction],
    names: Sequence[str],
    labels: Sequence[Label],
    X: Iterable[Sequence],
    first: int,
) -> tuple[Encoded, Layout]:
    """Calls each function once for each token and pair of labels; training and decoding then call none."""
    width, numbers = len(labels), {label: number for number, label in enumerate(labels)}
    states, edges, lengths = _Entries(), _Entries(), []
    for sequence, x in enumerate(X, first):
        lengths.append(len(x))
        for i in range(len(x)):
            where = f"sequence {sequence}, token {i}"
            for number, (function, name) in enumerate(zip(functions, names, strict=True)):
                if isinstance(function, Indicator):
                    states.add(number, [(numbers[function.label], finite(function.value(x, i), name, where))])
                elif isinstance(function, Transition) and function.previous is not None:
                    edges.add(number, [(numbers[function.previous] * width + numbers[function.label], i > 0)])
                else:
                    values = [
                        function(x, i, label, previous) for previous in (labels if i else [None]) for label in labels
                    ]
                    if not set(map(type, values)) <= {bool, int}:
                        values = [finite(value, name, where) for value in values]
                    if values == values[:width] * (len(values) // width):  # the previous label does not matter
                        states.add(number, enumerate(values[:width]))
                    else:
                        edges.add(number, enumerate(values))
            states.end_token()
            edges.end_token()
    owners = [function for part in (states, edges) for function, _ in part.numbers]
    sources = np.array(owners + [len(functions)] * width**2, np.intp)
    data = Encoded(offsets(lengths), states.observations(), edges.observations())
    return data, Layout(states.table(), edges.table(), sources, len(functions))
