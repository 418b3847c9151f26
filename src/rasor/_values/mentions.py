"""A stated value, which may have several readings until the rest of its document settles them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

Value = date | Decimal | str | bool
Unit = Literal["money", "percent"]


class DateShape(NamedTuple):
    """How a date is written. One date is evidence for another only if they look alike."""

    mark: str = ""  # between its parts, if it is all digits
    is_padded: bool | None = None  # None: no part is under 10, so it does not show
    has_century: bool = True
    has_time: bool = False  # as a browser's or a fax machine's stamp has, which follows its own settings


class Mention(NamedTuple):
    start: int
    end: int
    readings: Mapping[str, Value]  # by convention, such as "dmy" or a decimal mark; "" if it needs none
    flag: str | None = None  # why a person should look at it
    shows: str | None = None  # the convention that it proves its writer to follow
    chosen: Value | None = None  # the reading that its document leaves
    unit: Unit | None = None  # of an amount
    numeral: tuple[int, int] | None = None  # where an amount's number stands, without its unit
    currencies: tuple[str, ...] = ()  # the ISO codes that an amount's sign may stand for, the commonest first
    scale: int = 1  # of "million" or of its table's heading; the readings include it, and the amount's sign
    shape: DateShape | None = None
    range_end: Literal["first", "last"] | None = None  # of a range of dates; the last follows the first
    is_shortened: bool = False  # its range names the year only once, as "3 to 5 March 2031" does

    @property
    def value(self) -> Value | None:
        values = set(self.readings.values())
        return values.pop() if len(values) == 1 else self.chosen

    def moved(self, by: int) -> "Mention":
        numeral = self.numeral and (self.numeral[0] + by, self.numeral[1] + by)
        return self._replace(start=self.start + by, end=self.end + by, numeral=numeral)

    def times(self, factor: int) -> "Mention":
        readings = {key: Decimal(str(value)) * factor for key, value in self.readings.items()}
        chosen = self.chosen * factor if isinstance(self.chosen, Decimal) else None
        return self._replace(readings=readings, chosen=chosen, scale=self.scale * abs(factor))


def plain(start: int, end: int, value: Value) -> Mention:
    return Mention(start, end, {"": value})


def stating(start: int, end: int, readings: Mapping[str, Value], doubt: str) -> Mention:
    """Flagged with `doubt`, unless the readings come to one value."""
    return Mention(start, end, readings, None if len(set(readings.values())) == 1 else doubt)


def settled(mention: Mention, conventions: Collection[str]) -> Mention:
    """With a value and no flag, if these conventions leave only one of its readings."""
    left = {value for key, value in mention.readings.items() if key in conventions}
    if mention.value is None and len(left) == 1:
        return mention._replace(chosen=left.pop(), flag=None)
    return mention


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In text order. Of two that overlap, the earlier stays, or else the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def blanked(text: str, mentions: Iterable[Mention]) -> str:
    """The text at the same offsets, with nothing left to find where these stand."""
    pieces, position = [], 0
    for mention in apart(mentions):
        pieces += [text[position : mention.start], "\0" * (mention.end - mention.start)]
        position = mention.end
    return "".join([*pieces, text[position:]])
