"""A type as a mask on the span table, against enumeration. Windows come with made-up log-odds."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._reading.candidates import Candidates, Search, as_evidence
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.masking import MaskedSoftmax
from rasor._runtime.config import SubwordInputs
from rasor._text.words import word_offsets
from rasor._values.types import FINDERS

TEMPERATURE, THRESHOLD, MIN_SCORE = 1.5, 2.0, 0.2
CONFIG = ModelConfig(
    inputs=SubwordInputs(99),
    network={},
    window_tokens=50,
    overlap_tokens=10,
    max_question_tokens=4,
    max_answer_words=5,
    abstention=Abstention(THRESHOLD, 0.0, MIN_SCORE),
    temperature=TEMPERATURE,
    pools_wordings=True,
    pools_copies=True,
)
WORDS = st.sampled_from(["$5", "5.00", "€7", "9 euros", "rent", "the", "overwhelmingly"])
TEXTS = st.lists(st.lists(WORDS, min_size=1, max_size=7).map(", ".join), min_size=1, max_size=3)


def spans_of(text):
    words = word_offsets(text).tolist()
    return [(start, end) for number, (start, _) in enumerate(words) for _, end in words[number : number + 5]]


def decided(texts, log_odds):
    """Each text's spans are dealt to two windows."""
    decision = MaskedSoftmax(CONFIG, Search(9, 5), as_evidence(texts), [FINDERS["money"](text) for text in texts])
    for view, (text, row) in enumerate(zip(texts, log_odds, strict=True)):
        for half in (slice(0, None, 2), slice(1, None, 2)):
            decision.add(Candidates(view, *np.array(spans_of(text))[half].reshape(-1, 2).T, row[half]))
    return decision


def enumerated(texts, log_odds):
    total = sum(np.exp(row / TEMPERATURE).sum() for row in log_odds) + math.exp(THRESHOLD / TEMPERATURE)
    scores = {}
    for text, row in zip(texts, log_odds, strict=True):
        owners = {at: each.value for each in FINDERS["money"](text) for at in range(each.start, each.end)}
        for (start, end), score in zip(spans_of(text), row, strict=True):
            quoted = [owners[at] for at in range(start, end) if at in owners]
            for value in quoted:
                share = 1 / max(len(quoted), (end - start) / 3)
                scores[value] = scores.get(value, 0) + share * math.exp(score / TEMPERATURE) / total
    return scores


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.integers(0, 999))
def test_masked_decoding_equals_enumeration(texts, seed):
    rng = np.random.default_rng(seed)
    log_odds = [rng.uniform(-9, 6, len(spans_of(text))) for text in texts]
    decision, expected = decided(texts, log_odds), enumerated(texts, log_odds)
    found = decision.best(allow_no_answer=False)
    assert {span.mention.value: span.probability for span in found} == pytest.approx(expected)
    assert [span.probability for span in found] == pytest.approx(sorted(expected.values(), reverse=True))
    assert decision.abstains == (max(expected.values(), default=0) < MIN_SCORE)


def test_a_value_far_down_the_ranking_is_found_but_stays_unsure():
    text = "the rent " * 60 + "$5"
    log_odds = np.array([3.0 if end < len(text) - 2 else -4.0 for _, end in spans_of(text)])
    decision = decided([text], [log_odds])
    [span] = decision.best(allow_no_answer=False)
    assert (text[span.start : span.end], decision.best(allow_no_answer=True)) == ("$5", [])
    assert span.probability < 0.001
