"""Store what a user of the installed release may have stored, with its answers and its interface.

With that release installed: PYTHONPATH=tests python tests/releases/freeze.py tests/releases/VERSION
"""

import contextlib
import dataclasses
import json
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from unittest import mock

import interface
import msgspec
import tiny
import torch
from document_files import FERRY, MANUAL, column, filler, write_docx, write_pdf, write_text

from rasor import Index, Reader, read_document
from rasor._cli.main import run
from rasor._training.recipe import built_in_recipes, load_recipe
from rasor.crf import CRF, FeatureCRF, Template, transition_feature, word_feature

SETTINGS = "keep_tokens = [[1, 12]]\nspan_units = 8\nbatch_size = 8\nlearning_rate = 0.01\nprecision = 'float32'"
DEPOT = "Where is the depot?", "The ferry sank in 1994. The depot is in Lima. Noor wrote the manual."
WORDS = [["fly", "to", "New", "York"], ["fly", "from", "Rome"], ["to", "Oslo", "please"]]
LABELS = [["O", "O", "B-to", "I-to"], ["O", "O", "B-from"], ["O", "B-to", "O"]]
UNSEEN = ["fly", "to", "San", "Diego"]


def model_and_run():
    tiny.write_checkpoint(Path("encoder"), "bert", spread=0.05, head=False, num_hidden_layers=2)
    tiny.write_json(Path("questions.json"), tiny.squad(20))
    Path("first.toml").write_text(f"extends = 'fast'\nencoder = 'encoder'\nepochs = 20\n{SETTINGS}\n")
    Path("second.toml").write_text(f"extends = 'fast'\nstart_from = 'model'\nepochs = 2\n{SETTINGS}\n")
    assert run(["train", "first.toml", "--train", "questions.json", "--out", "model"]) == 0

    steps, step = iter(range(100)), torch.optim.AdamW.step

    def step_then_stop(optimizer):
        step(optimizer)
        if next(steps) == 6:
            signal.raise_signal(signal.SIGINT)

    with mock.patch.object(torch.optim.AdamW, "step", step_then_stop), contextlib.suppress(KeyboardInterrupt):
        run(["train", "second.toml", "--train", "questions.json", "--out", "run"])
    assert not Path("run/config.json").exists()
    for folder in ("encoder", "model/training", "run/training/logs"):
        shutil.rmtree(folder)
    Path("first.toml").unlink()
    return {"asked": DEPOT, "answers": list(map(dataclasses.asdict, Reader.load("model").answer(*DEPOT, top_k=2)))}


def index():
    write_text(Path("documents/ferry.txt"), f"{filler(2)}{FERRY[1]}\r\n")
    write_pdf(Path("documents/manual.pdf"), column("The kettle is red."), column(MANUAL[1]))
    write_docx(Path("documents/depot.docx"), "The depot is in Rotterdam.")
    write_text(Path("documents/notes.jsonl"), '"The sky is grey."\n{"text": "The library opened in 1921."}\n')
    built = Index.build("documents", "index")
    questions = FERRY[0], MANUAL[0], DEPOT[0], "When did the library open?"
    return {question: dataclasses.asdict(built.ask(question)[0]) for question in questions}


def taggers():
    as_dicts = [[{"word": word, "title": word.istitle()} for word in words] for words in [*WORDS, UNSEEN]]
    functions = [word_feature("to", "O"), transition_feature("B-to", "I-to")]
    fitted = {
        "default": (CRF(features="default", c2=0.01).fit(WORDS, LABELS), UNSEEN),
        "dicts": (CRF(c1=0.01, c2=0.01).fit(as_dicts[:-1], LABELS), as_dicts[-1]),
        "template": (CRF(features=Template("U0:%x[-1,0]\nB1:%x[0,0]\nB"), c2=0.01).fit(WORDS, LABELS), UNSEEN),
        "functions": (FeatureCRF(functions, ["O", "B-to", "I-to", "B-from"]).fit(WORDS, LABELS), UNSEEN),
    }
    for name, (crf, _) in fitted.items():
        Path(f"{name}.pickle").write_bytes(pickle.dumps(crf))
        if isinstance(crf, CRF):
            crf.save(f"{name}.crf")
    return {
        name: {"tokens": x, "labels": crf.predict_single(x), "marginals": crf.predict_marginals_single(x)}
        for name, (crf, x) in fitted.items()
    }


def freeze(out):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("reader.pickle").write_bytes(pickle.dumps(Reader.load(threads=1)))
        results = {"model": model_and_run(), "index": index(), "taggers": taggers()}
        manual = read_document("documents/manual.pdf")
        Path("answered.pickle").write_bytes(pickle.dumps((manual, *Reader.load().answer(MANUAL[0], manual))))
        promised = {
            "python": interface.python_names(),
            "flags": interface.flags(),
            "routes": interface.routes(),
            "recipes": built_in_recipes(),
            "recipe_keys": msgspec.to_builtins(load_recipe("paper").flat()),
        }
        for name, parts in (("results", results), ("interface", promised)):
            Path(f"{name}.json").write_text(json.dumps(parts, indent=1) + "\n")
        shutil.copytree(".", out, ignore=shutil.ignore_patterns("*lock"))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
