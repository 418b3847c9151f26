"""Fitting one attribute for all that fire only at one token changes no result."""

import random

import pytest

from rasor.crf import CRF
from rasor.crf._fitting.twins import Twins


def data(labelled):
    chance = random.Random(0)

    def token():
        rare = {f"rare{n}": str(chance.randrange(400)) for n in range(chance.randrange(6))}
        return rare | {"word": chance.choice("abcde"), f"amount{chance.randrange(300)}": chance.choice([1, 1, 2.5])}

    X = [[token() for _ in range(chance.randint(1, 6))] for _ in range(30)]
    return X, [[chance.choice(labelled) for _ in x] for x in X]


@pytest.mark.parametrize("labelled", [["A", "B", "C"], ["A", "B", "C", {"A", "B"}, None]])
@pytest.mark.parametrize("settings", [{"c1": 0.05}, {"c1": 0}, {"c1": 0.02, "all_possible_states": True}])
def test_the_steps_and_the_weights_are_those_of_fitting_every_attribute(monkeypatch, labelled, settings):
    saved, find = [], Twins.of

    def counted(observed, layout):
        saved.append(1 - (twins := find(observed, layout)).layout.size / layout.size)
        return twins

    fitted = []
    for finder in (counted, lambda _, layout: Twins.none(layout)):
        monkeypatch.setattr(Twins, "of", finder)
        fitted.append(CRF(c2=0.1, max_iterations=8, **settings).fit(*data(labelled)))
    tied, apart = fitted
    assert saved[0] > 0.3
    assert tied.loss_curve_ == pytest.approx(apart.loss_curve_, rel=1e-5)
    assert tied.state_features_ == pytest.approx(apart.state_features_, abs=1e-4)
    assert tied.transition_features_ == pytest.approx(apart.transition_features_, abs=1e-4)
