"""L-BFGS, which becomes OWL-QN (Andrew and Gao 2007) under an L1 penalty. SciPy has no orthant-wise method."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasor._chain.compiled import Floats, kernel
from rasor._errors import RasorError
from rasor.crf._fitting.settings import Lbfgs

_SUFFICIENT_DECREASE = 1e-4

Narrow = NDArray[np.float32]


class Memory(NamedTuple):
    """A step, and the change of gradient over it. They only shape the direction, so half the bits do."""

    moved: Narrow
    turned: Narrow
    curvature: float  # their product
    scale: float  # the curvature over the change's square


def minimize(
    function: Callable[[Floats], tuple[float, Floats]], point: Floats, settings: Lbfgs, gains: Floats
) -> Iterator[tuple[float, Floats]]:
    """Yield the value and the point after each iteration on function(g w) + c1 |g w|_1 + c2 |w|^2, for gains g."""
    c1, c2 = float(settings.c1), float(settings.c2)

    def penalised(point: Floats) -> tuple[float, Floats]:
        value, gradient = function(point * gains)
        return value + _penalise(point, gradient, gains, c1, c2), gradient

    value, gradient = penalised(point)
    if not math.isfinite(value + _norm(gradient)):
        raise RasorError("the scores overflow: scale the feature values down")
    history: deque[Memory] = deque(maxlen=int(settings.num_memories))
    values = [value]
    while not settings.max_iterations or len(values) <= settings.max_iterations:
        downhill = _steepest_descent(point, gradient, gains, c1)
        if _norm(downhill) <= settings.epsilon * max(_norm(point), 1):
            return
        found = None
        if history:
            found = _search(penalised, point, value, downhill, _direction(downhill, history), settings)
        if found is None:
            history.clear()
            steepest = (downhill / _norm(downhill)).astype(np.float32)
            found = _search(penalised, point, value, downhill, steepest, settings)
        if found is None:
            return  # no step helps at the precision of the arithmetic
        memory, cosine = _change(point, gradient, found[0], found[2])
        point, value, gradient = found
        # Open labels make the objective non-convex; a pair without curvature would spoil the Hessian estimate.
        if cosine > 1e-10:
            history.append(Memory(*memory))
        values.append(value)
        yield value, point
        if 0 < settings.period < len(values) and values[-1 - settings.period] - value < settings.delta * value:
            return


def _norm(vector: Floats) -> float:
    with np.errstate(over="ignore"):
        return math.sqrt(vector @ vector)


def _direction(downhill: Floats, history: deque[Memory]) -> Narrow:
    """The two-loop recursion. Each addition waits for the next product, so that both take one pass over memory."""
    direction, shares = downhill.astype(np.float32), []
    factor, waiting = 0.0, history[-1].moved
    for each in reversed(history):
        shares.append(_add_and_dot(direction, 1.0, factor, waiting, each.moved) / each.curvature)
        factor, waiting = -shares[-1], each.turned
    scale = history[-1].scale
    for each, share in zip(history, reversed(shares), strict=True):
        product = _add_and_dot(direction, scale, factor, waiting, each.turned)
        scale, factor, waiting = 1.0, share - product / each.curvature, each.moved
    _add_and_dot(direction, 1.0, factor, waiting, waiting)
    return direction


def _search(
    function: Callable[[Floats], tuple[float, Floats]],
    point: Floats,
    value: float,
    downhill: Floats,
    direction: Narrow,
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
def _add_and_dot(vector: Narrow, scale: float, factor: float, added: Narrow, other: Narrow) -> float:
    """Set `vector` to `scale * (vector + factor * added)`, and return its product with `other`."""
    total, narrow_scale, narrow_factor = np.float32(0), np.float32(scale), np.float32(factor)
    for k in range(len(vector)):
        vector[k] = narrow_scale * (vector[k] + narrow_factor * added[k])
        total += other[k] * vector[k]
    return float(total)


@kernel
def _change(
    point: Floats, gradient: Floats, new_point: Floats, new_gradient: Floats
) -> tuple[tuple[Narrow, Narrow, float, float], float]:
    """The parts of a `Memory`, and the cosine of its two vectors."""
    moved, turned = np.empty(len(point), np.float32), np.empty(len(point), np.float32)
    product = step_square = turn_square = 0.0
    for k in range(len(point)):
        step, turn = new_point[k] - point[k], new_gradient[k] - gradient[k]
        moved[k], turned[k] = step, turn
        product, step_square, turn_square = product + step * turn, step_square + step**2, turn_square + turn**2
    return (moved, turned, product, product / turn_square), product / np.sqrt(step_square) / np.sqrt(turn_square)


@kernel
def _penalise(point: Floats, gradient: Floats, gains: Floats, c1: float, c2: float) -> float:
    """Return both penalties, and make `gradient` that of the function of w and the smooth penalty."""
    penalty = 0.0
    for k in range(len(point)):
        penalty += c1 * gains[k] * abs(point[k]) + c2 * point[k] * point[k]
        gradient[k] = gains[k] * gradient[k] + 2 * c2 * point[k]
    return penalty


@kernel
def _steepest_descent(point: Floats, gradient: Floats, gains: Floats, c1: float) -> Floats:
    """Minus the pseudo-gradient: a weight at 0 moves only if its slope beats the L1 penalty."""
    downhill = np.empty(len(point))
    for k in range(len(point)):
        most = c1 * gains[k]
        pull = most if point[k] > 0 else -most if point[k] < 0 else min(max(-gradient[k], -most), most)
        downhill[k] = -(gradient[k] + pull)
    return downhill


@kernel
def _advance(point: Floats, direction: Narrow, downhill: Floats, step: float, orthant: bool, trial: Floats) -> float:
    """Set `trial`, and return the decrease that the slope promises. In an orthant, no weight crosses 0."""
    promised = 0.0
    for k in range(len(point)):
        moved = point[k] if orthant and direction[k] * downhill[k] <= 0 else point[k] + step * direction[k]
        trial[k] = 0.0 if orthant and moved * point[k] < 0 else moved
        promised += (trial[k] - point[k]) * downhill[k]
    return promised
