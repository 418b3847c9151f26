"""From a PDF's coordinates to those of the page as it is shown, or as it is held to be read."""

import cmath
import ctypes
from collections import Counter
from collections.abc import Callable
from math import pi
from typing import Any, NamedTuple, Self

import pypdfium2
from pypdfium2 import raw

_SAMPLES = 9


def unchecked(function: Any) -> Callable[..., Any]:
    """A PDFium function that takes its arguments as they come, which makes a call three times as fast."""
    return ctypes.PYFUNCTYPE(function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


class Frame(NamedTuple):
    """Points are complex numbers, so a turn is a product."""

    turn: complex
    corner: complex
    width: float
    height: float

    @classmethod
    def turned(cls, page: pypdfium2.PdfPage, quarters: int) -> Self:
        turn = (-1j) ** quarters
        left, top, right, bottom = cls(turn, 0, 0, 0).box(*page.get_bbox())
        return cls(turn, complex(left, top), max(right - left, 1.0), max(bottom - top, 1.0))

    @classmethod
    def as_shown(cls, page: pypdfium2.PdfPage) -> Self:
        return cls.turned(page, page.get_rotation() // 90)

    @classmethod
    def upright(cls, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> Self:
        count, matrix = text.count_chars(), raw.FS_MATRIX()
        quarters = Counter({page.get_rotation() // 90: 0.5})
        for index in range(0, count, count // _SAMPLES + 1):
            if not raw.FPDFText_IsGenerated(text, index) and raw.FPDFText_GetMatrix(text, index, matrix):
                direction = complex(matrix.a, matrix.b) * raw.FPDFText_GetFontSize(text, index)
                quarters[round(cmath.phase(direction) / (pi / 2)) % 4] += 1
        return cls.turned(page, quarters.most_common(1)[0][0])

    def point(self, point: Any) -> Any:
        """It takes an array of points too."""
        return (point * self.turn).conjugate() - self.corner

    def box(self, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        if self.turn == 1 and left <= right and bottom <= top:
            return (
                left - self.corner.real,
                -top - self.corner.imag,
                right - self.corner.real,
                -bottom - self.corner.imag,
            )
        one, other = self.point(complex(left, bottom)), self.point(complex(right, top))
        (left, right), (top, bottom) = sorted((one.real, other.real)), sorted((one.imag, other.imag))
        return left, top, right, bottom
