"""The training sequences in groups that one thread takes at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasor._chain.compiled import Indices
from rasor.crf._features.sparse import offsets

_CELLS_PER_BATCH = 45_000  # a larger batch leaves the cache, and a smaller one spends its time in Python
_LEAST_ROWS_PER_BATCH = 512


class Batch(NamedTuple):
    tokens: Indices  # sequence by sequence
    bounds: Indices
    pairs: Indices | None  # the cell of each labelled pair; None if some labels are open


def batches(bounds: Indices, choices: Indices, width: int) -> Iterator[Batch]:
    """Sequences of like length, longest first; partly labelled ones apart, as they cost a second pass."""
    lengths = np.diff(bounds)
    is_open = np.diff(offsets(choices >= width)[bounds]) > 0
    rows = max(_CELLS_PER_BATCH // width, _LEAST_ROWS_PER_BATCH)
    for partial in (True, False):
        members = np.flatnonzero((is_open == partial) & (lengths > 0))
        members = members[np.argsort(-lengths[members], kind="stable")]
        cuts = np.flatnonzero(np.diff(offsets(lengths[members])[:-1] // rows)) + 1
        for group in np.split(members, cuts) if len(members) else ():
            inner = offsets(lengths[group])
            positions = np.arange(inner[-1]) - np.repeat(inner[:-1], lengths[group])
            tokens = np.repeat(bounds[group], lengths[group]) + positions
            later = tokens[positions > 0]
            pairs = None if partial else choices[later - 1] * width + choices[later]
            yield Batch(tokens, inner, pairs)
