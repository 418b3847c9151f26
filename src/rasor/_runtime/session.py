"""A model folder's network, on ONNX Runtime."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime

from rasor._cores import usable_cores
from rasor._errors import RasorError, first_line
from rasor._forks import abandon, after_fork
from rasor._runtime.config import Precision
from rasor._runtime.network import NetworkOutput
from rasor._runtime.tokens import Arrays

_MOST_THREADS_A_WINDOW = 8  # these networks are too small to keep more busy
_LEAST_BATCHES_A_THREAD = 4  # fewer do not repay a second session
_CPU_BATCH, _GPU_BATCH = 8, 32


class OnnxNetwork:
    """Spreads one batch over the cores, for latency; gives several batches a core each, for throughput."""

    def __init__(
        self,
        graph: Path | bytes,
        outputs: Sequence[str],
        precision: Precision,
        threads: int | None = None,
        use_cuda: bool = True,
    ) -> None:
        self.graph, self._outputs = graph, list(outputs)
        self._threads = threads or min(usable_cores(), _MOST_THREADS_A_WINDOW)
        int8 = precision == "int8"
        self._cuda = use_cuda and not int8 and "CUDAExecutionProvider" in onnxruntime.get_available_providers()
        # An int8 network scales its activations by their range, so a window's batch-mates would change its scores.
        self.batch_size = 1 if int8 else _GPU_BATCH if self._cuda else _CPU_BATCH
        self._sessions = _Sessions(graph, self._threads, self._cuda)

    def run_all(self, batches: Sequence[Callable[[], Arrays]]) -> Iterable[NetworkOutput]:
        if self._cuda or self._threads == 1 or len(batches) < _LEAST_BATCHES_A_THREAD * self._threads:
            return (self._sessions.on(self._threads).run(self._outputs, build()) for build in batches)
        session = self._sessions.on(1)
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda build: session.run(self._outputs, build()), batches))

    def attention(self, inputs: Arrays) -> Arrays:
        """The outputs that a graph has beside its task's: they show where the network looked."""
        session = self._sessions.on(self._threads)
        names = [output.name for output in session.get_outputs() if output.name not in self._outputs]
        return dict(zip(names, session.run(names, inputs), strict=True)) if names else {}


class _Sessions:
    """One graph's sessions, by their number of threads. A forked child opens its own."""

    def __init__(self, graph: Path | bytes, threads: int, cuda: bool) -> None:
        self._graph = graph.absolute() if isinstance(graph, Path) else graph
        self._cuda, self._stamp, self._lock = cuda, _stamp(self._graph), threading.Lock()
        self._first = self._open(threads)
        self._by_threads = {threads: self._first}
        _LIVING.add(self)

    def on(self, threads: int) -> onnxruntime.InferenceSession:
        if threads not in self._by_threads:
            with self._lock:
                if threads not in self._by_threads:
                    # A file that has since been removed or replaced no longer holds this model.
                    unchanged = _stamp(self._graph) == self._stamp
                    self._by_threads[threads] = self._open(threads) if unchanged else self._first
        return self._by_threads[threads]

    def abandon_inherited(self) -> None:
        for session in self._by_threads.values():
            abandon(session)
        self._by_threads, self._lock = {}, threading.Lock()

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it plans memory anew for each input shape, and keeps every plan
        options.add_session_config_entry("session.force_spinning_stop", "1")  # an idle reader uses no CPU
        providers = ["CUDAExecutionProvider", "CPUExecutionProvider"] if self._cuda else ["CPUExecutionProvider"]
        try:
            return onnxruntime.InferenceSession(self._graph, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise RasorError(f"cannot open the model's network ({first_line(error)}); upgrade onnxruntime") from error


def _stamp(graph: Path | bytes) -> tuple[int, int] | None:
    if isinstance(graph, bytes) or not graph.is_file():
        return None
    status = graph.stat()
    return status.st_size, status.st_mtime_ns


def _abandon_sessions() -> None:
    for sessions in _LIVING:
        sessions.abandon_inherited()


_LIVING: weakref.WeakSet[_Sessions] = weakref.WeakSet()
after_fork(_abandon_sessions)
