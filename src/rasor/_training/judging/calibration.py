"""Fitting the judge's calibration to held-out cases, by their likelihood."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from rasor._judging.folder import Calibration
from rasor._judging.judge import Reading

_PULL = 1.0  # towards no change, for what the cases leave open


def _fitted(scores_under: Callable[[Calibration], list[np.ndarray]], labels: Sequence[int]) -> Calibration:
    """A label counts among a case's scores, and after the last of them comes "not stated"."""

    def calibration_of(values: np.ndarray) -> Calibration:
        return Calibration(*(round(float(each), 6) for each in (np.exp(values[0]), *values[1:])))

    def loss(values: np.ndarray) -> float:
        cases = zip((np.append(each, 0) for each in scores_under(calibration_of(values))), labels, strict=True)
        return sum(np.logaddexp.reduce(scores) - scores[label] for scores, label in cases) + _PULL * values @ values

    return calibration_of(minimize(loss, np.zeros(3), method="Powell", options={"xtol": 1e-2}).x)


def fit_verdicts(readings: Sequence[Reading], verdicts: Sequence[int]) -> Calibration:
    return _fitted(lambda own: [np.logaddexp.reduce(each.verdict_scores(own)) for each in readings], verdicts)


def fit_categories(readings: Sequence[Sequence[Reading]], labels: Sequence[int]) -> Calibration:
    def scores_under(own: Calibration) -> list[np.ndarray]:
        return [np.array([np.logaddexp.reduce(each.category_scores(own)) for each in case]) for case in readings]

    return _fitted(scores_under, labels)
