"""Pickle one object of each kind that `rasor.crf` offers, beside what it answered.

With the release installed: python tests/crf/released/freeze.py tests/crf/released/VERSION.pickle
"""

import pickle
import re
import sys
import tempfile
from pathlib import Path

from rasor._cli.main import run
from rasor.crf import CRF, FeatureCRF, Template, WordList, scorers, transition_feature, word_feature

X = [["fly", "to", "New", "York"], ["fly", "from", "Rome"], ["to", "Oslo", "please"]]
Y = [["O", "O", "B-to", "I-to"], ["O", "O", "B-from"], ["O", "B-to", "O"]]
UNSEEN = ["fly", "to", "San", "Diego"]

cities = WordList(["San Diego", "New York", "Rome"])
functions = [
    *(cities.feature(label, part=part) for label, part in [("B-to", "first"), ("I-to", "rest"), ("B-from", "any")]),
    *(word_feature(test, "O") for test in ("to", re.compile("f.*"), str.islower)),
    *(transition_feature(previous, "B-to") for previous in (None, "O")),
]
models = {
    "functions": FeatureCRF(functions, ["O", "B-to", "I-to", "B-from"], constraints="IOB2").fit(X, Y, c2=0.1),
    "template": CRF(features=Template("U0:%x[-1,0]\nB1:%x[-1,0]\nB"), c2=0.01).fit(X, Y, X, Y),
}
with tempfile.TemporaryDirectory() as folder:
    data, file = Path(folder, "data.conll"), Path(folder, "model.crf")
    rows = [[f"{word} {label}" for word, label in zip(x, y, strict=True)] for x, y in zip(X, Y, strict=True)]
    data.write_text("\n\n".join(map("\n".join, rows)))
    assert run(["crf", "train", str(data), "--out", str(file)]) == 0
    models["command"] = CRF.load(file)
    CRF(features="default", c2=0.01, constraints=lambda previous, label: label != "I-to").fit(X, Y).save(file)
    models["own rule"] = CRF.load(file)

answers = {name: (crf.entities(UNSEEN), crf.predict_marginals_single(UNSEEN)) for name, crf in models.items()}
stored = {"X": X, "Y": Y, "unseen": UNSEEN, "models": models, "answers": answers, "scorer": scorers.entity_f1}
Path(sys.argv[1]).write_bytes(pickle.dumps(stored))
