import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import safetensors.numpy
import training_in_float64

SETTINGS = ["input_dropout=0", "state_dropout=0", "ffnn_dropout=0", "learning_rate=0.002", "checkpoint_seconds=0"]
SETTINGS += ["batch_size=47", "epochs=15", "validate_steps=5"]  # batches of 47 and 1: uneven shares, and an empty one


def launch(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, *torchrun, training_in_float64.__file__, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface is named as on Linux")
def test_two_processes_stopped_and_resumed_learn_what_one_does(rasor, small_recipe, tiny_data, tmp_path, monkeypatch):
    monkeypatch.setattr("rasor._training.run.set_up", training_in_float64.set_up_in_float64)
    command = ["train", small_recipe, "--train", tiny_data, *(f"--set={each}" for each in SETTINGS), "--out"]
    alone = rasor(*command, tmp_path / "one").err

    with launch(*command, tmp_path / "two") as first:
        while first.poll() is None and not (tmp_path / "two" / "training" / "checkpoint.safetensors").exists():
            time.sleep(0.005)
        first.send_signal(signal.SIGTERM)
        stopped = first.communicate()[1]
    assert "stopped at step" in stopped
    with launch(*command, tmp_path / "two", "--resume") as second:
        resumed = second.communicate()[1]
    assert (second.returncode, resumed.count("resuming at step"), resumed.count("in 2 processes")) == (0, 1, 1)

    one, two = (
        safetensors.numpy.load_file(tmp_path / n / "training" / "checkpoint.safetensors") for n in ("one", "two")
    )
    assert one.keys() == two.keys()
    for name in one:  # Adam hides a wrongly scaled gradient from the weights, but not from its moments
        np.testing.assert_allclose(two[name], one[name], rtol=1e-6, atol=1e-9, err_msg=name)
    scores = [[line for line in log.splitlines() if "validation" in line] for log in (alone, stopped + resumed)]
    assert scores[0] == scores[1] != []
