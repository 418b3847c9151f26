"""The negative log-likelihood of labelled or partly labelled sequences, and its gradient, on several threads."""

import math
from concurrent.futures import Executor
from contextlib import suppress
from queue import Empty, SimpleQueue

import numpy as np

from rasor._chain.compiled import Floats, Indices, kernel
from rasor._chain.labels import Targets
from rasor._chain.lattice import Lattice
from rasor._chain.sums import TABLES
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded, Weights
from rasor.crf._fitting.batches import Batch, batches
from rasor.crf._fitting.firings import Firings, in_rows
from rasor.crf._fitting.lanes import LANES, aligned_zeros, in_lanes

_Room = tuple[Floats, Floats]  # for the emissions, and for the lattice
_Waiting = SimpleQueue[tuple[Batch, Firings]]


class Objective:
    """Sum over sequences of log Z(x) minus the log of the score of all the label sequences that y allows."""

    def __init__(self, data: Encoded, targets: Targets, layout: Layout, pool: Executor, threads: int) -> None:
        self._width = targets.masks.shape[1]
        self._data, self._choices, self._pool = data, targets.choices, pool
        self._layout, numbers = in_rows(layout, self._width)
        self._penalties = np.where(targets.masks, 0.0, -np.inf)
        self._batches = list(batches(data.bounds, targets.choices, self._width))
        self._firings = [
            Firings.of(data.states, numbers, self._layout.states, each.tokens, self._width) for each in self._batches
        ]
        self._slots = aligned_zeros(len(self._layout.sources))
        shape = min(threads, len(self._batches)), in_lanes(len(self._slots))
        self._gradients = aligned_zeros(math.prod(shape)).reshape(shape)
        # Kept for each thread: with many labels, fresh memory for each batch costs a fifth of the time in page faults.
        cells = max(len(batch.tokens) for batch in self._batches) * self._width
        self._rooms = [(np.empty(cells + LANES), np.empty(TABLES * cells)) for _ in self._gradients]
        # Gradients are summed as whole multiples of 1 / scale, so the model does not depend on the number of threads.
        largest = max(max(part.values.max(initial=1), -part.values.min(initial=0)) for part in data[1:])
        self._scale = 2.0 ** max(51 - math.ceil(math.log2(largest) + math.log2(data.bounds[-1])), 24)
        self._labelled = self._count_labelled_pairs()

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        _spread(parameters, self._layout.sources, self._slots)
        weights = self._layout.holding(self._slots)
        waiting: _Waiting = SimpleQueue()
        for each in zip(self._batches, self._firings, strict=True):
            waiting.put(each)
        threads = zip(self._gradients[:, : len(self._slots)], self._rooms, strict=True)
        shares = [self._pool.submit(self._work, waiting, weights, gradient, room) for gradient, room in threads]
        losses = np.sort([loss for share in shares for loss in share.result()])
        total, pairs = np.zeros(self._layout.size), slice(len(weights.states.cells), len(self._slots))
        self._gradients[0][pairs] -= self._labelled
        _collect(self._gradients, self._layout.sources, 1 / self._scale, total)
        with np.errstate(all="ignore"):
            return float(losses.sum() - self._labelled / self._scale @ self._slots[pairs]), total

    def _count_labelled_pairs(self) -> Floats:
        """How often each edge weight and transition fires in the fully labelled sequences, times the scale."""
        weights = self._layout.holding(self._slots)
        edges, transitions = np.zeros(len(weights.edges.cells)), np.zeros(self._width**2)
        for batch in self._batches:
            if batch.pairs is None:
                continue
            np.add.at(transitions, batch.pairs, self._scale)
            if terms := weights.pair_terms(self._data, batch.tokens):
                only_path = self._penalties[self._choices[batch.tokens]]
                Lattice(only_path, weights.transitions, batch.bounds, terms).expectations(self._scale, edges)
        return np.concatenate([edges, transitions])

    def _work(self, waiting: _Waiting, weights: Weights, gradient: Floats, room: _Room) -> list[float]:
        gradient.fill(0)
        for_states, for_edges, for_transitions = self._layout.split(gradient)
        losses = []
        with suppress(Empty), np.errstate(all="ignore"):  # a step that overflows is one the line search takes back
            while True:
                batch, firings = waiting.get_nowait()
                emissions = firings.emissions(weights.states.weights, self._width, room[0])
                loss, residuals, pairs = self._residuals(batch, emissions, weights, for_edges, room[1])
                firings.add_gradient(residuals, self._scale, for_states)
                for_transitions += np.rint(pairs * self._scale)
                losses.append(loss)
        return losses

    def _residuals(
        self, batch: Batch, emissions: Floats, weights: Weights, for_edges: Floats, room: Floats
    ) -> tuple[float, Floats, Floats]:
        """The loss, and expected minus observed counts of each token's labels and of label pairs.

        A fully labelled batch leaves out its observed pairs, which no weight changes.
        """
        terms = weights.pair_terms(self._data, batch.tokens)
        lattice, choices = Lattice(emissions, weights.transitions, batch.bounds, terms), self._choices[batch.tokens]
        log_partition, labels, pairs = lattice.expectations(self._scale, for_edges, room)
        if batch.pairs is None:
            allowed = Lattice(emissions + self._penalties[choices], weights.transitions, batch.bounds, terms)
            seen = allowed.expectations(-self._scale, for_edges)
            return log_partition - seen.log_partition, labels - seen.emissions, pairs - seen.transitions
        return log_partition - _subtract_path(choices, emissions, labels), labels, pairs


@kernel
def _subtract_path(path: Indices, emissions: Floats, counts: Floats) -> float:
    """One path is allowed, so its counts need no second lattice. Returns the sum of its emissions."""
    total = 0.0
    for token, label in enumerate(path):
        counts[token, label] -= 1
        total += emissions[token, label]
    return total


@kernel
def _spread(parameters: Floats, sources: Indices, slots: Floats) -> None:
    for slot, source in enumerate(sources):
        if source < len(parameters):
            slots[slot] = parameters[source]


@kernel
def _collect(of_threads: Floats, sources: Indices, unit: float, parameters: Floats) -> None:
    for slot, source in enumerate(sources):
        if source < len(parameters):
            total = 0.0
            for thread in range(len(of_threads)):
                total += of_threads[thread, slot]
            parameters[source] += total * unit
