"""The characters that a person sees on a page.

Text can be hidden in many ways, and one test finds them all: the page looks the same without it.
"""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.calls import fours, unchecked
from rasor._formats.pdf.characters import Characters
from rasor._formats.pdf.doubts import doubts_of
from rasor._formats.pdf.frame import Frame, middles_within
from rasor._formats.pdf.objects import Objects, matrix_of
from rasor._formats.pdf.pixels import View, differences, shows_writing

_owner, _ink_box = map(unchecked, (raw.FPDFText_GetTextObject, raw.FPDFText_GetCharBox))

_WORD = re.compile(r"[^\W_]+(?:[.,][^\W_]+)*|\S")
_SMALLEST = 1.2  # points
_MOST_DRAWINGS = 4  # of a page, with different texts left out
_MOST_COPIES = 4  # of a text, one over the other
_GRID = 500  # squares along a page's longer side
_NUDGE = 0.075  # in letter sizes; PDFium takes equal characters within 0.07 for one


def seen_characters(
    source: pypdfium2.PdfTextPage, objects: Objects, frame: Frame, annotations: np.ndarray, groups_have_layers: bool
) -> Characters:
    """`frame` is that of the page as it is shown. `annotations` are the corners of those that may cover text."""
    if not len(objects.texts):
        return _on_the_page(source, frame)
    blank, doubted, is_layer = doubts_of(objects, frame, annotations, groups_have_layers)
    characters = _on_the_page(_without(objects.pick(blank), source) if len(blank) else source, frame)
    if not len(doubted):
        return characters
    handles, partly_hidden = objects.pick(doubted), set[int]()
    for _ in range(_MOST_COPIES):
        owners = _owners(characters, handles, frame.boxes(objects.corners[doubted]), frame)
        is_hidden = _hidden(characters, owners, objects, doubted, is_layer, frame)
        hidden, shown = set(owners[is_hidden].tolist()), set(owners[~is_hidden].tolist())
        if hidden <= partly_hidden:
            break
        # PDFium drops characters that repeat those beneath them, and here they are the ones that are seen.
        partly_hidden |= hidden & shown
        for number in partly_hidden:
            _nudge(handles[number], _NUDGE)
        source = _without([handles[number] for number in hidden - shown], characters.source)
        characters, is_hidden = _on_the_page(source, frame), np.zeros(0, bool)
        for number in partly_hidden:
            _nudge(handles[number], -_NUDGE)
    return characters.without(is_hidden)


def _without(texts: list[Any], source: pypdfium2.PdfTextPage) -> pypdfium2.PdfTextPage:
    """They are moved away too, or PDFium would go on dropping a text that repeats one of them."""
    for text in texts:
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 1e6, 1e6)
        raw.FPDFPageObj_SetIsActive(text, False)
    return source.page.get_textpage()


def _on_the_page(source: pypdfium2.PdfTextPage, frame: Frame) -> Characters:
    """Those that are on it, and are large enough to be read."""
    characters = Characters.of(source)
    boxes = frame.boxes(characters.corners)
    size = np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    is_out = ((size > 0) & (size < _SMALLEST)) | ~middles_within(boxes, 0, 0, frame.width, frame.height)
    if is_out.any():  # a word over the edge stays whole
        is_far = (abs(np.diff(boxes, axis=0)) > 2 * size[1:, None]).any(axis=1)
        words = np.r_[0, (np.diff(characters.indexes) > 1) | is_far].cumsum()
        is_out &= ~np.isin(words, words[~is_out])
    return characters.without(is_out)


def _owners(characters: Characters, handles: list[Any], boxes: np.ndarray, frame: Frame) -> np.ndarray:
    """Which of these texts each character belongs to, or else -1."""
    numbers = {bytes(handle): number for number, handle in enumerate(handles)}
    own = frame.boxes(characters.corners)
    near = np.flatnonzero(((own[:, :2] <= boxes[:, 2:].max(0)) & (boxes[:, :2].min(0) <= own[:, 2:])).all(axis=1))
    owners, source = np.full(len(own), -1), characters.source.raw
    owners[near] = [numbers.get(bytes(_owner(source, index)), -1) for index in characters.indexes[near].tolist()]
    return owners


def _hidden(
    characters: Characters,
    owners: np.ndarray,
    objects: Objects,
    doubted: np.ndarray,
    is_layer: np.ndarray,
    frame: Frame,
) -> np.ndarray:
    is_hidden = np.zeros(len(owners), bool)
    if not len(tested := np.flatnonzero(owners >= 0)):
        return is_hidden
    indexes, owners = characters.indexes[tested], owners[tested]
    corners = fours(_ink_box, np.float64, indexes.tolist(), of=characters.source.raw)
    inks = frame.boxes(np.ascontiguousarray(corners[:, [0, 2, 1, 3]]))
    # Of a letter that has no shape in any font at hand, drawing tells nothing.
    is_seen = (inks[:, 2:] - inks[:, :2]).min(axis=1) < 0.02
    is_seen &= ~is_layer[owners]
    view = View(characters.source.page, frame, inks)
    whole, windows = view.draw(), view.windows(_cores(inks, characters.codes[indexes]))
    for batch in _apart(np.unique(owners), frame.boxes(objects.corners[doubted]), frame):
        with _left_out(objects.pick(doubted[batch])):
            changes = differences(whole, view.draw())
        for at in np.flatnonzero(np.isin(owners, batch)).tolist():
            is_seen[at] |= changes[windows[at]].any()
    if len(unsure := np.flatnonzero(is_layer[owners] & ~is_seen)):
        places = frame.boxes(characters.corners[tested[unsure]])
        view = View(characters.source.page, frame, places)
        with _left_out(objects.pick(objects.texts)):
            ground = view.draw()
        is_seen[unsure] = [shows_writing(ground[window]) for window in view.windows(places)]
    is_hidden[tested] = _by_the_word(characters, indexes, owners, is_seen, is_layer)
    return is_hidden


def _cores(inks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Without the tips of letters and digits, which may peep out from under a cover."""
    sizes = inks[:, 2:] - inks[:, :2]
    is_a_letter = np.array([chr(code).isalnum() for code in codes.tolist()])
    tips = 0.2 * sizes * (sizes == sizes.max(axis=1, keepdims=True)) * is_a_letter[:, None]
    return inks + np.c_[tips, -tips]


def _by_the_word(
    characters: Characters, indexes: np.ndarray, owners: np.ndarray, is_seen: np.ndarray, is_layer: np.ndarray
) -> np.ndarray:
    """Which are hidden. A word or a number goes whole or stays whole, since a part of one would be a wrong value."""
    is_hidden = np.zeros(len(indexes), bool)
    if is_seen.all():
        return is_hidden
    edges = np.flatnonzero((np.diff(indexes) > 1) | (np.diff(owners) != 0)) + 1
    text = characters.text
    for stretch in np.split(np.arange(len(indexes)), edges):
        if is_layer[owners[stretch[0]]]:  # its letters lie only roughly on the scan's
            is_hidden[stretch] = is_seen[stretch].mean() < 0.25
            continue
        start = indexes[stretch[0]]
        for word in _WORD.finditer(text[start : start + len(stretch)]):
            letters = stretch[word.start() : word.end()]
            is_hidden[letters] = is_seen[letters].mean() < 0.4
    return is_hidden


def _apart(numbers: np.ndarray, boxes: np.ndarray, frame: Frame) -> list[list[int]]:
    """In batches whose texts do not lie on each other, so that a change in the drawing has one cause."""
    taken = np.zeros((_MOST_DRAWINGS, _GRID + 1, _GRID + 1), bool)
    own = boxes[numbers] * _GRID / max(frame.width, frame.height)
    own += (own[:, 2:] - own[:, :2]).min(axis=1, keepdims=True) * [0.25, 0.25, -0.25, -0.25]
    batches: list[list[int]] = [[] for _ in taken]
    for number, (left, top, right, bottom) in zip(
        numbers.tolist(), own.clip(0, _GRID).astype(int).tolist(), strict=True
    ):
        squares = taken[:, top : bottom + 1, left : right + 1]
        first_free = int(squares.any(axis=(1, 2)).argmin())
        squares[first_free] = True
        batches[first_free].append(number)
    return [batch for batch in batches if batch]


@contextmanager
def _left_out(handles: list[Any]) -> Iterator[None]:
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    yield
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, True)


def _nudge(text: Any, sizes: float) -> None:
    raw.FPDFTextObj_GetFontSize(text, size := ctypes.c_float())
    matrix = matrix_of(text, None)
    raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, sizes * size.value * matrix.c, sizes * size.value * matrix.d)
