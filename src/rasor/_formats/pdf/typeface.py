"""How single characters are set: their size, baseline and weight."""

import ctypes
import re

import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.calls import unchecked
from rasor._formats.pdf.frame import Frame

_origin, _matrix = map(unchecked, (raw.FPDFText_GetCharOrigin, raw.FPDFText_GetMatrix))
_font_size, _font = map(unchecked, (raw.FPDFText_GetFontSize, raw.FPDFText_GetFontInfo))

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|bx\d|cmb\d|-bd|[.-]bi?\b", re.IGNORECASE)


class Typeface:
    def __init__(self, page: pypdfium2.PdfTextPage, frame: Frame) -> None:
        self._source, self._page, self._frame = page, page.raw, frame
        self._x, self._y, self._matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        self._to_x, self._to_y, self._to_matrix = map(ctypes.byref, (self._x, self._y, self._matrix))
        self._name, self._room = ctypes.create_string_buffer(256), ctypes.c_ulong(256)
        self._known: dict[float, tuple[float, float]] = {}
        self._bold: dict[bytes, bool] = {}

    def place(self, index: int, bottom: float, height: float, is_level: bool) -> tuple[float, float, bool]:
        """Its baseline, its size, and whether it is upright. Level pieces of one height are set alike."""
        if is_level and height in self._known:
            depth, size = self._known[height]
            return bottom - depth, size, True
        base, size, is_upright = self.measure(index, height)
        if is_level and is_upright:
            self._known[height] = bottom - base, size
        return base, size, is_upright

    def measure(self, index: int, height: float) -> tuple[float, float, bool]:
        _origin(self._page, index, self._to_x, self._to_y)
        _matrix(self._page, index, self._to_matrix)
        matrix, size = self._matrix, _font_size(self._page, index)
        across = complex(matrix.a, matrix.b)
        direction = across * size * self._frame.turn
        size = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / (abs(across) or 1)
        if not height / 4 < size < 1000:  # a font of bitmaps has its own scale
            size = height
        base = self._frame.point(complex(self._x.value, self._y.value)).imag
        return base, max(size, 1.0), abs(direction.imag) <= 0.2 * direction.real

    def is_bold(self, index: int) -> bool:
        self._name.value = b""
        _font(self._page, index, self._name, self._room, None)
        if (name := self._name.value) not in self._bold:
            self._bold[name] = bool(_BOLD.search(name))
        return self._bold[name]

    def is_superior(self, index: int) -> bool:
        """Some fonts have raised digits of their own, which are set like any other. Only their ink shows it."""
        base, size, _ = self.measure(index, 0.0)
        return self._frame.box(*self._source.get_charbox(index))[3] < base - 0.2 * size
