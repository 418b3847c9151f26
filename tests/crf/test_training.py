from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn_crfsuite
from crf import enumeration as brute
from threadpoolctl import threadpool_info

from rasor import RasorError, RasorWarning
from rasor._chain.labels import encode_targets
from rasor.crf import CRF, FeatureCRF, Template
from rasor.crf._features.encoder import Encoder
from rasor.crf._fitting.objective import Objective
from rasor.crf._fitting.selection import Selection, lay_out
from rasor.crf._model import Model

LABELS = ["O", "B-PER", "B-LOC"]
WORDS = [["a", "b", "c"], ["c"], [], ["b", "a", "a", "d"], ["d", "b"]]
FULL = [["B-PER", "O", "B-LOC"], ["O"], [], ["O", "O", "B-PER", "B-LOC"], ["B-LOC", "O"]]
PARTIAL = [["B-PER", None, {"O", "B-LOC"}], [None], [], ["O", "O", "B-PER", "B-LOC"], [{"B-LOC"}, None]]


def log_loss(model, X, y):
    """By enumeration, from the weights as users see them; reads `U:` and `B:` templates of the word, or dicts."""
    states, edges, transitions = model.state_features(), model.edge_features(), model.transition_features()

    def total(x, i, y_i, y_prev):
        attributes = x[i] if isinstance(x[i], dict) else {f"U:{x[i]}": 1}
        state = sum(value * states.get((name, y_i), 0) for name, value in attributes.items())
        return state + edges.get((f"B:{x[i]}", y_prev, y_i), 0) + transitions.get((y_prev, y_i), 0)

    loss = 0
    for x, pins in zip(X, y, strict=True):
        scored = brute.scores([total], [1], model.labels, x)
        loss += brute.log_sum(scored.values()) - brute.log_sum(
            s for path, s in scored.items() if brute.agrees(path, pins)
        )
    return loss


@pytest.mark.parametrize("size", [1, 300], ids=["plain", "huge"])
@pytest.mark.parametrize("y", [FULL, PARTIAL], ids=["labelled", "partly labelled"])
@pytest.mark.parametrize("features", [None, Template("U:%x[0,0]\nB:%x[0,0]\nB")], ids=["dicts", "B template"])
def test_the_loss_matches_enumeration_and_the_gradient_finite_differences(features, y, size):
    X = WORDS if features else [[{word: 1.5, "n": i - 1.0} for i, word in enumerate(words)] for words in WORDS]
    encoder = Encoder.start(features, X, None)
    data, targets = encoder.encode_all(X, grow=True, verbose=False), encode_targets(y, LABELS)
    layout, _ = lay_out(data, targets, (encoder.states, encoder.edges), Selection(-np.inf, False, True, True), None)
    point = np.random.default_rng(0).normal(size=layout.size) * size
    with ThreadPoolExecutor(2) as pool:
        objective = Objective(data, targets, layout, pool, 2)
        loss, gradient = objective(point)
        slopes = [(objective(point + h)[0] - objective(point - h)[0]) / 2e-4 for h in np.eye(layout.size) * 1e-4]
    assert loss == pytest.approx(log_loss(Model(LABELS, None, encoder, layout.weights(point)), X, y))
    assert gradient == pytest.approx(slopes, abs=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"c2": 0.1, "all_possible_transitions": True, "all_possible_states": True},
        {"min_freq": 3},
        {"c1": 0.3, "c2": 0.1},
    ],
    ids=str,
)
def test_converged_weights_and_marginals_are_crfsuites(settings):
    X, y = brute.random_data(0)
    settings = {**settings, "epsilon": 1e-8, "delta": 1e-12}
    ours, peer = CRF(constraints=None, **settings).fit(X, y), sklearn_crfsuite.CRF(**settings).fit(X, y)
    assert ours.classes_ == peer.classes_
    assert sorted(ours.attributes_) == sorted(peer.attributes_)
    assert ours.state_features_ == pytest.approx(peer.state_features_, abs=2e-4)
    assert ours.transition_features_ == pytest.approx(peer.transition_features_, abs=2e-4)
    unseen = brute.random_data(1)[0]
    assert ours.predict(unseen) == [list(labels) for labels in peer.predict(unseen)]
    for x in unseen:
        for mine, theirs in zip(ours.predict_marginals_single(x), peer.predict_marginals_single(x), strict=True):
            assert mine == pytest.approx(theirs, abs=1e-4)


def test_an_attribute_that_crfsuites_rule_drops_is_reported_and_can_be_kept():
    X, y = [[{"n": -1.0}, {"n": -0.1}, {"n": -0.1}]], [["A", "B", "B"]]
    with pytest.warns(RasorWarning, match="'n'.*min_freq"):
        assert CRF().fit(X, y).attributes_ == []
    assert CRF(min_freq=-np.inf).fit(X, y).attributes_ == ["n"]


def test_feature_functions_are_fitted_to_the_optimum_of_the_enumerated_objective():
    functions = brute.random_functions(LABELS, 3)
    X = [[0, 1, 2], [2], [], [1, 0, 0, 2], [2, 1]]
    weights = FeatureCRF(functions, LABELS).fit(X, PARTIAL, c2=0.2).weights

    def objective(w):
        tables = [brute.scores(functions, w, LABELS, x) for x in X]
        allowed = [
            [s for y, s in table.items() if brute.agrees(y, pins)] for table, pins in zip(tables, PARTIAL, strict=True)
        ]
        return (
            sum(brute.log_sum(t.values()) - brute.log_sum(a) for t, a in zip(tables, allowed, strict=True))
            + 0.2 * w @ w
        )

    assert np.abs(weights).max() > 0.1
    assert [(objective(weights + h) - objective(weights - h)) / 2e-5 for h in np.eye(3) * 1e-5] == pytest.approx(
        [0] * 3, abs=1e-3
    )


@pytest.mark.parametrize("features", [None, Template("U:%x[0,0]\nB:%x[0,0]\nB")], ids=["dicts", "B template"])
def test_a_warm_start_adds_labels_and_begins_at_the_old_weights(features):
    first, second = [["Bo", "ran"]] * 5, [["to", "Rome"]] * 5
    if not features:
        first, second = ([[{"w": word} for word in words] for words in X] for X in (first, second))
    crf = CRF(features=features, warm_start=True).fit(first, [["PER", "O"]] * 5)
    before = crf.state_features_, crf.edge_features_, crf.transition_features_
    crf.set_params(epsilon=1e9).fit(second, [["O", "LOC"]] * 5)  # converged at once, so no step is taken
    assert crf.classes_ == ["PER", "O", "LOC"]
    assert (crf.state_features_, crf.edge_features_, crf.transition_features_) == before
    crf.set_params(epsilon=None, c2=1e-3, max_iterations=3).fit(second, [["O", "LOC"]] * 5)
    assert crf.predict_single(second[0]) == ["O", "LOC"]
    assert before[0].keys() < crf.state_features_.keys()
    assert crf.set_params(warm_start=False).fit(second, [["O", "LOC"]] * 5).classes_ == ["O", "LOC"]


def test_the_number_of_threads_changes_no_bit_of_the_model():
    X, y = brute.random_data(2, sequences=2500)
    one, three = (CRF(c1=0.1, max_iterations=15, n_jobs=n).fit(X, y) for n in (1, 3))
    assert one.state_features_ == three.state_features_
    assert one.loss_curve_ == three.loss_curve_ == sorted(one.loss_curve_, reverse=True)
    assert len(one.loss_curve_) == 15


def test_overlapping_fits_leave_blas_as_they_found_it():
    before = [library["num_threads"] for library in threadpool_info()]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda size: CRF().fit(*brute.random_data(0, size)), [20, 200, 100]))
    assert [library["num_threads"] for library in threadpool_info()] == before


def test_dev_data_are_scored_and_not_trained_on():
    (X, y), (X_dev, y_dev) = brute.random_data(0), brute.random_data(1)
    X_dev[0][0]["only in dev"] = 1.0
    crf = CRF().fit(X, y, X_dev, y_dev)
    assert crf.state_features_ == CRF().fit(X, y).state_features_
    assert crf.dev_scores_[-1] == crf.score(X_dev, y_dev)


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"algorithm": "adam"}, [["A", "B"]], "'adam' is not available"),
        ({"c1": -1}, [["A", "B"]], "c1=-1"),
        ({"c2": float("nan")}, [["A", "B"]], "c2=nan"),
        ({"max_iterations": 1.5}, [["A", "B"]], "whole number"),
        ({"n_jobs": 0}, [["A", "B"]], "n_jobs=0"),
        ({"constraints": "IOB3"}, [["A", "B"]], "'IOB3' is unknown"),
        ({"features": "best"}, [["A", "B"]], "'best' is unknown"),
        ({}, [["A"]], "sequence 0 has 2 tokens and 1 labels"),
        ({}, [["A", "B"], ["A"]], "X has 1 sequences and y has 2"),
        ({}, ["AB"], "sequence 0 of y must be a list"),
        ({}, [["A", 1]], "sequence 0, token 1: the label 1"),
        ({}, [[None, None]], "nothing to train on"),
        ({}, [["A", {str(n) for n in range(2000)}]], "2001 labels"),
    ],
)
def test_bad_settings_and_labels_are_named(settings, y, message):
    with pytest.raises(RasorError, match=message):
        CRF(**settings).fit([[["a"], ["b"]]], y)
