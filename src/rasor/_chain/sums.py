"""Forward-backward (Rabiner 1989, with his scaling), for training and decoding alike.

It runs on probabilities and on all sequences at once, so that a step is one matrix product. Where that product could
have lost something to underflow, or a token has transitions of its own, that token's step is taken in log space.

Rows are the tokens packed by time, longest sequence first: `steps[t] : steps[t + 1]` hold position `t` of every
sequence that is long enough.
"""

import math
from typing import NamedTuple

import numpy as np

from rasor._chain.compiled import Floats, Indices, Mask, exponentiate, kernel, larger
from rasor._chain.sparse import add_gradient
from rasor._chain.steps import PairTerms, has_terms, incoming, pair_scores

# `exponentiate` drops shares under e^-500. Two divisions by no less than this leave them under e^-100.
_LEAST_MASS = math.exp(-200)


class Forward(NamedTuple):
    steps: Indices  # [positions + 1]
    tokens: Indices  # [rows]
    previous: Indices  # [rows]: the row of the token before, or -1
    factors: Floats  # [previous, label]: exp(transitions), scaled to at most 1
    beliefs: Floats  # [rows, labels]: P(label | the scores up to this token)
    gains: Floats  # [rows]: what the token adds to log Z; -inf where no path goes on
    in_logs: Mask  # [rows]: whether the step was taken in log space
    notes: Floats  # [rows, labels]: if it was, log(beliefs); if not, beliefs over the mass that arrived


def forward(emissions: Floats, bounds: Indices, transitions: Floats, terms: PairTerms) -> Forward:
    rows, lengths = len(emissions), bounds[1:] - bounds[:-1]
    steps, (tokens, previous) = np.zeros(lengths.max(initial=0) + 1, np.intp), np.empty((2, rows), np.intp)
    _pack(bounds, (-lengths).argsort(kind="stable"), steps, tokens, previous)
    top = max(transitions.max(), np.finfo(np.float64).min)
    factors, (beliefs, notes) = np.exp(transitions - top), np.empty((2, *emissions.shape))
    found = Forward(steps, tokens, previous, factors, beliefs, np.empty(rows), np.zeros(rows, bool), notes)
    _forward(emissions, transitions, terms, top, found)
    return found


def backward(
    found: Forward, transitions: Floats, terms: PairTerms, scale: float, gradient: Floats
) -> tuple[Floats, Floats]:
    """The marginals, [tokens, labels], and the expected count of each pair of labels, [previous, label]."""
    marginals, messages, pairs = np.empty_like(found.beliefs), np.empty_like(found.beliefs), np.zeros_like(transitions)
    if len(marginals):
        _backward(found, found.factors.T.copy(), transitions, terms, marginals, messages, pairs, scale, gradient)
        later = slice(found.steps[1], None)
        pairs += found.factors * (found.beliefs.take(found.previous[later], axis=0).T @ messages[later])
    return marginals, pairs


@kernel
def trace_step(found: Forward, row: int, pairs: Floats, origins: Floats, arriving: Floats) -> None:
    """Set `origins[previous, label]` to P(previous | label) at `row`, and `arriving[label]` to its log mass."""
    previous = found.previous[row]
    before = found.notes[previous].copy()
    if not found.in_logs[previous]:
        for label in range(len(before)):
            before[label] = np.log(found.beliefs[previous, label])
    incoming(before, pairs, origins, arriving)


@kernel
def _pack(bounds: Indices, longest_first: Indices, steps: Indices, tokens: Indices, previous: Indices) -> None:
    row = 0
    for step in range(len(steps) - 1):
        for rank in range(len(longest_first)):
            token = bounds[longest_first[rank]] + step
            if token >= bounds[longest_first[rank] + 1]:
                break
            tokens[row], previous[row] = token, steps[step - 1] + rank if step else -1
            row += 1
        steps[step + 1] = row


@kernel
def _forward(emissions: Floats, transitions: Floats, terms: PairTerms, top_transition: float, found: Forward) -> None:
    steps, tokens, previous, factors, beliefs, gains, in_logs, notes = found
    width, origins = len(factors), np.empty(factors.shape)
    for step in range(len(steps) - 1):
        first, stop = steps[step], steps[step + 1]
        for row in range(first, stop):
            token, top = tokens[row], -np.inf
            for label in range(width):
                top = larger(top, emissions[token, label])
            for label in range(width):
                notes[row, label] = emissions[token, label] - top
            gains[row] = top + top_transition if step else top
        exponentiate(notes[first:stop].reshape((stop - first) * width))
        if step:
            np.dot(beliefs[previous[first] : previous[first] + stop - first], factors, beliefs[first:stop])
        else:
            beliefs[first:stop].fill(1.0)
        for row in range(first, stop):
            total, faint = 0.0, 0
            for label in range(width):
                total += beliefs[row, label] * notes[row, label]
            for label in range(width):
                faint += beliefs[row, label] < _LEAST_MASS
            if faint or not total > 0 or (step and has_terms(terms, tokens[row])):
                if step and not in_logs[previous[row]]:  # its smallest beliefs were rounded to 0, and may count now
                    _step_in_logs(emissions, transitions, terms, found, previous[row], origins)
                _step_in_logs(emissions, transitions, terms, found, row, origins)
                continue
            gains[row] += np.log(total)
            share = 1 / total
            for label in range(width):
                notes[row, label] *= share
                beliefs[row, label] *= notes[row, label]


@kernel
def _step_in_logs(
    emissions: Floats, transitions: Floats, terms: PairTerms, found: Forward, row: int, origins: Floats
) -> None:
    token, logs, beliefs = found.tokens[row], found.notes[row], found.beliefs[row]
    logs.fill(0.0)
    if found.previous[row] >= 0:
        trace_step(found, row, pair_scores(transitions, terms, token), origins, logs)
    top, total = -np.inf, 0.0
    for label in range(len(logs)):
        logs[label] += emissions[token, label]
        top = larger(top, logs[label])
    found.in_logs[row], found.gains[row] = True, top
    if top == -np.inf:
        beliefs.fill(0.0)
        return
    for label in range(len(logs)):
        logs[label] = beliefs[label] = logs[label] - top
    exponentiate(beliefs)
    for label in range(len(logs)):
        total += beliefs[label]
    log_total = np.log(total)
    for label in range(len(logs)):
        logs[label] -= log_total
        beliefs[label] /= total
    found.gains[row] += log_total


@kernel
def _backward(
    found: Forward,
    factors_transposed: Floats,
    transitions: Floats,
    terms: PairTerms,
    marginals: Floats,
    messages: Floats,
    pair_counts: Floats,
    scale: float,
    gradient: Floats,
) -> None:
    """Counts the pairs of the steps in log space. Those of the others follow from `messages`, in one product."""
    steps, tokens, previous, _, beliefs, _, in_logs, notes = found
    width, going_on = len(transitions), 0
    beta = np.ones((steps[1], width))  # marginals over beliefs, for each sequence at the present position
    joint, unused = np.empty((width, width)), np.empty(width)
    for step in range(len(steps) - 2, -1, -1):
        first, stop = steps[step], steps[step + 1]
        for row in range(first + going_on, stop):  # the sequences that end here
            for label in range(width):
                marginals[tokens[row], label] = beliefs[row, label]
        if not step:
            break
        going_on = stop - first
        for row in range(first, stop):
            rank, direct = row - first, not in_logs[row]
            for label in range(width):
                messages[row, label] = notes[row, label] * beta[rank, label] if direct else 0.0
        np.dot(messages[first:stop], factors_transposed, beta[:going_on])
        for row in range(first, stop):
            rank, token, before = row - first, tokens[row], previous[row]
            if not in_logs[row]:
                for label in range(width):
                    marginals[token - 1, label] = beliefs[before, label] * beta[rank, label]
                continue
            trace_step(found, row, pair_scores(transitions, terms, token), joint, unused)
            for origin in range(width):
                total = 0.0
                for label in range(width):
                    joint[origin, label] *= marginals[token, label]
                    pair_counts[origin, label] += joint[origin, label]
                    total += joint[origin, label]
                marginals[token - 1, origin] = total
                beta[rank, origin] = total / beliefs[before, origin] if beliefs[before, origin] > 0 else 0.0
            if scale and has_terms(terms, token):
                slopes = joint.reshape((1, joint.size))
                add_gradient(terms.mixtures, terms.patterns, terms.rows[token : token + 1], slopes, scale, gradient)
