"""Algorithms that tag a sequence, and move the weights from its wrong labels towards the right ones.

They differ in the length of that step: the averaged perceptron (Collins 2002), passive-aggressive (Crammer et al.
2006), and adaptive regularisation of weights, AROW (Mejer and Crammer 2010).
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from rasor._chain.compiled import Floats, Indices, Mask, kernel
from rasor._chain.paths import viterbi
from rasor._chain.sparse import add_product
from rasor._chain.steps import NO_TERMS, PairTerms
from rasor.crf._features.layout import Layout
from rasor.crf._fitting.online import Problem, filled_sequences, parameters_of, weights_of
from rasor.crf._fitting.settings import Arow, PassiveAggressive, Perceptron


class _Rule(NamedTuple):
    """A step is `min(longest, (gap + errors ** margin_power) / (slack + |change|^2))`. The perceptron's is 1."""

    is_perceptron: bool = False
    margin_power: float = 1.0
    slack: float = 0.0
    longest: float = np.inf
    variance: float = 0.0  # above 0, each weight has one of its own, which scales its step and then shrinks

    @classmethod
    def of(cls, settings: Perceptron) -> Self:
        if isinstance(settings, Arow):
            return cls(slack=float(settings.gamma), variance=float(settings.variance))
        if not isinstance(settings, PassiveAggressive):
            return cls(is_perceptron=True)
        slack = 0.5 / settings.c if settings.pa_type == 2 else 0.0
        longest = float(settings.c) if settings.pa_type == 1 else np.inf
        return cls(margin_power=0.5 if settings.error_sensitive else 0.0, slack=slack, longest=longest)


class _Change(NamedTuple):
    """The features of the right path minus those of the wrong one. It is all 0 between sequences."""

    values: Floats
    is_listed: Mask
    listed: Indices


def correct_mistakes(
    problem: Problem, layout: Layout, start: Floats, settings: Perceptron
) -> Iterator[tuple[float, Floats]]:
    """Yield the loss and the parameters after each pass over the data."""
    rule, weights, order = _Rule.of(settings), weights_of(start, layout), filled_sequences(problem)
    averages = rule.is_perceptron or (isinstance(settings, PassiveAggressive) and settings.averaging)
    # AROW's variances; for the others, each step times its number, from which the average follows (Daumé 2006).
    memory = np.full(len(weights), rule.variance)
    change = _Change(np.zeros(len(weights)), np.zeros(len(weights), bool), np.empty(len(weights), np.intp))
    chance, seen = np.random.default_rng(0), 1
    for _ in range(settings.max_iterations):
        loss = _one_pass(problem, chance.permutation(order), rule, seen, weights, memory, change, NO_TERMS)
        seen += len(order)
        yield loss, parameters_of(weights - memory / seen if averages else weights, layout)
        if loss / len(order) < settings.epsilon or not (loss or averages):
            return


@kernel
def _one_pass(
    problem: Problem,
    order: Indices,
    rule: _Rule,
    seen: int,
    weights: Floats,
    memory: Floats,
    change: _Change,
    no_terms: PairTerms,
) -> float:
    width, states, loss = len(problem.has_weight), len(problem.cells), 0.0
    table, transitions = (problem.slots, problem.cells, weights[:states]), weights[states:].reshape((width, width))
    for number, sequence in enumerate(order):
        first, stop = problem.bounds[sequence], problem.bounds[sequence + 1]
        scores, path = np.zeros((stop - first, width)), np.empty(stop - first, np.intp)
        add_product(problem.observations, table, np.arange(first, stop), scores)
        viterbi(scores, np.array([0, stop - first]), transitions, no_terms, path)
        errors = 0
        for position in range(len(path)):
            errors += path[position] != problem.labels[first + position]
        if errors:
            listed = change.listed[: _compare(problem, first, path, change)]
            cost = _step(rule, errors, seen + number, listed, change, weights, memory)
            loss += errors / len(path) if rule.is_perceptron else cost
    return loss


@kernel
def _compare(problem: Problem, first: int, path: Indices, change: _Change) -> int:
    """Fill `change`, and return how many weights it lists."""
    starts, attributes, values = problem.observations
    truth, count, width = problem.labels[first : first + len(path)], 0, len(problem.has_weight)
    for position in range(len(path)):
        is_wrong, token = truth[position] != path[position], first + position
        if not is_wrong and (not position or truth[position - 1] == path[position - 1]):
            continue
        for sign, labels in ((1.0, truth), (-1.0, path)):
            if position and problem.has_weight[labels[position - 1], labels[position]]:
                count = _add(change, count, len(problem.cells) + labels[position - 1] * width + labels[position], sign)
            if is_wrong:
                for entry in range(starts[token], starts[token + 1]):
                    for slot in range(problem.slots[attributes[entry]], problem.slots[attributes[entry] + 1]):
                        if problem.cells[slot] == labels[position]:
                            count = _add(change, count, np.intp(slot), sign * values[entry] if len(values) else sign)
                            break
    return count


@kernel
def _add(change: _Change, count: int, slot: int | np.intp, value: float) -> int:
    change.values[slot] += value
    if change.is_listed[slot]:
        return count
    change.is_listed[slot], change.listed[count] = True, slot
    return count + 1


@kernel
def _step(
    rule: _Rule, errors: int, number: int, listed: Indices, change: _Change, weights: Floats, memory: Floats
) -> float:
    """Return the cost: how far the right path is from leading by its margin."""
    cost, size = errors**rule.margin_power, rule.slack
    for slot in listed:
        cost -= weights[slot] * change.values[slot]
        size += change.values[slot] ** 2 * (memory[slot] if rule.variance else 1.0)
    length = 1.0 if rule.is_perceptron else min(rule.longest, cost / size) if size else 0.0
    for slot in listed:
        value = change.values[slot]
        if rule.variance:
            weights[slot] += length * memory[slot] * value
            memory[slot] = 1 / (1 / memory[slot] + value**2 / rule.slack)
        else:
            weights[slot] += length * value
            memory[slot] += number * length * value
        change.values[slot], change.is_listed[slot] = 0.0, False
    return cost
