"""Weighing the ranker against the reader: a second, small softmax over the values that either of them proposes.

It is fitted on what the ranker said of each example when that was left out. So its chances are calibrated ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._fields.learning.fitting import Lesson, loss, minimise
from rasor._fields.learning.study import Options

_OF_THE_RANKER = 8  # values
_LEAST_RANKED, _LEAST_READ = 1e-4, 1e-2  # neither tells anything by how far under this it scores a value
# A row for each clue, in the order of `shortlist`: its weight on a new layout and on a known one before any example,
# and how far the examples of all fields together are expected to move that.
_CLUES = np.array(
    [
        [0.5, 1.0, 0.2],  # the ranker's log chance
        [0.7, 0.3, 0.2],  # the reader's
        [0.3, 0.2, 0.2],  # how much more the reader gives to the spans that overlap it
        [0.0, 0.0, 1.0],  # "not there"
        [-1.0, -1.0, 1.0],  # any value that is not on the list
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


def shortlist(options: Options, ranked: np.ndarray, familiarity: float) -> Shortlist:
    """`ranked` is the ranker's chance of each option."""
    groups, opinion = options.groups, options.opinion
    proposed = np.array([span.probability for span in opinion.spans])
    first, last = options.candidates.first[:, None], options.candidates.last[:, None]
    overlaps = (first <= last[options.proposed].T) & (last >= first[options.proposed].T)
    near = np.append(overlaps @ proposed, 0)
    by_ranker = np.bincount(groups, ranked)
    by_reader = np.bincount(np.append(groups[options.proposed], groups[-1]), np.append(proposed, opinion.absent))
    by_both = ranked * (near + _LEAST_READ)
    likeliest = [_top(by_ranker[:-1]), _top(np.bincount(groups, by_both)[:-1])]
    values = np.unique(np.concatenate([*likeliest, groups[options.proposed], groups[-1:]]))
    best = np.array([np.argmax(np.where(groups == value, by_both, -1)) for value in values])
    ranker, reader = (np.append(each[values], max(0, 1 - each[values].sum())) for each in (by_ranker, by_reader))
    rows = np.arange(len(values) + 1)
    clues = [
        np.log(ranker + _LEAST_RANKED),
        np.log(reader + _LEAST_READ),
        np.log((np.maximum(np.append(near[best], 0), reader) + _LEAST_READ) / (reader + _LEAST_READ)),
        rows == len(values) - 1,
        rows == len(values),
    ]
    return Shortlist(best, np.column_stack(clues).astype(np.float32), familiarity)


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
    fitted = minimise(loss(lessons, counts, 1.0, _SLIP), start, _STEPS)
    moved = fitted[:, np.array(columns)].reshape(len(counts), fields, len(moves), len(_CLUES))
    return prior + np.einsum("rfmc,mlc->rflc", moved, moves)
