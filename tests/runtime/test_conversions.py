"""The cache of conversions, and the child process that fills it."""

import os
import runpy
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny
import transformers

from rasor import RasorError, Reader
from rasor._reading.locate import READERS, find_model
from rasor._runtime import conversions
from rasor._runtime.conversions import Job, run_job
from rasor._runtime.folder import write_folder
from rasor._runtime.tokens import SubwordSplitter

LIGHT_CONVERTER = """
import os, pathlib, sys
from rasor import RasorError
from rasor._runtime.conversions import serve_job

def convert(job):
    print("a library's chatter", end="", file=sys.stderr)
    if job.source == "refuse":
        raise RasorError("Zoë has no head; name another")
    if job.source == "crash":
        raise KeyError("weight")
    if job.source == "die":
        os.kill(os.getpid(), 9)
    pathlib.Path(job.out).write_text(repr(job), encoding="utf-8")

serve_job(convert)
"""


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    tiny.write_checkpoint(path := tmp_path_factory.mktemp("checkpoint"), "bert")
    return path


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RASOR_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def light_converter(tmp_path, monkeypatch):
    (tmp_path / "light.py").write_text(LIGHT_CONVERTER, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return "light"


def test_the_child_gets_the_job_and_its_chatter_is_not_shown(light_converter, tmp_path, capfd):
    job = Job("Zoë's model", "-a folder", None, "int8", str(tmp_path / "out"))
    run_job(light_converter, job)
    assert (tmp_path / "out").read_text(encoding="utf-8") == repr(job)
    out, err = capfd.readouterr()
    assert (out, err.splitlines()[0]) == ("", "converting Zoë's model to int8; this is done once")
    assert "chatter" not in err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("refuse", "^Zoë has no head; name another$"),
        ("crash", r"^converting m failed \(KeyError.*$"),
        ("die", "memory"),
    ],
)
def test_a_child_that_fails_gives_one_line(light_converter, source, cause):
    with pytest.raises(RasorError, match=cause):
        run_job(light_converter, Job("m", source, None, "int8", "unused"))


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_the_readers_converter_runs_as_a_program(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "m", str(checkpoint), str(checkpoint), "float32", str(tmp_path / "out")])
    runpy.run_module(READERS.converter.module, run_name="__main__")
    by_program, by_name = (Reader.load(path).answer("Who?", "Mara left.") for path in (tmp_path / "out", checkpoint))
    assert by_program == by_name


def test_two_loads_at_once_convert_once(checkpoint, monkeypatch):
    convert, jobs, waiting = conversions.run_job, [], threading.Event()

    def convert_once_the_other_waits(module, job):
        jobs.append(job)
        assert waiting.wait(30)
        convert(module, job)

    monkeypatch.setattr(conversions, "run_job", convert_once_the_other_waits)
    monkeypatch.setattr("rasor._progress.console.print", lambda line: line.startswith("waiting") and waiting.set())
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(find_model, [checkpoint] * 2)
    assert (len(jobs), first) == (1, second)


def test_a_damaged_copy_is_made_again(checkpoint):
    folder = find_model(checkpoint)
    os.truncate(folder.path / "model.onnx", 99)
    assert find_model(checkpoint) == folder


def test_a_cached_copy_with_no_vocabulary_is_not_trusted(checkpoint, tmp_path):
    """Version 0.1.0 made these from checkpoints with no tokenizer files."""
    whole = find_model(checkpoint)
    bare = shutil.copytree(checkpoint, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    cached = whole.path.with_name(f"{conversions._key(bare)}--float32")
    five_tokens = SubwordSplitter(transformers.BertTokenizer().backend_tokenizer)
    write_folder(cached, whole.config, (whole.path / "model.onnx").read_bytes(), five_tokens, "")
    for name in (bare, cached):
        with pytest.raises(RasorError, match="no tokenizer"):
            Reader.load(name)


def test_a_cache_that_cannot_be_written_is_named(checkpoint, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(RasorError, match="set RASOR_CACHE"):
        Reader.load(checkpoint)
