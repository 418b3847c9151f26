import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest
import tiny

from rasor import RasorError, Reader
from rasor._models.pretrained import load_encoder
from rasor._reading import locate
from rasor._runtime.hub import hub_name
from rasor._runtime.vector_tables import open_table, pin_vectors


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit_config(folder, **changes):
    tiny.write_json(folder / "config.json", json.loads((folder / "config.json").read_text()) | changes)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit_config(folder, format_version=99, inputs=None), "upgrade rasor"),
        (lambda folder: edit_config(folder, window_tokens=-1), "config.json is damaged"),
        (lambda folder: (folder / "config.json").write_text('{"format'), "not valid JSON"),
        (lambda folder: (folder / "config.json").unlink(), "--resume"),
        (lambda folder: (folder / "model.onnx").unlink(), "model.onnx is missing"),
        (lambda folder: os.truncate(folder / "model.onnx", 999), "model.onnx is missing or damaged"),
        (shutil.rmtree, "there is no model"),
    ],
)
def test_a_damaged_or_newer_folder_gives_one_line(rasor, copy, damage, cause):
    damage(copy)
    assert rasor("ask", "Who?", "--text", "Mara.", "--model", copy).refused(cause)


def test_no_network_on_first_use_gives_one_line(copy, tmp_path):
    edit_config(copy, inputs={"type": "words", "source": "hf", "name": "owner/vectors", "version": "0" * 40})
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    command = [sys.executable, "-m", "rasor", "ask", "Who?", "--text", "Mara.", "--model", copy]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "network" in result.stderr


def test_a_name_is_a_path_when_its_first_part_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    names = ["owner/name", "runs/name", "hf:runs/name", "./owner/name", "a/b/c", "name"]
    assert [hub_name(name) for name in names] == ["owner/name", None, "runs/name", None, None, None]
    assert [hub_name(name) for name in ("a/b@refs/pr/1", "jo@corp/model")] == ["a/b@refs/pr/1", None]
    with pytest.raises(RasorError, match="not a Hugging Face name"):
        Reader.load("hf:../name")


@pytest.mark.parametrize("relative", [True, False])
def test_an_at_sign_in_a_path_is_no_revision(tmp_path, monkeypatch, relative):
    monkeypatch.chdir(tmp_path)
    model = tiny.write_checkpoint(tmp_path / "jo@corp" / "bert@2", "bert")
    name = "jo@corp/bert@2" if relative else str(tmp_path / "jo@corp" / "bert@2")
    rows = model.get_input_embeddings().weight.tolist()
    assert load_encoder(name)[0].get_input_embeddings().weight.tolist() == rows
    assert open_table(pin_vectors(f"hf:{name}")).rows.tolist() == rows
    reader = Reader.load(name)  # a teacher is found in the same way
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickle.dumps(reader)).answer("Who?", "Mara left.") == reader.answer("Who?", "Mara left.")
    with pytest.raises(RasorError, match=r"no folder /.*jo@corp/absent"):
        load_encoder(str(tmp_path / "jo@corp" / "absent"))


def test_only_the_first_load_of_another_architecture_needs_the_train_extra(tmp_path, monkeypatch):
    tiny.write_checkpoint(tmp_path, "deberta-v2")
    tiny.write_checkpoint(tmp_path / "bert", "bert")
    converted = locate.find_model(tmp_path)
    monkeypatch.setattr("rasor._errors.find_spec", lambda _: None)
    assert locate.find_model(tmp_path) == converted
    assert locate.find_model(tmp_path / "bert", int8=True).config.precision == "int8"
    with pytest.raises(RasorError, match=r"pip install .*\[train\]"):
        locate.find_model(tmp_path, int8=True)
