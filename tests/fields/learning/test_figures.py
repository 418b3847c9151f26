import math

import numpy as np
import pytest
from scipy import stats

from rasor._fields.learning.figures import CONFIDENCE, at_most, interval, judge


@pytest.mark.parametrize(("right", "checked"), [(0, 1), (1, 1), (0, 10), (7, 10), (10, 10), (37, 40), (950, 1000)])
def test_the_interval_is_scipys_exact_one(right, checked):
    expected = stats.binomtest(right, checked).proportion_ci(CONFIDENCE, "exact")
    assert interval(right, checked) == pytest.approx(tuple(expected), abs=1e-8)


@pytest.mark.parametrize("chance", [0.0, 0.001, 0.05, 0.5, 1.0])
def test_the_binomial_distribution_is_scipys(chance):
    for count, trials in [(0, 1), (0, 22), (3, 40), (40, 40), (260, 5000)]:
        assert at_most(count, trials, chance) == pytest.approx(stats.binom.cdf(count, trials, chance), abs=1e-9)


GRID = (np.arange(2000) + 0.5) / 2000
CHANCES_OF_AN_ERROR = {
    "just too many at every score": lambda scores: np.full(len(scores), 0.105),
    "more as the score falls": lambda scores: 0.35 * (1 - scores),
    "all under one score": lambda scores: np.where(scores < 0.3, 0.9, 0.02),
}


@pytest.mark.parametrize("checked", [30, 200])
@pytest.mark.parametrize("name", CHANCES_OF_AN_ERROR)
def test_the_promise_is_broken_no_more_often_than_its_confidence_allows(name, checked):
    chance_of, random, draws = CHANCES_OF_AN_ERROR[name], np.random.default_rng(0), 200
    broken = made = 0
    for _ in range(draws):
        scores = random.random(checked)
        rights = random.random(checked) >= chance_of(scores)
        least = judge(scores.tolist(), rights.tolist(), 0.1).threshold
        if least < GRID[-1]:
            made += 1
            broken += chance_of(GRID[least <= GRID]).mean() > 0.1
    assert made
    assert stats.binomtest(int(broken), draws, 1 - CONFIDENCE, alternative="greater").pvalue > 0.05


def test_with_many_cells_the_threshold_comes_near_the_best_one_despite_an_early_error():
    scores = np.linspace(1, 0, 1000)
    rights = scores >= 0.4
    rights[0] = False
    assert 0.33 < judge(scores.tolist(), rights.tolist(), 0.1).threshold < 0.4


def test_cells_of_one_score_are_unflagged_together_or_not_at_all():
    assert judge([0.9] * 40, [True] * 30 + [False] * 10, 0.1).threshold == math.inf


@pytest.mark.parametrize("max_error", [0.02, 0.05, 0.1])
def test_the_examples_that_it_asks_for_are_just_enough_if_they_are_all_right(max_error):
    def of(checked):
        return judge(np.linspace(1, 0.8, checked).tolist(), [True] * checked, max_error)

    needed = 10 + of(10).more_needed
    assert needed == math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - max_error))
    assert (of(needed - 1).threshold, of(needed).threshold, of(needed).more_needed) == (math.inf, 0.8, None)


def test_it_asks_for_no_more_examples_of_a_field_that_is_often_wrong_at_every_score():
    figures = judge(np.linspace(1, 0, 20).tolist(), [True, False] * 10, 0.05)
    assert (figures.threshold, figures.more_needed) == (math.inf, None)


def test_empty_cells_count_as_checked_but_prove_nothing_of_the_filled_ones():
    figures = judge([None] * 30 + [0.9] * 10, [True] * 40, 0.1)
    assert (figures.checked, figures.right, figures.threshold, figures.more_needed) == (40, 40, math.inf, 48)
