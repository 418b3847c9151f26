"""Weighing the ranker against the reader: a second, small softmax over the values that either of them proposes.

It is fitted on what the ranker said of each example when that was left out. So its chances are calibrated ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._fields.learning.fitting import Lesson, loss, minimise
from rasor._fields.learning.study import Opinion, Options

_OF_THE_RANKER = 8  # values
_LEAST_RANKED, _LEAST_READ = 1e-4, 1e-2  # neither tells anything by how far under this it scores a value
# A row for each clue, in the order of `shortlist`: its weight on a new layout and on a known one before any example,
# and how far the examples of all fields together are expected to move that.
_CLUES = np.array(
    [
        [0.7, 0.9, 0.15],  # the ranker's log chance, if there is a value
        [0.7, 0.4, 0.2],  # the reader's
        [0.2, 0.2, 0.2],  # how much more the reader gives to the spans that overlap it
        [-1.5, 0.0, 1.0],  # "not there"
        [0.1, 0.8, 0.2],  # the ranker's log odds of that; on a new layout it knows no place, whatever is there
        [-1.0, -2.0, 1.0],  # any value that is not on the list
    ],
    dtype=np.float32,
)
_OWN_SPREAD = 0.7  # of one field's weights around those of all
_SLIP = 0.01  # the chance that a checked cell is a person's mistake
_STEPS = 40


class Shortlist(NamedTuple):
    """Its rows are a few values, then "not there", and then all other values together."""

    options: np.ndarray  # [values + 1]: the best place of each
    clues: np.ndarray  # [values + 2, clues]
    familiarity: float  # from 0, on a layout that no example has, to 1

    def chances(self, weights: np.ndarray) -> np.ndarray:
        """`weights` are `[2, clues]`: on a new layout, and on a known one."""
        scores = self.clues @ (_shares(self.familiarity) @ weights)
        chances = np.exp(scores - scores.max())
        return chances / chances.sum()

    def marks(self, options: Options, right: np.ndarray) -> np.ndarray:
        """The rows that state a checked value."""
        listed = np.isin(options.groups[self.options], options.groups[right])
        return np.append(listed, not listed.any())


def _shares(familiarity: float) -> np.ndarray:
    return np.array([1 - familiarity, familiarity], dtype=np.float32)


def shortlist(options: Options, scores: np.ndarray, familiarity: float) -> Shortlist:
    """`scores` are the ranker's, of each option."""
    groups, opinion = options.groups, options.opinion
    chances = np.exp((scores - scores.max()).astype(np.float64))
    chances /= chances.sum()
    present, absent = chances[:-1].sum(), chances[-1]
    ranked = np.append(chances[:-1] / max(present, 1e-300), 0)
    read = np.array([span.probability for span in opinion.spans])
    near = np.zeros(len(groups))
    first, last = options.candidates[:2]
    for option, chance in zip(options.proposed, read, strict=True):
        near[:-1] += chance * ((first <= last[option]) & (last >= first[option]))
    by_ranker, by_both = np.bincount(groups, ranked), ranked * (near + _LEAST_READ)
    by_reader = np.bincount(np.append(groups[options.proposed], groups[-1]), np.append(read, opinion.absent))
    likeliest = _top(by_ranker[:-1]), _top(np.bincount(groups, by_both)[:-1])
    values = np.unique(np.concatenate([*likeliest, groups[options.proposed], groups[-1:]]))
    places = np.flatnonzero(np.isin(groups, values, kind="table"))
    best = places[np.where(groups[places] == values[:, None], by_both[places], -1).argmax(axis=1)]
    ranker = np.append(by_ranker[values], by_ranker.sum() - by_ranker[values].sum())
    reader = np.append(by_reader[values], max(0, 1 - by_reader.sum()) if by_reader.any() else 0)
    is_absent, is_other = np.arange(len(values) + 1) == np.array([[len(values) - 1], [len(values)]])
    clues = [
        np.log(ranker + _LEAST_RANKED) * ~is_absent,
        np.log(reader + _LEAST_READ),
        np.log((np.maximum(np.append(near[best], 0), reader) + _LEAST_READ) / (reader + _LEAST_READ)),
        is_absent,
        is_absent * np.log((absent + _LEAST_RANKED) / (present + _LEAST_RANKED)),
        is_other,
    ]
    return Shortlist(best, np.column_stack(clues).astype(np.float32), familiarity)


def unaided_shortlist(options: Options, scores: np.ndarray, familiarity: float) -> Shortlist:
    """As if the reader had not been asked."""
    scores = scores.copy()
    scores[options.candidates.only_proposed] = -np.inf
    return shortlist(options._replace(opinion=Opinion(), proposed=options.proposed[:0]), scores, familiarity)


def _top(chances: np.ndarray) -> np.ndarray:
    if len(chances) <= _OF_THE_RANKER:
        return np.arange(len(chances))
    return np.argpartition(-chances, _OF_THE_RANKER)[:_OF_THE_RANKER]


class Trial(NamedTuple):
    """A checked cell, as the ranker saw it without that example."""

    field: int
    fold: int
    shortlist: Shortlist
    marks: np.ndarray


def mix(trials: Sequence[Trial]) -> np.ndarray:
    """`[1 + folds, fields, 2, clues]`: the weights from all trials, and then those without each fold."""
    folds, fields = np.array([trial.fold for trial in trials]), 1 + max(trial.field for trial in trials)
    counts = np.arange(-1, folds.max() + 1)[:, None] != folds
    # A field's weights are the prior ones and six moves: for all fields or its own, on any, new or known layouts.
    layouts = np.array([[1, 1], [1, 0], [0, 1]], dtype=np.float32)
    moves = np.concatenate([layouts, _OWN_SPREAD * layouts])[:, :, None] * _CLUES[:, 2]  # [moves, 2, clues]
    prior, size = _CLUES[:, :2].T, 3 * len(_CLUES)
    columns = [np.concatenate([np.arange(size), (1 + field) * size + np.arange(size)]) for field in range(fields)]
    lessons = []
    for field, _, (_, clues, familiarity), marks in trials:
        shares = _shares(familiarity)
        features = ((shares @ moves)[:, :, None] * clues.T).reshape(2 * size, -1)
        lessons.append(Lesson(columns[field], features, clues @ (shares @ prior), marks))
    start = np.zeros((len(counts), (1 + fields) * size), dtype=np.float32)
    fitted = minimise(loss(lessons, counts, penalty=1.0, slip=_SLIP), start, _STEPS)
    moved = fitted[:, np.array(columns)].reshape(len(counts), fields, len(moves), len(_CLUES))
    return prior + np.einsum("rfmc,mlc->rflc", moved, moves)
