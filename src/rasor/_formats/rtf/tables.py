"""RTF has no tables, only rows. Each says where its cells end, and marks those that are merged."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rasor._formats.flow.merging import Piece, merged
from rasor._formats.parts import Part, Slot
from rasor._formats.rtf.groups import Word

_SHADING = ("clcbpat", "clcbpatraw", "clshdng", "trcbpat")
ROW_WORDS = {"trowd", "trhdr", "trleft", "cellx", "clmrg", "clvmrg", *_SHADING}

_SAME_EDGE = 120  # twentieths of a point


@dataclass
class _Row:
    left: int = 0
    is_heading: bool = False
    is_shaded: bool = False
    edges: list[tuple[int, set[str]]] = field(default_factory=list)  # each cell's right edge, and how it is merged


class OpenTable:
    def __init__(self) -> None:
        self.cell: list[Part] = []
        self._cells: list[list[Part]] = []
        self._rows: list[tuple[_Row, list[list[Part]]]] = []
        self._row = _Row()  # it holds for the next rows too, until another is defined
        self._merges: set[str] = set()

    def may_be_shaded(self) -> bool:
        """Some writers define a row only after its cells."""
        return self._row.is_shaded or not self._row.edges

    def define(self, word: Word) -> None:
        if word.name == "trowd":
            self._row, self._merges = _Row(), set()
        elif word.name == "trhdr":
            self._row.is_heading = True
        elif word.name in _SHADING:
            self._row.is_shaded |= bool(word.number)
        elif word.name == "trleft":
            self._row.left = word.number or 0
        elif word.name == "cellx":
            self._row.edges.append((word.number or 0, self._merges))
            self._merges = set()
        else:
            self._merges.add(word.name)

    def end_cell(self) -> None:
        self._cells.append(self.cell)
        self.cell = []

    def end_row(self) -> None:
        self._rows.append((self._row, self._cells))
        self._cells = []

    def close(self) -> list[Part]:
        if not (self._rows or self._cells or self.cell):
            return []
        self.end_row()
        parts = [merged(self._pieces()), *self.cell]
        self._rows, self.cell = [], []
        return parts

    def _pieces(self) -> Iterator[Piece]:
        rows = [(row, cells, _edges(row, len(cells))) for row, cells in self._rows if cells]
        columns: dict[int, int] = {}
        firsts: list[int] = []
        for edge in sorted({edge for _, _, edges in rows for edge in edges}):
            if not firsts or edge - firsts[-1] > _SAME_EDGE:
                firsts.append(edge)
            columns[edge] = len(firsts) - 1
        for index, (row, cells, edges) in enumerate(rows):
            end = 0
            for place, parts in enumerate(cells):
                column = max(columns[edges[place]], end)
                end = max(columns[edges[place + 1]], column + 1)
                merges = row.edges[place][1] if place < len(row.edges) else set()
                slot = Slot(parts, index, column, 1, end - column, row.is_heading)
                yield Piece(slot, "clvmrg" in merges and not parts, "clmrg" in merges)


def _edges(row: _Row, cells: int) -> list[int]:
    """One more than there are cells, even if the row defines too few."""
    edges = [row.left, *(edge for edge, _ in row.edges[:cells])]
    return edges + [edges[-1] + 10 * _SAME_EDGE * step for step in range(1, cells + 2 - len(edges))]
