import os
from importlib import import_module
from typing import NamedTuple

import pytest

from rasor._cli.main import run

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests' models are too small to gain from more
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"
os.environ["LANGSMITH_TRACING"] = os.environ["LANGSMITH_TRACING_V2"] = "false"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RASOR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def conversions_in_this_process():
    """A child process would import torch for each one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rasor._runtime.conversions.run_job", lambda module, job: import_module(module).convert(job))
        yield


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, cause):
        """A user's mistake: status 2, and one line that names the cause."""
        return self.status == 2 and not self.out and len(self.err.splitlines()) == 1 and cause in self.err


@pytest.fixture
def rasor(capsys):
    def call(*arguments):
        capsys.readouterr()
        return Outcome(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    import tiny

    return tiny.write_json(tmp_path_factory.mktemp("data") / "tiny.json", tiny.squad(20))


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    import tiny

    return tiny.write_glove(tmp_path_factory.mktemp("vectors") / "glove.txt")


@pytest.fixture(scope="session")
def small_recipe(tmp_path_factory, glove):
    path = tmp_path_factory.mktemp("recipes") / "small.toml"
    settings = "lstm_units = 12\nffnn_units = 16\nspan_units = 16\nbatch_size = 8\nlearning_rate = 0.02\nepochs = 10"
    path.write_text(f"extends = 'paper'\nvectors = '{glove}'\n{settings}\n")
    return path


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, small_recipe, tiny_data):
    out = tmp_path_factory.mktemp("models") / "tiny"
    assert run(["train", str(small_recipe), "--train", str(tiny_data), "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="session")
def bert_encoder(tmp_path_factory):
    import tiny

    path = tmp_path_factory.mktemp("bert")
    tiny.write_checkpoint(path, "bert", spread=0.05, head=False)
    return path
