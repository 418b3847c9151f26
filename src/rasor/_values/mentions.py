"""A stated value, which may have two readings, and how the rest of its document settles them."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

Value = date | Decimal | str
Unit = Literal["money", "percent"]


class Mention(NamedTuple):
    start: int
    end: int
    readings: Mapping[str, Value]  # by convention, such as "dmy" or a decimal mark; "" if it needs none
    flag: str | None = None  # why it has no value, unless a convention gives it one
    shows: str | None = None  # the convention that it proves its writer to follow
    usual: str | None = None  # the convention to assume if the document shows none
    chosen: Value | None = None  # the reading that its document's conventions leave
    unit: Unit | None = None  # of an amount
    numeral: tuple[int, int] | None = None  # where an amount's number stands, without its unit

    @property
    def value(self) -> Value | None:
        values = set(self.readings.values())
        return values.pop() if len(values) == 1 else self.chosen

    def moved(self, by: int) -> "Mention":
        numeral = self.numeral and (self.numeral[0] + by, self.numeral[1] + by)
        return self._replace(start=self.start + by, end=self.end + by, numeral=numeral)


def plain(start: int, end: int, value: Value) -> Mention:
    return Mention(start, end, {"": value})


def settled(mention: Mention, conventions: set[str]) -> Mention:
    """With a value and no flag, if these conventions leave only one reading."""
    left = {value for key, value in mention.readings.items() if key in (conventions or {mention.usual})}
    if len(left) == 1:
        return mention._replace(chosen=left.pop(), flag=None)
    return mention if mention.value is None else mention._replace(flag=None)


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In text order. Of two that overlap, the earlier stays, or else the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept
