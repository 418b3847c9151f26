"""Boxes to tick in a picture. Recognition passes over them, whether they are ticked or not."""

from typing import NamedTuple

import cv2
import numpy as np

from rasor._formats.page import Run

_SMALLEST, _LARGEST = 0.5, 1.5  # in line heights
_SOLID = 0.9  # of a side, or of a filled square
_LEAST_MARK = 0.08  # of the inside


class Square(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    filled: float  # the share of its inside that is dark

    @property
    def is_ticked(self) -> bool:
        return self.filled > _LEAST_MARK

    def overlaps(self, run: Run) -> bool:
        return run.left < self.right and self.left < run.right and self.top < run.base - 0.3 * run.size < self.bottom


def squares_in(dark: np.ndarray, line_height: float) -> list[Square]:
    """Only level and upright strokes are looked at, so a tick may reach out of its box."""
    length = round(0.8 * _SMALLEST * line_height) | 1
    level, upright = (
        cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in ((1, length), (length, 1))
    )
    squares = []
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(cv2.add(level, upright))[2][1:].tolist():
        if _SMALLEST * line_height < min(width, height) and max(width, height) < 2 * _LARGEST * line_height:
            window = slice(y, y + height), slice(x, x + width)
            (left, right), (top, bottom) = _ends(upright[window].sum(axis=0)), _ends(level[window].sum(axis=1))
            squares += _square(dark, x + left, y + top, x + right, y + bottom, line_height)
    return squares


def _ends(lengths: np.ndarray) -> tuple[int, int]:
    """Of the stretch from the first long stroke to the last."""
    long = np.flatnonzero(lengths >= 0.75 * lengths.max())
    return int(long[0]), int(long[-1]) + 1


def _square(dark: np.ndarray, left: int, top: int, right: int, bottom: int, line_height: float) -> list[Square]:
    """If it has four sides, and stands apart, as a letter does not."""
    short, long = sorted((right - left, bottom - top))
    if not max(_SMALLEST * line_height, 0.8 * long, 8) < short < _LARGEST * line_height:
        return []
    own, rim = dark[top:bottom, left:right], max(short // 8, 2)
    sides = own[:rim].any(axis=0), own[-rim:].any(axis=0), own[:, :rim].any(axis=1), own[:, -rim:].any(axis=1)
    around = dark[top:bottom, max(left - short // 3, 0) : right + short // 3]
    if min(side.mean() for side in sides) < _SOLID or int(around.sum()) - int(own.sum()) > short**2 / 16:
        return []
    return [Square(left, top, right, bottom, float(own[rim + 1 : -rim - 1, rim + 1 : -rim - 1].mean()))]


def boxes_to_tick(squares: list[Square], runs: list[Run]) -> tuple[list[Square], list[Run]]:
    """Those that were not read as letters and hold no text, and the runs without the crosses that were read."""
    crosses = {run for run in runs if run.text in ("x", "X", "×", "✓", "√") and any(s.overlaps(run) for s in squares)}
    free = [square for square in squares if not any(square.overlaps(run) for run in runs if run not in crosses)]
    if all(square.filled > _SOLID for square in free):  # bullets
        return [], runs
    return free, [run for run in runs if run not in crosses]
