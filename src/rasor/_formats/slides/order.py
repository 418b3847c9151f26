"""The order in which a person reads the shapes of a slide. The file lists them from back to front."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

_OVERLAP = 0.25  # of the smaller shape; frames are often larger than their text


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    has_lines: bool = False  # it holds several paragraphs


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """Band by band, and from left to right in each. Bands that make columns together are read by column."""

    def columns_of(numbers: list[int]) -> list[list[int]]:
        return _clusters(numbers, lambda number: (boxes[number].left, boxes[number].right))

    order = []
    bands = _clusters(list(range(len(boxes))), lambda number: (boxes[number].top, boxes[number].bottom))
    for width, alike in groupby(bands, key=lambda band: len(columns_of(band))):
        run = list(alike)
        together = [number for band in run for number in band]
        # Single lines are a label beside its value, unless they are a row of figures with a row of captions.
        are_columns = any(boxes[number].has_lines for number in together) or (len(run) == 2 and width > 2)
        for band in [together] if are_columns and len(columns_of(together)) == width else run:
            for column in columns_of(band):
                order += sorted(column, key=lambda number: (boxes[number].top, boxes[number].left))
    return order


def _clusters(numbers: list[int], extent: Callable[[int], tuple[float, float]]) -> list[list[int]]:
    """The shapes that overlap along one axis."""
    clusters: list[list[int]] = []
    reach = size = 0.0
    for number in sorted(numbers, key=extent):
        start, end = extent(number)
        if not clusters or reach - start <= _OVERLAP * min(size, end - start):
            clusters.append([])
            reach = start
        clusters[-1].append(number)
        if end > reach:
            reach, size = end, end - start
    return clusters
