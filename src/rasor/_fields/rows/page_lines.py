"""The lines of pages, from the boxes of their characters, whatever was made of their tables."""

from collections.abc import Iterator

import numpy as np

from rasor._document.document import Document
from rasor._fields.rows.lines import Line, Word, cells_of
from rasor._structure.blocks import block_at

_SAME_LINE = 0.5
_SLOPES = sorted(np.linspace(-0.12, 0.12, 49).tolist(), key=abs)


def shown_lines(document: Document, glyphs: np.ndarray) -> Iterator[Line]:
    text, blocks = document.text, document.blocks
    is_shown = (glyphs[:, 0] > 0) & np.array([not each.isspace() for each in text])
    for block in blocks:
        if block.aside:
            is_shown[block.start : block.end] = False
    offsets = np.flatnonzero(is_shown)
    offsets = offsets[np.argsort(glyphs[offsets, 0], kind="stable")]
    for own in np.split(offsets, np.flatnonzero(np.diff(glyphs[offsets, 0])) + 1) if len(offsets) else ():
        boxes = _upright(glyphs[own, 1:], own)
        if not (is_level := _runs_across(boxes, own)).any():
            continue
        words, middles, heights = _words(text, own[is_level], boxes[is_level])
        for members in _level_groups(words, middles, heights):
            height = float(np.median(heights[members]))
            if cells := cells_of(sorted((words[at] for at in members), key=lambda word: word.left), height):
                is_header = all((part := block_at(blocks, cell.words[0].start)) and part.is_header for cell in cells)
                yield Line(cells, int(glyphs[own[0], 0]), float(middles[members].mean()), height, None, is_header)


def _upright(boxes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A page may be shown on its side, or upside down."""
    steps = np.diff(boxes[:, :2], axis=0)[np.diff(offsets) == 1]
    across, down = np.sign(steps).sum(axis=0)
    if abs(down) > abs(across):
        boxes, across = boxes[:, [1, 2, 3, 0]] * [1, -1, 1, -1], down
    return boxes if across >= 0 else -boxes[:, [2, 3, 0, 1]]


def _runs_across(boxes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A note that runs up the margin would add a letter to every line."""
    across, down = abs(np.diff(boxes[:, :2] + boxes[:, 2:], axis=0)).T
    climbs = (np.diff(offsets) == 1) & (down > 2 * across)
    return ~(np.append(climbs, False) | np.append(False, climbs))


def _words(text: str, offsets: np.ndarray, boxes: np.ndarray) -> tuple[list[Word], np.ndarray, np.ndarray]:
    """With the middle and the height of each. A word that a hyphen broke is two again."""
    middles, heights = boxes[:, 1::2].mean(axis=1), np.maximum(boxes[:, 3] - boxes[:, 1], 1)
    goes_on = (np.diff(offsets) == 1) & (abs(np.diff(middles)) < _SAME_LINE * heights[1:])
    firsts = np.flatnonzero(np.concatenate([[True], ~goes_on]))
    starts, ends = offsets[firsts].tolist(), (np.maximum.reduceat(offsets, firsts) + 1).tolist()
    lefts, rights = np.minimum.reduceat(boxes[:, 0], firsts).tolist(), np.maximum.reduceat(boxes[:, 2], firsts).tolist()
    words = [Word(text[each[0] : each[1]], *each) for each in zip(starts, ends, lefts, rights, strict=True)]
    return words, middles[firsts], heights[firsts]


def _level_groups(words: list[Word], middles: np.ndarray, heights: np.ndarray) -> Iterator[list[int]]:
    """A photograph's lines slope, so `middles` are made level first."""
    centres, height = np.array([(word.left + word.right) / 2 for word in words]), float(np.median(heights))

    def sharpness(slope: float) -> float:
        levels = np.sort(middles - slope * centres)
        near = (
            np.searchsorted(levels, levels + share * height) - np.arange(len(levels)) for share in (0.15, 0.3, 0.45)
        )
        return float(sum(each.sum() for each in near)) * (1 - abs(slope))

    middles -= max(_SLOPES, key=sharpness) * centres
    group: list[int] = []
    levels, sizes = middles.tolist(), heights.tolist()
    for at in np.argsort(middles, kind="stable").tolist():
        if group and levels[at] - levels[group[len(group) // 2]] > _SAME_LINE * max(sizes[at], sizes[group[0]]):
            yield group
            group = []
        group.append(at)
    yield group
