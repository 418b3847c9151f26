"""What the tests of `rasor train` share."""

import itertools
import json
import signal

import tiny

from rasor._training.samples import feed
from rasor._training.samples.batches import collate


def flags(**settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def f1(rasor, data, model):
    return json.loads(rasor("evaluate", data, "--model", model, "--json").out)["f1"]


def weights(folder):
    return (folder / "model.onnx").read_bytes()


def write_useless_labels(path, paragraphs, seed=0):
    """Every answer is the last full stop, so only a teacher knows the right ones."""
    rows = tiny.squad(paragraphs, seed)
    for article in rows["data"]:
        [paragraph] = article["paragraphs"]
        for row in paragraph["qas"]:
            row["answers"] = [{"text": ".", "answer_start": len(paragraph["context"]) - 1}]
    return tiny.write_json(path, rows)


def press_ctrl_c(monkeypatch, in_step):
    """Steps count from 1."""
    steps = itertools.count(1)

    def interrupting(*arguments):
        if next(steps) == in_step:
            signal.raise_signal(signal.SIGINT)
        return collate(*arguments)

    monkeypatch.setattr(feed, "collate", interrupting)
