"""Which headings each cell of a table stands under, whatever format the table came in."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasor._text.blocks import LONGEST_HEADING, Block, Headings, shortened

_MOST_HEADER_ROWS = 4
_MOST_KEY_COLUMNS = 3
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?(?:\(\w\)|\[\w+\]|\*+))*")
_QUANTITY = re.compile(r"[^\w]{0,6}(?:[A-Z]{1,3}\W{1,3})?\d[\d\W]*(?:[^\W\d]{1,3}\W{0,2})?")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}")


class Cell(NamedTuple):
    """Rows and columns count from 0. A merged cell is given once, at its top left. Empty ones may be left out."""

    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    is_heading: bool = False  # the file marks it so; unmarked headings are found from the table's content
    address: str | None = None  # in a spreadsheet, such as B3


Row = list[Cell]


def grid(rows: Iterable[Iterable[str]], header_rows: int = 0) -> list[Cell]:
    """The cells of a table that has no merged ones."""
    return [
        Cell(text, row, column, is_heading=row < header_rows)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    ]


def cell_blocks(places: dict[Cell, tuple[int, int]], like: Block) -> list[Block]:
    """A block for each cell with text, from where each stands in the document. They must stand row by row.

    The blocks take their section, slide and sheet from `like`.
    """
    by_row: dict[int, Row] = defaultdict(list)
    for cell in places:
        if cell.text.strip():
            by_row[cell.row].append(cell)
    rows = list(by_row.values())
    return [
        Block(
            "cell", *places[cell], like.section, like.slide, like.sheet, places[row[0]][0], cell.address, beside, above
        )
        for row, headings in zip(rows, _headings(rows), strict=True)
        for cell, (beside, above) in zip(row, headings, strict=True)
    ]


def _headings(rows: list[Row]) -> Iterable[Sequence[tuple[Headings, Headings]]]:
    """The row headings and the column headings of each cell."""
    columns = sorted({cell.column for row in rows for cell in row})
    titles = next((number for number, row in enumerate(rows) if not _is_alone(row, columns)), len(rows))
    header = _header(rows[titles:], columns)
    body = rows[titles + len(header) :]
    yield from ([((), ())] * len(row) for row in rows[: titles + len(header)])
    above, keys = _column_headings(header, columns), _key_columns(body, columns)
    group: Headings = ()
    reaching: dict[int, Cell] = {}  # the latest cell of each key column, which may span several rows
    for row in body:
        if _is_alone(row, columns) and row[0].rows == 1 and not is_quantity(row[0].text):
            group = (shortened(row[0].text),)
            yield [((), ())]
            continue
        reaching |= {cell.column: cell for cell in row if cell.column in keys}
        held = [cell for _, cell in sorted(reaching.items()) if cell.row + cell.rows > row[0].row]
        names = [shortened(cell.text) for cell in held]
        beside = (*group, *names)
        yield [
            (beside[: len(group) + held.index(cell)] if cell in held else beside, above[cell.column]) for cell in row
        ]
        if names and names[0].lower().startswith("total"):
            group = ()


def _is_alone(row: Row, columns: list[int]) -> bool:
    """A title above the header, or the name of a group of rows."""
    return len(row) == 1 and row[0].column == columns[0] and len(columns) > 1


def is_quantity(text: str) -> bool:
    """Years and dates are none, since they often head a column."""
    text = text.strip()
    return len(text) < 40 and bool(_QUANTITY.fullmatch(text)) and not _is_time(text)


def _is_name(text: str) -> bool:
    return not is_quantity(text) and not _is_time(text)


def _is_time(text: str) -> bool:
    return bool(_YEAR.fullmatch(text.strip()) or _DATE.fullmatch(text.strip()))


def _header(rows: list[Row], columns: list[int]) -> list[Row]:
    header: list[Row] = []
    for row in rows[: min(_MOST_HEADER_ROWS, len(rows) - 1)]:
        marked = all(cell.is_heading for cell in row[len(row) > 1 :])
        if not (marked or (_goes_on(header, row, columns) if header else _may_open(row, rows[1:], columns))):
            break
        header.append(row)
    return header


def _may_open(row: Row, rest: list[Row], columns: list[int]) -> bool:
    if any(is_quantity(cell.text) or len(cell.text) > LONGEST_HEADING for cell in row):
        return False
    if len(columns) > 2:
        return not row[0].text.rstrip().endswith(":")
    # Two columns of words are as likely to be labels and their values.
    last = [below[-1].text for below in rest if len(below) > 1]
    return row[0].column > columns[0] or (bool(last) and all(is_quantity(text) for text in last))


def _goes_on(header: list[Row], row: Row, columns: list[int]) -> bool:
    """Headings run on while they leave columns unnamed, or while the first column has no name for the row."""
    if _is_alone(row, columns) or any(is_quantity(cell.text) for cell in row):
        return False
    named = {cell.column for above in header for cell in above if cell.columns == 1}
    return row[0].column > columns[0] or not named.issuperset(columns[1:])


def _column_headings(header: list[Row], columns: list[int]) -> dict[int, Headings]:
    above: dict[int, Headings] = dict.fromkeys(columns, ())
    for row in header:
        over = {column: cell for cell in row for column in _spanned(cell, columns)}
        # Text formats cannot merge cells, so there a heading stands over the empty cells beside it.
        spreads = len(header) > 1 and all(cell.columns == cell.rows == 1 for cell in row)
        spreads &= row is not header[-1] or len(row) == 1
        nearest = next((cell for cell in row if cell.column > columns[0]), None)
        for column in columns:
            cell = over.get(column) or (nearest if spreads and column > columns[0] else None)
            if cell:
                above[column] += (shortened(cell.text),)
                nearest = cell if column > columns[0] else nearest
    return above


def _spanned(cell: Cell, columns: list[int]) -> Sequence[int]:
    return columns[bisect_left(columns, cell.column) : bisect_left(columns, cell.column + cell.columns)]


def _key_columns(body: list[Row], columns: list[int]) -> list[int]:
    """The first columns, up to one whose words tell the rows apart."""
    rows = [row for row in body if len(row) > 1]
    for count, column in enumerate(columns[:-1][:_MOST_KEY_COLUMNS], 1):
        names = {cell.text for row in rows for cell in row[:count] if cell.column == column and _is_name(cell.text)}
        is_merged = any(cell.column == column and cell.rows > 1 for row in rows for cell in row[:count])
        if len(names) > 0.6 * len(rows) and not is_merged:
            return columns[:count]
    return columns[:1]
