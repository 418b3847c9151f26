"""Runs a training algorithm: threads and progress."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from numbers import Integral

import numpy as np
from threadpoolctl import threadpool_limits

from rasor._chain.compiled import Floats
from rasor._chain.labels import Targets
from rasor._cores import usable_cores
from rasor._errors import RasorError
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded
from rasor.crf._fitting.mistakes import correct_mistakes
from rasor.crf._fitting.objective import Objective
from rasor.crf._fitting.online import Problem
from rasor.crf._fitting.optimizer import minimize
from rasor.crf._fitting.settings import Lbfgs, Perceptron, Settings, Sgd
from rasor.crf._fitting.sgd import descend
from rasor.crf._fitting.twins import Twins


class _SerialBlas:
    """Our threads already fill the cores. The limit is process-wide, so the last fit to end is the one to lift it."""

    def __init__(self) -> None:
        self._lock, self._fits, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._fits:
                # threadpoolctl lets only the thread that set a limit lift it, so one thread is kept for both.
                keeper, limit = self._limit.enter_context(ThreadPoolExecutor(1)), ExitStack()
                keeper.submit(lambda: limit.enter_context(threadpool_limits(1, "blas"))).result()
                self._limit.callback(keeper.submit, limit.close)
            self._fits += 1
        try:
            yield
        finally:
            with self._lock:
                self._fits -= 1
                if not self._fits:
                    self._limit.close()


_serial_blas = _SerialBlas()


def thread_count(n_jobs: int | None) -> int:
    """None and -1 are all the cores that this process may use, -2 all but one."""
    if n_jobs is None:
        return usable_cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise RasorError(f"n_jobs={n_jobs!r} is out of range: give a number of threads, or None for all cores")
    return n_jobs if n_jobs > 0 else max(usable_cores() + 1 + n_jobs, 1)


def train(
    data: Encoded,
    targets: Targets,
    layout: Layout,
    parameters: Floats,
    settings: Settings,
    threads: int,
    verbose: bool,
    watch: Callable[[Floats], str] | None = None,
    has_twins: bool = False,
) -> tuple[Floats, list[float]]:
    """The fitted parameters and the loss after each iteration. `watch` sees each iterate and adds to the note.

    `has_twins`: every weight is a parameter of its own, and starts at 0.
    """
    losses: list[float] = []
    original: Callable[[Floats], Floats] = np.asarray
    with ExitStack() as stack:
        stack.enter_context(_serial_blas())
        match settings:
            case Sgd():
                iterations = descend(Problem.of(data, targets, layout), layout, parameters, settings)
            case Perceptron():
                iterations = correct_mistakes(Problem.of(data, targets, layout), layout, parameters, settings)
            case Lbfgs():
                # Some BLAS libraries keep their limit for each thread.
                pool = ThreadPoolExecutor(threads, initializer=threadpool_limits, initargs=(1, "blas"))
                twins = Twins.of(data.states, layout) if has_twins else Twins.none(layout)
                objective = Objective(data, targets, twins.layout, stack.enter_context(pool), threads)
                iterations = minimize(objective, parameters[: twins.layout.size], settings, twins.roots)
                original = twins.original
        bar, point = None, None
        if verbose:
            from rasor._progress import Progress

            bar = stack.enter_context(Progress("training", settings.max_iterations or None))
        for loss, point in iterations:
            losses.append(loss)
            note = watch(original(point)) if watch else ""
            if bar:
                bar.advance(note=f"loss {loss:.2f} {note}".rstrip())
    return parameters if point is None else original(point), losses
