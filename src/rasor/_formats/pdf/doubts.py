"""Which texts of a page might not be seen. Drawing the page tells for sure, and is too slow to do for all of them."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from rasor._formats.pdf.calls import unchecked
from rasor._formats.pdf.drawings import MOSTLY, picture_shares
from rasor._formats.pdf.frame import Frame
from rasor._formats.pdf.objects import Matrix, Objects, fill_colours, is_filled_and_stroked, point_of, transformed

_clip, _clip_count = map(unchecked, (raw.FPDFPageObj_GetClipPath, raw.FPDFClipPath_CountPaths))
_clip_length, _clip_segment = map(unchecked, (raw.FPDFClipPath_CountPathSegments, raw.FPDFClipPath_GetPathSegment))
_mark_count, _mark = map(unchecked, (raw.FPDFPageObj_CountMarks, raw.FPDFPageObj_GetMark))
_mark_name = unchecked(raw.FPDFPageObjMark_GetName)

_ALIKE = 40  # of 255, between colours
_NEARLY_ALL = 0.9
_THINNEST_COVER = 3.0  # points
_MOST_COVERS, _MOST_CLIP_SEGMENTS, _PAIRS_AT_ONCE = 5000, 64, 1_000_000
_LAYER = "OC\0".encode("utf-16-le")
_name, _name_length = ctypes.create_string_buffer(len(_LAYER)), ctypes.c_ulong()


class Doubts(NamedTuple):
    blank: np.ndarray  # the numbers of the texts that are white or unpainted, on bare paper
    doubted: np.ndarray  # and of those that only drawing can settle
    is_layer: np.ndarray  # each of the latter may be a scan's text, which counts where the scan shows writing


def doubts_of(objects: Objects, frame: Frame, annotations: np.ndarray, groups_have_layers: bool) -> Doubts:
    texts, handles = objects.texts, objects.pick(objects.texts)
    corners, colours = objects.corners[texts], fill_colours(handles)
    is_doubted = np.zeros(len(objects.handles), bool)
    is_doubted[texts] = _is_faint(colours) | objects.is_unpainted
    for marked in np.flatnonzero(list(map(_mark_count, handles))).tolist():
        is_doubted[texts[marked]] |= _is_in_a_layer(handles[marked])
    clipped = texts[np.fromiter(map(_clip_count, map(_clip, handles)), int, len(handles)) > 0]
    is_doubted[clipped] |= _is_outside(
        objects.corners[clipped], [_window(objects.handles[at], objects.matrices[at]) for at in clipped.tolist()]
    )
    for handle, matrix, members in objects.groups:
        is_doubted[members] |= groups_have_layers or _is_in_a_layer(handle) or _is_faint(fill_colours([handle]))[0]
        is_doubted[members] |= _is_outside(objects.corners[members], [_window(handle, matrix)])
    is_doubted, is_layer = is_doubted[texts], objects.is_unpainted | (colours[:, 3] == 0)
    is_white = (colours[:, :3].min(axis=1) == 255) & (objects.modes == raw.FPDF_TEXTRENDERMODE_FILL)
    is_blank = objects.is_unpainted | is_white

    is_pictured, is_beneath = np.zeros((2, len(texts)), bool)
    shares = picture_shares(objects, frame)
    for at, pictures in _overlaps(corners, objects.corners[objects.pictures[:_MOST_COVERS]]):
        is_over = objects.pictures[pictures] > texts[at]
        is_pictured[at] = is_beneath[at[is_over]] = is_layer[at[is_over & (shares[pictures] > MOSTLY)]] = True
    is_doubted |= is_beneath
    if (is_layer | is_beneath).mean() > _NEARLY_ALL:
        is_layer |= is_beneath
        if shares.sum() > MOSTLY:  # surely a scan, which would be slow to draw
            is_doubted &= ~(is_layer & is_pictured)
    if (is_blank := is_blank & ~is_pictured).any():
        sizes = objects.corners[objects.paths, 2:] - objects.corners[objects.paths, :2]
        strips = objects.paths[sizes.min(axis=1) <= _THINNEST_COVER][:_MOST_COVERS]  # a gradient may be made of them
        for at, _ in _overlaps(corners, objects.corners[strips]):
            is_blank[at] = False

    fills = _fills(objects)
    grounds = fill_colours(objects.pick(fills))
    for at, covers in _overlaps(corners, objects.corners[fills]):
        is_blank[at] = False
        is_alike = abs(colours[at, :3] - grounds[covers, :3]).max(axis=1) < _ALIKE
        is_doubted[at[(fills[covers] > texts[at]) | is_alike]] = True
    for at, _ in _overlaps(corners, annotations):
        is_doubted[at] = True
    is_doubted &= ~is_blank
    return Doubts(texts[is_blank], texts[is_doubted], is_layer[is_doubted])


def _is_faint(colours: np.ndarray) -> np.ndarray:
    """On white."""
    return (255 - colours[:, :3].min(axis=1)) * colours[:, 3] / 255 < _ALIKE


def _is_in_a_layer(handle: Any) -> bool:
    for number in range(_mark_count(handle)):
        _mark_name(_mark(handle, number), _name, len(_LAYER), ctypes.byref(_name_length))
        if _name_length.value == len(_LAYER) and _name.raw == _LAYER:
            return True
    return False


def _window(handle: Any, matrix: Matrix) -> list[float]:
    """The box that the object is clipped to."""
    clip, window = _clip(handle), [-1e9, -1e9, 1e9, 1e9]
    for path in range(_clip_count(clip)):
        if 0 < (count := _clip_length(clip, path)) <= _MOST_CLIP_SEGMENTS:
            points = [point_of(_clip_segment(clip, path, number)) for number in range(count)]
            xs, ys = [point.real for point in points], [point.imag for point in points]
            window = [*map(max, window[:2], (min(xs), min(ys))), *map(min, window[2:], (max(xs), max(ys)))]
    is_empty = window[0] >= window[2] or window[1] >= window[3]
    return transformed(np.array([window]), matrix)[0].tolist() if matrix and not is_empty else window


def _is_outside(corners: np.ndarray, windows: list[list[float]]) -> np.ndarray:
    """Nearly all of each. A text that merely overflows its cell is read to its end."""
    clips = np.reshape(windows, (-1, 4))
    inside = np.minimum(corners[:, 2:], clips[:, 2:]) - np.maximum(corners[:, :2], clips[:, :2])
    return (inside < 0.1 * (corners[:, 2:] - corners[:, :2])).any(axis=1)


def _fills(objects: Objects) -> np.ndarray:
    """The paths and shadings that could hide a letter, the last ones first."""
    left, bottom, right, top = objects.corners.T
    is_wide = np.minimum(right - left, top - bottom) > _THINNEST_COVER
    is_area = (objects.kinds == raw.FPDF_PAGEOBJ_PATH) | (objects.kinds == raw.FPDF_PAGEOBJ_SHADING)
    numbers = np.flatnonzero(is_wide & is_area)[::-1][:_MOST_COVERS]
    return numbers[np.fromiter(map(_paints_an_area, objects.pick(numbers)), bool, len(numbers))]


def _paints_an_area(handle: Any) -> bool:
    if raw.FPDFPageObj_GetType(handle) == raw.FPDF_PAGEOBJ_SHADING or is_filled_and_stroked(handle)[0]:
        return True
    raw.FPDFPageObj_GetStrokeWidth(handle, width := ctypes.c_float())
    return width.value > 2 * _THINNEST_COVER


def _overlaps(texts: np.ndarray, covers: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """In batches, the pairs of a text and a cover that takes in the text's middle line somewhere."""
    if not len(covers):
        return []
    insets = np.minimum(texts[:, 2] - texts[:, 0], texts[:, 3] - texts[:, 1])[:, None] * [0.5, 0.5, -0.5, -0.5]
    left, bottom, right, top = (texts + insets).T[:, :, None]
    batches, step = [], _PAIRS_AT_ONCE // len(texts) + 1
    for start in range(0, len(covers), step):
        low_x, low_y, high_x, high_y = covers[start : start + step].T
        at, cover = np.nonzero((left < high_x) & (low_x < right) & (bottom < high_y) & (low_y < top))
        batches.append((at, cover + start))
    return batches
