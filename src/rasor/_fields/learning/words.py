"""A document's words, and which stands beside or above which. Without pages, lines and columns stand in for boxes."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

import numpy as np
import regex

from rasor._document.document import Document
from rasor._fields.learning.hashing import hashed, of_stretches

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|\d++(?:[.,]\d++)+|[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+", regex.V1)
_PARAGRAPH_END = regex.compile(r"\n\s*\n")
_CELL_END = regex.compile(r"[\t|]|\s\s")
_LONGEST_GAP = 40  # characters of the space between two words that are looked at
_CHARACTER_WIDTH, _PAGE_WIDTH, _PAGE_LINES = 0.5, 50.0, 60  # of text without pages, in line heights
_WIDE_GAP = 1.0  # line heights
_STRIPS = 128  # a page is cut into these from left to right, to find what stands above a word
_ROLL = 5  # so many characters of a word tell it from others; its ending may be inflected


class Gap(IntEnum):
    NONE = 0
    SPACE = 1
    CELL = 2
    LINE = 3
    PARAGRAPH = 4


def _gap(between: str) -> Gap:
    if "\n" in between:
        return Gap.PARAGRAPH if _PARAGRAPH_END.search(between) else Gap.LINE
    if _CELL_END.search(between):
        return Gap.CELL
    return Gap.SPACE if any(map(str.isspace, between)) else Gap.NONE


def _shape(word: str) -> str:
    if word.isdigit():
        return "9"
    if not word.isalpha():
        return "a9" if any(map(str.isalpha, word)) else "9.9"
    return "A" if word.isupper() else "Aa" if word[0].isupper() else "a"


def stems(text: str) -> np.ndarray:
    return hashed(word[:_ROLL] for word in _WORD.findall(text.casefold()))


def bare(text: str) -> str:
    """What two wordings of one text have in common: no letter case, spaces or punctuation."""
    return "".join(_WORD.findall(text.casefold()))


def _last_marked(marks: np.ndarray) -> np.ndarray:
    """For each place, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


class Words:
    """Arrays over the words of these stretches, in text order. Each ends in a blank word, so index -1 means none."""

    def __init__(self, document: Document, stretches: Sequence[tuple[int, int]]) -> None:
        text = document.text
        spans = [match.span() for start, end in stretches for match in _WORD.finditer(text, start, end)]
        self.count = len(spans)
        self.starts, self.ends = np.array([*spans, (len(text), len(text))], dtype=np.int64).T
        written = [*(text[start:end] for start, end in spans), ""]
        self.folded = [word.casefold() for word in written]
        shapes = [*map(cache(_shape), written[:-1]), ""]
        self.is_lettered = np.array([word.isalpha() for word in written])
        self.exact, self.shapes = hashed(self.folded), hashed(shapes)
        self.stems = hashed(word[:_ROLL] for word in self.folded)
        self.plain = np.where(self.is_lettered, self.exact, self.shapes)  # a number counts only by its shape
        edges = zip([0, *self.ends[:-1].tolist()], self.starts.tolist(), strict=True)
        between = [text[max(end, start - _LONGEST_GAP) : start] for end, start in edges]
        spaces: dict[str, int] = {}  # few of them differ
        before = np.array([spaces.setdefault(each, len(spaces)) for each in between])
        self.marks = hashed("".join(each.replace("|", "").split())[-3:] for each in spaces)[before]
        self.follows_colon = np.array([":" in each for each in spaces])[before]
        self.gaps = np.array([_gap(each) for each in spaces])[before]
        self.gaps[1:][self.starts[1:] - self.ends[:-1] > _LONGEST_GAP] = Gap.LINE
        self.gaps[[0, -1]] = Gap.PARAGRAPH
        punctuation = np.array([sum(len(marks) + 1 for marks in each.split()) for each in spaces])
        self._place(document, punctuation[before].clip(max=4))

    def _place(self, document: Document, punctuation: np.ndarray) -> None:
        boxes, sizes = self._boxes(document)
        self.pages, left, top, right, bottom = boxes.T
        self.x, self.x_end, self.y = left / sizes[:, 0], right / sizes[:, 0], top / sizes[:, 1]
        heights = np.maximum(bottom - top, 1e-3)
        self.sizes = heights / np.median(heights)
        lines = _lines(self.pages, (top + bottom) / 2, heights)
        order = np.lexsort((left, lines))  # as the eye reads them; the blank word stays last
        opens_line = np.diff(lines[order], prepend=-1) > 0
        space = (left[order] - np.roll(right[order], 1)) / heights[order] - _CHARACTER_WIDTH * punctuation[order]
        opens_run = opens_line | (space >= _WIDE_GAP) | (self.gaps[order] == Gap.CELL)
        rank = np.argsort(order)

        def by_word(places: np.ndarray) -> np.ndarray:
            return np.where(places < 0, -1, order[places])[rank]

        places = np.arange(len(order))
        line_first, run_first = _last_marked(opens_line), _last_marked(opens_run)
        run_last = np.append(np.flatnonzero(opens_run)[1:] - 1, len(order) - 1)[np.cumsum(opens_run) - 1]
        lettered = np.append(-1, _last_marked(self.is_lettered[order])[:-1])
        self.left = by_word(np.where(opens_line, -1, places - 1))
        self.right = by_word(np.where(np.append(opens_line[1:], True), -1, places + 1))
        self.label = by_word(np.where(lettered >= line_first, lettered, -1))  # the nearest word of letters to the left
        self.line_first, self.run_first, self.run_last = by_word(line_first), by_word(run_first), by_word(run_last)
        self.runs = of_stretches(self.plain[order], run_first, run_last)[rank]  # the words that stand close together
        self.lines = lines
        # Numbers between a label and a word: a date or an amount is one, however it is punctuated.
        numbers = np.cumsum((~self.is_lettered & (self.gaps > Gap.NONE))[order])[rank]
        self.numbers_from_label = (numbers - numbers[np.where(self.label < 0, self.line_first, self.label)]).clip(0, 6)
        strips = (np.stack([self.x, self.x_end])[:, order] * _STRIPS).astype(np.int64).clip(0, _STRIPS - 1)
        everything = np.ones(len(order), dtype=bool)
        self.above = self._on_its_page(by_word(_nearest_above(lines[order], strips, everything)))
        self.heading = self._on_its_page(by_word(_nearest_above(lines[order], strips, self.is_lettered[order])))
        upside_down = _nearest_above(lines.max() - lines[order][::-1], strips[:, ::-1], everything)[::-1]
        self.below = self._on_its_page(by_word(np.where(upside_down < 0, -1, len(order) - 1 - upside_down)))
        is_apart = self.run_first != np.roll(self.run_first, 1)
        turns = np.where(lines == np.roll(lines, 1), Gap.CELL, Gap.LINE)
        self.gaps = np.where(is_apart & (self.gaps == Gap.SPACE), turns, self.gaps)

    def _on_its_page(self, others: np.ndarray) -> np.ndarray:
        return np.where(self.pages[others] == self.pages, others, -1)

    def _boxes(self, document: Document) -> tuple[np.ndarray, np.ndarray]:
        """`[words, 5]`: page, left, top, right and bottom; and `[words, 2]`: the page's width and height."""
        line_starts = np.array([0, *(match.end() for match in regex.finditer(r"\n", document.text))])
        lines = np.searchsorted(line_starts, self.starts, side="right") - 1
        left, right = (np.stack([self.starts, self.ends]) - line_starts[lines]) * _CHARACTER_WIDTH
        boxes = np.column_stack([np.zeros(len(lines)), left, lines, right, lines + 1])
        sizes = np.tile([_PAGE_WIDTH, _PAGE_LINES], (len(lines), 1))
        glyphs = document.glyphs
        if glyphs is not None:
            placed = np.flatnonzero(glyphs[self.starts[:-1], 0] > 0)
            first, last = glyphs[self.starts[placed]], glyphs[self.ends[placed] - 1]
            boxes[placed] = first
            boxes[placed, 3] = np.maximum(first[:, 3], last[:, 3])
            sizes[placed] = np.array(document.page_sizes).reshape(-1, 2)[first[:, 0].astype(np.int64) - 1]
        boxes[-1] = boxes[:, 0].max() + 1, 0, 0, 0, 1
        return boxes, np.maximum(sizes, 1e-3)


def _lines(pages: np.ndarray, middles: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The number of each word's line, from the top of the first page."""
    order = np.lexsort((middles, pages))
    lines, number, page, floor = np.empty(len(order), dtype=np.int64), -1, -1.0, 0.0
    for word, on, middle, height in zip(
        order, *(each[order].tolist() for each in (pages, middles, heights)), strict=True
    ):
        if on != page or middle > floor:
            number, page, floor = number + 1, on, middle + height / 2
        lines[word] = number
    return lines


def _nearest_above(lines: np.ndarray, strips: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For words in reading order, the last one that counts in an earlier line and shares a strip with it, or -1."""
    widths = (strips[1] - strips[0]).clip(min=0) + 1
    words = np.repeat(np.arange(len(lines)), widths)
    firsts = np.cumsum(widths) - widths
    covered = strips[0][words] + np.arange(len(words)) - firsts[words]
    grid = np.full((lines.max() + 2, _STRIPS), -1, dtype=np.int32)
    kept = counts[words]
    grid[lines[words[kept]] + 1, covered[kept]] = words[kept]
    return np.maximum.reduceat(np.maximum.accumulate(grid)[lines[words], covered], firsts)
