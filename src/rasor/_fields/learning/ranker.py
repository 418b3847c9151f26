"""One field's log-linear ranker: fitted on all examples, and again without each, to see how it does on new ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._fields.learning.fitting import Lesson, loss, minimise
from rasor._fields.learning.hunches import WEIGHTS
from rasor._fields.learning.study import Study

_PENALTY = 0.2
_REMOVED = 0.3  # how much each example also counts with its value taken out, as one that has none
_HUNCH_SCALE = 2.0  # a hunch's weight moves more freely than a feature's
_PLACES, _RIVALS, _SAMPLE = 12, 24, 12  # the options of each example that are fitted
_ROUNDS, _STEPS = 2, 20  # of finding the strongest rivals, and of each fit


class Ranker(NamedTuple):
    features: np.ndarray  # in order
    weights: np.ndarray  # how far those of the hunches have moved, and then one for each feature

    def scores(self, name: str, study: Study) -> np.ndarray:
        """`[options]`"""
        moves, own = np.split(self.weights, [len(WEIGHTS)])
        places = np.searchsorted(study.vocabulary, self.features).clip(max=len(study.vocabulary) - 1)
        is_there = study.vocabulary[places] == self.features
        weights = np.zeros(len(study.vocabulary), dtype=np.float32)
        weights[places[is_there]] = own[is_there]
        return study.scores(name, weights) + study.options[name].hunches @ (WEIGHTS + _HUNCH_SCALE * moves)


def fit(
    name: str, studies: Sequence[Study], taught: Sequence[np.ndarray], folds: np.ndarray
) -> tuple[Ranker, list[Ranker]]:
    """The ranker, and for each example one that has seen none of its fold."""
    ranker = Ranker(np.empty(0, dtype=np.uint64), np.zeros(len(WEIGHTS), dtype=np.float32))
    usable = [number for number, marks in enumerate(taught) if marks.any() and not marks.all()]
    if not usable:
        return ranker, [ranker] * len(studies)
    counts = np.arange(-1, folds.max() + 1)[:, None] != folds[usable]
    chosen = {number: _Chosen(studies[number]) for number in usable}
    for fits in [*[1] * _ROUNDS, len(counts)]:
        for number, each in chosen.items():
            chosen[number] = each.again(ranker.scores(name, each.study), taught[number])
        features, lessons = _lessons(name, list(chosen.values()))
        start = np.zeros((fits, len(WEIGHTS) + len(features)), dtype=np.float32)
        weights = minimise(loss(lessons, counts[:fits], _PENALTY, removed=_REMOVED), start, _STEPS)
        ranker = Ranker(features, weights[0].copy())
    return ranker, [Ranker(features, weights[1 + fold]) for fold in folds]


class _Chosen(NamedTuple):
    """Of one example: "not there", the value's places, its strongest rivals, and a sample that stands for the rest."""

    study: Study
    rivals: np.ndarray = np.empty(0, dtype=np.int64)
    options: np.ndarray = np.empty(0, dtype=np.int64)
    offsets: np.ndarray = np.empty(0)
    taught: np.ndarray = np.empty(0, dtype=bool)

    def again(self, scores: np.ndarray, taught: np.ndarray) -> "_Chosen":
        places, others = _best(scores, np.flatnonzero(taught[:-1]), _PLACES), np.flatnonzero(~taught[:-1])
        rivals = np.union1d(_best(scores, self.rivals, _RIVALS // 2), _best(scores, others, _RIVALS))
        rest, offsets = _sample(scores, np.delete(others, np.searchsorted(others, rivals)))
        options = np.concatenate([[len(taught) - 1], places, rivals, rest])
        return _Chosen(self.study, rivals, options, np.pad(offsets, (len(options) - len(rest), 0)), taught[options])


def _best(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    return among if len(among) <= count else among[np.argpartition(-scores[among], count)[:count]]


def _sample(scores: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drawn by their chances, each with the logarithm of how many it stands for."""
    if len(among) <= _SAMPLE:
        return among, np.zeros(len(among))
    chances = np.exp((scores[among] - scores[among].max()).astype(np.float64))
    chances /= chances.sum()
    draws = np.searchsorted(np.cumsum(chances), (np.arange(_SAMPLE) + 0.5) / _SAMPLE)
    drawn, times = np.unique(draws, return_counts=True)
    return among[drawn], np.log(times / (_SAMPLE * chances[drawn]))


def _lessons(name: str, chosen: list[_Chosen]) -> tuple[np.ndarray, list[Lesson]]:
    """A feature counts if a checked value or "not there" has it, or if two examples have it."""
    found, wanted = [], []
    for study, _, options, _, taught in chosen:
        owners, places = study.features(name, options)
        distinct, rows = np.unique(places, return_inverse=True)
        found.append((study.vocabulary[distinct], rows, owners))
        wanted += [study.vocabulary[distinct], study.vocabulary[places[taught[owners] | (owners == 0)]]]
    features, times = np.unique(np.concatenate(wanted), return_counts=True)
    features = features[times > 1]
    lessons = []
    for (study, _, options, offsets, taught), (own, rows, owners) in zip(chosen, found, strict=True):
        table = np.bincount(rows * len(options) + owners, minlength=len(own) * len(options)).reshape(len(own), -1)
        columns = np.searchsorted(features, own).clip(max=len(features) - 1)
        kept = features[columns] == own
        hunches = study.options[name].hunches[options]
        columns = np.concatenate([np.arange(len(WEIGHTS)), len(WEIGHTS) + columns[kept]])
        table = np.vstack([_HUNCH_SCALE * hunches.T, table[kept]], dtype=np.float32)
        lessons.append(Lesson(columns, table, offsets + hunches @ WEIGHTS, taught))
    return features, lessons
