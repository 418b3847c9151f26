"""One score: copies add to it, and the threshold cuts it. Windows come with made-up log-odds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._reading.candidates import Candidates, Search, as_evidence
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.softmax import Softmax
from rasor._runtime.config import SubwordInputs

TEMPERATURE, THRESHOLD, NEAR_MISS = 1.5, 2.0, -0.7
SPANS = [(3 * first, 3 * last + 2) for first in range(6) for last in (first, first + 1) if last < 6]
TEXTS = st.lists(st.sampled_from(["aa", "AA", "bb", "cc", "dd"]), min_size=6, max_size=6).map(" ".join)
SETTINGS = settings(derandomize=True, max_examples=100, deadline=None)


def decided(texts, log_odds, growth=0.5, min_score=None, near_misses=()):
    config = ModelConfig(
        inputs=SubwordInputs(99),
        network={},
        window_tokens=50,
        overlap_tokens=10,
        max_question_tokens=4,
        max_answer_words=2,
        abstention=Abstention(THRESHOLD, growth * TEMPERATURE, 0.2, NEAR_MISS),
        temperature=TEMPERATURE,
        pools_wordings=True,
        pools_copies=True,
    )
    decision = Softmax(config, Search(3, 2, min_score=min_score), as_evidence(texts))
    for view, row in enumerate(log_odds):
        decision.add(Candidates(view, *np.array(SPANS).T, row, *near_misses[view : view + 1]))
    return decision


def noise(seed, texts):
    return np.random.default_rng(seed).uniform(-6, 6, (texts, len(SPANS)))


def enumerated_best(texts, log_odds, near_misses):
    """The text with the most probability, and each span's probability times its F1 with the nearest copy."""
    total = np.exp(log_odds / TEMPERATURE).sum() + np.exp(THRESHOLD / TEMPERATURE) * len(texts) ** 0.5
    total += np.exp((near_misses + NEAR_MISS) / TEMPERATURE).sum()
    spans = [
        (text[start:end].lower(), {(number, at) for at in range(start, end)}, np.exp(score / TEMPERATURE) / total)
        for number, text in enumerate(texts)
        for (start, end), score in zip(SPANS, log_odds[number], strict=True)
    ]
    best = max((span[0] for span in spans), key=lambda text: sum(span[2] for span in spans if span[0] == text))
    copies = [characters for text, characters, _ in spans if text == best]
    return best, sum(
        probability * max(2 * len(own & copy) / (len(own) + len(copy)) for copy in copies)
        for _, own, probability in spans
    )


@SETTINGS
@given(st.lists(TEXTS, min_size=1, max_size=4), st.integers(0, 999))
def test_the_best_answer_and_its_score_equal_enumeration(texts, seed):
    near_misses = 2 * noise(seed + 1, len(texts))[:, 0]
    decision = decided(texts, noise(seed, len(texts)), near_misses=near_misses)
    text, score = enumerated_best(texts, noise(seed, len(texts)), near_misses)
    answers = decision.best(allow_no_answer=False)
    quotes = [decision.quote(*answer[:3]).lower() for answer in answers]
    assert (quotes[0], answers[0].probability) == (text, pytest.approx(score))
    assert len(set(quotes)) == len(quotes)
    assert sum(answer.probability for answer in answers) + decision.no_answer_probability < 1 + 1e-9
    assert decision.best(allow_no_answer=True) == (answers if score >= 0.2 else [])


@SETTINGS
@given(TEXTS, st.integers(0, 999), st.sampled_from([0, 0.5, 1]))
def test_repeats_never_lower_a_score(text, seed, growth):
    decisions = [decided([text] * copies, [*noise(seed, 1)] * copies, growth) for copies in (1, 2, 30)]
    scores = [decision.best(allow_no_answer=False)[0].probability for decision in decisions]
    assert np.diff(scores).min() > -1e-9


@SETTINGS
@given(TEXTS, st.integers(0, 999), st.floats(0, 1), st.booleans())
def test_a_callers_threshold_takes_the_place_of_the_models(text, seed, least, allow_no_answer):
    every = decided([text], noise(seed, 1)).best(allow_no_answer=False)
    kept = decided([text], noise(seed, 1), min_score=least).best(allow_no_answer)
    assert kept == [answer for answer in every if answer.probability >= least]
