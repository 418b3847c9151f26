"""A stated value, which may have two readings, and how the rest of its document settles them."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

Value = date | Decimal | str


class Mention(NamedTuple):
    start: int
    end: int
    readings: Mapping[str, Value]  # by convention, such as "dmy" or a decimal mark; "" if it needs none
    flag: str | None = None  # why it has no value, unless a convention gives it one
    shows: str | None = None  # the convention that it proves its writer to follow
    usual: str | None = None  # the convention to assume if the document shows none

    @property
    def value(self) -> Value | None:
        values = set(self.readings.values())
        return values.pop() if len(values) == 1 else None

    def moved(self, by: int) -> "Mention":
        return self._replace(start=self.start + by, end=self.end + by)


def plain(start: int, end: int, value: Value) -> Mention:
    return Mention(start, end, {"": value})


def settled(mention: Mention, conventions: set[str]) -> Mention:
    """With one reading, if these conventions leave only one."""
    wanted = conventions or {mention.usual or ""}
    chosen = mention._replace(readings={key: value for key, value in mention.readings.items() if key in wanted})
    return next((each._replace(flag=None) for each in (mention, chosen) if each.value is not None), mention)


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In text order. Of two that overlap, the earlier stays, or else the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept
