"""A line of cells, as a person sees it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import regex

from rasor._fields.rows.figures import CURRENCY, Kind, is_bare, kind_of, number_in

NEAR, FAR = 2.0, 5.0  # from one line to the next, in heights of a line
MOST_CELLS = 200
_GAP = 0.8  # between two cells, in heights of their line
_SIGN = regex.compile(CURRENCY)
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


def cells_of(words: Iterable[Word], height: float) -> list[Cell]:
    groups: list[list[Word]] = []
    for word in words:
        if _RULE.fullmatch(word.text):
            continue
        if not groups or word.left - groups[-1][-1].right > _GAP * height or _are_two_figures(groups[-1], word):
            groups.append([])
        groups[-1].append(word)
    return with_signs(list(map(Cell.of, groups)))


def _are_two_figures(before: list[Word], word: Word) -> bool:
    """Narrow columns have little more than a space between them."""
    if len(before) > 3 or kind_of(word.text) not in ("money", "percent"):
        return False
    text = " ".join(each.text for each in before)
    return kind_of(text) in ("money", "percent") and is_bare(text) and not is_bare(f"{text} {word.text}")


def with_signs(cells: list[Cell]) -> list[Cell]:
    """A currency may stand well apart from its figure."""
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.kind == "money" and _SIGN.fullmatch(joined[-1].text) and is_bare(f"{joined[-1].text} {cell.text}"):
            joined[-1] = Cell.of(joined[-1].words + cell.words)._replace(left=cell.left)
        else:
            joined.append(cell)
    return joined
