"""From a user's tokens to numbered attributes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from rasor._errors import RasorError
from rasor.crf._features.attributes import Vocabulary
from rasor.crf._features.defaults import default_attributes
from rasor.crf._features.sparse import Collector, Encoded, Observations, chunks, offsets
from rasor.crf._features.templates import Columns, Template

Features = Template | str | None  # templates, "default", or None where the user gives the attributes


@dataclass(frozen=True)
class Encoder:
    features: Features
    columns: int  # of each token, where `features` makes the attributes
    states: Vocabulary
    edges: Vocabulary

    @classmethod
    def start(cls, features: Features, X: list[Sequence], old: "Encoder | None") -> Self:
        if not (features is None or isinstance(features, Template) or features == "default"):
            raise RasorError(f"features={features!r:.40} is unknown: use None, 'default' or a Template")
        if old is not None:
            if old.features != features:
                raise RasorError("a warm start needs the same features as the fitted model: restore them")
            return cls(features, old.columns, Vocabulary(old.states.names()), Vocabulary(old.edges.names()))
        token = next(x[0] for x in X if len(x))
        columns = 0 if features is None else len(token) if isinstance(token, list | tuple | np.ndarray) else 1
        if isinstance(features, Template) and features._columns_needed > columns:
            raise RasorError(
                f"the template reads column {features._columns_needed - 1}, but tokens have only columns 0 to "
                f"{columns - 1} beside the label: correct the template"
            )
        return cls(features, columns, Vocabulary(), Vocabulary())

    def encode(self, X: list[Sequence], first: int = 0, grow: bool = False) -> Encoded:
        bounds = offsets([len(x) for x in X])
        states = self.states.encode(self._attributes("U", X, first) if self.features else X, first, grow)
        if isinstance(self.features, Template) and self.features._lines["B"]:
            return Encoded(bounds, states, self.edges.encode(self._attributes("B", X, first), first, grow))
        return Encoded(bounds, states, Observations.empty(len(states.starts) - 1))

    def encode_all(self, X: list[Sequence], grow: bool, verbose: bool) -> Encoded:
        """A little at a time, so that the attribute names of all the data never exist at once."""
        states, edges = Collector(), Collector()
        for first, stop in watched(list(chunks(X)), verbose):
            part = self.encode(X[first:stop], first, grow)
            states.add(part.states)
            edges.add(part.edges)
        return Encoded(offsets([len(x) for x in X]), states.finish(), edges.finish())

    def _attributes(self, kind: str, X: list[Sequence], first: int) -> list[Sequence]:
        expand = partial(self.features._expand, kind) if isinstance(self.features, Template) else default_attributes
        return [expand(self._columns(x, number)) if len(x) else [] for number, x in enumerate(X, first)]

    def _columns(self, x: Sequence[Any], number: int) -> Columns:
        rows = [(token,) if isinstance(token, str) else token for token in x]
        for position, row in enumerate(rows):
            is_row = isinstance(row, list | tuple | np.ndarray) and all(isinstance(cell, str) for cell in row)
            if not is_row or len(row) != max(self.columns, 1):
                wanted = "a string" if self.columns <= 1 else f"a tuple of {self.columns} strings"
                raise RasorError(f"sequence {number}, token {position}: {x[position]!r:.40} is not {wanted}; give that")
        return list(zip(*rows, strict=True))


def watched(items: list, verbose: bool) -> Iterable:
    if not verbose:
        return items
    from rasor._progress import track

    return track(items, "features", len(items))
