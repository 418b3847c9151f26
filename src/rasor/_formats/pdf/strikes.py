"""Text with a line through it."""

from bisect import bisect_left

import numpy as np

from rasor._formats.page import Rule, merged
from rasor._formats.pdf.characters import Characters
from rasor._formats.pdf.frame import Frame, Sides, middles_within
from rasor._formats.pdf.typeface import Typeface

_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline, in letter sizes
_OVERSHOOT = 0.7  # beyond the first and the last letter, in letter sizes
_ONE_LINE = 0.5  # points between the heights of its parts
_MOST_HEIGHTS = 500


def struck(
    characters: Characters, boxes: np.ndarray, frame: Frame, rules: list[Rule], marked: list[Sides]
) -> tuple[np.ndarray, list[Rule]]:
    """Which characters are, and the level rules that strike none. `marked` are the boxes of strike-out annotations.

    A form's line may run through text that was printed onto it askew. But it does not begin and end with that text.
    """
    is_struck = np.zeros(len(boxes), bool)
    for sides in marked:
        is_struck |= middles_within(boxes, *sides)
    if not rules:
        return is_struck, rules
    left, top, right, bottom = boxes.T
    high, low = top + 0.3 * (bottom - top), top + 0.72 * (bottom - top)
    by_height = sorted(rules)
    heights = np.array([rule.at for rule in by_height])
    first, end = np.searchsorted(heights, high), np.searchsorted(heights, low)
    if not len(crossed := np.flatnonzero(first < end)):
        return is_struck, rules
    middles, high, low = (left + right)[crossed] / 2, high[crossed], low[crossed]
    typeface, strokes = Typeface(characters.source, frame), set[Rule]()
    for at in np.unique(heights[np.r_[first[crossed], end[crossed] - 1]]).tolist()[:_MOST_HEIGHTS]:
        is_level = (high < at) & (at < low)
        parts = by_height[bisect_left(by_height, (at - _ONE_LINE,)) : bisect_left(by_height, (at + _ONE_LINE,))]
        for _, start, stop in merged(parts, shortest=0):
            if len(under := crossed[is_level & (start < middles) & (middles < stop)]):
                base, size, is_upright = typeface.measure(int(characters.indexes[under[0]]), 0.0)
                overshoot = max(left[under].min() - start, stop - right[under].max())
                if is_upright and _LOWEST < (base - at) / size < _HIGHEST and overshoot < _OVERSHOOT * size:
                    is_struck[under] = True
                    strokes.update(part for part in parts if start <= part.start < stop)
    return is_struck, [rule for rule in rules if rule not in strokes]
