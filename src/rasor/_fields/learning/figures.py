"""What the checked cells say of a field: how often it is right, and which scores keep a promise of few errors."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

CONFIDENCE = 0.9
_MOST_ASKED_FOR = 1000  # checked documents


class Figures(msgspec.Struct, frozen=True):
    checked: int
    right: int  # when left out one at a time
    reader_right: int
    low: float  # the interval of the share that is right
    high: float
    threshold: float | None = None  # with `max_error`, cells with a lower score are flagged; all, if it is infinite
    more_needed: int | None = None  # checked documents, if all are flagged; None: more are unlikely to help
    doubted: tuple[int, ...] = ()  # the examples that the others contradict


def judge(scores: Sequence[float | None], rights: Sequence[bool], max_error: float | None = None) -> Figures:
    """Of cells that were filled without sight of their checked values. An empty cell has no score."""
    right = sum(rights)
    figures = Figures(len(rights), right, right, *interval(right, len(rights)))
    if max_error is None:
        return figures
    filled = [(score, not is_right) for score, is_right in zip(scores, rights, strict=True) if score is not None]
    filled.sort(key=lambda cell: -cell[0])
    ranked, wrong = np.array([score for score, _ in filled]), np.array([is_wrong for _, is_wrong in filled], dtype=bool)
    least = threshold(ranked, wrong, max_error)
    more = more_needed(wrong, len(rights), max_error) if least == math.inf else None
    return msgspec.structs.replace(figures, threshold=least, more_needed=more)


def at_most(count: int, trials: int, chance: float) -> float:
    """The binomial distribution function."""
    if count >= trials or chance <= 0:
        return 1.0
    if chance >= 1:
        return 0.0
    counts = np.arange(count + 1)
    ways = np.concatenate([[0], np.cumsum(np.log((trials - counts[:-1]) / counts[1:]))])
    return float(np.exp(ways + counts * math.log(chance) + (trials - counts) * math.log1p(-chance)).sum())


def _upper_bound(count: int, trials: int, risk: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if at_most(count, trials, middle) > risk else (low, middle)
    return high


def interval(right: int, checked: int) -> tuple[float, float]:
    """Clopper and Pearson's, which is exact however few the cells are."""
    risk = (1 - CONFIDENCE) / 2
    return 1 - _upper_bound(checked - right, checked, risk), _upper_bound(right, checked, risk)


@cache
def _fewest_cells(errors: int, max_error: float, risk: float) -> int:
    """That can hold this many errors, and still prove the promise."""
    counts = range(errors + 1, 100 * _MOST_ASKED_FOR)
    return counts.start + bisect_left(counts, True, key=lambda cells: at_most(errors, cells, max_error) <= risk)


def _starts(cells: int, max_error: float) -> list[int]:
    """How many of the best cells each run of tests begins with. With many cells, one early error must not end all."""
    fewest = _fewest_cells(0, max_error, 1 - CONFIDENCE)
    if cells < 2 * fewest:
        return [fewest]
    return [max(cells // 5, _fewest_cells(0, max_error, (1 - CONFIDENCE) / 2)), 4 * cells // 5]


def threshold(scores: np.ndarray, wrong: np.ndarray, max_error: float) -> float:
    """The lowest score at which the promise is proved, or infinity. Cells come best first.

    Ever lower thresholds are tested until one fails. In a fixed order, many tests keep the confidence of one, and only
    the runs share the risk (Angelopoulos et al. 2021, "Learn then Test").
    """
    errors, starts = np.cumsum(wrong), _starts(len(scores), max_error)
    proved = 0
    for start in starts:
        for cells in range(start, len(scores) + 1):
            if cells < len(scores) and scores[cells] == scores[cells - 1]:
                continue
            if at_most(int(errors[cells - 1]), cells, max_error) > (1 - CONFIDENCE) / len(starts):
                break
            proved = max(proved, cells)
    return float(scores[proved - 1]) if proved else math.inf


def more_needed(wrong: np.ndarray, checked: int, max_error: float) -> int | None:
    """About how many more checked documents would prove the promise, if their cells are as good as those so far."""
    if not len(wrong):
        return None
    needs = []
    for cells in range(math.ceil(len(wrong) / 2), len(wrong) + 1):
        rate = float(wrong[:cells].mean())
        for errors in range(int(wrong[:cells].sum()), 50):
            if rate * (fewest := _fewest_cells(errors, max_error, 1 - CONFIDENCE)) <= errors:
                needs.append(math.ceil(fewest * checked / cells))
                break
    if not needs or min(needs) > checked + _MOST_ASKED_FOR:
        return None
    return max(min(needs) - checked, math.ceil(checked / 10))
