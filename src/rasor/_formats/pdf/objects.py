"""What a page draws: texts, paths and pictures, in order, with those in groups brought to the top."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.calls import fours, unchecked

_object, _kind, _bounds = map(unchecked, (raw.FPDFPage_GetObject, raw.FPDFPageObj_GetType, raw.FPDFPageObj_GetBounds))
_inner_object, _draw_mode = map(unchecked, (raw.FPDFFormObj_GetObject, raw.FPDFPath_GetDrawMode))
_point, _segment_kind = map(unchecked, (raw.FPDFPathSegment_GetPoint, raw.FPDFPathSegment_GetType))
_fill, _text_mode = map(unchecked, (raw.FPDFPageObj_GetFillColor, raw.FPDFTextObj_GetTextRenderMode))
_segment = unchecked(raw.FPDFPath_GetPathSegment)
segment_count = unchecked(raw.FPDFPath_CountSegments)

_DEEPEST = 8  # groups within groups
_point_written, _modes_written = (ctypes.c_float * 2)(), (ctypes.c_int * 2)()
_to_point, _to_modes = ([ctypes.byref(pair, at) for at in (0, 4)] for pair in (_point_written, _modes_written))

Matrix: TypeAlias = pypdfium2.PdfMatrix | None


class Group(NamedTuple):
    """What PDF calls a form."""

    handle: Any
    matrix: Matrix  # from its holder's coordinates to the page's
    members: slice


class Objects:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.handles: list[Any] = []
        self.matrices: list[Matrix] = []
        self.groups: list[Group] = []
        self._kinds: list[int] = []
        self._corners = [np.zeros((0, 4))]
        self._add(list(map(_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page)))), None, 0)
        self.corners, self.kinds = np.concatenate(self._corners), np.array(self._kinds)
        self.texts, self.paths, self.pictures = (
            np.flatnonzero(self.kinds == kind)
            for kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)
        )
        modes = self.modes = np.fromiter(map(_text_mode, self.pick(self.texts)), int, len(self.texts))
        self.is_unpainted = (modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE) | (modes == raw.FPDF_TEXTRENDERMODE_CLIP)

    def pick(self, numbers: np.ndarray) -> list[Any]:
        return list(map(self.handles.__getitem__, numbers.tolist()))

    def _add(self, handles: list[Any], matrix: Matrix, depth: int) -> None:
        kinds, start = list(map(_kind, handles)), 0
        corners = transformed(fours(_bounds, np.float32, handles), matrix)
        has_groups = raw.FPDF_PAGEOBJ_FORM in kinds and depth < _DEEPEST
        groups = [at for at, kind in enumerate(kinds) if kind == raw.FPDF_PAGEOBJ_FORM] if has_groups else []
        for end in [*groups, len(handles)]:
            self.handles += handles[start:end]
            self.matrices += [matrix] * (end - start)
            self._kinds += kinds[start:end]
            self._corners.append(corners[start:end])
            if end < len(handles):
                first, group = len(self.handles), handles[end]
                self._add(members_of(group), matrix_of(group, matrix), depth + 1)
                self.groups.append(Group(group, matrix, slice(first, len(self.handles))))
            start = end + 1


def members_of(group: Any) -> list[Any]:
    return list(map(_inner_object, repeat(group), range(raw.FPDFFormObj_CountObjects(group))))


def matrix_of(handle: Any, outer: Matrix) -> pypdfium2.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
    matrix = pypdfium2.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def transformed(corners: np.ndarray, matrix: Matrix) -> np.ndarray:
    """The boxes around these boxes, after the matrix has moved them."""
    if not matrix:
        return corners
    x, y = corners[:, [0, 0, 2, 2]], corners[:, [1, 3, 1, 3]]
    x, y = matrix.a * x + matrix.c * y + matrix.e, matrix.b * x + matrix.d * y + matrix.f
    return np.nan_to_num(np.column_stack([x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)]))


def fill_colours(handles: list[Any]) -> np.ndarray:
    """`[handles, 4]`: red, green, blue and opacity, to 255."""
    return fours(_fill, np.uint32, handles)


def is_filled_and_stroked(path: Any) -> tuple[bool, bool]:
    _draw_mode(path, *_to_modes)
    return bool(_modes_written[0]), bool(_modes_written[1])


def point_of(segment: Any) -> complex:
    _point(segment, *_to_point)
    return complex(_point_written[0], _point_written[1])


def steps_of(path: Any, count: int) -> Iterator[tuple[int, complex]]:
    """The first segments of a path: each one's kind, and the point where it ends, in the path's own coordinates."""
    for segment in map(_segment, repeat(path), range(count)):
        yield _segment_kind(segment), point_of(segment)


def is_slanted(step: complex) -> bool:
    return min(abs(step.real), abs(step.imag)) > 0.01 * abs(step)
