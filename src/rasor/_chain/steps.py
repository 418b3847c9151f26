"""One step from a token to the next, in log space: exact for scores of any size, and for -inf."""

from typing import NamedTuple

import numpy as np

from rasor._chain import uncompiled
from rasor._chain.compiled import Floats, Indices, exponentiate, kernel, kernel_or, larger
from rasor._chain.sparse import Sparse, add_product


class PairTerms(NamedTuple):
    """Transitions that vary by position: the step into token `t` also scores `mixtures[rows[t]] @ patterns`.

    It stays a product because all of it at once, [tokens, labels, labels], would not fit in memory.
    """

    rows: Indices  # [tokens]
    mixtures: Sparse  # [rows, patterns]
    patterns: Sparse  # [patterns, previous * labels + label]


_EMPTY = np.zeros(1, np.uint32), np.zeros(0, np.uint32), np.zeros(0)
NO_TERMS = PairTerms(np.zeros(0, np.intp), _EMPTY, _EMPTY)


@kernel
def has_terms(terms: PairTerms, token: int) -> bool:
    starts = terms.mixtures[0]
    return len(terms.rows) > 0 and starts[terms.rows[token]] < starts[terms.rows[token] + 1]


@kernel
def pair_scores(transitions: Floats, terms: PairTerms, token: int) -> Floats:
    """[previous, label] scores for the step into `token`."""
    if not has_terms(terms, token):
        return transitions
    pairs = transitions.copy()
    add_product(terms.mixtures, terms.patterns, terms.rows[token : token + 1], pairs.reshape((1, pairs.size)))
    return pairs


@kernel_or(uncompiled.best_incoming)
def best_incoming(before: Floats, pairs: Floats, best: Floats) -> None:
    """Set `best[label]` to the largest `before[previous] + pairs[previous, label]`."""
    width = len(best)
    for label in range(width):
        best[label] = -np.inf
    for a in range(0, width, 4):  # four rows a pass, so that `best` is read and written less often
        b, c, d = min(a + 1, width - 1), min(a + 2, width - 1), min(a + 3, width - 1)
        from_a, from_b, from_c, from_d = before[a], before[b], before[c], before[d]
        for label in range(width):
            first = larger(from_a + pairs[a, label], from_b + pairs[b, label])
            second = larger(from_c + pairs[c, label], from_d + pairs[d, label])
            best[label] = larger(best[label], larger(first, second))


@kernel_or(uncompiled.incoming)
def incoming(before: Floats, pairs: Floats, origins: Floats, log_totals: Floats) -> None:
    """Set `origins[previous, label]` to P(previous | label), and `log_totals[label]` to the log of its mass."""
    width = len(before)
    best_incoming(before, pairs, log_totals)
    totals = np.zeros(width)
    for previous in range(width):
        if before[previous] > -np.inf:
            for label in range(width):
                score = before[previous] + pairs[previous, label]
                origins[previous, label] = score - log_totals[label] if score > -np.inf else score
            exponentiate(origins[previous])
            for label in range(width):
                totals[label] += origins[previous, label]
        else:
            for label in range(width):
                origins[previous, label] = 0.0
    for label in range(width):
        log_totals[label] += np.log(totals[label])
        totals[label] = 1 / totals[label] if totals[label] > 0 else 0.0
    for previous in range(width):
        for label in range(width):
            origins[previous, label] *= totals[label]
