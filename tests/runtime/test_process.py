"""What loading a model does to the program around it. Each test needs a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SMALL_MODEL = Path(__file__).parents[1] / "releases" / "0.1.0" / "model"
SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")


def printed(program, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in SWITCHES} | variables
    command = [sys.executable, "-c", program, SMALL_MODEL]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=200).split()


def test_onnx_runtime_starts_with_its_telemetry_off_and_stores_no_device_id(tmp_path):
    program = """
import os, sys

def refuse_a_start_with_telemetry(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.addaudithook(refuse_a_start_with_telemetry)
import rasor
import onnxruntime  # as another library would
print(len(rasor.Reader.load(sys.argv[1]).answer("Who?", "Mara.")))
"""
    assert printed(program, tmp_path, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)) == ["1"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("chosen", "expected"), [({}, ["off", "1", "1", "True"]), (dict.fromkeys(SWITCHES, "0"), ["0", "0", "False"])]
)
def test_libraries_that_came_first_are_switched_off_unless_the_user_chose(tmp_path, chosen, expected):
    program = f"""
import os, sys, types
from huggingface_hub import constants
sys.modules["onnxruntime"] = types.SimpleNamespace(disable_telemetry_events=lambda: print("off"))
import rasor
print(*map(os.environ.get, {SWITCHES}), constants.HF_HUB_DISABLE_TELEMETRY)
"""
    assert printed(program, tmp_path, **chosen, DO_NOT_TRACK="", DISABLE_TELEMETRY="") == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_exit_load_another_model_and_use_the_inherited_one(tmp_path):
    program = """
import gc, os, shutil, signal, sys
from rasor import Reader

def answers(reader):
    rows = [("Where is the depot?", "The depot is in Oslo.")]
    return reader.answer(*rows[0]), list(reader.answer_many(rows * 130))  # on all threads, then on one each

def fork(work):
    if not os.fork():
        signal.alarm(60)  # a hang must not outlive the test
        work()
        sys.exit()
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)

def use_inherited():
    assert answers(reader) == expected

def load_another():
    global reader
    reader = Reader.load(sys.argv[1], threads=3)
    gc.collect()
    use_inherited()

reader = Reader.load(shutil.copytree(sys.argv[1], "copy"), threads=3)
expected = answers(reader)
for work in (lambda: None, use_inherited, load_another):
    fork(work)
shutil.rmtree("copy")
fork(use_inherited)
use_inherited()
"""
    assert printed(program, tmp_path) == ["0"] * 4
