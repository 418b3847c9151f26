"""What every kind of workbook is read into."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from xlrd.formatting import std_format_strings

from rasor._errors import RasorError
from rasor._formats.cell_formats import shown, typed
from rasor._formats.file import File
from rasor._formats.flow.lines import Look
from rasor._formats.marks import END, marked, unmarked

MOST_CELLS = 2_000_000  # that hold something, in one file
MOST_COLUMNS = 16_384  # Excel's own limit

Place = tuple[int, int]  # row and column, from 0

_COLOURED = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color)", re.IGNORECASE)
_REGIONAL = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd h:mm"}  # each computer shows these in its own way
_EAST_ASIAN = dict.fromkeys([*range(27, 37), *range(50, 59)], "[<1]h:mm:ss;yyyy-mm-dd")  # a date or a time, by country


class Style(NamedTuple):
    code: str = ""
    look: Look = Look()


class Value(NamedTuple):
    stored: object  # a number, a truth value, a `datetime`, or a `timedelta` for a time without a day
    code: str = ""  # of its format; ODS has none


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    texts: dict[Place, str] = field(default_factory=dict)
    marked: dict[Place, str] = field(default_factory=dict)  # those of the texts that have marks, with them
    values: dict[Place, Value] = field(default_factory=dict)  # of the cells that hold no text
    bold: set[Place] = field(default_factory=set)  # or marked as a header in another way
    merged: dict[Place, tuple[int, int]] = field(default_factory=dict)  # rows and columns, at the top left
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    comments: dict[Place, str] = field(default_factory=dict)
    text_boxes: list[str] = field(default_factory=list)
    uncomputed: list[Place] = field(default_factory=list)  # formulas that were saved without their values

    def put(self, place: Place, text: str) -> None:
        self.texts[place] = unmarked(text)
        if END in text:
            self.marked[place] = text


class Allowance:
    """A small file can repeat a text in any number of cells, so what is read from it is counted."""

    def __init__(self, file: File) -> None:
        self.name, self._limit = file.name, file.limit
        self._cells = self._characters = 0

    def expect(self, cells: int) -> None:
        if self._cells + cells > MOST_CELLS:
            raise RasorError(f"{self.name} has more than {MOST_CELLS:,} filled cells; split it into smaller files")

    def spend(self, text: str, cells: int = 1) -> None:
        self.expect(cells)
        self._cells += cells
        self._characters += len(text) * cells
        if self._characters > self._limit:
            raise RasorError(f"{self.name} unpacks to more than {self._limit // 2**20} MiB; split it")

    def fill(self, sheet: Sheet, place: Place, value: object, style: Style, from_1904: bool) -> None:
        """A cell of one of Excel's formats."""
        if "[" in style.code and _COLOURED.search(style.code):  # it overrides the font's
            style = style._replace(look=style.look._replace(ink=None))
        if text := shown(value, style.code, from_1904=from_1904).strip():
            self.spend(text)
            sheet.put(place, marked(text, style.look.mark))
            if not isinstance(value, str):
                sheet.values[place] = Value(typed(value, style.code, from_1904), style.code)
            if style.look.is_bold:
                sheet.bold.add(place)


def address(row: int, column: int) -> str:
    return f"{_letters(column)}{row + 1}"


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def number_format(number: int, stored: Mapping[int, str]) -> str:
    """The code that one of Excel's format numbers stands for. The first ones are built in, and seldom stored."""
    return _REGIONAL.get(number) or stored.get(number) or _EAST_ASIAN.get(number) or std_format_strings.get(number, "")
