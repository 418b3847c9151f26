"""Fitting one softmax over each example's options, for many choices of examples at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

_MEMORY, _TOLERANCE = 5, 1e-3

Objective = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # [fits, weights] to [fits] and [fits, weights]


class Lesson(NamedTuple):
    """One example's options, with only the features that they have."""

    columns: np.ndarray  # each feature's place among the weights
    features: np.ndarray  # [columns, options]
    offsets: np.ndarray  # [options], added to the scores
    taught: np.ndarray  # [options]: any of these may be where the value was taken from


def loss(
    lessons: Sequence[Lesson], counts: np.ndarray, penalty: float, slip: float = 0.0, removed: float = 0.0
) -> Objective:
    """The negative log-likelihood, with a normal prior. `counts` is `[fits, lessons]`: how much each one counts.

    A label's chance is that of all its places together, and at least `slip`: the pull of a label that nothing else
    supports fades, as it should if a person made a mistake. Each lesson counts `removed` times more without those
    places, where its first option is the right one.
    """
    widest = max(len(lesson.offsets) for lesson in lessons)
    offsets = np.full((len(lessons), 1, widest), -np.inf, dtype=lessons[0].features.dtype)
    taught = np.zeros(offsets.shape, dtype=bool)
    for number, lesson in enumerate(lessons):
        offsets[number, 0, : len(lesson.offsets)], taught[number, 0, : len(lesson.taught)] = lesson[2:]
    counts = counts.T.astype(offsets.dtype)

    def objective(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_feature = np.ascontiguousarray(weights.T)
        scores = np.repeat(offsets, len(weights), axis=1)  # [lessons, fits, options]
        for own, lesson in zip(scores, lessons, strict=True):
            own[:, : len(lesson.offsets)] += by_feature[lesson.columns].T @ lesson.features
        chances = np.exp(np.maximum(scores - scores.max(axis=2, keepdims=True), -40))
        chances /= chances.sum(axis=2, keepdims=True)
        right = (chances * taught).sum(axis=2)
        pulls = chances * (right[..., None] - taught) * (counts / (right + slip))[..., None]
        losses = -np.log(right + slip)
        if removed:
            others = chances * ~taught
            others[..., 0] = chances[..., 0]
            others /= others.sum(axis=2, keepdims=True)
            weight = np.float32(removed) * ~taught[..., 0]
            losses -= weight * np.log(others[..., 0])
            others[..., 0] -= 1
            pulls += others * (counts * weight)[..., None]
        gradient = penalty * by_feature
        for own, lesson in zip(pulls, lessons, strict=True):
            gradient[lesson.columns] += lesson.features @ own[:, : len(lesson.offsets)].T
        value = penalty / 2 * np.vecdot(weights, weights) + (counts * losses).sum(axis=0)
        return value, np.ascontiguousarray(gradient.T)

    return objective


def minimise(objective: Objective, weights: np.ndarray, steps: int) -> np.ndarray:
    """L-BFGS on each row. A row whose step fails stays where it is, and tries a shorter one next."""
    value, gradient = objective(weights)
    history: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    scale = 1 / np.sqrt(np.vecdot(gradient, gradient) + 1)
    length = np.ones_like(value)
    for _ in range(steps):
        direction = _direction(gradient, history, scale)
        slope = np.vecdot(gradient, direction)
        if (-slope < _TOLERANCE).all():
            break
        step = length[:, None] * direction
        new_value, new_gradient = objective(weights + step)
        is_better = new_value <= value + 1e-4 * length * slope
        step[~is_better], new_gradient[~is_better] = 0, gradient[~is_better]
        change = new_gradient - gradient
        curvature = np.vecdot(step, change)
        is_convex = curvature > 1e-10
        history = [*history[1 - _MEMORY :], (step, change, is_convex / np.maximum(curvature, 1e-10))]
        scale = np.where(is_convex, curvature / np.maximum(np.vecdot(change, change), 1e-20), scale)
        weights, value, gradient = weights + step, np.where(is_better, new_value, value), new_gradient
        length = np.where(is_better, 1, length / 3)
    return weights


def _direction(
    gradient: np.ndarray, history: list[tuple[np.ndarray, np.ndarray, np.ndarray]], scale: np.ndarray
) -> np.ndarray:
    direction, shares = -gradient, []
    for step, change, inverse in reversed(history):
        shares.append(inverse * np.vecdot(step, direction))
        direction -= shares[-1][:, None] * change
    direction *= scale[:, None]
    for (step, change, inverse), share in zip(history, reversed(shares), strict=True):
        direction += (share - inverse * np.vecdot(change, direction))[:, None] * step
    return direction
