"""Tables that are typed as text: with bars, with tabs or commas, or with spaces that line the columns up."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile
from statistics import fmean
from typing import NamedTuple

from rasor._formats.parts import Cell
from rasor._structure.labels import names_an_addressee
from rasor._structure.tables import is_quantity
from rasor._structure.typed.fields import is_label
from rasor._structure.typed.lines import Piece

_RULE = re.compile(r"(?=[^-=_─━═]*+.)[-=_\s|+:─-╿]++")
_QUOTED_OR_THOUSANDS = re.compile(r"\"[^\"]{0,500}\"|\d,\d{3}(?!\d)")
_BAR = re.compile(r"(?<!\\)[|│┃║]")
_SEPARATED = {mark: re.compile(rf' *"((?:[^"]|"")*+)" *(?:{mark}|\Z)|([^{mark}]*)(?:{mark}|\Z)') for mark in "\t,;"}
_LIST_MARK = re.compile(r"\W{1,3}|\(?(?:\d+(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]|\d+(?:\.\d+)+")
_MOST_MEAN_WORDS = 6  # in a column of a table that has no bars; more is running text
_TAB_WIDTH = 8

Places = dict[Cell, tuple[int, int]]
Row = list[tuple[Piece, int, int]]  # each cell with its first column, and how many it spans


class Table(NamedTuple):
    lines: int
    places: Places


def _has_bare(mark: str) -> Callable[[str], bool]:
    """Prose puts a space after a comma or a semicolon, and exported data does not."""
    return lambda text: mark in (bare := _QUOTED_OR_THOUSANDS.sub("", text)) and f"{mark} " not in bare


def tables_in(lines: Sequence[Piece]) -> dict[int, Table]:
    """The tables among a paragraph's lines, by the line that each begins with."""
    kinds: list[tuple[Callable[[str], object], Callable[[list[Piece]], list[Row]]]] = [
        (_BAR.search, _barred),
        (lambda text: "\t" in text.strip(" "), lambda rows: _separated(rows, "\t") or _aligned(rows)),
        (lambda text: "  " in text.strip(), _aligned),
        (_has_bare(","), lambda rows: _separated(rows, ",", least=3)),
        (_has_bare(";"), lambda rows: _separated(rows, ";", least=3)),
    ]
    tables: dict[int, Table] = {}
    tried_to = [0] * len(kinds)  # so that no kind looks at a line twice
    first = 0
    while first < len(lines) - 1:
        for kind, (belongs, split) in enumerate(kinds):
            if first < tried_to[kind]:
                continue
            end = first
            while end < len(lines) and (belongs(lines[end].text) or _RULE.fullmatch(lines[end].text)):
                end += 1
            run, tried_to[kind] = lines[first:end], end
            texts = [line for line in run if not _RULE.fullmatch(line.text)]
            if len(texts) > 1 and (rows := split(texts)):
                header_rows = _header_rows(run, rows, split is _barred)
                if all(names_an_addressee(piece.text) for piece, *_ in rows[0]):  # addresses side by side
                    rows[0] = [(top.part(0, len(top.text.rstrip(":"))), at, span) for top, at, span in rows[0]]
                    header_rows = 1
                tables[first] = Table(len(run), _places(rows, header_rows))
                break
        first += tables[first].lines if first in tables else 1
    return tables


def _header_rows(run: Sequence[Piece], rows: list[Row], is_barred: bool) -> int:
    """Those above the first rule. Without bars, a rule under numbers is the one above their sum."""
    texts = dropwhile(lambda line: _RULE.fullmatch(line.text), run)
    count = sum(1 for _ in takewhile(lambda line: not _RULE.fullmatch(line.text), texts))
    has_numbers = any(is_quantity(piece.text) for row in rows[:count] for piece, *_ in row)
    return count if count <= min(2, len(rows) - 1) and (is_barred or not has_numbers) else 0


def _places(rows: list[Row], header_rows: int) -> Places:
    return {
        Cell(piece.text, number, column, 1, columns, number < header_rows): (piece.start, piece.end)
        for number, row in enumerate(rows)
        for piece, column, columns in row
    }


def _in_order(rows: list[list[Piece]]) -> list[Row]:
    return [[(piece, column, 1) for column, piece in enumerate(row)] for row in rows]


def _barred(lines: list[Piece]) -> list[Row]:
    """Where most lines have no frame, a bar at a line's edge stands beside an empty cell."""
    rows, lines = [], [line.part(0) for line in lines]
    opens, closes = (2 * sum(bool(_BAR.match(line.text[at])) for line in lines) >= len(lines) for at in (0, -1))
    for line in lines:
        edges = [-1, *(bar.start() for bar in _BAR.finditer(line.text)), len(line.text)]
        cells = [line.part(left + 1, right) for left, right in pairwise(edges)]
        rows.append(cells[opens and edges[1] == 0 : len(cells) - (closes and edges[-2] == len(line.text) - 1)])
    framed = all(_BAR.match(line.text.lstrip()) for line in lines)
    is_regular = framed or _usual_length(rows)[1] > len(rows) / 2
    return _in_order(rows) if is_regular and max(map(len, rows)) > 1 else []


def _separated(lines: list[Piece], mark: str, least: int = 2) -> list[Row]:
    rows = [list(_separated_cells(line, mark)) for line in lines]
    length, count = _usual_length(rows)
    doubled = mark == "\t" and all("\t\t" in line.text for line in lines[1:])  # tabs that only line the columns up
    agree = count == len(rows) if mark == "\t" else count > 2 * (len(rows) - count)
    fits = agree and len(rows) >= least and length >= least and not doubled
    return _in_order(rows) if fits and _are_cells([[cell for cell in row if cell.text] for row in rows]) else []


def _separated_cells(line: Piece, mark: str) -> Iterator[Piece]:
    for match in _SEPARATED[mark].finditer(line.text):
        yield line.part(*match.span(1 if match[1] is not None else 2))
        if not match[0].endswith(mark):
            return


def _usual_length(rows: list[list[Piece]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    return max(Counter(map(len, rows)).items(), key=lambda pair: (pair[1], pair[0]))


def _are_cells(rows: list[list[Piece]]) -> bool:
    """Not the lines of a list, of a form, or of running text with wide spaces or a border."""
    rows = [row for row in rows if row]
    length = _usual_length(rows)[0] if rows else 0
    columns = list(zip(*(row for row in rows if len(row) == length), strict=True))
    columns = [column for column in columns if any(re.search(r"\w", cell.text) for cell in column)]
    if len(columns) < 2 or (len(columns) == 2 and all(_LIST_MARK.fullmatch(cell.text) for cell in columns[0])):
        return False
    if 2 * sum(any(is_label(cell.text) for cell in row) for row in rows) > len(rows):
        return False
    wordy = [fmean(len(cell.text.split()) for cell in column) > _MOST_MEAN_WORDS for column in columns]
    return sum(wordy) <= (len(columns) >= 3)


def _aligned(lines: list[Piece]) -> list[Row]:
    """The fullest rows mark the columns, and the others' cells go to those that they touch."""
    rows = [line.between_wide_gaps() for line in lines]
    if not all(rows) or not _are_cells(rows):
        return []
    extents = [_extents(line, row) for line, row in zip(lines, rows, strict=True)]
    length, count = _usual_length(rows)
    usual = [row for row in extents if len(row) == length]
    lefts = [min(left for left, _ in column) for column in zip(*usual, strict=True)]
    rights = [max(right for _, right in column) for column in zip(*usual, strict=True)]
    if count < 2 or any(right > left for right, left in zip(rights, lefts[1:], strict=False)):
        return _in_order(rows) if count == len(rows) > 2 and length > 2 else []
    borders = [(right + left) / 2 for right, left in zip(rights, lefts[1:], strict=False)]
    placed: list[Row] = []
    for line, row, places in zip(lines, rows, extents, strict=True):
        cells: Row = []
        for piece, (left, right) in zip(row, places, strict=True):
            column, last = bisect_right(borders, left), bisect_right(borders, right - 1)
            if cells and column < cells[-1][1] + cells[-1][2]:  # a wide gap within a cell, as after a currency sign
                before, column, _ = cells.pop()
                piece = line.part(before.start - line.start, piece.end - line.start)
            cells.append((piece, column, last - column + 1))
        placed.append(cells)
    return placed


def _extents(line: Piece, cells: list[Piece]) -> list[tuple[int, int]]:
    """Where the cells stand on the screen."""
    extents, done, right = [], line.start, 0
    for cell in cells:
        gap = " " * (right % _TAB_WIDTH) + line.text[done - line.start : cell.start - line.start]
        left = right - right % _TAB_WIDTH + len(gap.expandtabs(_TAB_WIDTH))
        done, right = cell.end, left + len(cell.text)
        extents.append((left, right))
    return extents
