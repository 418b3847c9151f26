"""Linear-chain conditional random fields."""

from importlib import import_module
from typing import TYPE_CHECKING

from rasor._errors import require_extra as _require_extra

if TYPE_CHECKING:
    from rasor._chain.label_set import Entity
    from rasor.crf import metrics, scorers
    from rasor.crf._estimator import CRF
    from rasor.crf._feature_crf import FeatureCRF
    from rasor.crf._features.functions import WordList, transition_feature, word_feature
    from rasor.crf._features.templates import Template

__all__ = [
    "CRF",
    "Entity",
    "FeatureCRF",
    "Template",
    "WordList",
    "metrics",
    "scorers",
    "transition_feature",
    "word_feature",
]

# Imported on first use, since a saved tagger needs parts of this package and none of its extra.
_HOMES = {
    "CRF": "crf._estimator",
    "Entity": "_chain.label_set",
    "FeatureCRF": "crf._feature_crf",
    "Template": "crf._features.templates",
} | dict.fromkeys(("WordList", "transition_feature", "word_feature"), "crf._features.functions")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("CRF", "FeatureCRF", "scorers"):
        _require_extra("crf", "numba", "scipy", "sklearn", "wrapt")
    return (
        getattr(import_module(f"rasor.{_HOMES[name]}"), name) if name in _HOMES else import_module(f"rasor.crf.{name}")
    )


def __dir__() -> list[str]:
    return __all__
