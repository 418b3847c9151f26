"""The lines and pictures on a page."""

from itertools import pairwise
from typing import Any

import numpy as np
from pypdfium2 import raw

from rasor._formats.page import Page, Rule
from rasor._formats.pdf.frame import Frame
from rasor._formats.pdf.objects import (
    Matrix,
    Objects,
    is_filled_and_stroked,
    is_slanted,
    matrix_of,
    segment_count,
    steps_of,
)

THICKEST_RULE, _SMALLEST_CELL = 4.0, 7.0  # points
MOSTLY = 0.5  # of the page's area
_STRIP = 0.1  # of it; some scanners divide their picture
_MOST_STEPS = 6000  # paths, and segments, that are looked at on one page; a table has fewer
_MARGIN = 0.12  # of its height
_LONGEST_STAMP = 200  # characters, away from the margins
_OUTLINED_TEXT = 100  # segments, at least


def rules_of(objects: Objects, frame: Frame) -> tuple[list[Rule], list[Rule]]:
    """The level ones and the upright ones."""
    paths = objects.paths[:_MOST_STEPS]
    boxes = frame.boxes(objects.corners[paths])
    is_large = np.minimum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]) >= _SMALLEST_CELL
    edges, steps_left = boxes[~is_large].tolist(), _MOST_STEPS
    for number in paths[is_large].tolist():
        path = objects.handles[number]
        count, (_, is_stroked) = segment_count(path), is_filled_and_stroked(path)
        if count < (4 if is_stroked else 6):  # a cell's shading has no edges to go by
            continue
        outlines, steps = _outlines(path, min(count, steps_left), objects.matrices[number], frame)
        steps_left -= steps
        for points in outlines:
            for corners in pairwise(points) if is_stroked else [points]:
                xs, ys = [point.real for point in corners], [point.imag for point in corners]
                edges.append((min(xs), min(ys), max(xs), max(ys)))
    levels, uprights = [], []
    for left, top, right, bottom in edges:
        if bottom - top <= THICKEST_RULE < right - left:
            levels.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= THICKEST_RULE < bottom - top:
            uprights.append(Rule((left + right) / 2, top, bottom))
    return levels, uprights


def _outlines(path: Any, count: int, outer: Matrix, frame: Frame) -> tuple[list[list[complex]], int]:
    """The path's stretches of lines, and the segments looked at. A slanted or curved one shows that it is a drawing."""
    outlines: list[list[complex]] = []
    for steps, (kind, point) in enumerate(steps_of(path, count), 1):
        if not outlines or kind == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        elif is_slanted(point - outlines[-1][-1]):
            return [], steps
        outlines[-1].append(point)
    matrix = matrix_of(path, outer)
    return [[frame.point(complex(*matrix.on_point(at.real, at.imag))) for at in each] for each in outlines], count


def picture_shares(objects: Objects, frame: Frame) -> np.ndarray:
    """Of the page's area."""
    left, bottom, right, top = objects.corners[objects.pictures].T
    return (right - left) * (top - bottom) / (frame.width * frame.height)


def looks_scanned(page: Page, objects: Objects, frame: Frame) -> bool:
    """It is a picture with at most a typed stamp. A scan's text layer is invisible, or lies under the picture."""
    shares = picture_shares(objects, frame)
    if not (page.runs or any(page.texts())):
        return bool(shares.any()) or sum(map(segment_count, objects.pick(objects.paths[:_MOST_STEPS]))) > _OUTLINED_TEXT
    if shares.sum() < MOSTLY:
        return False
    typed = sum(len(run.text) for run in page.runs if _MARGIN < run.base / page.height < 1 - _MARGIN)
    is_beneath = typed and np.all(objects.texts < objects.pictures[shares > _STRIP].max(initial=-1))
    return typed <= _LONGEST_STAMP and not (is_beneath or objects.is_unpainted.any())
