"""Stochastic gradient descent on the likelihood with an L2 penalty, with Bottou's (2010) schedule of rates."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rasor._chain.compiled import Floats, Indices, kernel
from rasor._chain.sparse import add_product
from rasor._chain.steps import NO_TERMS, PairTerms
from rasor._chain.sums import of_one_sequence
from rasor._errors import RasorError
from rasor.crf._features.layout import Layout
from rasor.crf._fitting.online import Problem, filled_sequences, parameters_of, weights_of
from rasor.crf._fitting.settings import Sgd


def descend(problem: Problem, layout: Layout, start: Floats, settings: Sgd) -> Iterator[tuple[float, Floats]]:
    """Yield the loss of each pass over the data, and the parameters after the best pass so far."""
    weights, order, chance = weights_of(start, layout), filled_sequences(problem), np.random.default_rng(0)
    pull = 2 * float(settings.c2) / len(order)  # each sequence bears its share of the penalty

    def one_pass(weights: Floats, sequences: Indices, rate: float, seen: int = 0) -> float:
        loss = _one_pass(problem, sequences, float(rate), pull, seen, weights, NO_TERMS)
        with np.errstate(over="ignore", invalid="ignore"):
            loss += float(pull / 2 * len(sequences) * (weights @ weights))
        return loss if math.isfinite(loss) else math.inf

    sample = chance.permutation(order)[: settings.calibration_samples]
    # At a rate of 1 / pull, the first step would wipe out the weights.
    rate = _best_rate(lambda rate: one_pass(weights.copy(), sample, rate) if rate * pull < 1 else math.inf, settings)
    rate, losses, best = min(rate, 0.99 / pull) if pull else rate, list[float](), start
    for epoch in range(settings.max_iterations):
        loss = one_pass(weights, chance.permutation(order), rate, epoch * len(order))
        if loss == math.inf:
            raise RasorError("the scores overflow: scale the feature values down")
        if loss < min(losses, default=math.inf):
            best = parameters_of(weights, layout)
        losses.append(loss)
        yield loss, best
        if epoch >= settings.period and losses[-1 - settings.period] - loss < settings.delta * loss:
            return


def _best_rate(loss_at: Callable[[float], float], settings: Sgd) -> float:
    """Rates are tried upwards from the given one while they beat standing still, and then downwards."""
    untrained, tried = loss_at(0.0), dict[float, float]()
    first, factor = float(settings.calibration_eta), float(settings.calibration_rate)
    for rate, change in (first, factor), (first / factor, 1 / factor):
        wanted = settings.calibration_candidates
        while wanted and rate not in tried and len(tried) < settings.calibration_max_trials:
            tried[rate] = loss_at(rate)
            if tried[rate] >= untrained and change > 1:
                break
            if tried[rate] < untrained:
                wanted -= 1
            rate *= change
    return min(tried, key=tried.__getitem__, default=first)


@kernel
def _one_pass(
    problem: Problem, order: Indices, first_rate: float, pull: float, seen: int, weights: Floats, no_terms: PairTerms
) -> float:
    """The penalty shrinks every weight at every step, so the true weights are `scale` times the stored ones."""
    width, states, loss, scale = len(problem.has_weight), len(problem.cells), 0.0, 1.0
    table, stored = (problem.slots, problem.cells, weights[:states]), weights[states:].reshape((width, width))
    for number, sequence in enumerate(order):
        first, stop = problem.bounds[sequence], problem.bounds[sequence + 1]
        rate = first_rate / (1 + first_rate * pull * (seen + number))
        scale *= 1 - rate * pull
        emissions, transitions = np.zeros((stop - first, width)), stored * scale
        add_product(problem.observations, table, np.arange(first, stop), emissions)
        emissions *= scale
        log_partition, slopes, pair_slopes = of_one_sequence(emissions, transitions, no_terms)
        loss += log_partition
        for position, label in enumerate(problem.labels[first:stop]):
            loss -= emissions[position, label]
            slopes[position, label] -= 1
            if position:
                loss -= transitions[problem.labels[first + position - 1], label]
                pair_slopes[problem.labels[first + position - 1], label] -= 1
        _move_states(problem, first, slopes, -rate / scale, weights)
        for previous in range(width):
            for label in range(width):
                stored[previous, label] -= (
                    rate / scale * problem.has_weight[previous, label] * pair_slopes[previous, label]
                )
    weights *= scale
    return loss


@kernel
def _move_states(problem: Problem, first: int, slopes: Floats, step: float, weights: Floats) -> None:
    starts, attributes, values = problem.observations
    for position in range(len(slopes)):
        for entry in range(starts[first + position], starts[first + position + 1]):
            length = step * values[entry] if len(values) else step
            for slot in range(problem.slots[attributes[entry]], problem.slots[attributes[entry] + 1]):
                weights[slot] += length * slopes[position, problem.cells[slot]]
