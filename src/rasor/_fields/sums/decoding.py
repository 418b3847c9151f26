"""The most probable values of fields that should add up, found exactly among each field's likely values.

A combination's weight is the product of its values' probabilities, and of a factor for each equation that it meets.
The factor is finite, because documents do hold wrong sums, and among enough amounts some add up by chance.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from rasor._fields.sums.equations import Equation, Term, sum_of, term_of
from rasor._reading.answers import Answer

_MOST_COMBINATIONS = 200_000
_AGREEMENT = 300.0
_REPETITION = 3.0  # that a total is its net amount plus nothing says far less
_NEXT_TO_NOTHING = 0.025  # rounding would hide it
_LEAST_EMPTY = 0.03  # a sum is not made to add up by dropping an amount that is plainly there
_LEAST_PROBABILITY = 1e-6

Chosen = dict[str, Answer | None]
Options = dict[str, list[tuple[Answer | None, float]]]


def reconciled(
    equations: Sequence[Equation],
    answers: Mapping[str, Answer | None],
    likely: Mapping[str, Sequence[Answer]],
    columns: Mapping[str, Sequence[Answer]],
    *,
    rescores: bool = True,
) -> Chosen:
    """`answers` are the fields' own. One that is not in `likely` is neither changed nor flagged.

    `columns` has the cells of each summed column. Without `rescores`, each answer keeps its own score.
    """
    chosen = dict(answers)
    sums = {name: sum_of(cells) for name, cells in columns.items()}
    for group in _groups(equations):
        names = dict.fromkeys(name for equation in group for name in equation.types if name not in sums)
        options = {name: _options(likely[name]) if name in likely else [(answers[name], 1.0)] for name in names}
        for name, answer, score in _agreeing(group, _few_enough(options), sums):
            if name in likely:
                chosen[name] = answer and replace(answer, score=score if rescores else answer.score)
    terms = {name: term_of([answer]) for name, answer in chosen.items()} | sums
    for equation in equations:
        if fault := _fault(equation, terms):
            for name in equation.types:
                if name in likely and (answer := chosen[name]):
                    chosen[name] = replace(answer, flag=f"{answer.flag}, and {fault}" if answer.flag else fault)
    return chosen


def _groups(equations: Sequence[Equation]) -> list[list[Equation]]:
    """Equations that share a name are decided together."""
    groups: list[list[Equation]] = []
    for equation in equations:
        joined = [group for group in groups if any(each.types.keys() & equation.types.keys() for each in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(each for group in joined for each in group), equation])
    return groups


def _options(likely: Sequence[Answer]) -> list[tuple[Answer | None, float]]:
    """The likeliest first. The probability that no value has is that of an empty cell."""
    options: list[tuple[Answer | None, float]] = [(each, each.score) for each in likely]
    if (empty := 1 - sum(each.score for each in likely)) >= _LEAST_EMPTY:
        options.append((None, empty))
    return sorted(((each, chance + _LEAST_PROBABILITY) for each, chance in options), key=lambda each: -each[1])


def _few_enough(options: Options) -> Options:
    while math.prod(map(len, options.values())) > _MOST_COMBINATIONS:
        min((each for each in options.values() if len(each) > 1), key=lambda each: each[-1][1]).pop()
    return options


def _agreeing(
    equations: Sequence[Equation], options: Options, sums: Mapping[str, Term]
) -> Iterator[tuple[str, Answer | None, float]]:
    """The fields of the equations that the best combination meets, with their answers and marginal probabilities."""
    rest = np.arange(math.prod(map(len, options.values())))
    picks, terms, weights = {}, dict(sums), np.zeros(len(rest))
    for name, own in options.items():
        rest, picks[name] = np.divmod(rest, len(own))
        terms[name] = term_of([answer for answer, _ in own]).at(picks[name])
        weights += np.log([chance for _, chance in own])[picks[name]]
    factors = [_log_factor(equation, terms) for equation in equations]
    weights += sum(factors)
    best = int(weights.argmax())
    chances = np.exp(weights - weights[best])
    met = {name for equation, factor in zip(equations, factors, strict=True) if factor[best] for name in equation.types}
    for name in met & options.keys():
        pick = picks[name][best]
        yield name, options[name][pick][0], float(chances[picks[name] == pick].sum() / chances.sum())


def _log_factor(equation: Equation, terms: Mapping[str, Term]) -> np.ndarray:
    own = [terms[name] for name in equation.types]
    is_met = (equation.difference(terms) == 0) & (own[0].starts >= 0)
    is_telling = sum((abs(term.values) > _NEXT_TO_NOTHING).astype(int) for term in own) >= min(3, len(own))
    for one, other in combinations(own, 2):
        is_telling = is_telling & ((one.starts != other.starts) | (one.starts < 0))
    return is_met * np.log(np.where(is_telling, _AGREEMENT, _REPETITION))


def _fault(equation: Equation, terms: Mapping[str, Term]) -> str | None:
    """An empty field counts as 0, as a discount does. One amount alone cannot be checked."""
    empty = [name for name in equation.types if terms[name].starts[0] < 0]
    [difference] = equation.difference(terms).tolist()
    if not difference or len(equation.types) - len(empty) < 2:
        return None
    if math.isnan(difference) or equation.target in empty:
        return f"{equation.target} cannot be checked against {equation.source}"
    amount = f"{abs(difference):,.2f}" if abs(difference) >= 0.01 else f"{abs(difference):.2g}"
    lacking = f" (no {' or '.join(empty)} was found)" if empty else ""
    return f"{equation.target} is {amount} {'more' if difference > 0 else 'less'} than {equation.source}{lacking}"
