"""`CRF`: a scikit-learn estimator that takes sklearn-crfsuite's calls."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from rasor._chain.compiled import Floats
from rasor._chain.constraints import Constraints
from rasor._chain.label_set import LabelSet, Scores
from rasor._chain.labels import Choice, align, check_trainable, collect_labels, encode_targets
from rasor._chain.schemes import obeyed_scheme
from rasor._errors import RasorError, require_count
from rasor.crf._decoder import Decoder
from rasor.crf._drop_in import explanations
from rasor.crf._drop_in.results import FixedWeights, Predictions
from rasor.crf._drop_in.views import TaggerView, training_log
from rasor.crf._features.encoder import Encoder, Features
from rasor.crf._features.layout import Layout
from rasor.crf._features.templates import Template
from rasor.crf._fitting.selection import Selection, lay_out
from rasor.crf._fitting.settings import Settings, settings_of
from rasor.crf._fitting.training import thread_count, train
from rasor.crf._model import Model
from rasor.crf._saving import container, model_file
from rasor.crf._text import TextRules

_LINE_SEARCHES = (None, "MoreThuente", "Backtracking", "StrongBacktracking")
_NOT_SAVED = ("features", "constraints", "verbose", "warm_start", "n_jobs", "model_filename", "trainer_cls")


class _NotFitted(NotFittedError, RasorError):
    pass


@dataclass(eq=False, repr=False)
class CRF(Decoder, BaseEstimator):
    """A linear-chain CRF over named attributes. The positional parameters are sklearn-crfsuite's; None is its default.

    features: None where each token is a dict, list or vector of attributes; "default" or a `Template` where each
        token is a word or a tuple of columns.
    constraints: applied to decoding only. "auto" is IOB2 or BIOES if the training labels obey it; also "IOB2",
        "BIOES", None, or a function `allowed(previous, label)` that gets None for the two ends of a sequence.
    warm_start: `fit` continues from the fitted weights, and may add labels and attributes.
    n_jobs: training threads; None is all cores.
    min_count: an attribute that occurs fewer times gets no weights, as with CRF++'s `-f`.
    """

    algorithm: str | None = None
    min_freq: float | None = None
    all_possible_states: bool | None = None
    all_possible_transitions: bool | None = None
    c1: float | None = None
    c2: float | None = None
    max_iterations: int | None = None
    num_memories: int | None = None
    epsilon: float | None = None
    period: int | None = None
    delta: float | None = None
    linesearch: str | None = None
    max_linesearch: int | None = None
    calibration_eta: float | None = None
    calibration_rate: float | None = None
    calibration_samples: int | None = None
    calibration_candidates: int | None = None
    calibration_max_trials: int | None = None
    pa_type: int | None = None
    c: float | None = None
    error_sensitive: bool | None = None
    averaging: bool | None = None
    variance: float | None = None
    gamma: float | None = None
    _: KW_ONLY
    verbose: bool = False
    model_filename: str | PathLike[str] | None = None
    keep_tempfiles: bool = False
    trainer_cls: None = None
    features: Features = None
    constraints: Constraints = "auto"
    warm_start: bool = False
    n_jobs: int | None = None
    min_count: int | None = None

    _model: Model | None = field(default=None, init=False)
    _labelling: LabelSet | None = field(default=None, init=False)
    _tagger: TaggerView | None = field(default=None, init=False)
    _file_columns: model_file.FileColumns | None = field(default=None, init=False)
    _text_rules = TextRules()

    def fit(
        self,
        X: Iterable[Sequence],
        y: Iterable[Sequence[Choice]],
        X_dev: Iterable[Sequence] | None = None,
        y_dev: Iterable[Sequence[str]] | None = None,
    ) -> Self:
        """Maximise the penalised likelihood. A label may be None or a set. The dev data are only scored."""
        settings, selection, threads = self._settings(), self._selection(), thread_count(self.n_jobs)
        if (X_dev is None) != (y_dev is None):
            raise RasorError("X_dev and y_dev go together: pass both or neither")
        old = self._known() if self.warm_start else None
        sequences = self._sequences(X)
        choices = align(sequences, y)
        check_trainable(choices)
        labels = collect_labels(choices, old.labels if old else ())
        targets = encode_targets(choices, labels)
        scheme = None if old and not old.scheme else obeyed_scheme(choices, labels)
        label_set = LabelSet(labels, self.constraints, scheme)
        encoder = Encoder.start(self.features, sequences, old.encoder if old else None)
        data = encoder.encode_all(sequences, grow=True, verbose=self.verbose)
        layout, start = lay_out(data, targets, (encoder.states, encoder.edges), selection, old.weights if old else None)
        dev_scores: list[float] = []
        watch = None if X_dev is None else self._dev_watcher(X_dev, y_dev, encoder, layout, label_set, dev_scores)
        parameters, losses = train(data, targets, layout, start, settings, threads, self.verbose, watch, not old)
        self._model = Model(labels, scheme, encoder, layout.weights(parameters)).pruned()
        if not old:
            self._file_columns, self._text_rules = None, TextRules()
        self.loss_curve_, self.dev_scores_, self._tagger = losses, dev_scores, None
        if self.model_filename is not None:
            self.save(self.model_filename)
        return self

    def predict(self, X: Iterable[Sequence], *, pinned: Iterable[Sequence[Choice]] | None = None) -> list[list[str]]:
        """The most probable labels of each sequence."""
        return Predictions(super().predict(X, pinned=pinned))

    def predict_marginals(
        self, X: Iterable[Sequence], *, pinned: Iterable[Sequence[Choice]] | None = None
    ) -> list[list[dict[str, float]]]:
        """A `{label: probability}` dict for each token of each sequence."""
        return Predictions(super().predict_marginals(X, pinned=pinned))

    def score(self, X: Iterable[Sequence], y: Iterable[Sequence[str]]) -> float:
        """Token accuracy, over the tokens that have a label."""
        predictions = self.predict(X)
        return _accuracy([label for labels in predictions for label in labels], align(predictions, y))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one versioned file, atomically and without pickle."""
        container.write(path, self._to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a file that `save` wrote, or a model of CRFsuite's."""
        model, extras = model_file.load(path)
        crf = cls(features=model.encoder.features, constraints=container.restore_constraints(extras.constraints))
        crf.set_params(**{name: extras.parameters[name] for name in crf.get_params() if name in extras.parameters})
        crf._model, crf._file_columns, crf._text_rules = model, extras.file_columns, extras.text_rules
        return crf

    @property
    def classes_(self) -> list[str] | None:
        """The labels, in the order in which training first saw them."""
        return list(self._fitted().labels) if self._known() else None

    @property
    def scheme_(self) -> str | None:
        """The scheme that the training labels obeyed: "IOB2", "BIOES" or None."""
        return self._fitted().scheme

    @property
    def attributes_(self) -> list[str] | None:
        """The attributes that have a weight other than 0."""
        return self._fitted().encoder.states.names() if self._known() else None

    @property
    def num_attributes_(self) -> int | None:
        return len(self._fitted().encoder.states) if self._known() else None

    @property
    def state_features_(self) -> dict[tuple[str, str], float] | None:
        """{(attribute, label): weight}, built anew at each access."""
        return FixedWeights(self._fitted().state_features()) if self._known() else None

    @property
    def transition_features_(self) -> dict[tuple[str, str], float] | None:
        """{(previous, label): weight}."""
        return FixedWeights(self._fitted().transition_features()) if self._known() else None

    @property
    def edge_features_(self) -> dict[tuple[str, str, str], float]:
        """{(attribute, previous, label): weight}, from `B` templates other than the bare one."""
        return FixedWeights(self._fitted().edge_features())

    @property
    def size_(self) -> int | None:
        """The size of the saved file, in bytes."""
        return len(self._to_bytes()) if self._known() else None

    @property
    def tagger_(self) -> TaggerView | None:
        """The calls of python-crfsuite's `Tagger` that decode."""
        if self._tagger is None and self._known():
            self._tagger = TaggerView(self, self._fitted)
        return self._tagger

    @property
    def training_log_(self) -> SimpleNamespace | None:
        return training_log(self.loss_curve_, self.dev_scores_) if hasattr(self, "loss_curve_") else None

    def __sklearn_is_fitted__(self) -> bool:
        return self._known() is not None

    def __getstate__(self) -> dict[str, Any]:
        self._known()  # so that the pickle does not depend on `model_filename`
        return {name: value for name, value in super().__getstate__().items() if name not in ("_labelling", "_tagger")}

    def _known(self) -> Model | None:
        if self._model is None and self.model_filename is not None and Path(self.model_filename).exists():
            model, extras = model_file.load(self.model_filename)
            self._file_columns, self._text_rules, self._model = extras.file_columns, extras.text_rules, model
        return self._model

    def _fitted(self) -> Model:
        if (model := self._known()) is None:
            missing = "" if self.model_filename is None else f", and there is no {self.model_filename}"
            raise _NotFitted(f"this CRF is not fitted{missing}: call fit, or CRF.load")
        return model

    def _sequence(self, x: Any, number: int) -> Sequence:
        return super()._sequence(x.items() if type(x).__name__ == "ItemSequence" else x, number)

    def _label_set(self) -> LabelSet:
        model, known = self._fitted(), self._labelling
        if known is None or known.labels is not model.labels or known.constraints != self.constraints:
            self._labelling = known = LabelSet(model.labels, self.constraints, model.scheme)
        return known

    def _scores(self, X: list[Sequence], first: int) -> Scores:
        model = self._fitted()
        return model.weights.scores(model.encoder.encode(X, first))

    def _settings(self) -> Settings:
        if self.trainer_cls is not None:
            raise RasorError("trainer_cls needs CRFsuite itself: leave it out, and read loss_curve_ for the progress")
        if self.linesearch not in _LINE_SEARCHES:
            raise RasorError(f"linesearch={self.linesearch!r} is unknown: leave it out")
        return settings_of(self.algorithm, vars(self))

    def _selection(self) -> Selection:
        if self.min_freq is not None and (not isinstance(self.min_freq, Real) or math.isnan(self.min_freq)):
            raise RasorError(f"min_freq={self.min_freq!r} is not a number: give one, or None")
        transitions = not isinstance(self.features, Template) or self.features._has_transitions
        everything = bool(self.all_possible_states), bool(self.all_possible_transitions)
        return Selection(self.min_freq, *everything, transitions, require_count("min_count", self.min_count or 1))

    def _dev_watcher(
        self, X: Iterable[Sequence], y: Any, encoder: Encoder, layout: Layout, label_set: LabelSet, scores: list[float]
    ) -> Callable[[Floats], str]:
        sequences = self._sequences(X)
        truth = align(sequences, y, "y_dev")
        data = encoder.encode_all(sequences, grow=False, verbose=False)

        def watch(parameters: Floats) -> str:
            paths = label_set.lattice(layout.weights(parameters).scores(data)).best_paths()
            scores.append(_accuracy(label_set.names(paths), truth))
            return f"dev accuracy {100 * scores[-1]:.2f}"

        return watch

    def _to_bytes(self) -> bytes:
        return model_file.to_bytes(self._fitted(), self._extras())

    def _extras(self) -> model_file.Extras:
        parameters = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
            if name not in _NOT_SAVED
        }
        constraints = "auto" if self.constraints is True else self.constraints
        stored = container.store_constraints(constraints, self._label_set())
        return model_file.Extras(parameters, stored, self._file_columns, self._text_rules)


explanations.register(CRF)


def _accuracy(predicted: list[str], truth: list[list[Choice]]) -> float:
    choices = (choice for sequence in truth for choice in sequence)
    hits = [
        label in choice if isinstance(choice, set | frozenset | list | tuple) else label == choice
        for label, choice in zip(predicted, choices, strict=True)
        if choice is not None
    ]
    if not hits:
        raise RasorError("there is nothing to score: give at least one labelled token")
    return sum(hits) / len(hits)
