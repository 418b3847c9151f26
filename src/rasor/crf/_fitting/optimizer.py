"""L-BFGS, which becomes OWL-QN (Andrew and Gao 2007) under an L1 penalty. SciPy has no orthant-wise method."""

import math
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from rasor._chain.compiled import Floats, kernel
from rasor._errors import RasorError
from rasor.crf._fitting.settings import Lbfgs

_SUFFICIENT_DECREASE = 1e-4

# A step, the change of gradient over it, and their product. They only shape the direction, so half the bits do.
Memory = tuple[NDArray[np.float32], NDArray[np.float32], float]


def minimize(
    function: Callable[[Floats], tuple[float, Floats]], point: Floats, settings: Lbfgs
) -> Iterator[tuple[float, Floats]]:
    """Yield the value and the point after each iteration on function(w) + c1 |w|_1 + c2 |w|^2."""
    c1, c2 = float(settings.c1), float(settings.c2)

    def penalised(point: Floats) -> tuple[float, Floats]:
        value, gradient = function(point)
        return value + _penalise(point, gradient, c1, c2), gradient

    value, gradient = penalised(point)
    if not math.isfinite(value + _norm(gradient)):
        raise RasorError("the scores overflow: scale the feature values down")
    history: deque[Memory] = deque(maxlen=int(settings.num_memories))
    values = [value]
    while not settings.max_iterations or len(values) <= settings.max_iterations:
        downhill = _steepest_descent(point, gradient, c1)
        if _norm(downhill) <= settings.epsilon * max(_norm(point), 1):
            return
        found = None
        if history:
            found = _search(penalised, point, value, downhill, _direction(downhill, history), settings)
        if found is None:
            history.clear()
            found = _search(penalised, point, value, downhill, downhill / _norm(downhill), settings)
        if found is None:
            return  # no step helps at the precision of the arithmetic
        moved, turned = found[0] - point, found[2] - gradient
        point, value, gradient = found
        # Open labels make the objective non-convex; a pair without curvature would spoil the Hessian estimate.
        if (curvature := float(moved @ turned)) > 1e-10 * _norm(moved) * _norm(turned):
            history.append((moved.astype(np.float32), turned.astype(np.float32), curvature))
        values.append(value)
        yield value, point
        if 0 < settings.period < len(values) and values[-1 - settings.period] - value < settings.delta * value:
            return


def _norm(vector: Floats) -> float:
    with np.errstate(over="ignore"):
        return math.sqrt(vector @ vector)


def _direction(downhill: Floats, history: deque[Memory]) -> Floats:
    """The two-loop recursion."""
    direction, shares = downhill.copy(), []
    for moved, turned, curvature in reversed(history):
        shares.append(_dot(moved, direction) / curvature)
        _add(direction, -shares[-1], turned)
    _, turned, curvature = history[-1]
    direction *= curvature / _dot(turned, turned.astype(np.float64))
    for (moved, turned, curvature), share in zip(history, reversed(shares), strict=True):
        _add(direction, share - _dot(turned, direction) / curvature, moved)
    return direction


def _search(
    function: Callable[[Floats], tuple[float, Floats]],
    point: Floats,
    value: float,
    downhill: Floats,
    direction: Floats,
    settings: Lbfgs,
) -> tuple[Floats, float, Floats] | None:
    """Shorten the step until the value falls enough."""
    step = 1.0
    for _ in range(settings.max_linesearch):
        trial = np.empty_like(point)
        promised = _advance(point, direction, downhill, step, bool(settings.c1), trial)
        trial_value, gradient = function(trial)
        if -math.inf < trial_value < value - _SUFFICIENT_DECREASE * max(promised, 0):
            return trial, trial_value, gradient
        # Far past the minimum, as with large feature values, halving would use up the trials.
        step *= 0.5 if trial_value - value < 10 * promised else 0.1
    return None


@kernel
def _dot(narrow: NDArray[np.float32], vector: Floats) -> float:
    total = 0.0
    for k in range(len(vector)):
        total += narrow[k] * vector[k]
    return total


@kernel
def _add(vector: Floats, factor: float, narrow: NDArray[np.float32]) -> None:
    for k in range(len(vector)):
        vector[k] += factor * narrow[k]


@kernel
def _penalise(point: Floats, gradient: Floats, c1: float, c2: float) -> float:
    """Return both penalties, and add the gradient of the smooth one."""
    penalty = 0.0
    for k in range(len(point)):
        penalty += c1 * abs(point[k]) + c2 * point[k] * point[k]
        gradient[k] += 2 * c2 * point[k]
    return penalty


@kernel
def _steepest_descent(point: Floats, gradient: Floats, c1: float) -> Floats:
    """Minus the pseudo-gradient: a weight at 0 moves only if its slope beats the L1 penalty."""
    downhill = np.zeros(len(point))
    for k in range(len(point)):
        pull = c1 if point[k] > 0 else -c1 if point[k] < 0 else min(max(-gradient[k], -c1), c1)
        downhill[k] = -(gradient[k] + pull)
    return downhill


@kernel
def _advance(point: Floats, direction: Floats, downhill: Floats, step: float, orthant: bool, trial: Floats) -> float:
    """Set `trial`, and return the decrease that the slope promises. In an orthant, no weight crosses 0."""
    promised = 0.0
    for k in range(len(point)):
        moved = point[k] if orthant and direction[k] * downhill[k] <= 0 else point[k] + step * direction[k]
        trial[k] = 0.0 if orthant and moved * point[k] < 0 else moved
        promised += (trial[k] - point[k]) * downhill[k]
    return promised
