"""Which documents would teach the most if they were checked next."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._fields.learning.resemblance import ALIKE, Sketch, resemblance

_MOST_COMPARED = 2000  # of the documents in most doubt; each is compared with all of those
_NEW_LAYOUT = 1.0  # counts as this many cells in doubt: the reader may be sure of it, and wrong


class Outlook(msgspec.Struct, frozen=True):
    doubt: float  # how many of its cells are expected to be wrong
    familiarity: float  # its resemblance to the nearest example
    sketch: Sketch


class Suggestion(NamedTuple):
    source: str
    reason: str


def _need(outlook: Outlook) -> float:
    return outlook.doubt + (_NEW_LAYOUT if outlook.familiarity < ALIKE else 0.0)


def to_check_next(outlooks: Mapping[str, Outlook], count: int = 5) -> list[Suggestion]:
    """Greedily, each document that settles the most doubt in itself and in the documents like it."""
    sources = sorted(outlooks, key=lambda source: -_need(outlooks[source]))[:_MOST_COMPARED]
    if not sources:
        return []
    sketches = np.array([outlooks[source].sketch for source in sources], dtype=np.uint16)
    likeness = np.array([resemblance(sketches, outlooks[source].sketch) for source in sources], dtype=np.float32)
    likeness[likeness < ALIKE] = 0
    needs = np.array([_need(outlooks[source]) for source in sources])
    covered = np.array([outlooks[source].familiarity for source in sources])
    suggestions = []
    for _ in range(min(count, len(sources))):
        # An example teaches a document only as far as it is nearer than the examples so far.
        gains = (likeness - covered).clip(min=0) @ needs + 0.1 * needs
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        others = int(((likeness[best] > 0) & (covered < ALIKE)).sum()) - 1
        suggestions.append(Suggestion(sources[best], _reason(covered[best] < ALIKE, others)))
        covered, needs[best] = np.maximum(covered, likeness[best]), 0
    return suggestions


def _reason(is_new: bool, others: int) -> str:
    if not is_new:
        return "its scores are among the lowest"
    if not others:
        return "no checked document has its layout"
    return f"no checked document has its layout, which {others:,} more {'has' if others == 1 else 'have'}"
