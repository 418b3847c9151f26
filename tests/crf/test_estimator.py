import json
import pickle
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.stats
import sklearn_crfsuite.metrics
from crf import enumeration as brute
from safetensors.numpy import load_file, save_file
from seqeval import metrics as seqeval
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import RandomizedSearchCV, cross_val_score

from rasor import RasorError
from rasor.crf import CRF, FeatureCRF, Template, metrics, scorers
from rasor.crf._saving import container
from rasor.crf.scorers import flat_accuracy

X, Y = brute.random_data(0)


@pytest.fixture(scope="module")
def crf():
    return CRF(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True).fit(X, Y)


def test_the_steps_of_sklearn_crfsuites_tutorial(crf):
    labels = list(crf.classes_)
    labels.remove("O")
    assert metrics.flat_f1_score(Y, crf.predict(X), average="weighted", labels=labels) > 0.7
    scorer = pickle.loads(pickle.dumps(make_scorer(metrics.flat_f1_score, average="weighted", labels=labels)))
    space = {"c1": scipy.stats.expon(scale=0.5), "c2": scipy.stats.expon(scale=0.05)}
    search = RandomizedSearchCV(clone(crf), space, cv=3, n_iter=2, scoring=scorer, random_state=0, error_score="raise")
    best = search.fit(X, Y).best_estimator_
    assert search.best_score_ > 0.5
    assert best.size_ > 1000
    assert Counter(best.state_features_).most_common(1)[0][1] > 0
    assert cross_val_score(crf, X, Y, cv=2, scoring=scorers.entity_f1, error_score="raise").min() > 0.3
    assert flat_accuracy(crf, X, Y) == crf.score(X, Y)


def test_an_unfitted_model_says_so(crf):
    with pytest.raises(NotFittedError, match="call fit"):
        clone(crf).predict(X)
    assert clone(crf).classes_ is None


def test_pickles_files_and_threads_all_give_the_same_tags(crf, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    expected = crf.predict_marginals(X)
    crf.save(tmp_path / "model")
    loaded = [CRF.load(tmp_path / "model") for _ in range(100)][-1]
    assert pickle.loads(pickle.dumps(crf)).predict_marginals(X) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loaded.predict_marginals_single, X * 5)) == expected * 5
    assert loaded.get_params() == crf.get_params()
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("model", crf.size_)]


@pytest.mark.parametrize("features", ["default", Template("U:%x[0,0]\nB:%x[-1,0]")], ids=["default", "template"])
@pytest.mark.parametrize("constraints", ["auto", None, lambda a, b: a != b], ids=["auto", "none", "function"])
def test_the_file_keeps_features_and_constraints(features, constraints, tmp_path):
    words = ["to", "São", "Paulo"]
    crf = CRF(features=features, constraints=constraints, min_freq=-np.inf).fit([words], [["O", "B-X", "I-X"]])
    crf.save(tmp_path / "model")
    loaded = pickle.loads(pickle.dumps(CRF.load(tmp_path / "model")))
    assert loaded.min_freq == -np.inf
    assert loaded.nbest(words, 30) == crf.nbest(words, 30)


def test_a_file_that_cannot_be_trusted_gives_one_line(crf, tmp_path):
    path = tmp_path / "model"
    crf.save(path)
    content, arrays = path.read_bytes(), load_file(path)

    def refused(message):
        with pytest.raises(RasorError, match=message) as error:
            CRF.load(path)
        assert "\n" not in str(error.value)

    for damaged in b"", content[:-9], pickle.dumps(crf), content[:-1] + bytes([content[-1] ^ 1]):
        path.write_bytes(damaged)
        refused("damaged")
    save_file(arrays, path, {"rasor-crf": json.dumps({"version": 2})})
    refused("version 2.*upgrade")
    header = json.loads(arrays.pop("header").tobytes())
    path.write_bytes(container.to_bytes("CRF", header, {**arrays, "states.cells": arrays["states.cells"] + 9}))
    refused("out of range")
    FeatureCRF([], ["A"]).save(path)
    refused("holds a FeatureCRF")
    path.unlink()
    refused("no such file")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize(
    "labels", [["O", "B-X", "I-X", "I-Y-Z"], ["O", "B-X", "I-X", "E-X", "S-X", "E-Y"], ["B", "I", "O"]]
)
def test_entity_scores_are_seqevals(labels):
    rng = np.random.default_rng(0)
    truth = [rng.choice(labels, length).tolist() for length in rng.integers(0, 9, 300)]
    predicted = [[label if rng.random() < 0.7 else str(rng.choice(labels)) for label in row] for row in truth]
    assert metrics.entity_precision_score(truth, predicted) == pytest.approx(seqeval.precision_score(truth, predicted))
    assert metrics.entity_recall_score(truth, predicted) == pytest.approx(seqeval.recall_score(truth, predicted))
    assert metrics.entity_f1_score(truth, predicted) == pytest.approx(seqeval.f1_score(truth, predicted))
    by_type = [scores["f1"] for scores in metrics.entity_report(truth, predicted)["types"].values()]
    assert by_type == pytest.approx(seqeval.f1_score(truth, predicted, average=None))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("flat_accuracy_score", {}),
        ("sequence_accuracy_score", {}),
        ("flat_precision_score", {"average": "macro"}),
        ("flat_recall_score", {"average": "macro"}),
        ("flat_f1_score", {"average": "weighted", "labels": ["B-X", "B-Y"]}),
        ("flat_fbeta_score", {"beta": 2, "average": "macro"}),
        ("flat_classification_report", {"labels": ["I-X", "B-X"], "digits": 3}),
    ],
)
def test_token_scores_are_sklearn_crfsuites(crf, name, options):
    predicted = crf.predict(X)
    assert getattr(metrics, name)(Y, predicted, **options) == getattr(sklearn_crfsuite.metrics, name)(
        Y, predicted, **options
    )


def test_parts_of_speech_are_not_entities():
    assert "NOUN" in metrics.flat_classification_report([["NOUN", "INTJ"]], [["NOUN", "INTJ"]], output_dict=True)
    with pytest.raises(RasorError, match="'NOUN' is not a label such as B-PER"):
        metrics.entity_f1_score([["NOUN"]], [["NOUN"]])
    with pytest.raises(RasorError, match="sequence 0 has 2 tokens and 1 labels"):
        metrics.flat_accuracy_score([["A", "B"], ["A"]], [["A"], ["B", "A"]])
