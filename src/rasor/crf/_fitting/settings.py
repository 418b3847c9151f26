"""Each training algorithm's settings. The names, meanings and defaults are CRFsuite's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from rasor._errors import RasorError


@dataclass(frozen=True)
class Settings:
    above_zero: ClassVar[tuple[str, ...]] = ()
    max_iterations: int

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            kind, noun = (Real, "a number") if field.type is float else (Integral, "a whole number")
            positive = field.name in self.above_zero
            is_number = isinstance(value, kind | np.bool_)
            if not is_number or not 0 <= float(value) < math.inf or (positive and not value):
                least = "of at least 0" if not positive else "above 0" if kind is Real else "of at least 1"
                raise RasorError(f"{field.name}={value!r} is out of range: give {noun} {least}")


@dataclass(frozen=True)
class Lbfgs(Settings):
    above_zero = ("num_memories", "max_linesearch")
    max_iterations: int = 0  # no limit
    c1: float = 0.0
    c2: float = 1.0
    num_memories: int = 6
    epsilon: float = 1e-5
    period: int = 10
    delta: float = 1e-5
    max_linesearch: int = 20


@dataclass(frozen=True)
class Sgd(Settings):
    above_zero = ("max_iterations", "period", "calibration_eta", "calibration_rate", "calibration_samples")
    max_iterations: int = 1000
    c2: float = 1.0
    period: int = 10
    delta: float = 1e-6
    calibration_eta: float = 0.1
    calibration_rate: float = 2.0
    calibration_samples: int = 1000
    calibration_candidates: int = 10
    calibration_max_trials: int = 20


@dataclass(frozen=True)
class Perceptron(Settings):
    above_zero: ClassVar[tuple[str, ...]] = ("max_iterations",)
    max_iterations: int = 100
    epsilon: float = 0.0


@dataclass(frozen=True)
class PassiveAggressive(Perceptron):
    above_zero = ("max_iterations", "c")
    pa_type: int = 1
    c: float = 1.0
    error_sensitive: bool = True
    averaging: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pa_type > 2:
            raise RasorError(f"pa_type={self.pa_type!r} is out of range: give 0, 1 or 2")


@dataclass(frozen=True)
class Arow(Perceptron):
    above_zero = ("max_iterations", "variance", "gamma")
    variance: float = 1.0
    gamma: float = 1.0


_ALGORITHMS = {"lbfgs": Lbfgs, "l2sgd": Sgd, "ap": Perceptron, "pa": PassiveAggressive, "arow": Arow}
_LONG_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_KEYS = {field.name for kind in _ALGORITHMS.values() for field in fields(kind)}


def settings_of(algorithm: Any, parameters: Mapping[str, Any]) -> Settings:
    """A parameter that is None takes the algorithm's default."""
    name = "lbfgs" if algorithm is None else str(algorithm).lower()
    if not (kind := _ALGORITHMS.get(_LONG_NAMES.get(name, name))):
        raise RasorError(f"algorithm={algorithm!r:.40} is not available: use one of {', '.join(_ALGORITHMS)}")
    given = {key: value for key, value in parameters.items() if key in _KEYS and value is not None}
    if foreign := sorted(given.keys() - {field.name for field in fields(kind)}):
        raise RasorError(f"the algorithm {name} has no {foreign[0]}: leave it out, or choose another algorithm")
    return kind(**given)
