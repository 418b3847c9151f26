"""How alike two documents are in their fixed wording, which is what documents of one layout share."""

import numpy as np

from rasor._fields.learning.hashing import joined
from rasor._fields.learning.words import Words

Sketch = tuple[int, ...]

ALIKE = 0.2  # documents that resemble each other this much are taken to have one layout
_SIZE = 128
_WORDS = 150  # of letters, from the start; later ones are mostly items and small print


def sketch_of(words: Words) -> Sketch:
    """A MinHash of the pairs of neighbouring words (Broder 1997)."""
    lettered = words.exact[words.is_lettered][:_WORDS]
    pairs = joined("pair", lettered[:-1], lettered[1:])
    if not len(pairs):
        return (0,) * _SIZE
    return tuple((joined("draw", np.arange(_SIZE)[:, None], pairs).min(axis=1) & np.uint64(0xFFFF)).tolist())


def resemblance(sketches: np.ndarray, sketch: Sketch | np.ndarray) -> np.ndarray:
    """For each of `[documents, size]`, about the share of their pairs of words that both have."""
    return (sketches == np.array(sketch, dtype=sketches.dtype)).mean(axis=1)


def familiarity(sketches: np.ndarray, sketch: Sketch) -> float:
    """From 0, if no sketch has its layout, to 1; it is a half where the nearest is just `ALIKE`."""
    return float(np.clip(resemblance(sketches, sketch).max(initial=0) / ALIKE - 0.5, 0, 1))


def is_known(familiarity: float) -> bool:
    return familiarity >= 0.5
