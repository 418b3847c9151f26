"""One field's log-linear ranker: fitted on all examples, and again without each, to see how it does on new ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._fields.learning import hunches
from rasor._fields.learning.fitting import Lesson, loss, minimise
from rasor._fields.learning.study import Study

_PENALTY, _SLIP, _PRIOR, _SCALE = 0.2, 0.0, 1.25, 2.0
_RIVALS, _SAMPLE, _PLACES = 24, 12, 12
_STEPS, _ROUNDS = 20, 2
_SIGNALS = len(hunches.WEIGHTS)
_GONE = 0.0


class Ranker(NamedTuple):
    features: np.ndarray  # in order
    weights: np.ndarray  # those of the reader's signals, and then one for each feature

    def scores(self, name: str, study: Study) -> np.ndarray:
        """`[options]`"""
        places = np.searchsorted(study.vocabulary, self.features).clip(max=len(study.vocabulary) - 1)
        is_there = study.vocabulary[places] == self.features
        weights = np.zeros(len(study.vocabulary), dtype=np.float32)
        weights[places[is_there]] = self.weights[_SIGNALS:][is_there]
        own = _PRIOR * hunches.WEIGHTS + _SCALE * self.weights[:_SIGNALS]
        return study.scores(name, weights) + study.options[name].hunches @ own

    def chances(self, name: str, study: Study) -> np.ndarray:
        scores = self.scores(name, study).astype(np.float64)
        chances = np.exp(scores - scores.max())
        return chances / chances.sum()


def fit(
    name: str, studies: Sequence[Study], taught: Sequence[np.ndarray], folds: np.ndarray
) -> tuple[Ranker, list[Ranker]]:
    """The ranker, and for each example one that has not seen it."""
    ranker = Ranker(np.empty(0, dtype=np.uint64), np.zeros(_SIGNALS, dtype=np.float32))
    usable = [number for number, marks in enumerate(taught) if marks.any() and not marks.all()]
    if not usable:
        return ranker, [ranker] * len(studies)
    counts = np.arange(-1, folds.max() + 1)[:, None] != folds[usable]
    rivals = {number: np.empty(0, dtype=np.int64) for number in usable}
    for rows in [*[1] * _ROUNDS, len(counts)]:
        chosen = []
        for number in usable:
            scores = ranker.scores(name, studies[number])
            rivals[number], *options = _shortlist(scores, taught[number], rivals[number])
            chosen.append((studies[number], *options))
        features, lessons = _lessons(name, chosen)
        start = np.zeros((rows, _SIGNALS + len(features)), dtype=np.float32)
        weights = minimise(loss(lessons, counts[:rows], _PENALTY, _SLIP, _GONE), start, _STEPS)
        ranker = Ranker(features, weights[0].copy())
    return ranker, [Ranker(features, weights[1 + fold]) for fold in folds]


def _best(scores: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    return among if len(among) <= count else among[np.argpartition(-scores[among], count)[:count]]


def _shortlist(scores: np.ndarray, taught: np.ndarray, rivals: np.ndarray) -> tuple[np.ndarray, ...]:
    """The value's places, its strongest rivals so far, and a sample that stands for all the other options."""
    places, is_left = _best(scores, np.flatnonzero(taught), _PLACES), ~taught
    is_left[-1] = False
    rivals = np.union1d(_best(scores, rivals, _RIVALS // 2), _best(scores, np.flatnonzero(is_left), _RIVALS))
    is_left[rivals] = False
    rest = np.flatnonzero(is_left)
    offsets = np.zeros(len(rest))
    if len(rest) > _SAMPLE:
        chances = np.exp((scores[rest] - scores[rest].max()).astype(np.float64))
        chances /= chances.sum()
        drawn = np.searchsorted(np.cumsum(chances), (np.arange(_SAMPLE) + 0.5) / _SAMPLE)
        drawn, times = np.unique(drawn, return_counts=True)
        rest, offsets = rest[drawn], np.log(times / (_SAMPLE * chances[drawn]))
    places = places if taught[-1] else np.append(len(taught) - 1, places)  # "not there" comes first
    options = np.concatenate([places, rivals, rest])
    return rivals, options, np.concatenate([np.zeros(len(places) + len(rivals)), offsets]), taught[options]


def _lessons(
    name: str, chosen: list[tuple[Study, np.ndarray, np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, list[Lesson]]:
    """A feature counts if a checked value has it, or if two examples have it."""
    found, wanted = [], []
    for study, options, _, taught in chosen:
        owners, places = study.features(name, options)
        distinct, rows = np.unique(places, return_inverse=True)
        found.append((study.vocabulary[distinct], rows, owners))
        wanted += [study.vocabulary[distinct], study.vocabulary[places[taught[owners]]]]
    features, times = np.unique(np.concatenate(wanted), return_counts=True)
    features = features[times > 1]
    lessons = []
    for (study, options, offsets, taught), (own, rows, owners) in zip(chosen, found, strict=True):
        table = np.bincount(rows * len(options) + owners, minlength=len(own) * len(options)).reshape(len(own), -1)
        columns = np.searchsorted(features, own).clip(max=len(features) - 1)
        kept = features[columns] == own
        signals = study.options[name].hunches[options]
        columns = np.concatenate([np.arange(_SIGNALS), _SIGNALS + columns[kept]])
        table = np.vstack([_SCALE * signals.T, table[kept]], dtype=np.float32)
        lessons.append(Lesson(columns, table, offsets + signals @ (_PRIOR * hunches.WEIGHTS), taught))
    return features, lessons
