"""rasor in the place of sklearn-crfsuite, checked against it."""

import copy
import json
import pickle
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pycrfsuite
import pytest
import sklearn_crfsuite
from sklearn.model_selection import cross_val_predict

from rasor import RasorError
from rasor.crf import CRF, metrics


def corpus(count, seed=0):
    chance = random.Random(seed)
    y = [[chance.choice("abc") for _ in range(chance.randint(1, 9))] for _ in range(count)]
    words = {label: [label, label, label, *"abcdé"] for label in "abc"}
    return [[{"w": chance.choice(words[label]), "n": chance.random()} for label in labels] for labels in y], y


X, Y = corpus(40)


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    path = tmp_path_factory.mktemp("peer") / "model.crfsuite"
    return sklearn_crfsuite.CRF(c1=0.1, model_filename=str(path)).fit(X, Y), path


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "ap"},
        {"algorithm": "pa"},
        {"algorithm": "pa", "pa_type": 0, "error_sensitive": False, "averaging": False},
        {"algorithm": "pa", "pa_type": 1, "c": 0.01},
        {"algorithm": "pa", "pa_type": 2, "c": 0.1, "all_possible_states": True},
        {"algorithm": "arow", "variance": 0.5, "gamma": 2, "all_possible_transitions": True},
        {"algorithm": "l2sgd", "c2": 0.5, "calibration_eta": 0.05, "calibration_max_trials": 1},
    ],
    ids=str,
)
def test_each_online_algorithm_takes_crfsuites_steps(settings):
    """With copies of one sequence, the order in which they are shuffled cannot matter."""
    x, y = (max(part, key=len) for part in (X, Y))
    ours, theirs = (kind(max_iterations=3, **settings).fit([x] * 2, [y] * 2) for kind in (CRF, sklearn_crfsuite.CRF))
    for name in "state_features_", "transition_features_":
        mine, wanted = getattr(ours, name), getattr(theirs, name)
        assert all(mine.get(key, 0) == pytest.approx(wanted.get(key, 0), abs=2e-6) for key in {*mine, *wanted})
    assert ours.loss_curve_ == pytest.approx([each["loss"] for each in theirs.training_log_.iterations], abs=2e-6)


def test_sgd_finds_its_rate_and_nears_the_optimum():
    crf = CRF("l2sgd", calibration_eta=500).fit(X, Y)
    weights = np.array([*crf.state_features_.values(), *crf.transition_features_.values()])
    loss = weights @ weights - sum(np.log(crf.probability(x, y)) for x, y in zip(X, Y, strict=True))
    assert loss == pytest.approx(CRF().fit(X, Y).loss_curve_[-1], rel=0.01)


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"algorithm": "ap", "c1": 0.1}, "a", "ap has no c1"),
        ({"variance": 1}, "a", "lbfgs has no variance"),
        ({"algorithm": "pa", "c": 0}, "a", "c=0 is out of range"),
        ({"algorithm": "arow"}, None, "only lbfgs"),
    ],
)
def test_what_an_algorithm_lacks_is_refused(settings, y, message):
    with pytest.raises(RasorError, match=message):
        CRF(**settings).fit([[["f"], ["g"]]], [["b", y]])


def test_a_model_of_crfsuites_gives_its_tags_and_marginals(peer, tmp_path):
    (theirs, path), (fresh, _) = peer, corpus(30, seed=1)
    CRF.load(path).save(tmp_path / "ours")
    for ours in CRF.load(path), CRF(model_filename=path), CRF.load(tmp_path / "ours"):
        assert ours.predict(fresh) == theirs.predict(fresh).tolist()
        for x in fresh:
            wanted = theirs.predict_marginals_single(x)
            assert ours.predict_marginals_single(x) == [pytest.approx(each, abs=1e-9) for each in wanted]
        assert ours.tagger_.tag(pycrfsuite.ItemSequence(X[0])) == theirs.tagger_.tag(X[0])
        assert ours.tagger_.probability(Y[0]) == pytest.approx(theirs.tagger_.probability(Y[0]))
        assert ours.tagger_.marginal("b", 0) == pytest.approx(theirs.tagger_.marginal("b", 0))


def test_a_damaged_model_of_crfsuites_gives_a_clear_error_or_still_decodes(peer, tmp_path):
    content, path, chance, refused = peer[1].read_bytes(), tmp_path / "damaged", random.Random(0), 0
    for length in range(4, len(content), 97):
        path.write_bytes(content[:length])
        with pytest.raises(RasorError, match="damaged CRFsuite model"):
            CRF.load(path)
    for place in [*range(4, 200), *chance.sample(range(200, len(content)), 300)]:
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x81]) + content[place + 1 :])
        try:
            assert len(CRF.load(path).predict_single(X[0])) == len(X[0])
        except RasorError:
            refused += 1
    assert refused > 100


def test_model_filename_is_written_and_a_pickle_does_not_need_it(tmp_path):
    fitted = CRF(model_filename=tmp_path / "m").fit(X, Y)
    stored = pickle.dumps(CRF(model_filename=tmp_path / "m"))
    (tmp_path / "m").unlink()
    assert pickle.loads(stored).predict(X) == fitted.predict(X)
    assert CRF(model_filename=tmp_path / "m").classes_ is CRF().tagger_ is CRF().training_log_ is None
    assert fitted.training_log_.last_iteration["loss"] == fitted.loss_curve_[-1]


def test_predictions_serve_as_lists_and_as_arrays():
    crf = CRF().fit(X, Y)
    found, plain = crf.predict(X), [crf.predict_single(x) for x in X]
    assert found == plain and found != Y and not (found == Y) and repr(found == plain) == "True"  # noqa: SIM201
    assert json.loads(json.dumps(found)) == copy.deepcopy(found).tolist() == plain
    assert (crf.predict(X[:1]) == plain[0]).all() and not (found == Y).all()
    assert np.concatenate(found).tolist() == [label for labels in plain for label in labels]
    assert np.array_equal(crf.predict(X[:1]), plain[:1])
    crossed = cross_val_predict(CRF(), X[:6], Y[:6], cv=6)
    assert crossed[0] == CRF().fit(X[1:6], Y[1:6]).predict_single(X[0])


def test_weights_cannot_be_changed_in_vain():
    weights = CRF().fit(X, Y).state_features_
    with pytest.raises(TypeError, match="cannot be changed"):
        weights["n", "a"] = 0
    assert pickle.loads(pickle.dumps(weights)) == Counter(weights) == weights


def test_guessed_constraints_refuse_no_length_and_bind_where_they_can():
    crf = CRF().fit([[["f"], ["g"]] * 2], [["B", "E"] * 2])
    assert crf.predict([[["g"]] * 3, [["f"]] * 2]) == [["B", "E", "B"], ["B", "E"]]
    assert crf.probability([["f"]] * 3, ["B", "E", "B"]) == pytest.approx(1)


def test_middle_labels_and_bytes():
    y = [[b"B-PER", b"M-PER", b"E-PER", b"O"]]
    crf = CRF(features="default", c2=0.01).fit([list("abcd")], y)
    assert [(each.type, each.start, each.end) for each in crf.entities(list("abcd"))] == [("PER", 0, 3)]
    assert metrics.entity_f1_score(y, crf.predict([list("abcd")])) == 1


def test_min_count_counts_an_attribute_under_all_labels():
    crf = CRF(min_count=3).fit([[["often", "rare"], ["often", "rare"], ["often"]]], [["a", "b", "a"]])
    assert set(crf.state_features_) == {("often", "a"), ("often", "b")}


def test_eli5_shows_what_it_shows_for_crfsuite(peer):
    """In a new process, since eli5 may be imported after the model is made."""
    code = f"""
from rasor.crf import CRF
import sklearn_crfsuite
models = [kind(model_filename={str(peer[1])!r}) for kind in (CRF, sklearn_crfsuite.CRF)]
import eli5
for options in {{"top": 3}}, {{"top": (2, 1), "targets": ["c", "a"], "feature_re": "^w"}}:
    ours, theirs = (eli5.format_as_text(eli5.explain_weights(model, **options)) for model in models)
    assert "w:a" in ours and ours == theirs, ours + theirs
"""
    subprocess.run([sys.executable, "-c", code], check=True)
