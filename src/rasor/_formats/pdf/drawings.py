"""The lines and pictures on a page."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import pypdfium2
from pypdfium2 import raw

from rasor._formats.page import Page, Rule
from rasor._formats.pdf.frame import Frame, unchecked

_object, _kind, _bounds = map(unchecked, (raw.FPDFPage_GetObject, raw.FPDFPageObj_GetType, raw.FPDFPageObj_GetBounds))
_segments, _segment = map(unchecked, (raw.FPDFPath_CountSegments, raw.FPDFPath_GetPathSegment))
_point, _segment_kind = map(unchecked, (raw.FPDFPathSegment_GetPoint, raw.FPDFPathSegment_GetType))
_inner_object, _draw_mode = map(unchecked, (raw.FPDFFormObj_GetObject, raw.FPDFPath_GetDrawMode))

_THICKEST_RULE, _SMALLEST_CELL = 4.0, 7.0  # points
_MOST_STEPS = 6000  # paths and their segments that are looked at on one page; a table has fewer
_DEEPEST = 8  # drawings within drawings
_MOSTLY = 0.5  # of the page's area
_MARGIN = 0.12  # of its height
_LONGEST_STAMP = 200  # characters, away from the margins
_OUTLINED_TEXT = 100  # segments, at least


class Drawings:
    def __init__(self, page: pypdfium2.PdfPage, frame: Frame) -> None:
        self.level_rules: list[Rule] = []
        self.upright_rules: list[Rule] = []
        self._frame, self._steps, self._segments, self._picture_area = frame, 0, 0, 0.0
        self._texts: list[Any] = []
        self._texts_under_pictures = 0
        self._edges = (ctypes.c_float * 4)()
        self._to_edges = [ctypes.byref(self._edges, offset) for offset in range(0, 16, 4)]
        self._walk(map(_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page))), None, 0)

    def look_scanned(self, page: Page) -> bool:
        """It is a picture with at most a typed stamp. A scan's text layer is invisible, or lies under the picture."""
        if not any(page.texts()):
            return self._picture_area > 0 or self._segments > _OUTLINED_TEXT
        if self._picture_area < _MOSTLY * self._frame.width * self._frame.height:
            return False
        typed = sum(len(run.text) for run in page.runs if _MARGIN < run.base / page.height < 1 - _MARGIN)
        has_layer = (typed and self._texts_under_pictures == len(self._texts)) or any(
            raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE for text in self._texts
        )
        return typed <= _LONGEST_STAMP and not has_layer

    def _walk(self, objects: Iterator[Any], matrix: pypdfium2.PdfMatrix | None, depth: int) -> None:
        for each in objects:
            kind = _kind(each)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts.append(each)
            elif kind == raw.FPDF_PAGEOBJ_PATH and self._steps < _MOST_STEPS:
                self._path(each, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                left, top, right, bottom = self._box(each, matrix)
                area = (right - left) * (bottom - top)
                self._picture_area += area
                if area > _MOSTLY * self._frame.width * self._frame.height:
                    self._texts_under_pictures = len(self._texts)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
                inner = map(_inner_object, repeat(each), range(raw.FPDFFormObj_CountObjects(each)))
                self._walk(inner, _matrix(each, matrix), depth + 1)

    def _box(self, each: Any, matrix: pypdfium2.PdfMatrix | None) -> tuple[float, float, float, float]:
        _bounds(each, *self._to_edges)
        return self._frame.box(*(matrix.on_rect(*self._edges) if matrix else self._edges))

    def _path(self, path: Any, matrix: pypdfium2.PdfMatrix | None) -> None:
        count = _segments(path)
        self._steps += 1
        self._segments += count
        left, top, right, bottom = self._box(path, matrix)
        if self._rule(left, top, right, bottom) or count < 4 or min(right - left, bottom - top) < _SMALLEST_CELL:
            return
        _draw_mode(path, self._to_edges[0], ctypes.byref(stroke := ctypes.c_int()))
        if count < 6 and not stroke:  # a cell's shading has no edges to go by
            return
        for points in self._outlines(path, count, matrix):
            for corners in pairwise(points) if stroke else [points]:
                xs, ys = [point.real for point in corners], [point.imag for point in corners]
                self._rule(min(xs), min(ys), max(xs), max(ys))

    def _outlines(self, path: Any, count: int, outer: pypdfium2.PdfMatrix | None) -> list[list[complex]]:
        """The path's stretches of lines. A slanted or curved one shows that it is a drawing."""
        outlines: list[list[complex]] = []
        for segment in map(_segment, repeat(path), range(min(count, _MOST_STEPS - self._steps))):
            self._steps += 1
            _point(segment, *self._to_edges[:2])
            point = complex(*self._edges[:2])
            if not outlines or _segment_kind(segment) == raw.FPDF_SEGMENT_MOVETO:
                outlines.append([])
            elif min(abs((step := point - outlines[-1][-1]).real), abs(step.imag)) > 0.01 * abs(step):
                return []
            outlines[-1].append(point)
        matrix = _matrix(path, outer)
        return [[self._frame.point(complex(*matrix.on_point(at.real, at.imag))) for at in each] for each in outlines]

    def _rule(self, left: float, top: float, right: float, bottom: float) -> bool:
        width, height = right - left, bottom - top
        if height <= _THICKEST_RULE < width:
            self.level_rules.append(Rule((top + bottom) / 2, left, right))
        elif width <= _THICKEST_RULE < height:
            self.upright_rules.append(Rule((left + right) / 2, top, bottom))
        return min(width, height) <= _THICKEST_RULE


def _matrix(each: Any, outer: pypdfium2.PdfMatrix | None) -> pypdfium2.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(each, own := raw.FS_MATRIX())
    matrix = pypdfium2.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix
