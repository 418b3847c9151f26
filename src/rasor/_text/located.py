"""Text that knows where each of its characters is shown.

Adding and stripping keep the places. Slices, `str.join` and f-strings do not, so use the functions here. They all take
plain strings too.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

GLYPH_BYTES = 20  # the five numbers of a Box, as float32; page 0 is nowhere
_STEPS = 8  # to a point or a pixel; round numbers pack well
_SPACES = re.compile(r"\s{2,}|[^\S ]")


class Box(NamedTuple):
    """In points from the top left of the page as it is shown, or in a picture's pixels. Pages count from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class Located(str):
    __slots__ = ("glyphs",)
    glyphs: bytes

    def __add__(self, other: str) -> str:
        return located(str.__add__(self, other), self.glyphs + glyphs_of(other)) if other else self

    def __radd__(self, other: str) -> str:
        return located(str.__add__(other, self), glyphs_of(other) + self.glyphs) if other else self

    def rstrip(self, characters: str | None = None, /) -> str:
        bare = str.rstrip(self, characters)
        return self if len(bare) == len(self) else located(bare, self.glyphs[: GLYPH_BYTES * len(bare)])

    def strip(self, characters: str | None = None, /) -> str:
        if len(bare := str.strip(self, characters)) == len(self):
            return self
        start = GLYPH_BYTES * self.find(bare)
        return located(bare, self.glyphs[start : start + GLYPH_BYTES * len(bare)])


def located(text: str, glyphs: bytes) -> str:
    whole = Located(text)
    whole.glyphs = glyphs
    return whole


def glyphs_of(text: str) -> bytes:
    return text.glyphs if isinstance(text, Located) else bytes(GLYPH_BYTES * len(text))


def packed(boxes: Any) -> bytes:
    """From `[characters, 5]` numbers."""
    return (np.round(np.clip(boxes, -1e6, 1e6) * _STEPS) / _STEPS).astype("<f4").tobytes()


def unpacked(glyphs: bytes) -> np.ndarray:
    return np.frombuffer(glyphs, "<f4").reshape(-1, len(Box._fields))


def placed(text: str, box: Box) -> str:
    """Where only the place of the whole is known."""
    return located(text, packed([box]) * len(text))


def part(text: str, start: int, end: int | None = None) -> str:
    if not isinstance(text, Located):
        return text[start:end]
    start, end, _ = slice(start, end).indices(len(text))
    if end - start == len(text):
        return text
    return located(text[start:end], text.glyphs[GLYPH_BYTES * start : GLYPH_BYTES * end])


def join(separator: str, texts: Iterable[str]) -> str:
    texts = list(texts)
    if len(texts) == 1:
        return texts[0]
    if Located not in map(type, texts):
        return separator.join(texts)
    return located(separator.join(texts), glyphs_of(separator).join(map(glyphs_of, texts)))


def reworded(text: str, wording: str) -> str:
    """The wording, in the text's place."""
    if not isinstance(text, Located):
        return wording
    if len(wording) == len(text):
        return located(wording, text.glyphs)
    boxes = boxes_of(text.glyphs)
    return placed(wording, boxes[0]) if boxes else wording


def split(pattern: re.Pattern[str], text: str) -> list[str]:
    """The stretches between the matches, with each match between two of them."""
    edges = [0, *(edge for match in pattern.finditer(text) for edge in match.span()), len(text)]
    return [part(text, start, end) for start, end in pairwise(edges)]


def substitute(pattern: re.Pattern[str], wording: str | Callable[[str], str], text: str) -> str:
    if not pattern.search(text):
        return text
    pieces = split(pattern, text)
    pieces[1::2] = [reworded(old, wording if isinstance(wording, str) else wording(old)) for old in pieces[1::2]]
    return join("", pieces)


def on_one_line(text: str) -> str:
    plain = " ".join(text.split())
    if not isinstance(text, Located):
        return plain
    return text if plain == text else substitute(_SPACES, " ", text.strip())


def boxes_of(glyphs: bytes) -> tuple[Box, ...]:
    """One around each line. On a page that is shown on its side, the lines run down."""
    shown = unpacked(glyphs)
    shown = shown[shown[:, 0] > 0]
    if not len(shown):
        return ()
    pages, lows, highs = shown[:, 0], shown[:, 1:3], shown[:, 3:]
    shared = np.minimum(highs[1:], highs[:-1]) - np.maximum(lows[1:], lows[:-1])
    in_line = shared >= 0.5 * np.minimum((highs - lows)[1:], (highs - lows)[:-1])  # [neighbours, across and down]
    along = in_line.sum(axis=0)
    goes_on = in_line[:, 0 if along[0] > along[1] else 1] & (pages[1:] == pages[:-1])
    starts = np.flatnonzero(np.concatenate([[True], ~goes_on]))
    corners = np.hstack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)])
    return tuple(Box(int(page), *sides) for page, sides in zip(pages[starts].tolist(), corners.tolist(), strict=True))


def turn_at(turns: Sequence[tuple[int, int]], offset: int) -> int:
    """The index of the page turn that is in force at this offset."""
    return max(0, bisect_right(turns, offset, key=lambda turn: turn[0]) - 1)


def page_turns(text: str) -> list[tuple[int, int]]:
    """Offsets, each with the page that the text is on from there."""
    if not isinstance(text, Located):
        return []
    pages = memoryview(text.glyphs).cast("f")[:: len(Box._fields)]
    if len(shown := set(pages) - {0}) < 2:
        return [(0, int(page)) for page in shown]
    turns: list[tuple[int, int]] = []
    for offset, page in enumerate(pages):
        if page and not (turns and page == turns[-1][1]):
            turns.append((offset if turns else 0, int(page)))
    return turns
