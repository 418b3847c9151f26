"""Boxes to tick that are merely drawn on the page, and whether each has a mark."""

from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from rasor._formats.parts import TICKED, UNTICKED
from rasor._formats.pdf.characters import Characters
from rasor._formats.pdf.frame import Frame, middles_within
from rasor._formats.pdf.objects import Objects, fill_colours, is_filled_and_stroked, is_slanted, segment_count, steps_of

_SMALLEST, _LARGEST = 6.5, 20.0  # points
_MOST_BOXES, _MOST_SEGMENTS = 500, 40
_TICKS = list(map(ord, "xX×✓✔✕✖✗✘√●•■\uf0fb\uf0fc"))  # the last two are those of Wingdings
_DARK = 140  # of 255


class Tick(NamedTuple):
    corners: list[float]  # in the PDF's coordinates
    is_ticked: bool


class _Shape(NamedTuple):
    is_a_frame: bool
    is_round: bool
    is_crossed: bool  # by slanted lines of its own
    is_dark: bool  # filled so
    is_stroked: bool


def with_printed_boxes_ticked(
    characters: Characters, letters: np.ndarray, added: np.ndarray
) -> tuple[Characters, np.ndarray]:
    """An empty box of a font, with a mark put on it, becomes a ticked one. With which characters are such marks."""
    codes, is_mark = characters.codes[characters.indexes], np.zeros(len(letters), bool)
    for at in np.flatnonzero((codes == ord(UNTICKED)) | (codes == ord("□")))[:_MOST_BOXES].tolist():
        is_mark |= (is_own := middles_within(letters, *letters[at]) & np.isin(codes, _TICKS))
        if is_own.any() or middles_within(added, *letters[at]).any():
            characters = characters._replace(codes=characters.codes.copy())
            characters.codes[characters.indexes[at]] = ord(TICKED)
    return characters, is_mark


def drawn_ticks(
    objects: Objects, characters: Characters, letters: np.ndarray, added: np.ndarray, frame: Frame
) -> tuple[list[Tick], np.ndarray]:
    """And which characters are their marks. `letters` are the characters' boxes, and `added` those of annotations."""
    corners = objects.corners[objects.paths]
    sizes = corners[:, 2:] - corners[:, :2]
    longer, shorter = np.maximum(*sizes.T), np.minimum(*sizes.T)
    is_mark = np.zeros(len(letters), bool)
    squares = np.flatnonzero((shorter >= _SMALLEST) & (longer <= _LARGEST) & (shorter > 0.8 * longer))
    if not 0 < len(squares) <= _MOST_BOXES:
        return [], is_mark
    paths, boxes = objects.pick(objects.paths), frame.boxes(corners)
    frames = {at: shape for at in squares.tolist() if (shape := _shape(paths[at])).is_a_frame}
    found: list[tuple[int, bool, np.ndarray]] = []
    outer = boxes[list(frames)]
    for at, shape in frames.items():
        left, top, right, bottom = sides = boxes[at].tolist()
        size, written = right - left, np.flatnonzero(middles_within(letters, *sides))
        is_same = middles_within(outer, *sides)
        is_in_a_grid = (middles_within(outer, left - 0.55 * size, top, right + 0.55 * size, bottom) & ~is_same).any()
        is_an_echo = any(is_same[list(frames).index(earlier)] for earlier, *_ in found[-2:])
        if is_in_a_grid or is_an_echo or not np.isin(characters.codes[characters.indexes[written]], _TICKS).all():
            continue
        inside = np.flatnonzero(middles_within(boxes, *sides) & (shorter > 0.2 * size) & (longer < 2 * size))
        marks = {other: _shape(paths[other]) for other in inside[:9].tolist() if other != at}
        if any(
            mark.is_dark and shorter[other] > 0.75 * size and segment_count(paths[other]) < 6
            for other, mark in marks.items()
        ):
            frames[at] = shape._replace(is_dark=True)
        is_drawn_on = any(mark.is_dark or (mark.is_stroked and not mark.is_a_frame) for mark in marks.values())
        is_drawn_on |= bool(middles_within(added, *sides).any())
        found.append((at, bool(len(written)) or shape.is_crossed or shape.is_dark or is_drawn_on, written))

    ticks = []
    for is_round in (False, True):
        alike = [each for each in found if frames[each[0]].is_round == is_round]
        states = {is_ticked for _, is_ticked, _ in alike}
        for at, is_ticked, written in alike:
            left, top, right, bottom = boxes[at].tolist()
            is_labelled = middles_within(letters, right, top, right + 3 * (right - left), bottom).any()
            # Rings and filled squares are also bullets and the keys of charts, unless some differ from others.
            if len(states) == 2 or not (is_round or frames[at].is_dark or not (is_labelled or is_ticked)):
                ticks.append(Tick(corners[at].tolist(), is_ticked))
                is_mark[written] = True
    return ticks, is_mark


def _shape(path: Any) -> _Shape:
    is_filled, is_stroked = is_filled_and_stroked(path)
    outlines: list[list[complex]] = []
    curves = 0
    for kind, point in steps_of(path, min(segment_count(path), _MOST_SEGMENTS)):
        if not outlines or kind == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        curves += kind == raw.FPDF_SEGMENT_BEZIERTO and len(outlines) == 1
        outlines[-1].append(point)
    slants = [any(map(is_slanted, np.diff(outline).tolist())) for outline in outlines]
    is_closed = bool(outlines) and len(outlines[0]) > 4 and abs(outlines[0][0] - outlines[0][-1]) < 0.01
    is_hollow = is_closed and len(outlines) == 2 and not any(slants)  # a square with a smaller one cut out
    is_a_frame = is_closed and ((is_stroked and (curves >= 12 or not slants[0])) or is_hollow)
    is_round = curves >= 12 and len(outlines[0]) < 16  # rounded corners have lines between them
    *colour, opacity = fill_colours([path])[0].tolist()
    is_dark = is_filled and not is_hollow and min(colour) < _DARK < opacity
    return _Shape(is_a_frame, is_round, any(slants[1:]), is_dark, is_stroked)
