from dataclasses import replace

import msgspec
import numpy as np
import pytest

from rasor._data.examples import Example, Reference
from rasor._data.labelled import read_examples
from rasor._reading.candidates import Candidates, Search, as_evidence
from rasor._reading.config import Abstention
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._training.calibration import NoAnswer, Outcomes, best_min_score, calibrate, fitted
from rasor._training.mix.sources import Part
from rasor._training.trials import Trial


def drawn_trials(count, windows, temperature, log_no_answer):
    """Each window offers two words, and the truth is drawn from a known softmax over them and no answer."""
    random = np.random.default_rng(windows)
    texts = [f"a{view} b{view}" for view in range(windows)]
    words = " ".join(texts).split()
    for _ in range(count):
        log_odds = random.normal(0, 3, (windows, 2)) + random.normal(0, 2)
        masses = np.exp(np.append(log_odds / temperature, log_no_answer))
        truth = words[random.choice(len(masses), p=masses / masses.sum()) :][:1]
        example = Example("", "Which?", "", tuple(Reference(word, 0) for word in truth), 0)
        read = [Candidates(view, np.array([0, 3]), np.array([2, 5]), row) for view, row in enumerate(log_odds)]
        yield Trial(example, as_evidence(texts), 0, windows=read)


def test_the_fit_recovers_the_temperature_and_the_weight_of_no_answer_at_each_length():
    short, long = drawn_trials(600, 1, 2, 1.0), drawn_trials(400, 8, 2, 1.0 + 0.6 * np.log(8))
    config = fitted(find_model("fast").config, list(short), list(long))
    assert config.temperature == pytest.approx(2, rel=0.2)
    against = [config.abstention.least_log_odds(windows) / config.temperature for windows in (1, 8)]
    assert against == pytest.approx([1.0, 1.0 + 0.6 * np.log(8)], abs=0.5)


def trials_with_near_misses(count, log_no_answer, near_miss):
    random = np.random.default_rng(0)
    for _ in range(count):
        log_odds, near = random.normal(0, 3, 2) + random.normal(0, 2), random.normal(0, 4)
        masses = np.exp([*log_odds, log_no_answer, near + near_miss])
        truth = ["a0", "b0"][random.choice(4, p=masses / masses.sum()) :][:1]
        example = Example("", "Which?", "", tuple(Reference(word, 0) for word in truth), 0)
        yield Trial(
            example,
            as_evidence(["a0 b0"]),
            0,
            windows=[Candidates(0, np.array([0, 3]), np.array([2, 5]), log_odds, near)],
        )


def test_the_fit_gives_a_near_miss_a_weight_of_its_own():
    config = fitted(find_model("fast").config, list(trials_with_near_misses(700, 1.0, -2.0)), [])
    weights = NoAnswer.of(config.abstention, config.temperature)
    assert (weights.elsewhere, weights.near_miss) == pytest.approx((1.0, -2.0), abs=0.6)


def outcomes_of(answerable, source):
    ones = np.ones(len(answerable))
    return Outcomes(ones, ones, ones, ones, answerable * 1.0, answerable * 1.0, answerable, source, ones)


def test_the_threshold_parts_the_answers_from_the_guesses_unless_one_source_would_lose_many():
    answerable, scores = np.repeat([True, False, True], [500, 500, 20]), np.repeat([0.5, 0.3, 0.2], [500, 500, 20])
    assert 0.3 < best_min_score(outcomes_of(answerable, np.zeros(1020)), scores) <= 0.5
    assert best_min_score(outcomes_of(answerable, scores == 0.2), scores) <= 0.2


def test_calibration_mends_a_model_that_never_abstains():
    things = ["manual", "song", "letter", "law", "poem", "report", "play", "review", "speech", "novel"]
    names = ["Mara", "Tom", "Ann", "Igor", "Lucy", "Omar", "Paul", "Rita", "Sam", "Vera"]
    rows = [
        {"question": f"Who {verb} the {thing}?", "context": f"{name} {verb} the {thing}.", "answer": name}
        for verb in ("wrote", "read", "lost", "found", "sold", "burned")
        for thing, name in zip(things, names, strict=True)
    ]
    scorer = open_scorer(find_model("fast"))
    scorer = replace(scorer, config=msgspec.structs.replace(scorer.config, abstention=Abstention(-99.0)))
    scorer = replace(scorer, config=calibrate(scorer, [Part("", [], read_examples(rows))]))
    pairs = [(rows[0]["question"], [text]) for text in (rows[0]["context"], "The kettle is red.")]
    assert [decision.abstains for decision in decide(scorer, pairs, Search(1, 30))] == [False, True]
