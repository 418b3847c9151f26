"""From a PDF's coordinates to those of the page as it is shown, or as it is held to be read."""

import cmath
from collections import Counter
from math import atan, pi, sin
from typing import Any, NamedTuple, Self

import numpy as np
import pypdfium2
from pypdfium2 import raw

_SAMPLES = 9
_LEAST_SLOPE = 0.004  # two points across a page

Sides = tuple[float, float, float, float]  # left, top, right and bottom


class Frame(NamedTuple):
    """Points are complex numbers, so a turn is a product."""

    turn: complex
    corner: complex
    width: float
    height: float
    skew: float = 0.0  # the radians of the turn that are beyond its whole quarters

    @classmethod
    def turned(cls, page: pypdfium2.PdfPage, quarters: int) -> Self:
        turn = (-1j) ** quarters
        left, top, right, bottom = cls(turn, 0, 0, 0).box(*page.get_bbox())
        return cls(turn, complex(left, top), max(right - left, 1.0), max(bottom - top, 1.0))

    @classmethod
    def as_shown(cls, page: pypdfium2.PdfPage) -> Self:
        return cls.turned(page, page.get_rotation() // 90)

    @classmethod
    def upright(cls, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, indexes: np.ndarray) -> Self:
        """So that most of these characters are."""
        matrix, quarters = raw.FS_MATRIX(), Counter({page.get_rotation() // 90: 0.5})
        for index in indexes[:: len(indexes) // _SAMPLES + 1].tolist():
            if raw.FPDFText_GetMatrix(text.raw, index, matrix):
                direction = complex(matrix.a, matrix.b) * raw.FPDFText_GetFontSize(text.raw, index)
                quarters[round(cmath.phase(direction) / (pi / 2)) % 4] += 1
        return cls.turned(page, quarters.most_common(1)[0][0])

    def levelled(self, characters: np.ndarray) -> Self:
        """So that the lines of these characters are, as a skewed scan's are not. The boxes are in this frame."""
        left, top, right, bottom = characters.T
        x, y, heights = left + right, top + bottom, 2 * (bottom - top)
        across, down = x[1:] - x[:-1], y[1:] - y[:-1]
        breaks = np.flatnonzero((across <= 0) | (across > 2.5 * heights[1:]) | (abs(down) > 0.4 * heights[1:]))
        first, last = np.concatenate([[0], breaks + 1]), np.concatenate([breaks, [len(x) - 1]])
        is_long = x[last] - x[first] > 3 * heights[first] if len(x) else first < 0
        first, last = first[is_long], last[is_long]
        slopes = np.sort((y[last] - y[first]) / (x[last] - x[first]))
        quarter = len(slopes) // 4
        if len(slopes) < 2 or max(slopes[quarter], -slopes[-1 - quarter]) < _LEAST_SLOPE:
            return self
        skew, middle = atan(np.median(slopes)), complex(self.width, self.height) / 2
        corner = (self.corner + middle) * cmath.rect(1, -skew) - middle
        return self._replace(turn=self.turn * cmath.rect(1, skew), corner=corner, skew=skew)

    def point(self, point: Any) -> Any:
        """It takes an array of points too."""
        return (point * self.turn).conjugate() - self.corner

    def box(self, left: float, bottom: float, right: float, top: float) -> Sides:
        one, other = self.point(complex(left, bottom)), self.point(complex(right, top))
        if self.skew:
            middle, half = (one + other) / 2, (other - one) / 2 * cmath.rect(1, self.skew)
            one, other = middle - half, middle + half
        (left, right), (top, bottom) = sorted((one.real, other.real)), sorted((one.imag, other.imag))
        return left, top, right, bottom

    def boxes(self, corners: np.ndarray) -> np.ndarray:
        """`[boxes, 4]` sides, from two opposite corners of each. What they hold lies as askew as the text."""
        points = self.point(corners.view(complex))
        one, other = points[:, 0], points[:, 1]
        if self.skew:
            middle, half = (one + other) / 2, (other - one) / 2 * cmath.rect(1, self.skew)
            across, down, lean = abs(half.real), abs(half.imag), abs(sin(self.skew))
            half = np.maximum(across - lean * down, 0) + 1j * np.maximum(down - lean * across, 0)
            one, other = middle - half, middle + half
        sides = np.empty((4, len(points)))
        for axis, (first, second) in enumerate([(one.real, other.real), (one.imag, other.imag)]):
            np.minimum(first, second, out=sides[axis])
            np.maximum(first, second, out=sides[axis + 2])
        return sides.T


def middles_within(boxes: np.ndarray, left: float, top: float, right: float, bottom: float) -> np.ndarray:
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    return (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
