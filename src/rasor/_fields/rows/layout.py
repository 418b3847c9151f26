"""What a table's columns say of a line under its header: that it is an item, a sum, or neither."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from rasor._fields.rows import wording
from rasor._fields.rows.columns import Placed, columns_of, placed
from rasor._fields.rows.figures import is_among, is_bare
from rasor._fields.rows.lines import Cell, Line
from rasor._fields.rows.listing import MONEY_ROLES, Column


class TableLine(NamedTuple):
    at: int
    line: Line
    cells: Placed


class Layout:
    def __init__(self, header: Sequence[Line], sample: Sequence[Line]) -> None:
        self.columns = columns = columns_of(header, sample)
        described = [each for each in columns if each.role in ("description", "party")]
        if not described and columns[0].role == "code":  # each name has a line of its own, above its code
            described = [Column(columns[0].left, columns[0].left, role="description")]
            columns += described
        self.name = max(described, key=lambda each: each.letters, default=None)
        self.texts = {*described, *(each for each in columns if each.kind == "text")}
        self._starters = [each for each in columns if each.role in ("position", "date")][:1]
        self._amounts = [each for each in columns if each.role in MONEY_ROLES]
        self._keys = self._amounts or [each for each in columns if each.kind in ("money", "count")]
        rows = [TableLine(0, line, placed(line, columns)) for line in sample]
        self._usual = median_low([len(row.cells) for row in rows if self.is_item(row)] or [2])

    def amount(self, row: TableLine) -> float:
        figures = (row.cells[key] for key in self._keys[::-1] if key in row.cells)
        return next((cell.number for cell in figures if cell.is_figure), 0.0)

    def has_amount(self, row: TableLine) -> bool:
        """In a table with no amounts, any figure will do."""
        cells = [row.cells[key] for key in self._keys if key in row.cells and row.cells[key].is_figure]
        return any(cell.kind == "money" or is_bare(cell.text) or not self._amounts for cell in cells)

    def starts(self, row: TableLine) -> bool:
        """Whether it has a position's number, or a date."""
        return any(each in row.cells and row.cells[each].kind == each.kind != "text" for each in self._starters)

    def is_item(self, row: TableLine) -> bool:
        if row.line.grid is not None:
            return len(row.cells) > 1 or not self._keys
        return self.has_amount(row) if self._keys else len(row.cells) > 1 and self.columns[0] in row.cells

    def is_full(self, row: TableLine) -> bool:
        return len(row.cells) >= max(3, self._usual) or self._is_priced(row) or self.starts(row)

    def is_astray(self, row: TableLine) -> bool:
        """It has few cells, and its label or its amount is not where those of the items are."""
        is_short = len(row.cells) < self._usual and not self.is_full(row)
        return is_short and bool(self.name) and (self.name not in row.cells or self._aligned(row) < 2)

    def is_sum(self, row: TableLine, total: float, has_ended: bool) -> bool:
        """`total` is that of the items so far. An item may have a sum's words in its name."""
        label = row.line.label
        if self.starts(row):
            is_a_balance = wording.names_a_sum(label) and (wording.mentions_a_total(label) or wording.is_carried(label))
            return is_a_balance or (not self.has_amount(row) and wording.is_carried(label))
        if wording.names_a_sum(label):
            return wording.mentions_a_total(label) or not self._is_priced(row)
        if not self.has_amount(row) or self._is_priced(row):
            return False
        if not wording.mentions_a_sum(label):  # "Transport" may be a service, or a sum carried forward
            return len(row.cells) < self._usual and is_among(total, [self.amount(row)])
        if wording.mentions_a_total(label) or wording.is_carried(label):
            return has_ended or is_among(total, [self.amount(row)]) or not self.is_full(row)
        return has_ended or (not self.is_full(row) and (len(row.cells) < self._usual or "%" in label))

    def lines_up(self, row: TableLine) -> bool:
        return self._aligned(row) >= max(2, len(row.cells) - 1, min(self._usual, 3))

    def _aligned(self, row: TableLine) -> int:
        """How many of its cells are set like the first ones of their columns."""

        def is_under(cell: Cell, above: Cell) -> bool:
            left, right = cell.left - above.left, cell.right - above.right
            return min(abs(left), abs(right), abs(left + right) / 2) < row.line.height

        return sum(is_under(cell, column.cells[0] if column.cells else cell) for column, cell in row.cells.items())

    def _is_priced(self, row: TableLine) -> bool:
        return {column.role for column, cell in row.cells.items() if cell.is_figure} >= {"quantity", "price"}
