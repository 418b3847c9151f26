"""What the dark pixels show and recognition does not: drawn lines, baselines, gaps between cells, raised digits."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from rasor._formats.ocr.ticks import squares_in
from rasor._formats.page import Rule, Run
from rasor._formats.scripts import raised

_CAPITAL = 0.72  # its height, in letter sizes
_WIDEST_SPACE = 0.9  # in letter sizes
_SHORTEST_RULE = 1.5  # in line heights; longer than any letter's stroke
_MAY_BE_A_SQUARE = re.compile(r"[\u2500-\uffff]|\A.{0,2}\Z")  # a printed box, a Chinese character, or what a box holds
_NUMBER = re.compile(r"(\D{0,3}\d[\d.,]*?)([.,;:)]?)")


class Ink:
    """All distances are in pixels."""

    def __init__(self, pixels: np.ndarray, line_height: float, locate: Callable[..., str]) -> None:
        """`locate` gives a text the place of a box."""
        self._locate = locate
        dark = cv2.adaptiveThreshold(pixels, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 30)
        length = round(_SHORTEST_RULE * line_height) | 1
        level, upright = (
            cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in ((1, length), (length, 1))
        )
        self.level_rules, self.upright_rules = _rules(level, line_height), _rules(upright.T.copy(), line_height)
        self._letters = cv2.subtract(dark, cv2.dilate(cv2.add(level, upright), np.ones((3, 3), np.uint8)))
        self.squares = squares_in(dark, line_height)
        self._strokes = sorted(self.level_rules)

    def runs(self, text: str, left: int, top: int, right: int, bottom: int) -> list[Run]:
        """A recognised line, split where its words are far apart."""
        words, marks = text.split(), self._marks(left, top, right, bottom)
        if not _MAY_BE_A_SQUARE.search(text):
            marks = self._outside_squares(marks)
        if len(marks) < len(words):
            text = self._locate(" ".join(words), left, top, right, bottom)
            return [Run(text, left, right, top + 0.8 * (bottom - top), 0.75 * (bottom - top))]
        base = float(np.median(marks[:, 3]))
        size = max(float(np.percentile(base - marks[:, 1], 90)) / _CAPITAL, 1.0)
        gaps = marks[1:, 0] - marks[:-1, 2]
        spaces = np.sort(np.argsort(-gaps, kind="stable")[: len(words) - 1]) + 1
        runs: list[Run] = []
        for word, (start, end) in zip(words, pairwise([0, *spaces.tolist(), len(marks)]), strict=True):
            own = marks[start:end]
            if self._is_struck(own[0, 0], own[-1, 2], base, size, marks):
                if runs and own[0, 0] - runs[-1].right < _WIDEST_SPACE * size:  # its line stays whole
                    runs[-1].right = float(own[-1, 2])
                continue
            word = _with_raised_digits(word, own, base, size)
            word = self._locate(word, own[0, 0], base - 0.9 * size, own[-1, 2], base + 0.25 * size)
            if runs and own[0, 0] - runs[-1].right < _WIDEST_SPACE * size:
                runs[-1].text, runs[-1].right = runs[-1].text + " " + word, float(own[-1, 2])
            else:
                runs.append(Run(word, float(own[0, 0]), float(own[-1, 2]), base, size))
        # If the letters do not fit their stretches of ink, the spaces were matched wrongly.
        widths = [(run.right - run.left) / len(run.text) / size for run in runs if len(run.text) > 2]
        if len(runs) > 1 and not all(0.25 < width < 1 for width in widths):
            text = self._locate(" ".join(run.text for run in runs), left, top, right, bottom)
            return [Run(text, runs[0].left, runs[-1].right, base, size)]
        return runs

    def _outside_squares(self, marks: np.ndarray) -> np.ndarray:
        x, y = (marks[:, :2] + marks[:, 2:]).T / 2
        left, top, right, bottom = np.reshape([square[:4] for square in self.squares], (-1, 4)).T[:, :, None]
        return marks[~((left < x) & (x < right) & (top < y) & (y < bottom)).any(axis=0)]

    def _is_struck(self, left: int, right: int, base: float, size: float, line: np.ndarray) -> bool:
        """By a stroke that ends with the text, as the line of a form that it was printed across does not."""
        first, end = (bisect_left(self._strokes, (base - rise * size,)) for rise in (0.5, 0.15))
        return any(
            min(rule.end, right) - max(rule.start, left) > 0.7 * (right - left)
            and max(line[0, 0] - rule.start, rule.end - line[-1, 2]) < size
            for rule in self._strokes[first:end]
        )

    def _marks(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        """[letters, 4] boxes from left to right. A letter's parts, one above the other, make one."""
        crop = self._letters[top:bottom, left:right]
        marks: list[list[int]] = []
        for x, y, width, height, area in sorted(_blots(crop)):
            if area < 3 or not 0.1 < (y + height / 2) / len(crop) < 0.92:  # dust, or a part of the next line
                continue
            if marks and x + width / 2 < marks[-1][2]:
                last = marks[-1]
                last[1:] = min(last[1], y), max(last[2], x + width), max(last[3], y + height)
            else:
                marks.append([x, y, x + width, y + height])
        return np.array(marks).reshape(-1, 4) + np.array([left, top, left, top])


def _blots(dark: np.ndarray) -> list[list[int]]:
    """Left, top, width, height and area."""
    return cv2.connectedComponentsWithStats(dark)[2][1:].tolist() if dark.size else []


def _rules(strokes: np.ndarray, line_height: float) -> list[Rule]:
    return [
        Rule(y + height / 2, x, x + width) for x, y, width, height, _ in _blots(strokes) if height < line_height / 2
    ]


def _with_raised_digits(word: str, marks: np.ndarray, base: float, size: float) -> str:
    """Recognition often reads a footnote's mark as the number's last digit."""
    match = _NUMBER.fullmatch(word)
    if not match:
        return word
    number, after = match.groups()
    digits = marks[: len(marks) - len(after)]
    is_raised = (digits[:, 3] < base - 0.22 * size) & (digits[:, 3] - digits[:, 1] > 0.33 * size)
    count = int(is_raised[::-1].cumprod().sum())
    if not 0 < count < len(number) or not number[-count:].isdecimal():
        return word
    return number[:-count] + raised(number[:-count], number[-count:]) + after
