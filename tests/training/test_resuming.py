"""The `--out` folder: stopping, being killed, running out of room, and going on."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import filelock
import pytest
import tiny
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_runs import press_ctrl_c, weights

from rasor._cli.main import run
from rasor._data.examples import Example, Reference
from rasor._training import loop
from rasor._training.out_folder import data_digest

posix = pytest.mark.skipif(os.name != "posix", reason="it forks, or limits the size of files")


def hidden_files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(".*"))


@contextmanager
def room_for(size):
    """A larger file cannot be written, as on a full disk."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module")
def short_run(tmp_path_factory, small_recipe, tiny_data):
    out = tmp_path_factory.mktemp("short")
    assert run(["train", str(small_recipe), "--train", str(tiny_data), "--out", str(out), "--set=epochs=0.5"]) == 0
    return out


def test_a_run_stopped_by_ctrl_c_resumes_to_the_same_weights(train, tiny_model, tmp_path, monkeypatch):
    press_ctrl_c(monkeypatch, in_step=17)
    stopped = train(tmp_path)
    assert (stopped.status, "stopped at step 17" in stopped.err) == (130, True)
    assert "resuming at step 17" in train(tmp_path, "--resume").err
    assert weights(tmp_path) == weights(tiny_model)


def test_a_killed_run_resumes_to_the_same_weights(train, small_recipe, tiny_data, tiny_model, tmp_path):
    command = ["train", small_recipe, "--train", tiny_data, "--out", tmp_path, "--set", "checkpoint_seconds=0"]
    with subprocess.Popen([sys.executable, "-m", "rasor", *command], env=os.environ) as process:
        while process.poll() is None and not (tmp_path / "training" / "checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert "resuming at step" in train(tmp_path, "--resume").err
    assert weights(tmp_path) == weights(tiny_model)


def test_nothing_in_the_out_folder_is_overwritten(train, tiny_model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert train(tmp_path).refused("holds something else")
    assert train(tmp_path, "--resume").refused("holds something else")
    assert train(tmp_path / "notes.txt").refused("holds something else")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "mine")]
    assert train(tiny_model).refused("add --resume")
    assert train(tiny_model, "--resume", seed=5).refused("started with seed=0")
    assert train(tiny_model, "--resume", data=tiny.write_json(tmp_path / "b.json", tiny.squad(9))).refused("other data")


def test_a_run_of_an_earlier_release_resumes_with_its_own_settings(train, tiny_model, tmp_path):
    out = shutil.copytree(tiny_model, tmp_path / "out")
    record = json.loads((out / "training" / "run.json").read_text())
    del record["recipe"]["prune"]
    (out / "training" / "run.json").write_text(json.dumps(record))
    resumed = train(out, "--resume", lstm_units=3)
    assert (resumed.status, "keeps lstm_units=12\n" in resumed.err) == (0, True)
    assert weights(out) == weights(tiny_model)


def test_data_has_the_checksum_that_the_first_release_gave_it():
    training = [Example("a", "Who?", "Ann left.", (Reference("Ann", 0), Reference("she")), 0)]
    held_out = [Example("b", "Why?", "So.", (), 1), Example("c", "How?", "So.", None, 1)]
    assert data_digest(training, held_out) == "ded7185698b67827b04665fd96dd627857e0359b8d089fee21287d437029c58f"


def test_two_runs_cannot_share_a_folder(train, tiny_model):
    with filelock.FileLock(tiny_model / "training" / "lock"):
        assert train(tiny_model, "--resume").refused("another process")


@posix
@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA does not survive a fork")
@pytest.mark.parametrize(
    ("name", "again"),
    [("run.json", [])]
    + [
        (name, ["--resume"])
        for name in ("run.json", "checkpoint.safetensors", "model.onnx", "README.md", "config.json")
    ],
    ids=str,
)
def test_after_a_kill_during_any_write_a_rerun_clears_up_and_goes_on(train, short_run, tmp_path, name, again):
    def die_instead(scratch, target, rename=os.replace):
        return os.kill(os.getpid(), signal.SIGKILL) if str(target).endswith(name) else rename(scratch, target)

    if not (child := os.fork()):
        try:
            os.replace = die_instead
            train(tmp_path, epochs=0.5)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert any(name in hidden for hidden in hidden_files(tmp_path))
    assert train(tmp_path, *again, epochs=0.5).status == 0
    assert (hidden_files(tmp_path), weights(tmp_path)) == ([], weights(short_run))


@pytest.mark.parametrize("name", ["training", "training/notes.txt", "training/.notes"])
def test_a_user_s_own_training_folder_is_not_taken_for_a_killed_run(train, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert train(tmp_path, "--resume").refused("holds something else")


def assert_names(outcome, path):
    *progress, last = outcome.err.splitlines()
    assert (outcome.status, last.startswith("error: cannot write"), str(path) in last) == (2, True, True), outcome.err
    assert not any("error" in line.lower() for line in progress)


@posix
@pytest.mark.parametrize(("room", "name"), [(500, "run.json"), (5000, "checkpoint.safetensors")])
def test_with_no_room_the_file_is_named_and_the_run_can_go_on(train, short_run, tmp_path, room, name):
    with room_for(room):
        outcome = train(tmp_path, epochs=0.5)
    assert_names(outcome, tmp_path / "training" / name)
    assert hidden_files(tmp_path) == []
    assert train(tmp_path, "--resume", epochs=0.5).status == 0
    assert weights(tmp_path) == weights(short_run)


@posix
def test_with_no_room_for_the_log_it_is_named_and_stays_readable(train, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_LOG_STEPS", 1)
    with room_for(3000):
        outcome = train(tmp_path)
    assert_names(outcome, tmp_path / "training" / "logs" / "events")
    assert train(tmp_path, "--resume").status == 0
    losses = EventAccumulator(str(tmp_path / "training" / "logs")).Reload().Scalars("train/loss")
    assert [loss.step for loss in losses] == list(range(1, 61))  # each step once, though some were taken twice


@posix
def test_with_no_room_for_the_model_it_is_named_and_the_old_one_stays(train, short_run, tmp_path):
    out = shutil.copytree(short_run, tmp_path / "out")
    with room_for(5000):
        outcome = train(out, "--resume", epochs=0.5, precision="float32")
    assert_names(outcome, out / "model.onnx")
    assert (hidden_files(out), weights(out)) == ([], weights(short_run))


@posix
def test_a_teacher_s_store_that_is_full_or_damaged_is_named(train, short_run, tmp_path):
    with room_for(5000):
        outcome = train(tmp_path, epochs=0.5, teacher=short_run)
    assert_names(outcome, os.environ["RASOR_CACHE"])
    store = Path(re.search(r"to (\S+\.sqlite)", outcome.err)[1])
    store.write_bytes(b"not a database" * 100)
    assert f"{store} are damaged; delete" in train(tmp_path, "--resume", epochs=0.5, teacher=short_run).err
    store.unlink()
    assert train(tmp_path, "--resume", epochs=0.5, teacher=short_run).status == 0
