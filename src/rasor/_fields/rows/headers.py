"""The lines that may be a table's header."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from rasor._fields.rows import wording
from rasor._fields.rows.lines import FAR, MOST_CELLS, NEAR, Line

_MOST_LINES, _MOST_WORDS, _SHORT = 3, 8, 14


def headers_in(lines: Sequence[Line], asked: Collection[str]) -> Iterator[range]:
    """`asked`: the stems of further words that may be headings."""
    done = 0
    for at, (line, below) in enumerate(pairwise(lines)):
        if at >= done and _is_a_header(lines[at - 1] if at else None, line, below, asked):
            first = at - (at > done and _goes_with(lines[at - 1], line, asked))
            done = at + 1
            while done < min(at + _MOST_LINES, len(lines)) and _goes_with(lines[done], lines[done - 1], asked):
                done += 1
            yield range(first, done)


def _is_a_header(above: Line | None, line: Line, below: Line, asked: Collection[str]) -> bool:
    size, is_first = len(line.cells), above is None or line.distance(above) > FAR
    if line.grid is not None and line.is_header:
        return size <= MOST_CELLS
    if not 1 < size <= MOST_CELLS or any(cell.kind == "money" for cell in line.cells):
        return False
    if _has_figures(line):  # days or years may be headings, but a row of labels and values is no header
        return all(cell.kind == "text" for cell in line.cells[:3]) and _headings(line, asked) >= max(2, size / 5)
    if line.grid is not None:
        is_first |= above is not None and line.distance(above) > 1 and len(above.cells) < size
        return is_first or (_headings(line, asked) >= max(2, 0.75 * size) and _has_figures(below))
    is_wider = is_first or (above is not None and len(above.cells) < 3)
    opens = is_wider and min(size, len(below.cells)) > 2 and _has_figures(below)
    return line.is_header or opens or _headings(line, asked) >= max(2, size / 2)


def _goes_with(line: Line, header: Line, asked: Collection[str]) -> bool:
    """Whether it is another line of the same header."""
    if abs(line.distance(header)) > NEAR or line.grid is not None or _has_figures(line):
        return line.is_header and line.grid is not None and line.grid == header.grid
    is_short = all(len(cell.text) < _SHORT for cell in line.cells)
    names = [cell for cell in header.cells if wording.role_of(cell.text) == "description"] or header.cells[:1]
    is_beside_the_names = line.cells[-1].left > names[0].right
    return (is_short and is_beside_the_names) or _headings(line, asked) >= max(2, len(line.cells) / 2)


def _headings(line: Line, asked: Collection[str]) -> int:
    short = [cell.text for cell in line.cells if len(cell.words) <= _MOST_WORDS and not cell.text[-1].isdecimal()]
    return sum(bool(wording.role_of(text) or not wording.stems(text).isdisjoint(asked)) for text in short)


def _has_figures(line: Line) -> bool:
    return any(cell.kind in ("money", "count", "date") for cell in line.cells)
