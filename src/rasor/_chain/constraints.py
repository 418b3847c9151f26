"""Which labels may follow which: a scheme's rule or a user's, as a table and as scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasor._chain.compiled import Floats, Indices, Mask, kernel
from rasor._chain.labels import Label
from rasor._chain.schemes import RULES, Rule, split_label
from rasor._errors import RasorError

Constraints = str | Rule | bool | None

_LAST_RESORT = -1e4  # a path with this score has no probability while there is any other


@dataclass(frozen=True)
class Forbidden:
    """A user's rule as a model file keeps it."""

    pairs: frozenset[tuple[Label | None, Label | None]]

    def __call__(self, previous: Label | None, label: Label | None) -> bool:
        return (previous, label) not in self.pairs


def allowed_pairs(constraints: Constraints, labels: Sequence[Label]) -> Mask:
    """[previous, label], with one more row for the start of a sequence and one more column for its end."""
    if constraints is None or constraints is False:
        return np.ones((len(labels) + 1, len(labels) + 1), bool)
    if callable(constraints):
        rule = constraints
    elif isinstance(constraints, str) and constraints.upper() in RULES:
        rule = RULES[constraints.upper()]
        roles = ("B", "I", "O") if constraints.upper() == "IOB2" else ("B", "I", "O", "E", "S")
        for label in labels:
            if split_label(label)[0] not in roles:
                raise RasorError(f"the label {label!r} is not {constraints}: rename it, or set constraints=None")
    else:
        raise RasorError(
            f"constraints={constraints!r:.40} is unknown: use 'IOB2', 'BIOES', None or a function of (previous, label)"
        )
    ends = [*labels, None]
    return np.array([[(a is None and b is None) or bool(rule(a, b)) for b in ends] for a in ends])


class Barriers:
    """`allowed_pairs` as scores: 0 where allowed and -inf where not."""

    def __init__(self, allowed: Mask, may_end_anywhere: bool = False) -> None:
        scores = np.where(allowed, 0.0, -np.inf)
        if may_end_anywhere:
            scores[:-1, -1] = scores[:-1, -1].clip(min=_LAST_RESORT)
        self.pairs, self.ends = scores[:-1, :-1], np.stack([scores[-1, :-1], scores[:-1, -1]])
        self._last_sum = self.pairs, self.pairs

    def on_transitions(self, transitions: Floats) -> Floats:
        """[previous, label]. Remembered: with many labels, this sum takes as long as decoding a short sentence."""
        source, result = self._last_sum
        if source is not transitions:
            result = transitions + self.pairs
            self._last_sum = transitions, result
        return result

    def bar_ends(self, emissions: Floats, bounds: Indices) -> None:
        """In `emissions`, [tokens, labels], forbid the labels that may not start or end a sequence."""
        if not _bar_ends(emissions, bounds, self.ends):
            raise RasorError("the scores overflow: scale the feature values down")


@kernel
def _bar_ends(emissions: Floats, bounds: Indices, ends: Floats) -> bool:
    """Add `ends[0]` to each first token and `ends[1]` to each last. Returns whether all was finite before."""
    finite = True
    for score in emissions.reshape(emissions.size):
        finite &= bool(abs(score) < np.inf)
    for sequence in range(len(bounds) - 1):
        if bounds[sequence] < bounds[sequence + 1]:
            for label in range(emissions.shape[1]):
                emissions[bounds[sequence], label] += ends[0, label]
                emissions[bounds[sequence + 1] - 1, label] += ends[1, label]
    return finite
