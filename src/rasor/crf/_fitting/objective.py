"""The negative log-likelihood of labelled or partly labelled sequences, and its gradient, on several threads."""

import math
from concurrent.futures import Executor
from contextlib import suppress
from queue import Empty, SimpleQueue

import numpy as np

from rasor._chain.compiled import Floats
from rasor._chain.labels import Targets
from rasor._chain.lattice import Lattice
from rasor._chain.sparse import add_gradient
from rasor._chain.sums import TABLES
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded, Weights
from rasor.crf._fitting.batches import Batch, batches

_Room = tuple[Floats, Floats]  # for the emissions, and for the lattice


class Objective:
    """Sum over sequences of log Z(x) minus the log of the score of all the label sequences that y allows."""

    def __init__(self, data: Encoded, targets: Targets, layout: Layout, pool: Executor, threads: int) -> None:
        self._width = targets.masks.shape[1]
        self._data, self._choices, self._layout, self._pool = data, targets.choices, layout.padded(self._width), pool
        self._penalties = np.where(targets.masks, 0.0, -np.inf)
        self._batches = list(batches(data.bounds, targets.choices, self._width))
        self._gradients = [np.zeros(len(self._layout.sources)) for _ in range(min(threads, len(self._batches)))]
        # Kept for each thread: with many labels, fresh memory for each batch costs a fifth of the time in page faults.
        cells = max(len(batch.tokens) for batch in self._batches) * self._width
        self._rooms = [(np.empty(cells), np.empty(TABLES * cells)) for _ in self._gradients]
        # Gradients are summed as whole multiples of 1 / scale, so the model does not depend on the number of threads.
        largest = max(max(part.values.max(initial=1), -part.values.min(initial=0)) for part in data[1:])
        self._scale = 2.0 ** max(51 - math.ceil(math.log2(largest) + math.log2(data.bounds[-1])), 24)
        self._labelled_edges = self._count_labelled_edges()

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        weights = self._layout.weights(parameters)
        waiting: SimpleQueue[Batch] = SimpleQueue()
        for batch in self._batches:
            waiting.put(batch)
        threads = zip(self._gradients, self._rooms, strict=True)
        shares = [self._pool.submit(self._work, waiting, weights, gradient, room) for gradient, room in threads]
        losses = np.sort([loss for share in shares for loss in share.result()])
        total = self._gradients[0]
        for other in self._gradients[1:]:
            total += other
        self._layout.split(total)[1][:] -= self._labelled_edges
        with np.errstate(all="ignore"):
            loss = float(losses.sum() - self._labelled_edges / self._scale @ weights.edges.weights)
        return loss, np.bincount(self._layout.sources, total, self._layout.size + 1)[:-1] / self._scale

    def _count_labelled_edges(self) -> Floats:
        """How often each edge weight fires in the fully labelled sequences, times the scale. No weight changes that."""
        weights = self._layout.weights(np.zeros(self._layout.size))
        counts = np.zeros(len(weights.edges.cells))
        for batch in self._batches:
            if batch.pairs is not None and (terms := weights.pair_terms(self._data, batch.tokens)):
                only_path = self._penalties[self._choices[batch.tokens]]
                Lattice(only_path, weights.transitions, batch.bounds, terms).expectations(self._scale, counts)
        return counts

    def _work(self, waiting: SimpleQueue[Batch], weights: Weights, gradient: Floats, room: _Room) -> list[float]:
        gradient.fill(0)
        for_states, for_edges, for_transitions = self._layout.split(gradient)
        losses = []
        with suppress(Empty), np.errstate(all="ignore"):  # a step that overflows is one the line search takes back
            while True:
                batch = waiting.get_nowait()
                loss, residuals, pairs = self._residuals(batch, weights, for_edges, room)
                add_gradient(self._data.states[:], weights.states[:], batch.tokens, residuals, self._scale, for_states)
                for_transitions += np.rint(pairs * self._scale)
                losses.append(loss)
        return losses

    def _residuals(
        self, batch: Batch, weights: Weights, for_edges: Floats, room: _Room
    ) -> tuple[float, Floats, Floats]:
        """The loss, and expected minus observed counts of each token's labels and of label pairs."""
        emissions = room[0][: len(batch.tokens) * self._width].reshape(-1, self._width)
        emissions.fill(0)
        weights.add_emissions(self._data, batch.tokens, emissions)
        terms = weights.pair_terms(self._data, batch.tokens)
        lattice, choices = Lattice(emissions, weights.transitions, batch.bounds, terms), self._choices[batch.tokens]
        log_partition, labels, pairs = lattice.expectations(self._scale, for_edges, room[1])
        if batch.pairs is None:
            allowed = Lattice(emissions + self._penalties[choices], weights.transitions, batch.bounds, terms)
            seen = allowed.expectations(-self._scale, for_edges)
            return log_partition - seen.log_partition, labels - seen.emissions, pairs - seen.transitions
        labelled = np.arange(len(choices)), choices  # one path is allowed, so its counts need no second lattice
        labels[labelled] -= 1
        np.subtract.at(pairs.ravel(), batch.pairs, 1.0)
        return log_partition - emissions[labelled].sum() - weights.transitions.ravel()[batch.pairs].sum(), labels, pairs
