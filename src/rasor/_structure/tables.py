"""Which headings each cell of a table stands under, whatever format the table came in."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from rasor._formats.parts import Cell
from rasor._structure.blocks import LONGEST_HEADING, Block, Headings, shortened

_MOST_HEADER_ROWS = 4
_CELLS_TO_JUDGE_BY = 400
_MOST_KEY_COLUMNS = 3
_MOST_COLUMNS_WITH_BLANKS = 8
_TIME = re.compile(
    r"""(?: (?:19|20)\d\d (?:\ ?[-–/]\ ?(?:19|20)?\d\d)?    # 2030, 2030/31, 2030-01
          | \d{1,4}([-/.])\d{1,2}\1\d{2,4}                 # a date
          | (?:[FC]Y|Q[1-4]|[1-4]Q|H[12]|[12]H|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC) (?:[-\ '’]?\d{2,4})?
        ) (?:\ ?(?:\(\w\)|\[\w+\]|\*+|[AEF]\b))*            # a note's mark, or "estimated"
    """,
    re.VERBOSE,
)
_QUANTITY = re.compile(
    r"[^\w]{0,6}(?:[A-Z]{1,3}\W{1,3}(?![\d.,]+ ?%))?\d[\d\W]*(?:[^\W\d]{1,3}\W{0,2})?"
)  # not "VAT 20%"


Row = list[Cell]


class _Headed(NamedTuple):
    cell: Cell | None  # None: left blank
    beside: Headings = ()
    above: Headings = ()
    is_header: bool = False


def cell_blocks(places: dict[Cell, tuple[int, int]], like: Block, has_headings: bool = True) -> list[Block]:
    """A block for each cell with text, and for some blank ones, from where each stands in the document.

    They must stand row by row. The blocks take their section, slide, sheet and `aside` from `like`.
    """
    by_row: dict[int, Row] = defaultdict(list)
    for given in places:
        if given.text.strip():
            by_row[given.row].append(given)
    rows, blocks = list(by_row.values()), list[Block]()
    for row, headed in zip(rows, _headings(rows) if has_headings else map(_plain, rows), strict=True):
        row_start = end = places[row[0]][0]
        table = blocks[0].start if blocks else row_start
        for cell, beside, above, is_header in headed:
            start, end = places[cell] if cell else (end, end)
            address, stored = (cell.address, cell.stored) if cell else (None, None)
            columns = cell and (cell.column, cell.column + cell.columns)
            in_table = row_start, address, beside, above, columns, table, is_header, stored, like.aside
            blocks.append(Block("cell", start, end, like.section, like.slide, like.sheet, *in_table))
    return blocks


def _plain(row: Row) -> list[_Headed]:
    """Only a name at its start says what a row is about."""
    beside = (shortened(row[0].text),) if is_name(row[0].text) else ()
    return [_Headed(row[0]), *(_Headed(cell, beside) for cell in row[1:])]


def _headings(rows: list[Row]) -> Iterable[list[_Headed]]:
    columns = sorted({cell.column for row in rows for cell in row})
    titles = next((number for number, row in enumerate(rows) if not _is_preamble(row, columns)), 0)
    header = _header(rows[titles:], columns)
    titles *= bool(header)
    body = rows[titles + len(header) :]
    for row in rows[:titles]:
        yield [_Headed(row[0]), *(_Headed(cell, (shortened(row[0].text),)) for cell in row[1:])]
    yield from ([_Headed(cell, is_header=True) for cell in row] for row in header)
    above, keys = _column_headings(header, columns), _key_columns(body, columns)
    # A row of a small, plain table shows the cells that it leaves blank, so that the next row cannot answer for it.
    is_plain = len(header) <= 1 and all(cell.rows == cell.columns == 1 for row in rows for cell in row)
    shown = columns[1:] if is_plain and len(columns) <= (_MOST_COLUMNS_WITH_BLANKS if header else 2) else []
    shown = [column for column in shown if above[column] or not header]
    # Accounts, which have totals or a column for each period, put their rows in groups and seldom leave one blank.
    has_periods = any(_is_time(cell.text) for row in header for cell in row)
    groups_end = max((row[0].row for row in body if has_periods or _is_total(row)), default=-1)
    filled = {row[0].row for row in rows}
    group: Headings = ()
    reaching: dict[int, Cell] = {}  # the latest cell of each key column, which may span several rows
    for row in body:
        first = row[0]
        may_be_a_name = _is_alone(row, columns) and first.rows == 1 and not is_quantity(first.text)
        if may_be_a_name and (first.row < groups_end or _looks_like_a_group(first, filled, len(columns))):
            group = (shortened(first.text),)
            yield [_Headed(first)]
            continue
        reaching |= {cell.column: cell for cell in row if cell.column in keys}
        held = [cell for _, cell in sorted(reaching.items()) if cell.row + cell.rows > first.row]
        beside = (*group, *(shortened(cell.text) for cell in held))
        cells = dict.fromkeys(column for column in shown if column > first.column) | {cell.column: cell for cell in row}
        yield [
            _Headed(cell, beside[: len(group) + held.index(cell)] if cell in held else beside, above[column])
            for column, cell in sorted(cells.items())
        ]
        group = () if _is_total(row) else group


def _is_alone(row: Row, columns: list[int]) -> bool:
    return len(row) == 1 and row[0].column == columns[0] and len(columns) > 1


def _is_preamble(row: Row, columns: list[int]) -> bool:
    """A title above the header, or a label and its value, such as the date of a report."""
    is_pair = [cell.column for cell in row] == columns[:2] and len(columns) > 2
    return _is_alone(row, columns) or (is_pair and row[1].columns == 1 and not row[1].is_heading)


def _looks_like_a_group(cell: Cell, filled_rows: set[int], columns: int) -> bool:
    """Whether a cell that is alone in its row names the rows below it. Otherwise its own row is left blank."""
    is_set_apart = cell.row - 1 not in filled_rows and cell.row + 1 in filled_rows and columns > 2
    return cell.columns > 1 or is_set_apart or (columns > 2 and (cell.is_heading or cell.text.endswith(":")))


def _is_total(row: Row) -> bool:
    return row[0].text.lower().startswith(("total", "subtotal"))


def is_quantity(text: str) -> bool:
    """Years and dates are none, since they often head a column."""
    text = text.strip()
    return len(text) < 40 and bool(_QUANTITY.fullmatch(text)) and not _is_time(text)


def is_name(text: str) -> bool:
    return not is_quantity(text) and not _is_time(text)


def _is_time(text: str) -> bool:
    return bool(len(text) < 40 and _TIME.fullmatch(text.strip()))


def _header(rows: list[Row], columns: list[int]) -> list[Row]:
    header: list[Row] = []
    for row in rows[: min(_MOST_HEADER_ROWS, len(rows) - 1)]:
        marked = all(cell.is_heading for cell in row[len(row) > 1 :])
        rest = rows[len(header) + 1 :]
        if not (marked or (_goes_on(header, row, rest, columns) if header else _may_open(row, rest, columns))):
            break
        header.append(row)
    return header


def is_regular(cells: list[Cell]) -> bool:
    """Whether the rows are alike. If they are not, the cells were only drawn near each other, and head nothing."""
    rows = [row for _, each in groupby(cells[:_CELLS_TO_JUDGE_BY], lambda cell: cell.row) if len(row := list(each)) > 1]
    columns = sorted({cell.column for row in rows for cell in row})
    header = _header(rows, columns)
    body = [cell for row in rows[len(header) :] for cell in row]
    if not header:
        return len(body) >= 0.7 * len(rows) * len(columns)
    if any(":" in cell.text and is_name(cell.text) for row in header for cell in row):
        return False
    kinds = Counter((cell.column, is_name(cell.text)) for cell in body if any(map(str.isalnum, cell.text)))
    alike = sum(max(kinds[column, True], kinds[column, False]) for column in columns)
    above = _column_headings(header, columns)
    headed = sum(bool(above[cell.column]) or cell.column == columns[0] for cell in body)
    return alike >= 0.85 * kinds.total() and headed >= 0.85 * len(body)


def _may_open(row: Row, rest: list[Row], columns: list[int]) -> bool:
    if any(is_quantity(cell.text) or len(cell.text) > LONGEST_HEADING for cell in row):
        return False
    if len(columns) > 2:
        return not row[0].text.rstrip().endswith(":")
    # Two columns of words are as likely to be labels and their values.
    last = [below[-1].text for below in rest if len(below) > 1]
    return row[0].column > columns[0] or (bool(last) and all(is_quantity(text) for text in last))


def _goes_on(header: list[Row], row: Row, rest: list[Row], columns: list[int]) -> bool:
    """A further row of headings divides a merged heading, or is words or years above columns of numbers."""
    if _is_alone(row, columns) or any(is_quantity(cell.text) for cell in row):
        return False
    if any(cell.columns > 1 and cell.column > columns[0] for cell in header[-1]):
        return True
    named = {cell.column for above in header for cell in above}
    numeric = {cell.column for below in rest[:_MOST_HEADER_ROWS] for cell in below if is_quantity(cell.text)}
    heads_numbers = 2 * sum(cell.column in numeric for cell in row) >= len(row)
    return heads_numbers and (row[0].column > columns[0] or not named.issuperset(columns[1:]))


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
        names = {cell.text for row in rows for cell in row[:count] if cell.column == column and is_name(cell.text)}
        is_merged = any(cell.column == column and cell.rows > 1 for row in rows for cell in row[:count])
        if len(names) > 0.6 * len(rows) and not is_merged:
            return columns[:count]
    return columns[:1]
