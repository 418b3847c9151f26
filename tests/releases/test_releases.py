"""What each release stored still opens, and what it offered is still there. `freeze.py` made the folders."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import interface
import pytest
import safetensors
from document_files import FERRY, MANUAL

from rasor import Document, Index, Reader
from rasor._training.recipe import built_in_recipes, load_recipe
from rasor.crf import CRF

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "stored"))
    return {name: json.loads(Path(f"{name}.json").read_text()) for name in ("results", "interface")}


def assert_same(answer, stored, but=()):
    fields = {name: value for name, value in stored.items() if name not in but}
    assert {name: getattr(answer, name) for name in fields} == pytest.approx(fields, abs=1e-4)


def test_a_model_folder(release):
    stored = release["results"]["model"]
    for answer, expected in zip(Reader.load("model").answer(*stored["asked"], top_k=2), stored["answers"], strict=True):
        assert_same(answer, expected)


def test_a_half_finished_run_goes_on_from_its_step(release, rasor):
    def record():
        with safetensors.safe_open("run/training/checkpoint.safetensors", "numpy") as checkpoint:
            return json.loads(checkpoint.metadata()["record"])

    stopped_at = record()["step"]
    outcome = rasor("train", "second.toml", "--train", "questions.json", "--out", "run", "--resume")
    assert outcome.status == 0
    assert f"resuming at step {stopped_at}" in outcome.err
    assert record()["step"] > stopped_at > 0
    assert Reader.load("run").answer(*release["results"]["model"]["asked"])


def test_an_index(release):
    index = Index.open("index")
    for question, expected in release["results"]["index"].items():
        assert_same(index.ask(question)[0], expected, but=["score"])  # the default model's weights may change


def test_an_index_can_be_rebuilt(release):
    index = Index.build("documents", "index")
    for question, expected in release["results"]["index"].items():
        assert index.ask(question)[0].text == expected["text"]


def test_a_pickled_reader(release):
    assert pickle.loads(Path("reader.pickle").read_bytes()).answer(*FERRY)[0].text == "Oslo"


def test_a_pickled_document_and_answer(release):
    document, answer = pickle.loads(Path("answered.pickle").read_bytes())
    assert type(document) is Document
    [again] = Reader.load().answer(MANUAL[0], document)
    assert replace(again, score=answer.score) == answer


@pytest.mark.parametrize(
    "file",
    [
        "default.crf",
        "dicts.crf",
        "template.crf",
        "default.pickle",
        "dicts.pickle",
        "template.pickle",
        "functions.pickle",
    ],
)
def test_a_crf(release, file):
    path = Path(file)
    crf = CRF.load(path) if path.suffix == ".crf" else pickle.loads(path.read_bytes())
    stored = release["results"]["taggers"][path.stem]
    assert crf.predict_single(stored["tokens"]) == stored["labels"]
    assert crf.predict_marginals_single(stored["tokens"]) == [pytest.approx(row) for row in stored["marginals"]]


def test_every_call_still_works(release):
    today = interface.python_names()
    assert release["interface"]["python"].keys() <= today.keys()
    for name, parameters in release["interface"]["python"].items():
        if parameters is None:
            continue
        by_position = [each for each in parameters if each["kind"] in BY_POSITION]
        assert today[name][: len(by_position)] == by_position, name
        assert all(each in today[name] for each in parameters), name
        assert all(each["default"] or "VAR" in each["kind"] for each in today[name] if each not in parameters), name


@pytest.mark.parametrize("kind", ["flags", "routes"])
def test_every_flag_and_route_is_still_there(release, kind):
    today = getattr(interface, kind)()
    for name, parts in release["interface"][kind].items():
        assert set(parts) <= set(today[name]), name


def test_every_recipe_and_key_is_still_there(release):
    assert set(release["interface"]["recipes"]) <= set(built_in_recipes())
    keys = {key: value for key, value in release["interface"]["recipe_keys"].items() if value is not None}
    Path("flat.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    flags = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in keys.items()]
    assert load_recipe("flat.toml") == load_recipe("span-softmax", flags) != load_recipe("span-softmax")
    assert load_recipe("paper", ["keep_merit=0.1"]) != load_recipe("paper")  # the one key whose default is no value
