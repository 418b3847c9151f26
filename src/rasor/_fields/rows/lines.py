"""A document as lines of cells, as a person sees it. On a page they come from the boxes, whatever its tables are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import regex

from rasor._document.document import Document
from rasor._fields.rows.figures import CURRENCY, Kind, is_bare, kind_of, number_in
from rasor._structure.blocks import Block, block_at

NEAR, FAR = 2.0, 5.0  # from one line to the next, in heights of a line
MOST_CELLS = 200
_GAP = 0.8  # between two cells, in heights of their line
_SAME_LINE = 0.5
_SLOPES = sorted(np.linspace(-0.12, 0.12, 49).tolist(), key=abs)
_CHARACTER = 0.5  # its width in typed text, whose lines are 1 high
_COLUMN = 100.0  # its width in a grid
_WORD, _LINE, _SIGN = regex.compile(r"[^\s|]+"), regex.compile(r"^.*", regex.MULTILINE), regex.compile(CURRENCY)
_RULE = regex.compile(r"[-=_.*+~─━═│·:]{3,}|[│:]")


class Word(NamedTuple):
    text: str
    start: int
    end: int
    left: float
    right: float


class Cell(NamedTuple):
    words: tuple[Word, ...]
    text: str
    kind: Kind
    left: float
    right: float

    @classmethod
    def of(cls, words: Sequence[Word]) -> Self:
        text = " ".join(word.text for word in words)
        return cls(tuple(words), text, kind_of(text), words[0].left, words[-1].right)

    @property
    def number(self) -> float:
        return number_in(self.text)

    @property
    def is_figure(self) -> bool:
        return self.kind in ("money", "count")


class Line(NamedTuple):
    cells: list[Cell]
    page: int
    middle: float
    height: float
    grid: int | None = None  # where its table starts, if its cells are the file's own
    is_header: bool = False

    @property
    def words(self) -> list[Word]:
        return [word for cell in self.cells for word in cell.words]

    @property
    def label(self) -> str:
        return " ".join(cell.text for cell in self.cells if cell.kind == "text")

    def distance(self, above: "Line") -> float:
        """In heights of a line."""
        is_apart = (self.page, self.grid) != (above.page, above.grid)
        return np.inf if is_apart else (self.middle - above.middle) / max(self.height, above.height)


def lines_of(document: Document, aside: str = "") -> list[Line]:
    """Those of its own text, or of one kind of aside."""
    if aside or document.glyphs is None or not document.glyphs[:, 0].any():
        return list(_written_lines(document, aside))
    return list(_shown_lines(document, document.glyphs))


def _written_lines(document: Document, aside: str) -> Iterator[Line]:
    text, blocks = document.text, document.blocks
    tables = (table.header + table.rows for table in document.tables)
    grids = {row[0].start: row for rows in tables if _is_a_grid(document, rows) for row in rows}
    done = 0
    for number, match in enumerate(_LINE.finditer(text)):
        words = list(_WORD.finditer(text, max(done, match.start()), match.end()))
        block = block_at(blocks, words[-1].start()) if words else None
        if not words or (block.aside if block else "") != aside:
            continue
        row = next((grids[each.start()] for each in words[:2] if each.start() in grids), None)
        if row:
            done = row[-1].end
            if cells := [cell for each in row if (cell := _grid_cell(text, each))]:
                yield Line(_with_signs(cells), 0, number, 1, row[0].table, row[0].is_header)
            continue
        lefts = (_CHARACTER * len(text[match.start() : each.start()].expandtabs()) for each in words[: 5 * MOST_CELLS])
        placed = [Word(w[0], *w.span(), x, x + _CHARACTER * len(w[0])) for w, x in zip(words, lefts, strict=False)]
        if cells := _cells(placed, 1):
            yield Line(cells, 0, number, 1, None, bool(block and block.is_header))


def _is_a_grid(document: Document, rows: Sequence[Sequence[Block]]) -> bool:
    """Cells that only spaces part are a guess."""
    gaps = (document.text[left.end : right.start] for row in rows for left, right in pairwise(row))
    return not document._is_the_file or any(gap.strip(" \r\n") for gap in gaps)


def _grid_cell(text: str, block: Block) -> Cell | None:
    left, right = (_COLUMN * edge for edge in block.columns or (0, 1))
    words = [Word(each[0], *each.span(), left, right - 1) for each in _WORD.finditer(text, block.start, block.end)]
    return Cell.of(words) if words else None


def _shown_lines(document: Document, glyphs: np.ndarray) -> Iterator[Line]:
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
            if cells := _cells(sorted((words[at] for at in members), key=lambda word: word.left), height):
                is_header = all((block := block_at(blocks, cell.words[0].start)) and block.is_header for cell in cells)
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


def _cells(words: Iterable[Word], height: float) -> list[Cell]:
    groups: list[list[Word]] = []
    for word in words:
        if _RULE.fullmatch(word.text):
            continue
        if not groups or word.left - groups[-1][-1].right > _GAP * height or _are_two_figures(groups[-1], word):
            groups.append([])
        groups[-1].append(word)
    return _with_signs(list(map(Cell.of, groups)))


def _are_two_figures(before: list[Word], word: Word) -> bool:
    """Narrow columns have little more than a space between them."""
    if len(before) > 3 or kind_of(word.text) not in ("money", "percent"):
        return False
    text = " ".join(each.text for each in before)
    return kind_of(text) in ("money", "percent") and is_bare(text) and not is_bare(f"{text} {word.text}")


def _with_signs(cells: list[Cell]) -> list[Cell]:
    """A currency may stand well apart from its figure."""
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.kind == "money" and _SIGN.fullmatch(joined[-1].text) and is_bare(f"{joined[-1].text} {cell.text}"):
            joined[-1] = Cell.of(joined[-1].words + cell.words)._replace(left=cell.left)
        else:
            joined.append(cell)
    return joined
