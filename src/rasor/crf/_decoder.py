"""The prediction methods that `CRF` and `FeatureCRF` share."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

from rasor._chain.constraints import Constraints
from rasor._chain.label_set import Entity, LabelSet, Scores
from rasor._chain.labels import Choice, Label, align, as_list
from rasor._chain.lattice import Lattice
from rasor._errors import RasorError
from rasor.crf._features.sparse import chunks


class Decoder:
    """`pinned` has one item a token: a label, a set of labels, or None. Results are conditional on it."""

    def _label_set(self) -> LabelSet:
        raise NotImplementedError

    def _scores(self, X: list[Sequence], first: int) -> Scores:
        raise NotImplementedError

    def _sequence(self, x: Any, number: int) -> Sequence:
        return as_list(x, f"sequence {number}")

    def predict(self, X: Iterable[Sequence], *, pinned: Iterable[Sequence[Choice]] | None = None) -> list[list[Label]]:
        """The most probable labels of each sequence."""
        label_set, sequences = self._label_set(), self._sequences(X)
        pins = None if pinned is None else align(sequences, pinned, "pinned")
        predictions = []
        for first, stop in chunks(sequences):
            chunk = sequences[first:stop]
            scores = self._scores(chunk, first)
            masks = None if pins is None else label_set.masks(chunk, pins[first:stop], "pinned", first)
            labels = label_set.names(label_set.lattice(scores, masks, first).best_paths())
            predictions += [labels[start:end] for start, end in pairwise(scores.bounds.tolist())]
        return predictions

    def predict_single(self, xseq: Sequence, *, pinned: Sequence[Choice] | None = None) -> list[Label]:
        """The most probable labels of one sequence."""
        return self._label_set().names(self._lattice(xseq, pinned).best_paths())

    def predict_marginals(
        self, X: Iterable[Sequence], *, pinned: Iterable[Sequence[Choice]] | None = None
    ) -> list[list[dict[Label, float]]]:
        """A `{label: probability}` dict for each token of each sequence."""
        sequences = self._sequences(X)
        pins = None if pinned is None else align(sequences, pinned, "pinned")
        return [self._marginals(x, pins[number] if pins else None, number) for number, x in enumerate(sequences)]

    def predict_marginals_single(
        self, xseq: Sequence, *, pinned: Sequence[Choice] | None = None
    ) -> list[dict[Label, float]]:
        """A `{label: probability}` dict for each token of one sequence."""
        return self._marginals(xseq, pinned, 0)

    def nbest(self, x: Sequence, n: int, *, pinned: Sequence[Choice] | None = None) -> list[tuple[list[Label], float]]:
        """Up to `n` distinct (labels, probability), best first."""
        if not isinstance(n, Integral) or n < 1:
            raise RasorError(f"n={n!r} is out of range: ask for at least 1 label sequence")
        label_set = self._label_set()
        return [(label_set.names(path), probability) for path, probability in self._lattice(x, pinned).nbest(n)]

    def log_score(self, x: Sequence, y: Sequence[Choice]) -> float:
        """w . f(x, y); -inf if the constraints forbid `y`. With open labels, the log of the summed scores."""
        x = self._sequence(x, 0)
        return self._lattice(x).log_mass(self._label_set().masks([x], [y], "y"))

    def log_partition(self, x: Sequence) -> float:
        """log Z(x), over the label sequences that the constraints allow."""
        return self._lattice(x).log_partition

    def probability(self, x: Sequence, y: Sequence[Choice]) -> float:
        """P(y | x). With open labels, the sum over the label sequences that agree with `y`."""
        x = self._sequence(x, 0)
        lattice = self._lattice(x)
        return min(math.exp(lattice.log_mass(self._label_set().masks([x], [y], "y")) - lattice.log_partition), 1.0)

    def entity_probability(self, x: Sequence, start: int, end: int, type: str) -> float:
        """The probability that tokens `start:end`, no more and no fewer, are one entity of this type."""
        label_set, x = self._label_set(), self._sequence(x, 0)
        if type not in label_set.members:
            raise RasorError(f"{type!r} is not an entity type of this model: use one of {list(label_set.members)}")
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= start < end <= len(x)):
            raise RasorError(f"{start}:{end} is not a span of {len(x)} tokens: give 0 <= start < end <= {len(x)}")
        return self._lattice(x).span_probability(start, end, label_set.members[type], label_set.joined)

    def entities(self, x: Sequence, *, pinned: Sequence[Choice] | None = None) -> list[Entity]:
        """The entities of the most probable labels, each with its confidence."""
        lattice = self._lattice(x, pinned)
        return self._label_set().entities(lattice, lattice.best_paths())

    def _sequences(self, X: Iterable[Sequence]) -> list[Sequence]:
        return [self._sequence(x, number) for number, x in enumerate(as_list(X, "X"))]

    def _marginals(self, x: Sequence, pinned: Sequence[Choice] | None, number: int) -> list[dict[Label, float]]:
        labels = self._label_set().labels
        return [dict(zip(labels, row.tolist(), strict=True)) for row in self._lattice(x, pinned, number).marginals]

    def _lattice(self, x: Sequence, pinned: Sequence[Choice] | None = None, number: int = 0) -> Lattice:
        label_set, X = self._label_set(), [self._sequence(x, number)]
        masks = None if pinned is None else label_set.masks(X, [pinned], "pinned", number)
        return label_set.lattice(self._scores(X, number), masks, number)


class DecoderWithLabels(Decoder):
    """Its labels are fixed when it is made, and its `constraints` may be set at any time."""

    _labels: list[Label]
    _scheme: str | None = "auto"  # as `LabelSet` takes it

    @property
    def labels(self) -> list[Label]:
        return list(self._labels)

    @property
    def constraints(self) -> Constraints:
        return self._labelling.constraints

    @constraints.setter
    def constraints(self, constraints: Constraints) -> None:
        self._labelling = LabelSet(self._labels, constraints, self._scheme)

    def _label_set(self) -> LabelSet:
        return self._labelling
