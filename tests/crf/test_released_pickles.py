"""Every class that a release's pickle can name. `released/freeze.py` made the files."""

import pickle
from pathlib import Path

import pytest

from rasor.crf import CRF, Entity


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("released/*.pickle")), ids=lambda path: path.stem)
def test_each_model_answers_as_it_did_and_can_be_stored_and_trained_again(path, tmp_path):
    stored = pickle.loads(path.read_bytes())
    X, Y, unseen = stored["X"], stored["Y"], stored["unseen"]
    for name, opened in stored["models"].items():
        entities, marginals = stored["answers"][name]
        copies = [opened, pickle.loads(pickle.dumps(opened))]
        if isinstance(opened, CRF):
            opened.save(tmp_path / name)
            copies.append(CRF.load(tmp_path / name))
        for crf in copies:
            assert crf.entities(unseen) == [
                Entity(e.type, e.start, e.end, pytest.approx(e.confidence)) for e in entities
            ]
            assert crf.predict_marginals_single(unseen) == [pytest.approx(row) for row in marginals]
        assert entities
        assert opened.fit(X, Y).predict(X[2:]) == Y[2:]
    assert stored["scorer"](stored["models"]["command"], X, Y) == 1
