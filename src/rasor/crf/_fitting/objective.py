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
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded, Weights
from rasor.crf._fitting.batches import Batch, batches


class Objective:
    """Sum over sequences of log Z(x) minus the log of the score of all the label sequences that y allows."""

    def __init__(self, data: Encoded, targets: Targets, layout: Layout, pool: Executor, threads: int) -> None:
        self._width = targets.masks.shape[1]
        self._data, self._choices, self._layout, self._pool = data, targets.choices, layout.padded(self._width), pool
        self._penalties = np.where(targets.masks, 0.0, -np.inf)
        self._batches = list(batches(data.bounds, targets.choices, self._width))
        self._gradients = [np.zeros(len(self._layout.sources)) for _ in range(min(threads, len(self._batches)))]
        # Gradients are summed as whole multiples of 1 / scale, so the model does not depend on the number of threads.
        largest = max(max(part.values.max(initial=1), -part.values.min(initial=0)) for part in data[1:])
        self._scale = 2.0 ** max(51 - math.ceil(math.log2(largest) + math.log2(data.bounds[-1])), 24)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        weights = self._layout.weights(parameters)
        waiting: SimpleQueue[Batch] = SimpleQueue()
        for batch in self._batches:
            waiting.put(batch)
        shares = [self._pool.submit(self._work, waiting, weights, gradient) for gradient in self._gradients]
        losses = np.sort([loss for share in shares for loss in share.result()])
        total = self._gradients[0]
        for other in self._gradients[1:]:
            total += other
        return float(losses.sum()), np.bincount(self._layout.sources, total, self._layout.size + 1)[:-1] / self._scale

    def _work(self, waiting: SimpleQueue[Batch], weights: Weights, gradient: Floats) -> list[float]:
        gradient.fill(0)
        for_states, for_edges, for_transitions = self._layout.split(gradient)
        losses = []
        with suppress(Empty), np.errstate(all="ignore"):  # a step that overflows is one the line search takes back
            while True:
                batch = waiting.get_nowait()
                loss, residuals, pairs = self._residuals(batch, weights, for_edges)
                add_gradient(self._data.states[:], weights.states[:], batch.tokens, residuals, self._scale, for_states)
                for_transitions += np.rint(pairs * self._scale)
                losses.append(loss)
        return losses

    def _residuals(self, batch: Batch, weights: Weights, for_edges: Floats) -> tuple[float, Floats, Floats]:
        """The loss, and expected minus observed counts of each token's labels and of label pairs."""
        emissions, terms = weights.emissions(self._data, batch.tokens), weights.pair_terms(self._data, batch.tokens)
        lattice, choices = Lattice(emissions, weights.transitions, batch.bounds, terms), self._choices[batch.tokens]
        log_partition, labels, pairs = lattice.expectations(self._scale, for_edges)
        if batch.pairs is None or terms:
            allowed = Lattice(emissions + self._penalties[choices], weights.transitions, batch.bounds, terms)
            seen = allowed.expectations(-self._scale, for_edges)
            return log_partition - seen.log_partition, labels - seen.emissions, pairs - seen.transitions
        labelled = np.arange(len(choices)), choices  # one path is allowed, so its counts need no second lattice
        labels[labelled] -= 1
        np.subtract.at(pairs.ravel(), batch.pairs, 1.0)
        return log_partition - emissions[labelled].sum() - weights.transitions.ravel()[batch.pairs].sum(), labels, pairs
