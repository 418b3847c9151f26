"""A fitted model as python-crfsuite's `Tagger` and its log of training show one."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from rasor._errors import RasorError
from rasor.crf._decoder import Decoder
from rasor.crf._model import Model


class TaggerView:
    """It remembers one sequence, so threads must not share it."""

    def __init__(self, crf: Decoder, fitted: Callable[[], Model]) -> None:
        self._crf, self._fitted = crf, fitted
        self._sequence: Sequence | None = None
        self._marginals: list[dict[str, float]] | None = None

    def labels(self) -> list[str]:
        return list(self._fitted().labels)

    def set(self, xseq: Sequence) -> None:
        self._sequence, self._marginals = self._crf._sequence(xseq, 0), None

    def tag(self, xseq: Sequence | None = None) -> list[str]:
        if xseq is not None:
            self.set(xseq)
        return self._crf.predict_single(self._current())

    def probability(self, yseq: Sequence[str]) -> float:
        return self._crf.probability(self._current(), yseq)

    def marginal(self, y: str, pos: int) -> float:
        self._marginals = self._marginals or self._crf.predict_marginals_single(self._current())
        if not 0 <= pos < len(self._marginals) or y not in self._marginals[pos]:
            raise RasorError(f"there is no label {y!r:.40} at position {pos}: give a label of the model, and a token")
        return self._marginals[pos][y]

    def info(self) -> SimpleNamespace:
        model = self._fitted()
        labels, attributes = (
            {name: str(number) for number, name in enumerate(names)}
            for names in (model.labels, model.encoder.states.names())
        )
        weights = {"transitions": model.transition_features(), "state_features": model.state_features()}
        return SimpleNamespace(labels=labels, attributes=attributes, **weights)

    def _current(self) -> Sequence:
        if self._sequence is None:
            raise RasorError("there is no sequence yet: call set or tag with one")
        return self._sequence


def training_log(losses: list[float], dev_scores: list[float]) -> SimpleNamespace:
    iterations: list[dict[str, Any]] = [{"num": number, "loss": loss} for number, loss in enumerate(losses, 1)]
    for iteration, score in zip(iterations, dev_scores, strict=False):
        iteration["item_accuracy_float"] = score
    return SimpleNamespace(iterations=iterations, last_iteration=iterations[-1] if iterations else None)
