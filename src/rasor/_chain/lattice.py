"""The scored label sequences of some token sequences, and every question that is asked of them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rasor._chain import paths, sums
from rasor._chain.compiled import Floats, Indices, Mask
from rasor._chain.steps import NO_TERMS, PairTerms, pair_scores
from rasor._errors import RasorError

_NOTHING = np.zeros(0)


class Expectations(NamedTuple):
    """log Z, and its gradient."""

    log_partition: float
    emissions: Floats  # [tokens, labels]: the marginals
    transitions: Floats  # [previous, label]: the expected count of each pair


class Lattice:
    """A path scores the sum of its emissions and transitions. A score may be of any size; -inf forbids.

    emissions: [tokens, labels], for sequences laid end to end. They are not changed.
    transitions: [previous, label].
    bounds: [sequences + 1]; sequence `s` is the tokens `bounds[s] : bounds[s + 1]`. None is one sequence.
    terms: what is added to the transitions at each token.
    first: the number that errors give the first sequence.
    """

    def __init__(
        self,
        emissions: Floats,
        transitions: Floats,
        bounds: Indices | None = None,
        terms: PairTerms | None = None,
        first: int = 0,
    ) -> None:
        self._emissions = np.ascontiguousarray(emissions, np.float64)
        self._transitions = np.ascontiguousarray(transitions, np.float64)
        tokens, labels = self._emissions.shape
        self._bounds = np.ascontiguousarray([0, tokens] if bounds is None else bounds, np.intp)
        self._terms, self._first = terms or NO_TERMS, first
        fits = self._transitions.shape == (labels, labels) and self._bounds[0] == 0 and self._bounds[-1] == tokens
        if not fits or (terms and len(terms.rows) != tokens):  # the kernels check no index
            raise ValueError(f"the transitions, bounds or terms do not fit {tokens} tokens and {labels} labels")

    def best_paths(self) -> Indices:
        """[tokens]: the labels of each sequence's best path."""
        return self._viterbi()[1]

    @property
    def log_partition(self) -> float:
        """log Z, summed over the sequences."""
        return float(self._forward.gains.sum())

    def log_mass(self, allowed: Mask) -> float:
        """The log of the summed score of the paths that keep to `allowed`, [tokens, labels]; -inf if there is none."""
        return float(self._sum(np.where(allowed, self._emissions, -np.inf)).gains.sum())

    @cached_property
    def marginals(self) -> Floats:
        """[tokens, labels]: the probability of each label."""
        return sums.backward(self._forward, self._transitions, self._terms, 0.0, _NOTHING)[0]

    def expectations(
        self, scale: float = 0.0, for_patterns: Floats = _NOTHING, work: Floats | None = None
    ) -> Expectations:
        """For training, where a log Z that is not finite is the optimizer's to handle.

        The gradient for each value of the terms' patterns, times `scale` and rounded, is added to `for_patterns`.
        `work`, at least [sums.TABLES * tokens * labels], is used in place of new memory, also for the marginals.
        """
        found = self._sum(self._emissions, work)
        gradients = sums.backward(found, self._transitions, self._terms, scale, for_patterns)
        return Expectations(float(found.gains.sum()), *gradients)

    def nbest(self, n: int) -> list[tuple[Indices, float]]:
        """Of a lattice of one sequence: up to `n` paths, [tokens], with their probabilities, best first."""
        best, path = self._viterbi()
        if not len(path):
            return [(path, 1.0)]
        log_partition = self.log_partition
        ranked = paths.ranked(best, self._transitions, self._terms, path, n)
        return [(path, min(math.exp(score - log_partition), 1.0)) for path, score in ranked]

    def span_probability(self, start: int, end: int, members: Mask, joined: Mask) -> float:
        """Of a lattice of one sequence: the probability that the tokens `start:end` are one whole run.

        In a run every label is in `members`, [labels], and every pair is `joined`, [previous, label].
        """
        marginals = self.marginals
        mass = marginals[-1] if end == len(marginals) else (self._origins(end) * ~joined) @ marginals[end]
        mass = mass * members
        for token in range(end - 1, start, -1):
            mass = (self._origins(token) * joined) @ mass
        if start:
            mass = (self._origins(start) * ~joined) @ mass
        return min(float(mass.sum()), 1.0)

    def _origins(self, token: int) -> Floats:
        """[previous, label]: P(previous | label). With one sequence, a token is its own packed row."""
        origins, pairs = np.empty_like(self._transitions), pair_scores(self._transitions, self._terms, token)
        found = self._forward
        sums.trace_step(found.tables, int(token) - 1, found.in_logs[token - 1], pairs, origins, np.empty(len(origins)))
        return origins

    def _sum(self, emissions: Floats, work: Floats | None = None) -> sums.Forward:
        return sums.forward(emissions, self._bounds, self._transitions, self._terms, work)

    @cached_property
    def _forward(self) -> sums.Forward:
        found = self._sum(self._emissions)
        if not math.isfinite(found.gains.sum()):
            stuck = found.tokens[~np.isfinite(found.gains)].min(initial=len(found.tokens) - 1)
            raise self._no_path(int(np.searchsorted(self._bounds, stuck, "right")) - 1)
        return found

    def _viterbi(self) -> tuple[Floats, Indices]:
        best, labels = self._emissions.copy(), np.zeros(len(self._emissions), np.intp)
        if (stuck := paths.viterbi(best, self._bounds, self._transitions, self._terms, labels)) >= 0:
            raise self._no_path(stuck)
        return best, labels

    def _no_path(self, sequence: int) -> RasorError:
        return RasorError(
            f"sequence {self._first + sequence}: no label sequence meets the constraints and the pinned labels; "
            "pin fewer labels, or turn the constraints off"
        )
