"""Where each cell of an HTML table stands."""

from operator import attrgetter

from rasor._formats.archives import whole_number
from rasor._formats.html.styles import Attributes
from rasor._formats.parts import Part, Slot

_WIDEST_CELL = 1000  # columns, as in browsers
_MOST_OPEN = 256  # cells that reach down into a row; more may be only a few rows high, so that rows stay cheap
_FEW_ROWS = 4


class OpenGrid:
    def __init__(self) -> None:
        self.in_head = False
        self._groups: list[list[Slot]] = []
        self._foot: list[list[Slot]] = []
        self._slots: list[Slot] = []
        self._row = self._column = self._passed = 0
        self._above: list[Slot] = []  # that reach down into this row, from the left
        self._tall: list[Slot] = []  # that begin in it

    def start_group(self, tag: str) -> None:
        self.in_head, self._slots, self._row, self._above, self._tall = tag == "thead", [], -1, [], []
        (self._foot if tag == "tfoot" else self._groups).append(self._slots)

    def start_row(self) -> None:
        self._row, self._column, self._passed = self._row + 1, 0, 0
        reaching = sorted(self._above + self._tall, key=attrgetter("column"))
        self._above, self._tall = [slot for slot in reaching if slot.row + slot.rows > self._row], []

    def add(self, parts: list[Part], attributes: Attributes, is_heading: bool) -> None:
        while self._passed < len(self._above) and (slot := self._above[self._passed]).column <= self._column:
            self._column, self._passed = max(self._column, slot.column + slot.columns), self._passed + 1
        columns = min(max(whole_number(attributes.get("colspan"), 1), 1), _WIDEST_CELL)
        rows = max(whole_number(attributes.get("rowspan"), 1) or 2**31, 1)  # 0 is to the group's end
        if len(self._above) + len(self._tall) >= _MOST_OPEN:
            rows = min(rows, _FEW_ROWS)
        self._slots.append(Slot(parts, self._row, self._column, rows, columns, is_heading or self.in_head))
        self._tall += self._slots[-1:] * (rows > 1)
        self._column += columns

    def slots(self) -> list[Slot]:
        """A cell ends with its group of rows, and the foot comes last."""
        slots: list[Slot] = []
        for group in filter(None, self._groups + self._foot):
            top, height = slots[-1].row + 1 if slots else 0, group[-1].row + 1
            slots += [slot._replace(row=top + slot.row, rows=min(slot.rows, height - slot.row)) for slot in group]
        return slots
