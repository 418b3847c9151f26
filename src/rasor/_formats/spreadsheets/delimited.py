"""CSV and TSV. The document's text is the file itself, and its cells are blocks over it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rasor._document.document import Document
from rasor._formats.file import File
from rasor._formats.spreadsheets.layout import rows_of, stacked_parts
from rasor._formats.spreadsheets.sheet import MOST_CELLS, address
from rasor._structure.blocks import LONGEST_HEADING, Block, Outline
from rasor._structure.tables import Cell, cell_blocks, is_quantity

_SEPARATORS = "\t;|,"  # a tie goes to the first, since values often hold commas
_NAMED_SEPARATOR = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_ROWS_TO_JUDGE_BY = 100
_CHARACTERS_TO_JUDGE_BY = 2**18
_DATA = re.compile(r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*)|(?P<address>[^\s@]+@\S+|https?://\S+)")

Span = tuple[int, int]


def read(file: File) -> Document:
    text = file.text()
    named = _NAMED_SEPARATOR.match(text)
    separator = named[1] if named else _separator(text[:_CHARACTERS_TO_JUDGE_BY])
    if text.count(separator) + max(text.count("\n"), text.count("\r")) > MOST_CELLS:
        file.warn(f"{file.name} has more than {MOST_CELLS:,} cells, so it is read as plain text; split it")
        return Document(text, _blocks=())
    cells, places = [], {}
    for row, spans in enumerate(_records(text, separator, named.end() if named else 0)):
        for column, (start, end) in enumerate(spans):
            if start < end:
                cells.append(Cell(text[start:end].replace('""', '"'), row, column, address=address(row, column)))
                places[row, column] = (start, end)
    blocks, outline = [], Outline()
    for part in stacked_parts(cells):
        first = part.cells[0]
        if part.level:
            outline.enter(first.text, part.level)
            blocks.append(Block("heading", *places[first.row, first.column], outline.section, cell=first.address))
        else:
            placed = {cell: places[cell.row, cell.column] for cell in _with_header(part.cells)}
            blocks += cell_blocks(placed, Block("cell", 0, 0, outline.section))
    return Document(text, _blocks=tuple(blocks))


def _records(text: str, separator: str, start: int = 0) -> Iterator[list[Span]]:
    """Where each cell stands, without its quotes and padding. The `csv` module cannot tell that.

    A quote that is not closed properly is taken as text, so that it cannot swallow the rows after it.
    """
    mark = re.escape(separator)
    padding = "" if separator == " " else " *+"
    cell = re.compile(rf'(?:{padding}=?"((?:[^"]++|"")*+)"{padding}|([^{mark}\r\n]*+))({mark}|\r\n?|\n|\Z)')
    spans: list[Span] = []
    for match in cell.finditer(text, start):
        group = 1 if match[2] is None else 2
        first = match.end(group) - len(match[group].lstrip())
        spans.append((first, first + len(match[group].strip())))
        if match[3] != separator:
            yield spans
            spans = []


def _separator(text: str) -> str:
    """The one that cuts the most rows to one width. A file of one column gets one that it does not hold."""

    def agreeing(separator: str) -> float:
        widths = [len(row) for row in islice(_records(text, separator), _ROWS_TO_JUDGE_BY) if row[-1][1] > row[0][0]]
        split = Counter(width for width in widths if width > 1)
        if 2 * split.total() < len(widths) and (split.total() < 2 or widths[-1] == 1):
            return 0
        return max(split.values(), default=0) / max(len(widths), 1)

    best = max(_SEPARATORS, key=agreeing)
    return best if agreeing(best) else "\0"


def _with_header(cells: list[Cell]) -> list[Cell]:
    """The first row is the header, unless it plainly holds values."""
    rows = rows_of(cells[:4096])
    if len(rows) < 2 or (len(rows[0]) == 1 and len(rows[1]) > 1) or rows[0][0].text.endswith(":"):
        return cells
    below = {cell.column: _kind_of_data(cell.text) for cell in rows[1]}
    for cell in rows[0]:
        kind = _kind_of_data(cell.text)
        if is_quantity(cell.text) or len(cell.text) > LONGEST_HEADING or (kind and kind == below.get(cell.column)):
            return cells
    return [cell._replace(is_heading=True) for cell in rows[0]] + cells[len(rows[0]) :]


def _kind_of_data(text: str) -> str | None:
    match = _DATA.match(text)
    return match.lastgroup if match else None
