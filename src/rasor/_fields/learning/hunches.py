"""What speaks for a candidate before any example does. The examples then change how much each of these counts."""

import numpy as np

from rasor._fields.learning.candidates import Candidates
from rasor._fields.learning.words import Gap, Words, stems

_NEAR = 12  # words of running text before a value
# In the order of the columns of `hunches`.
WEIGHTS = np.array([1.2, 0.6, 0.6, -1.2, 1.2, 1.2, -1.2, -0.6], dtype=np.float32)


def hunches(words: Words, candidates: Candidates, question: str) -> np.ndarray:
    """`[candidates, hunches]`. A value is named by words of its question, and fills the space between two breaks."""
    first, last = candidates.first, candidates.last
    _, kinds, counts = np.unique(words.stems, return_inverse=True, return_counts=True)
    is_asked = np.isin(words.stems, stems(question)) & words.is_lettered
    asked = is_asked / np.maximum(1, counts[kinds] / 8)  # a word that is everywhere names nothing
    in_run = np.bincount(words.run_first, asked, len(asked))[words.run_first].clip(max=2)
    label, before = words.label, np.concatenate([[0], np.cumsum(asked)])
    to_the_left = sum(asked[each] * (words.run_first[each] == words.run_first[label]) for each in _leftwards(words))
    columns = [
        (to_the_left / np.maximum(words.numbers_from_label - 1, 1))[first],
        in_run[words.heading][first],
        (before[first] - before[(first - _NEAR).clip(min=0)]).clip(max=3) / 2,
        (before[last + 1] - before[first]).clip(max=1),
        ((words.gaps >= Gap.CELL) | words.follows_colon)[first],
        ((words.gaps >= Gap.CELL) & ~words.follows_colon)[last + 1],
        _any_within((words.gaps == Gap.CELL) | (words.gaps == Gap.PARAGRAPH) | words.follows_colon, first, last),
        (words.gaps[first] == Gap.NONE).astype(int) + (words.gaps[last + 1] == Gap.NONE),
    ]
    return np.column_stack(columns).astype(np.float32)


def _leftwards(words: Words) -> list[np.ndarray]:
    second = words.label[words.label]
    return [words.label, second, words.label[second]]


def _any_within(marks: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    counts = np.cumsum(marks)
    return counts[last] > counts[first]
