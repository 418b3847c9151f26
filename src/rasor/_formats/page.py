"""What stands on a page. Distances are in points, from the top left of the page as its text is read.

Each text is `Located`, and so knows its place on the page as that is shown, too.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from rasor._text.located import Box, join, placed

SLACK = 3.0  # lines this close are one, or touch
BLANK = "____"  # a line to write on

_BASE, _LEFT = attrgetter("base"), attrgetter("left")


@dataclass(slots=True, eq=False)
class Run:
    """Text on one line, with no wide gap in it."""

    text: str
    left: float
    right: float
    base: float  # the line that the letters stand on
    size: float
    bold: bool = False
    order: int = 0  # when the file draws it
    label: str | None = None  # it is the value of a form's field, which has this label


Row = list[Run]


class Rule(NamedTuple):
    """A drawn line. A level one is `at` a height and goes from left to right; an upright one goes down."""

    at: float
    start: float
    end: float


@dataclass(eq=False)
class Entry:
    """What was filled in on a page after it was printed."""

    left: float
    top: float
    right: float
    bottom: float
    place: Box  # the same, on the page as it is shown
    value: str
    name: str = ""  # the file's own, for want of a printed label
    is_ticked: bool | None = None  # None: it is no box to tick
    is_field: bool = True  # or else text typed onto the page

    def __post_init__(self) -> None:
        self.value = placed(self.value, self.place)

    def named(self) -> str:
        """For when it cannot be put beside a printed label. A blank one says nothing."""
        value = self.value if self.is_ticked is None else placed("Yes" if self.is_ticked else "No", self.place)
        return f"{self.name}: " + value if self.name and value else value


@dataclass(slots=True)
class Page:
    number: int
    height: float
    runs: list[Run]
    level_rules: list[Rule] = field(default_factory=list)
    upright_rules: list[Rule] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # text that is in no line, as when it runs in another direction
    comments: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    shown_size: tuple[float, float] = (0.0, 0.0)  # its width and height, in the units of a Box

    def texts(self) -> list[str]:
        return [*(each.text for each in self.runs), *self.notes, *self.comments, *(each.value for each in self.entries)]


def merged(rules: list[Rule], shortest: float = 2 * SLACK) -> list[Rule]:
    """Many writers draw each side of each cell apart."""
    in_line: dict[float, list[Rule]] = defaultdict(list)
    at = float("-inf")
    for rule in sorted(rules):
        at = at if rule.at - at < SLACK else rule.at
        in_line[at].append(rule)
    whole: list[Rule] = []
    for at, parts in in_line.items():
        for part in sorted(parts, key=lambda rule: rule.start):
            if whole and whole[-1].at == at and part.start < whole[-1].end + SLACK:
                whole[-1] = Rule(at, whole[-1].start, max(part.end, whole[-1].end))
            else:
                whole.append(Rule(at, part.start, part.end))
    return [rule for rule in whole if rule.end - rule.start > shortest]


def rows_of(runs: Iterable[Run]) -> list[Row]:
    """Runs that stand side by side, from the top down and from left to right."""
    rows: list[Row] = []
    base = size = float("-inf")  # of the last row's first run
    for run in sorted(runs, key=_BASE):
        if (drop := 2 * (run.base - base)) < size and drop < run.size:
            rows[-1].append(run)
        else:
            rows.append([run])
            base, size = run.base, run.size
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def joined(row: Row) -> Run:
    """A row as one run, in the type of its longest part."""
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda run: len(run.text))
    text = join(" ", (run.text for run in row))
    return Run(text, row[0].left, max(run.right for run in row), main.base, main.size, main.bold, row[0].order)


def drawn_together(rows: list[Row]) -> list[list[Row]]:
    """The rows in bands, each of which the file finishes before it begins the next.

    Writers draw a column, or a table's cell, to its end before the one beside it.
    """
    orders = [[run.order for run in row] for row in rows]
    earliest_below = list(accumulate(map(min, orders[:0:-1]), min, initial=sys.maxsize))
    bands: list[list[Row]] = [[]]
    latest = -1
    for row, own in zip(rows, orders, strict=True):
        bands[-1].append(row)
        latest = max(latest, *own)
        if latest <= earliest_below.pop():
            bands.append([])
    return bands[:-1]
