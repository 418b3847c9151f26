"""A document of any format as lines of cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from rasor._document.document import Document
from rasor._fields.rows.lines import MOST_CELLS, Cell, Line, Word, cells_of, with_signs
from rasor._fields.rows.page_lines import shown_lines
from rasor._structure.blocks import Block, block_at

_CHARACTER = 0.5  # its width in typed text, whose lines are 1 high
_COLUMN = 100.0  # its width in a grid
_WORD = regex.compile(r"(?:[^\s|*]++|(?<!\*)\*(?!\*))+")  # without Markdown's bars and bold marks
_LINE, _ADDRESS = regex.compile(r"(?m)^.*"), regex.compile(r"([A-Z]+)([0-9]+)")


def lines_of(document: Document, aside: str = "") -> list[Line]:
    """Those of its own text, or of one kind of aside."""
    if any(block.cell for block in document.blocks):
        return list(_sheet_lines(document))
    if aside or document.glyphs is None or not document.glyphs[:, 0].any():
        return list(_written_lines(document, aside))
    return list(shown_lines(document, document.glyphs))


def _sheet_lines(document: Document) -> Iterator[Line]:
    """By the cells' addresses, since an empty row or column need not end a table."""
    rows: dict[tuple[int, int], list[tuple[Cell, bool]]] = defaultdict(list)
    sheets: dict[str | None, int] = {}
    for block in document.blocks:
        if (address := _ADDRESS.match(block.cell or "")) and not block.aside:
            first = sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(address[1][::-1]))
            left, right = block.columns or (0, 1)
            if cell := _grid_cell(document.text, block, (first, first + right - left)):
                rows[sheets.setdefault(block.sheet, len(sheets)), int(address[2])].append((cell, block.is_header))
    for (sheet, number), row in sorted(rows.items()):
        cells = sorted((cell for cell, _ in row), key=lambda cell: cell.left)
        yield Line(with_signs(cells), 0, number, 1, sheet, len(row) > 1 and all(is_header for _, is_header in row))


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
            if cells := [cell for each in row if (cell := _grid_cell(text, each, each.columns or (0, 1)))]:
                yield Line(with_signs(cells), 0, number, 1, row[0].table, row[0].is_header)
            continue
        lefts = (_CHARACTER * len(text[match.start() : each.start()].expandtabs()) for each in words[: 5 * MOST_CELLS])
        placed = [
            Word(w[0], w.start(), w.end(), x, x + _CHARACTER * len(w[0])) for w, x in zip(words, lefts, strict=False)
        ]
        if cells := cells_of(placed, 1):
            yield Line(cells, 0, number, 1, None, bool(block and block.is_header))


def _is_a_grid(document: Document, rows: Sequence[Sequence[Block]]) -> bool:
    """Cells that only spaces part are a guess."""
    gaps = (document.text[left.end : right.start] for row in rows for left, right in pairwise(row))
    return not document._is_the_file or any(gap.strip(" \r\n") for gap in gaps)


def _grid_cell(text: str, block: Block, columns: tuple[int, int]) -> Cell | None:
    left, right = (_COLUMN * edge for edge in columns)
    words = [
        Word(each[0], each.start(), each.end(), left, right - 1)
        for each in _WORD.finditer(text, block.start, block.end)
    ]
    return Cell.of(words) if words else None
