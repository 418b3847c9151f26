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
_EXACTLY = 0.12  # in letter sizes
_LONGEST_WORD = 40
_MOST_HEIGHTS = 500


def struck(
    characters: Characters, boxes: np.ndarray, frame: Frame, rules: list[Rule], walls: list[Rule], marked: list[Sides]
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
                is_through = is_upright and _LOWEST < (base - at) / size < _HIGHEST and overshoot < _OVERSHOOT * size
                if is_through and not _is_a_side(Rule(at, start, stop), walls):
                    is_struck[_whole_words(characters, boxes, under, start, stop, size)] = True
                    strokes.update(part for part in parts if start <= part.start < stop)
    return is_struck, [rule for rule in rules if rule not in strokes]


def _is_a_side(rule: Rule, walls: list[Rule]) -> bool:
    """Of a box, which some text happens to overlap."""
    return any(
        min(abs(wall.start - rule.at), abs(wall.end - rule.at)) < 1.5
        and min(abs(wall.at - rule.start), abs(wall.at - rule.end)) < 1.5
        for wall in walls
    )


def _whole_words(
    characters: Characters, boxes: np.ndarray, under: np.ndarray, start: float, stop: float, size: float
) -> np.ndarray:
    """A typeset line may strike a part of a word, exactly. One that ends anywhere else means all of a word or none."""
    first, last = under[0], under[-1]
    if max(abs(boxes[first, 0] - start), abs(boxes[last, 2] - stop)) < _EXACTLY * size:
        return under
    near = np.arange(max(first - _LONGEST_WORD, 0), min(last + _LONGEST_WORD, len(boxes)))
    is_apart = (np.diff(characters.indexes[near]) > 1) | (abs(boxes[near[1:], 0] - boxes[near[:-1], 2]) > 0.3 * size)
    words = np.r_[0, is_apart].cumsum()
    shares = np.bincount(words, np.isin(near, under)) / np.bincount(words)
    return near[shares[words] > 0.6]
