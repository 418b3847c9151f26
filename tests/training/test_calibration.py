from dataclasses import replace

import msgspec
import numpy as np
import pytest

from rasor._data.labelled import read_examples
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._training.calibration import calibrate, fit_abstention, fit_temperature


def test_the_fitted_temperature_recovers_the_true_one():
    random = np.random.default_rng(0)
    log_odds = -np.sort(-random.normal(0, 4, size=(4000, 3)))
    shares = np.array([[1, 0.6, 0]])
    truth = (np.exp(log_odds / 2) * shares).sum(axis=1) / (1 + np.exp(log_odds / 2).sum(axis=1))
    assert fit_temperature(log_odds, shares, random.random(4000) < truth, abstains=True) == pytest.approx(2, rel=0.1)


def test_the_threshold_lies_where_the_weighted_densities_cross_and_grows_with_length():
    random = np.random.default_rng(0)
    true, false = random.normal(3, 1, 3000), random.normal(0, 1, (3000, 16))
    rule = fit_abstention(true, np.ones(3000), false[:, 0], false.max(axis=1))
    assert rule.threshold == pytest.approx(1.5 - np.log(2) / 3, abs=0.25)
    assert rule.least_log_odds(16) > rule.threshold + 0.5
    assert fit_abstention(true, np.ones(3000), false[:, 0], false[:, 0]).per_log_window < 0.1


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
    scorer = replace(scorer, config=calibrate(scorer, read_examples(rows)))
    pairs = [(rows[0]["question"], [text]) for text in (rows[0]["context"], "The kettle is red.")]
    assert [decision.abstains for decision in decide(scorer, pairs, Search(1, 30))] == [False, True]
    assert scorer.config.abstention.per_log_window > 0
