"""`FeatureCRF`: a CRF whose features are Python functions."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Self

import msgspec
import numpy as np

from rasor._chain.compiled import Floats
from rasor._chain.constraints import Constraints
from rasor._chain.label_set import Scores
from rasor._chain.labels import Choice, Label, align, as_list, check_label_count, check_trainable, encode_targets
from rasor._errors import RasorError, warn_user
from rasor.crf._decoder import DecoderWithLabels
from rasor.crf._features.encoder import watched
from rasor.crf._features.functions import FeatureFunction, Indicator, Transition, name_of
from rasor.crf._features.tabulation import finite, tabulate
from rasor.crf._fitting.settings import Lbfgs
from rasor.crf._fitting.training import thread_count, train
from rasor.crf._saving import container

Functions = Iterable[FeatureFunction] | Mapping[str, FeatureFunction]

_KIND = "FeatureCRF"


class _Header(msgspec.Struct):
    names: list[str]
    labels: list[str | int]
    constraints: container.StoredConstraints


class FeatureCRF(DecoderWithLabels):
    """P(y | x, w) = exp(sum over i and j of w_j f_j(x, i, y_i, y_prev)) / Z(x), with y_prev None at i = 0.

    functions: a list, or a dict that names them.
    weights: one for each function; zeros if not given.
    constraints: "IOB2", "BIOES" or a function `allowed(previous, label)`; applied to all but `fit`.
    """

    def __init__(
        self,
        functions: Functions,
        labels: Iterable[Label],
        weights: Iterable[float] | None = None,
        *,
        constraints: Constraints = None,
    ) -> None:
        self._names, self._functions = _named(functions)
        self._labels = as_list(sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels, "labels")
        self._labels = [label.item() if isinstance(label, np.generic) else label for label in self._labels]
        check_label_count(len(self._labels))
        usable = {label for label in self._labels if isinstance(label, str | int)}
        if len(usable) < len(self._labels):
            raise RasorError(f"the labels {self._labels!r:.80} are not distinct strings or integers: make them so")
        for function in self._functions:
            if isinstance(function, Indicator | Transition):
                previous = getattr(function, "previous", None)
                if function.label not in self._labels or previous not in [None, *self._labels]:
                    raise RasorError(f"the feature {function.name!r} names a label that is not in labels: add it")
        self.weights = np.zeros(len(self._functions)) if weights is None else weights
        self.constraints = constraints

    @property
    def names(self) -> list[str]:
        """The name of each function."""
        return list(self._names)

    @property
    def weights(self) -> Any:
        """A NumPy vector, in the order of the functions."""
        return self._weights

    @weights.setter
    def weights(self, weights: Any) -> None:
        try:
            vector: Floats = np.array(as_list(weights, "weights"), np.float64)
        except (TypeError, ValueError):
            vector = np.array(np.nan)
        if vector.shape != (len(self._functions),) or not np.isfinite(vector).all():
            raise RasorError(
                f"weights={weights!r:.60} does not fit: give a list of {len(self._functions)} finite numbers"
            )
        self._weights = vector

    def fit(
        self,
        X: Iterable[Sequence],
        Y: Iterable[Sequence[Choice]],
        *,
        c1: float = 0.0,
        c2: float = 1.0,
        max_iterations: int | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> Self:
        """From the present weights, minimise -log P(Y | X, w) + c1 |w|_1 + c2 |w|^2. A label may be None or a set."""
        settings, threads = Lbfgs(max_iterations or 0, c1, c2), thread_count(n_jobs)
        sequences = self._sequences(X)
        choices = align(sequences, Y, "Y")
        check_trainable(choices)
        targets = encode_targets(choices, self._labels)
        data, layout = tabulate(self._functions, self._names, self._labels, watched(sequences, verbose), 0)
        self._weights, _ = train(data, targets, layout, self._weights, settings, threads, verbose)
        return self

    def word_score(self, x: Sequence, i: int, y_i: Label, y_prev: Label | None = None) -> float:
        """exp(w . f(x, i, y_i, y_prev))."""
        if not 0 <= i < len(x) or y_i not in self._labels or y_prev not in (self._labels if i else [None]):
            raise RasorError(
                f"i={i}, y_i={y_i!r}, y_prev={y_prev!r} is not a step of this sequence: "
                "give a position in x and two of the labels, with y_prev None only at i = 0"
            )
        pairs = zip(self._functions, self._names, strict=True)
        return _exp(
            self._weights @ [finite(function(x, i, y_i, y_prev), name, f"token {i}") for function, name in pairs]
        )

    def sequence_score(self, x: Sequence, y: Sequence[Choice]) -> float:
        """The product of the word scores; inf if that overflows: see `log_score`."""
        return _exp(self.log_score(x, y))

    def partition(self, x: Sequence) -> float:
        """Z(x), the sum of the scores of all label sequences; inf if that overflows: see `log_partition`."""
        return _exp(self.log_partition(x))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the names, labels, weights and constraints. The functions themselves stay in your code."""
        if len(set(self._names)) < len(self._names):
            warn_user("some feature functions share a name, so load cannot check their order: name them in a dict")
        header = _Header(self._names, self._labels, container.store_constraints(self.constraints, self._labelling))
        container.write(path, container.to_bytes(_KIND, header, {"weights": self._weights}))

    @classmethod
    def load(cls, path: str | PathLike[str], functions: Functions) -> Self:
        """`functions` must have the saved names, in the saved order."""
        with container.reading(path, _KIND, _Header) as (header, arrays):
            weights = container.checked(arrays["weights"], np.float64, (len(header.names),))
        given = functions if isinstance(functions, Mapping) else as_list(functions, "functions")
        for number, (saved, name) in enumerate(zip([*header.names, None], [*_named(given)[0], None], strict=False)):
            if saved != name:
                raise RasorError(
                    f"{path} was saved with {saved or 'nothing'} as function {number}, "
                    f"but you gave {name or 'nothing'}: pass the same functions in the same order"
                )
        return cls(given, header.labels, weights, constraints=container.restore_constraints(header.constraints))

    def _sequence(self, x: Any, number: int) -> Any:
        # The functions get x as it was given: a string is a sequence of characters.
        return x if isinstance(x, Sequence | np.ndarray) else super()._sequence(x, number)

    def _scores(self, X: list[Sequence], first: int) -> Scores:
        data, layout = tabulate(self._functions, self._names, self._labels, X, first)
        return layout.weights(self._weights).scores(data)


def _named(functions: Functions) -> tuple[list[str], list[FeatureFunction]]:
    listed = list(functions.values()) if isinstance(functions, Mapping) else as_list(functions, "functions")
    for number, function in enumerate(listed):
        if not callable(function):
            raise RasorError(f"function {number} is {function!r:.40}: give a function f(x, i, y_i, y_prev)")
    return list(map(str, functions) if isinstance(functions, Mapping) else map(name_of, listed)), listed


def _exp(value: Any) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(value))
