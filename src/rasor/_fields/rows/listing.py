"""The items of one table or list, before any question is asked of them."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, islice, pairwise
from typing import Self

from rasor._fields.rows.figures import Kind, is_among, multiplies, number_in
from rasor._fields.rows.lines import Cell, Line
from rasor._fields.rows.wording import mentions_a_sum

SAMPLE = 50  # lines, which show what a table is like
_MOST_SUMS = 6
MONEY_ROLES = ("amount", "debit", "credit")


@dataclass(eq=False)
class Column:
    left: float = 0.0
    right: float = 0.0
    heading: str = ""
    role: str | None = None
    cells: list[Cell] = field(default_factory=list)  # a sample, which shows what it holds

    @property
    def kind(self) -> Kind | None:
        return next((kind for kind, _ in Counter(cell.kind for cell in self.cells).most_common(1)), None)

    @property
    def letters(self) -> int:
        return sum(sum(map(str.isalpha, cell.text)) for cell in self.cells if cell.kind == "text")

    def overlap(self, left: float, right: float) -> float:
        """Negative for the distance to it."""
        return min(self.right, right) - max(self.left, left)


Item = dict[Column, list[Cell]]  # a cell for each line that it has in the column


@dataclass
class Listing:
    columns: list[Column]
    items: list[Item]
    below: list[Line] = field(default_factory=list)  # the lines that may state its total

    @property
    def adds_up(self) -> bool | None:
        """None if no sum under it says so, or says otherwise."""
        if self.with_role("balance"):
            return self._keeps_its_balance() or None
        summed = self.with_role(*MONEY_ROLES) or [column for column in self.columns if column.kind == "money"]
        totals = [total for column in summed if (total := total_of(self.items, column))]
        sums = [line for line in self.below if mentions_a_sum(line.label) or not line.label]
        stated = figures_in(sums if self.has_header else self.below)  # OCR may have misread a till's labels
        if not totals or not stated or self.with_role("debit"):
            return None
        # With no subtotal, a total less its tax is one. Further charges make a match by chance too likely to trust.
        last = [abs(line.cells[-1].number) for line in self.below if line.cells[-1].is_figure][:_MOST_SUMS]
        stated += [one - other for one, other in combinations(last, 2)]
        if any(is_among(total, stated) for total in totals):
            return True
        charged = [each + sign * charge for each in stated for charge in last for sign in (1, -1)]
        return None if self.has_header and any(is_among(total, charged) for total in totals) else False

    @property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)

    def sampled(self) -> Self:
        for column in self.columns:
            column.cells = list(islice((item[column][0] for item in self.items if column in item), SAMPLE))
        return self

    def extend(self, other: "Listing") -> None:
        """With the items of one that has the same header."""
        same: dict[Column, Column] = {}
        for column in other.columns:
            alike = [each for each in self.columns if each not in same.values() and each.heading == column.heading]
            if own := (column.heading and alike) or (column.role and self.with_role(column.role)) or alike:
                same[column] = own[0]
        self.items += [{same[each]: cells for each, cells in item.items() if each in same} for item in other.items]
        self.below = other.below
        for column, own_column in same.items():
            own_column.cells = own_column.cells or column.cells

    def with_role(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def _keeps_its_balance(self) -> bool:
        """Whether each balance differs from the one before by an amount. The newest may come first."""
        balance, sides = self.with_role("balance")[-1], self.with_role(*MONEY_ROLES)
        return len(self.items) > 1 and all(
            is_among(
                number_at(above, balance) - number_at(item, balance),
                (number_at(each, side) for each in (above, item) for side in sides),
            )
            for above, item in pairwise(self.items)
        )

    def multiplies(self, item: Item) -> bool | None:
        """Whether its quantity times its price is its amount. None if it lacks one of them."""
        quantities, prices, amounts, discounts = (
            [number for column in self.with_role(role) if not math.isnan(number := number_at(item, column))]
            for role in ("quantity", "price", "amount", "discount")
        )
        if not (quantities and prices and any(amounts)):
            return None
        return any(multiplies(q, p, a, *discounts[:1]) for q in quantities for p in prices for a in amounts)


def figures_in(lines: Iterable[Line]) -> list[float]:
    numbers = (number_in(text) for line in lines for cell in line.cells for text in (cell.text, *cell.text.split()))
    return [each for each in numbers if not math.isnan(each)]


def number_at(item: Item, column: Column) -> float:
    return item[column][0].number if column in item else math.nan


def total_of(items: Iterable[Item], column: Column) -> float:
    return math.fsum(number for item in items if not math.isnan(number := number_at(item, column)))
