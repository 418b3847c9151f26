"""`rasor extract --ray`: a table's rows, made on a cluster whose nodes all see the files."""

import logging
import math
import os
import pickle
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from rasor._document.folders import Skipped
from rasor._errors import RasorError, first_line, warn_user
from rasor._fields.extraction import Extractor, Finished
from rasor._fields.reading import Input
from rasor._fields.workers import Recall
from rasor.integrations.ray import _ROWS_A_BATCH, _mapped

# isort: split

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext

_MOST_BLOCKS = 10_000  # a block is redone if its worker dies, and each costs the driver a little
_SECONDS_TO_CONNECT = 10


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has already joined a cluster keeps its connection."""
    if ray.is_initialized():
        yield
        return
    _require_listener(address)
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # or Ray warns of its own pools, on every run
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray's errors share no base class
        raise RasorError(f"cannot join the Ray cluster at {address}: {first_line(error)}") from error
    context = DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    with redirect_stdout(sys.stderr):  # where Ray says that a worker died, up to its shutdown
        try:
            yield
        finally:
            ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray tries a dead address for many minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not parts.hostname or not parts.port:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_CONNECT).close()
    except ValueError:
        raise RasorError(f"--ray is {address}; give the head node's HOST:PORT, or auto") from None
    except OSError as error:
        raise RasorError(f"nothing answers at {address}; start a cluster with `ray start --head`") from error


def records_from_cluster(
    extractor: Extractor, files: Sequence[Input], recall: Recall
) -> Iterator[tuple[int, Finished]]:
    """Each file's number and records, in the order in which they are finished."""
    sent = []
    for number, file in enumerate(files):
        if isinstance(file, Skipped):
            yield from ((number, finished) for finished in extractor.finished([file]))
        else:
            sent.append({"number": number, "file": pickle.dumps(recall(file))})
    if not sent:
        return
    blocks = min(math.ceil(len(sent) / _ROWS_A_BATCH), _MOST_BLOCKS)
    pool = ActorPoolStrategy(min_size=1, initial_size=max(1, min(blocks, int(ray.available_resources().get("CPU", 0)))))
    home = Path.cwd() if any(isinstance(file, Path) and not file.is_absolute() for file in files) else None
    work = partial(_records, replace(extractor, warn=None), home)
    dataset = _mapped(ray.data.from_items(sent, override_num_blocks=blocks), work, pool, 1)
    try:
        for done in dataset.iter_rows():
            finished = pickle.loads(done["finished"])
            for message in finished.warnings:
                warn_user(message)
            yield done["number"], finished
    except ray.exceptions.RayError as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1][:300]
        raise RasorError(f"the cluster failed: {cause}; each node needs this rasor, the model and the files") from error


def _records(extractor: Extractor, home: Path | None, batch: pa.Table, failure: str | None) -> pa.Table:
    if home:
        os.chdir(home)  # so a relative path means, and is written as, what it would be in a local run
    files = list(map(pickle.loads, batch["file"].to_pylist()))
    finished = extractor.finished(Skipped(each.path, f"{each.path}: {failure}") if failure else each for each in files)
    return pa.table({"number": batch["number"], "finished": list(map(pickle.dumps, finished))})
