"""Linear-chain conditional random fields."""
# ruff: noqa: E402

from importlib import import_module
from types import ModuleType

from rasor._errors import require_extra as _require_extra

_require_extra("crf", "numba", "scipy", "sklearn")

from rasor._chain.label_set import Entity
from rasor.crf import _former_homes, metrics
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


_former_homes.register()


def __getattr__(name: str) -> ModuleType:
    if name == "scorers":  # on demand, as it loads all of sklearn.metrics
        return import_module("rasor.crf.scorers")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
