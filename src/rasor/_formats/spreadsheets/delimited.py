"""CSV and TSV. The document's text is the file itself, and its cells are blocks over it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rasor._formats.file import File
from rasor._formats.parts import Cell, Verbatim
from rasor._formats.spreadsheets.sheet import MOST_CELLS, address

_SEPARATORS = "\t;|,"  # a tie goes to the first, since values often hold commas
_NAMED_SEPARATOR = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_ROWS_TO_JUDGE_BY = 100
_CHARACTERS_TO_JUDGE_BY = 2**18

Span = tuple[int, int]


def read(file: File) -> Verbatim:
    text = file.text()
    named = _NAMED_SEPARATOR.match(text)
    separator = named[1] if named else _separator(text[:_CHARACTERS_TO_JUDGE_BY])
    if text.count(separator) + max(text.count("\n"), text.count("\r")) > MOST_CELLS:
        file.warn(f"{file.name} has more than {MOST_CELLS:,} cells, so it is read as plain text; split it")
        return Verbatim(text, cells={})
    cells = {
        Cell(text[start:end].replace('""', '"'), row, column, address=address(row, column)): (start, end)
        for row, spans in enumerate(_records(text, separator, named.end() if named else 0))
        for column, (start, end) in enumerate(spans)
        if start < end
    }
    return Verbatim(text, cells)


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
