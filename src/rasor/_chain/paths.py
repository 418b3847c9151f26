"""The best label sequence (Viterbi), and the next best. `best` is [tokens, labels]: the top score of a path to each."""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np

from rasor._chain.compiled import Floats, Indices, kernel
from rasor._chain.steps import PairTerms, best_incoming, pair_scores


@kernel
def viterbi(best: Floats, bounds: Indices, transitions: Floats, terms: PairTerms, paths: Indices) -> int:
    """Turn emissions into `best`, and fill `paths`, [tokens]. Returns the first sequence that has no path, or -1."""
    arriving = np.zeros(best.shape[1])
    for sequence in range(len(bounds) - 1):
        first, stop = bounds[sequence], bounds[sequence + 1]
        for token in range(first + 1, stop):
            best_incoming(best[token - 1], pair_scores(transitions, terms, token), arriving)
            for label in range(len(arriving)):
                best[token, label] += arriving[label]
        _trace_back(best[:stop], transitions, terms, paths, first, stop)
        if stop > first and not np.isfinite(best[stop - 1, paths[stop - 1]]):
            return sequence
    return -1


def ranked(
    best: Floats, transitions: Floats, terms: PairTerms, path: Indices, n: int
) -> Iterator[tuple[Indices, float]]:
    """Up to `n` paths of one sequence with their scores, from the best `path` down.

    Each further path is an earlier one with one more detour, nearer the start.
    """
    score, free, width, order = best[-1, path[-1]], len(path), best.shape[1], itertools.count()
    waiting: list[tuple[float, int, Indices, int]] = []
    for wanted in range(n - 1, 0, -1):
        yield path, score
        losses = np.zeros(free * width)
        _detours(best, transitions, terms, path, losses.reshape(free, width))
        cells = np.argpartition(losses, wanted)[:wanted] if wanted < len(losses) else np.arange(len(losses))
        for cell in cells[losses[cells] < np.inf].tolist():
            heapq.heappush(waiting, (max(losses[cell], 0) - score, next(order), path, cell))
        if not waiting:
            return
        cost, _, path, cell = heapq.heappop(waiting)
        path, score, free = path.copy(), -cost, cell // width
        path[free] = cell % width
        _trace_back(best, transitions, terms, path, 0, free)
    yield path, score


@kernel
def _trace_back(best: Floats, transitions: Floats, terms: PairTerms, path: Indices, first: int, stop: int) -> None:
    """Fill `path[first:stop]` with the best way to reach the rest of `path`. The sequence ends where `best` does."""
    for token in range(stop - 1, first - 1, -1):
        last = token == len(best) - 1
        pairs = transitions if last else pair_scores(transitions, terms, token + 1)
        top, path[token] = -np.inf, 0
        for label in range(best.shape[1]):
            score = best[token, label] if last else best[token, label] + pairs[label, path[token + 1]]
            if score > top:
                top, path[token] = score, label


@kernel
def _detours(best: Floats, transitions: Floats, terms: PairTerms, path: Indices, losses: Floats) -> None:
    """Set `losses[token, label]` to the score lost by giving the token that label, reached in the best way."""
    for token in range(len(losses)):
        last = token == len(best) - 1
        pairs = transitions if last else pair_scores(transitions, terms, token + 1)
        for label in range(best.shape[1]):
            losses[token, label] = best[token, label] if last else best[token, label] + pairs[label, path[token + 1]]
        kept = losses[token, path[token]]
        for label in range(best.shape[1]):
            losses[token, label] = kept - losses[token, label]
        losses[token, path[token]] = np.inf
