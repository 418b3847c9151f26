"""A model folder's network, on ONNX Runtime."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import onnxruntime

from rasor._errors import RasorError, first_line
from rasor._runtime.config import Precision
from rasor._runtime.network import NetworkOutput
from rasor._runtime.tokens import Arrays

_MOST_THREADS_A_WINDOW = 8  # these networks are too small to keep more busy
_LEAST_BATCHES_A_THREAD = 4  # fewer do not repay a second session
_CPU_BATCH, _GPU_BATCH = 8, 32
_OUTPUTS = ["span_scores", "positions", "no_answer"]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class OnnxNetwork:
    """Spreads one batch over the cores, for latency; gives several batches a core each, for throughput."""

    def __init__(
        self, graph: Path | bytes, precision: Precision, threads: int | None = None, use_cuda: bool = True
    ) -> None:
        self._graph = graph
        self._threads = threads or min(_usable_cores(), _MOST_THREADS_A_WINDOW)
        int8 = precision == "int8"
        self._cuda = use_cuda and not int8 and "CUDAExecutionProvider" in onnxruntime.get_available_providers()
        # An int8 network scales its activations by their range, so a window's batch-mates would change its scores.
        self.batch_size = 1 if int8 else _GPU_BATCH if self._cuda else _CPU_BATCH
        self._session = self._open(self._threads)

    def run_all(self, batches: Sequence[Callable[[], Arrays]]) -> Iterable[NetworkOutput]:
        if self._cuda or self._threads == 1 or len(batches) < _LEAST_BATCHES_A_THREAD * self._threads:
            return (self._session.run(_OUTPUTS, build()) for build in batches)
        session = self._one_thread_session
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda build: session.run(_OUTPUTS, build()), batches))

    def attention(self, inputs: Arrays) -> Arrays:
        """Any of `alignment` [batch, passage, question], `question_attention` [batch, question]."""
        names = [output.name for output in self._session.get_outputs() if output.name not in _OUTPUTS]
        return dict(zip(names, self._session.run(names, inputs), strict=True)) if names else {}

    @cached_property
    def _one_thread_session(self) -> onnxruntime.InferenceSession:
        return self._open(1)

    def _open(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it plans memory anew for each input shape, and keeps every plan
        options.add_session_config_entry("session.force_spinning_stop", "1")  # an idle reader uses no CPU
        providers = ["CUDAExecutionProvider"] * self._cuda + ["CPUExecutionProvider"]
        try:
            return onnxruntime.InferenceSession(self._graph, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise RasorError(f"cannot open the model's network ({first_line(error)}); upgrade onnxruntime") from error
