"""Text with a line through it."""

import numpy as np

from rasor._formats.page import Rule, merged
from rasor._formats.pdf.characters import Characters
from rasor._formats.pdf.frame import Frame, Sides, middles_within
from rasor._formats.pdf.typeface import Typeface

_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline, in letter sizes
_OVERSHOOT = 0.7  # beyond the first and the last letter, in letter sizes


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
    heights = np.sort([rule.at for rule in rules])
    first, end = np.searchsorted(heights, high), np.searchsorted(heights, low)
    if not len(crossed := np.flatnonzero(first < end)):
        return is_struck, rules
    middles, high, low = (left + right)[crossed] / 2, high[crossed], low[crossed]
    typeface, strokes = Typeface(characters.source, frame), []
    lowest, highest = heights[first[crossed].min()], heights[end[crossed].max() - 1]
    for rule in merged([rule for rule in rules if lowest <= rule.at <= highest], shortest=0):
        under = crossed[(high < rule.at) & (rule.at < low) & (rule.start < middles) & (middles < rule.end)]
        if len(under):
            base, size, is_upright = typeface.measure(int(characters.indexes[under[0]]), 0.0)
            overshoot = max(left[under].min() - rule.start, rule.end - right[under].max())
            if is_upright and _LOWEST < (base - rule.at) / size < _HIGHEST and overshoot < _OVERSHOOT * size:
                is_struck[under] = True
                strokes.append(rule)
    return is_struck, [rule for rule in rules if not any(_is_part(rule, stroke) for stroke in strokes)]


def _is_part(rule: Rule, stroke: Rule) -> bool:
    return 0 <= rule.at - stroke.at < 3 and stroke.start <= rule.start and rule.end <= stroke.end
