"""The tagger whose scores come from the attributes of words."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rasor._chain.label_set import Scores
from rasor._tagging.labeller import Examples, Labeller
from rasor.crf._model import Model
from rasor.crf._saving import container, model_file
from rasor.crf._saving.model_file import Extras, FileColumns

if TYPE_CHECKING:
    from rasor.crf import CRF

_SETTINGS: dict[str, Any] = {"c1": 0.03, "c2": 0.01, "max_iterations": 100, "all_possible_transitions": True}


class FeatureLabeller(Labeller):
    def __init__(self, model: Model, extras: Extras) -> None:
        columns = extras.file_columns or FileColumns(tuple(range(model.encoder.columns)))
        constraints = container.restore_constraints(extras.constraints)
        super().__init__(model.labels, model.scheme, constraints, columns, extras.text_rules)
        self._model, self._extras = model, extras

    def _scores(self, X: list[Sequence], first: int) -> Scores:
        return self._model.weights.scores(self._model.encoder.encode(X, first))

    def _to_bytes(self) -> bytes:
        constraints = container.store_constraints(self.constraints, self._labelling)
        return model_file.to_bytes(self._model, msgspec.structs.replace(self._extras, constraints=constraints))


def usual_crf(start: Path | None = None) -> "CRF":
    """A model to start from gives its features and its weights, but not its settings."""
    from rasor.crf import CRF

    old = CRF.load(start) if start else CRF(features="default")
    crf = CRF(features=old.features, constraints=old.constraints, warm_start=True, verbose=True, **_SETTINGS)
    crf._model = old._model
    return crf


def fit_features(crf: "CRF", examples: Examples) -> FeatureLabeller:
    crf.fit(examples.X, examples.y)
    crf._file_columns, crf._text_rules = examples.columns, examples.rules
    return FeatureLabeller(crf._fitted(), crf._extras())
