"""Forward-backward (Rabiner 1989, with his scaling), for training and decoding alike.

It runs on probabilities and on all sequences at once, so that a step is one matrix product. Where that product could
have lost something to underflow, or a token has transitions of its own, that token's step is taken in log space.

Rows are the tokens packed by time, longest sequence first: `steps[t] : steps[t + 1]` hold position `t` of every
sequence that is long enough.
"""

import math
import sys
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
    gains: Floats  # [rows]: what the token adds to log Z; -inf where no path goes on
    in_logs: Mask  # [rows]: whether the step was taken in log space
    tables: Floats  # [TABLES, rows, labels]


TABLES = 5
_BELIEFS = 0  # P(label | the scores up to this token)
_LOGS = 1  # the log of the beliefs, with nothing rounded to 0; only for steps in log space
_MESSAGES = 2  # the beliefs over the mass that arrived, later the marginals over it; 0 for steps in log space
_MARGINALS = 3  # by token, not by row
_EARLIER = 4  # the beliefs of the token before


def forward(emissions: Floats, bounds: Indices, transitions: Floats, terms: PairTerms, work: Floats | None) -> Forward:
    rows, lengths = len(emissions), bounds[1:] - bounds[:-1]
    longest_first = (-lengths).argsort(kind="stable")
    steps = np.zeros(lengths[longest_first[0]] + 1 if rows else 1, np.intp)
    tokens, previous = np.empty(rows, np.intp), np.empty(rows, np.intp)
    _pack(bounds, longest_first, steps, tokens, previous)
    top = max(transitions.max(), -sys.float_info.max)
    factors, shape = np.exp(transitions - top), (TABLES, *emissions.shape)
    tables = np.empty(shape) if work is None else work[: TABLES * emissions.size].reshape(shape)
    found = Forward(steps, tokens, previous, factors, np.empty(rows), np.zeros(rows, bool), tables)
    _forward(emissions, transitions, terms, top, found)
    return found


def backward(
    found: Forward, transitions: Floats, terms: PairTerms, scale: float, gradient: Floats
) -> tuple[Floats, Floats]:
    """Once for each forward pass: the marginals, [tokens, labels], and the expected pairs, [previous, label]."""
    pairs = np.zeros(transitions.shape)
    if len(found.tokens):
        _backward(found, found.factors.T.copy(), transitions, terms, pairs, scale, gradient)
        later = found.steps[1]
        pairs += found.factors * (found.tables[_EARLIER, later:].T @ found.tables[_MESSAGES, later:])
    return found.tables[_MARGINALS], pairs


@kernel
def of_one_sequence(emissions: Floats, transitions: Floats, terms: PairTerms) -> tuple[float, Floats, Floats]:
    """`forward` and `backward` for other kernels: log Z, the marginals and the expected pairs."""
    rows, width = emissions.shape
    top = transitions.max()
    factors, pairs, tables = transitions - top, np.zeros((width, width)), np.empty((TABLES, rows, width))
    exponentiate(factors.reshape(factors.size))
    packing = np.arange(rows + 1), np.arange(rows), np.arange(-1, rows - 1)
    found = Forward(*packing, factors, np.empty(rows), np.zeros(rows, np.bool_), tables)
    _forward(emissions, transitions, terms, top, found)
    _backward(found, factors.T.copy(), transitions, terms, pairs, 0.0, np.empty(0))
    if rows > 1:
        pairs += factors * np.dot(tables[_EARLIER, 1:].T, tables[_MESSAGES, 1:])
    return found.gains.sum(), tables[_MARGINALS], pairs


@kernel
def trace_step(tables: Floats, previous: int, in_logs: bool, pairs: Floats, origins: Floats, arriving: Floats) -> None:
    """For the step out of the row `previous`, set `origins` to P(previous | label) and `arriving` to the log mass."""
    before = tables[_LOGS, previous]
    if not in_logs:
        for label in range(len(before)):
            before[label] = np.log(tables[_BELIEFS, previous, label])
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
    steps, tokens, previous, factors, gains, in_logs, tables = found
    beliefs, messages = tables[_BELIEFS], tables[_MESSAGES]
    width, origins, varies = len(factors), np.empty(factors.shape), len(terms.rows) > 0
    for step in range(len(steps) - 1):
        first, stop = steps[step], steps[step + 1]
        for row in range(first, stop):
            token, top = tokens[row], -np.inf
            for label in range(width):
                top = larger(top, emissions[token, label])
            for label in range(width):
                messages[row, label] = emissions[token, label] - top
            gains[row] = top + top_transition if step else top
        exponentiate(messages[first:stop].reshape((stop - first) * width))
        if step:
            np.dot(beliefs[previous[first] : previous[first] + stop - first], factors, beliefs[first:stop])
        else:
            beliefs[first:stop].fill(1.0)
        for row in range(first, stop):
            total, faint = 0.0, 0
            for label in range(width):
                total += beliefs[row, label] * messages[row, label]
            for label in range(width):
                faint += beliefs[row, label] < _LEAST_MASS
            if faint or not total > 0 or (varies and step and has_terms(terms, tokens[row])):
                if step and not in_logs[previous[row]]:  # its smallest beliefs were rounded to 0, and may count now
                    _step_in_logs(emissions, transitions, terms, found, previous[row], origins)
                _step_in_logs(emissions, transitions, terms, found, row, origins)
                continue
            gains[row] += np.log(total)
            share = 1 / total
            for label in range(width):
                messages[row, label] *= share
                beliefs[row, label] *= messages[row, label]


@kernel
def _step_in_logs(
    emissions: Floats, transitions: Floats, terms: PairTerms, found: Forward, row: int, origins: Floats
) -> None:
    token, previous, tables = found.tokens[row], found.previous[row], found.tables
    logs, beliefs = tables[_LOGS, row], tables[_BELIEFS, row]
    for label in range(len(logs)):
        logs[label] = beliefs[label] = tables[_MESSAGES, row, label] = 0.0
    if previous >= 0:
        trace_step(tables, previous, found.in_logs[previous], pair_scores(transitions, terms, token), origins, logs)
    top, total = -np.inf, 0.0
    for label in range(len(logs)):
        logs[label] += emissions[token, label]
        top = larger(top, logs[label])
    found.in_logs[row], found.gains[row] = True, top
    if top == -np.inf:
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
    pair_counts: Floats,
    scale: float,
    gradient: Floats,
) -> None:
    """Counts the pairs of the steps in log space, and leaves the two ends of the others for one matrix product."""
    steps, tokens, previous, _, _, in_logs, tables = found
    beliefs, messages, marginals, earlier = tables[_BELIEFS], tables[_MESSAGES], tables[_MARGINALS], tables[_EARLIER]
    width, going_on = len(transitions), 0
    beta = np.ones((steps[1], width))  # marginals over beliefs, for each sequence at the present position
    joint, unused = np.empty((width, width)), np.empty(width)
    for step in range(len(steps) - 2, -1, -1):
        first, stop = steps[step], steps[step + 1]
        for row in range(first + going_on, stop):  # the sequences that end here
            token = tokens[row]
            for label in range(width):
                marginals[token, label] = beliefs[row, label]
        if not step:
            break
        going_on = stop - first
        for row in range(first, stop):
            rank, before = row - first, previous[row]
            for label in range(width):
                messages[row, label] *= beta[rank, label]
            for label in range(width):
                earlier[row, label] = beliefs[before, label]
        np.dot(messages[first:stop], factors_transposed, beta[:going_on])
        for row in range(first, stop):
            rank, token, before = row - first, tokens[row], previous[row]
            if not in_logs[row]:
                for label in range(width):
                    marginals[token - 1, label] = earlier[row, label] * beta[rank, label]
                continue
            trace_step(tables, before, in_logs[before], pair_scores(transitions, terms, token), joint, unused)
            for origin in range(width):
                total = 0.0
                for label in range(width):
                    joint[origin, label] *= marginals[token, label]
                    pair_counts[origin, label] += joint[origin, label]
                    total += joint[origin, label]
                marginals[token - 1, origin] = total
                beta[rank, origin] = total / earlier[row, origin] if earlier[row, origin] > 0 else 0.0
            if scale and has_terms(terms, token):
                slopes = joint.reshape((1, joint.size))
                add_gradient(terms.mixtures, terms.patterns, terms.rows[token : token + 1], slopes, scale, gradient)
