"""A part of a page, drawn as a viewer draws it."""

from contextlib import closing

import numpy as np
import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.frame import Frame

_SCALE, _MOST_PIXELS = 2.0, 4_000_000
_FAINTEST = 16  # of 255: a smaller difference is not seen


class View:
    def __init__(self, page: pypdfium2.PdfPage, frame: Frame, boxes: np.ndarray) -> None:
        """It takes in these boxes of the page as it is shown."""
        self._page, self._frame = page, frame
        size = [frame.width, frame.height]
        low, high = np.clip(boxes[:, :2].min(axis=0), 0, size), np.clip(boxes[:, 2:].max(axis=0), 0, size)
        self._scale = min(_SCALE, (_MOST_PIXELS / np.prod(high - low + 1)) ** 0.5, 30_000 / max(size))
        self._corner = np.floor(low * self._scale).astype(int)
        self._size = np.ceil(high * self._scale).astype(int) - self._corner + 1

    def draw(self) -> np.ndarray:
        """`[down, across, colours]`"""
        (left, top), (width, height) = self._corner.tolist(), self._size.tolist()
        whole = round(self._frame.width * self._scale), round(self._frame.height * self._scale)
        with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            raw.FPDF_RenderPageBitmap(bitmap, self._page, -left, -top, *whole, 0, raw.FPDF_ANNOT)
            return bitmap.to_numpy().copy()

    def windows(self, boxes: np.ndarray) -> list[tuple[slice, slice]]:
        """Where these boxes are in what is drawn."""
        places = boxes * self._scale - np.tile(self._corner, 2)
        edges = np.c_[np.floor(places[:, :2]), np.floor(places[:, 2:]) + 1].clip(0, 1e6).astype(int)
        return [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in edges.tolist()]


def differences(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.maximum(one, other) - np.minimum(one, other) > _FAINTEST


def shows_writing(pixels: np.ndarray) -> bool:
    """A plain ground varies in no direction, and a ruled line in only one."""
    return bool(pixels.size) and all(np.ptp(pixels, axis=axis).max() > 2 * _FAINTEST for axis in (0, 1))
