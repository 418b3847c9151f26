"""A long run, shared among a process for each core. Threads would not do, since parsing holds Python's lock."""

import multiprocessing
import os
import pickle
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from rasor._cores import keep_to_cores, usable_cores, usable_memory
from rasor._document.folders import Skipped
from rasor._errors import warn_user
from rasor._fields.extraction import Extractor, Finished
from rasor._fields.reading import Input, name_of
from rasor._progress import console

CRASHED = "this document crashes the worker that reads it, or needs too much memory"

_FILES_AT_A_TIME, _FILES_LIKELY_SHARED = 4, 32
_SECONDS_WORTH_SHARING = 4.0  # a worker may take two to start
_HEADROOM = 2  # a worker may need this many times the memory that this process has needed

Work = tuple[int, Input]
Recall = Callable[[Input], Input]  # adds what an earlier run found of a file; it is done late, to save memory


def get_ready(files: int) -> None:
    """What workers need is loaded on another core, while this process reads the examples and the first files."""
    if sys.platform == "linux" and files >= _FILES_LIKELY_SHARED and usable_cores() > 1:
        from multiprocessing.forkserver import ensure_running

        _context()
        with suppress(OSError):
            ensure_running()


def _context() -> Any:
    os.environ["PYTHONSAFEPATH"] = "1"  # or a script among the documents could be imported in place of a library
    if sys.platform == "linux":  # elsewhere a fork is unsafe, or unknown
        multiprocessing.set_forkserver_preload(["rasor._fields.preloaded"])
    return multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


def on_every_core(extractor: Extractor, files: Sequence[Input], recall: Recall) -> Iterator[tuple[int, Finished]]:
    """The first files are read here, and show whether the rest are worth the workers' start."""
    left, started, may_share = deque(enumerate(files)), time.monotonic(), usable_cores() > 1
    while left:
        numbers, some = zip(*(left.popleft() for _ in range(min(_FILES_AT_A_TIME, len(left)))), strict=True)
        yield from zip(numbers, extractor.finished(map(recall, some)), strict=True)
        seconds_left = (time.monotonic() - started) * len(left) / (len(files) - len(left))
        if may_share and seconds_left > _SECONDS_WORTH_SHARING:
            may_share = False
            if (count := min(_room_for_workers(), len(left))) > 1:
                yield from _shared(extractor, left, recall, count)


def _room_for_workers() -> int:
    import onnxruntime
    import psutil

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():  # each would fill the one GPU's memory
        return 0
    return min(usable_cores(), usable_memory() // (_HEADROOM * psutil.Process().memory_info().rss))


def _shared(extractor: Extractor, left: deque[Work], recall: Recall, count: int) -> Iterator[tuple[int, Finished]]:
    """Each worker has one file at a time, so a crash is that file's. What no worker can be started for stays `left`."""
    job = pickle.dumps(replace(extractor, warn=None)), max(1, usable_cores() // count)
    processes: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, Work | None] = {}  # None: it is starting

    def start() -> None:
        ours, theirs = multiprocessing.Pipe()
        process = _context().Process(target=_work, args=(theirs,), daemon=True)
        with suppress(OSError, EOFError), theirs:
            process.start()
            processes[ours], busy[ours] = process, None

    try:
        for _ in range(count):
            start()
        while busy:
            ready = wait(busy)
            for worker in [each for each in busy if each in ready]:
                work = busy.pop(worker)
                try:
                    finished = worker.recv()
                except (EOFError, OSError):
                    if work:
                        name = name_of(work[1])
                        yield work[0], next(extractor.finished([Skipped(Path(name), f"{name}: {CRASHED}")]))
                        start()
                    continue
                with suppress(OSError):  # its death shows at the next wait
                    if not work and not finished:
                        busy[worker] = None
                        worker.send(job)
                    elif left:
                        busy[worker] = following = left.popleft()
                        worker.send(recall(following[1]))
                if work:
                    for message in finished.warnings:
                        warn_user(message)
                    yield work[0], finished
    finally:
        for connection, process in processes.items():
            process.kill()
            process.join()
            connection.close()


def _work(parent: Connection) -> None:
    """It says False when it has started and True when it has its model, and ends when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops it
    console.quiet = True
    warnings.simplefilter("ignore")
    with suppress(EOFError, OSError):
        parent.send(False)
        pickled, threads = parent.recv()
        keep_to_cores(threads)
        extractor = pickle.loads(pickled)
        parent.send(True)
        while True:
            parent.send(next(extractor.finished([parent.recv()])))
