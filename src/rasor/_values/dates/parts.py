"""What all ways of writing a date share."""

from contextlib import suppress
from datetime import date

import regex

from rasor._values.languages import folded
from rasor._values.mentions import DateShape, Mention, stating

_FIRSTS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {word: number for number, word in enumerate(_FIRSTS.split(), 1)} | {"thirtieth": 30}
_ORDINALS |= dict.fromkeys(("premier", "primero", "primeiro", "primo", "ersten", "eerste"), 1)
ORDINAL = rf"(?i:(?:(?:twenty|thirty)[\s-])?(?:{'|'.join(_ORDINALS)})\b)"
_YEARS_AHEAD = 20  # a year of two digits lies at most this far in the future, unless its document shows otherwise

DAY = (
    r"(?:(?P<day>[0-3]?[0-9])(?![0-9])(?:\s?(?:st|nd|rd|th)\b|(?:er|re|ste|de|e|o)\b|\.?[º°ᵉ]ʳ?)?"
    rf"|\b(?P<day>{ORDINAL}))"
)
OF = r"(?:[\s_]{1,6}day)?(?:\.?\s{1,6}(?:of|del?)\b)?"
TO = (
    r"(?:\s?[-–—~〜]\s?|\s(?:to|through|thru|until|till|and|&|bis(?:\szum)?|und|au|et"
    r"|al?|y|e|até|t/m|tot(?:\sen\smet)?|en)\s)"
)


def any_case(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.IGNORECASE)


EITHER_WAY = "the day and the month may be either way round"
NO_YEAR, _NO_DAY, _NO_SUCH_DAY = "the date has no year", "the date has no day", "there is no such day"


def ordinal_value(word: str) -> int:
    """Of digits, or of a match of `ORDINAL`."""
    if word.isdigit():
        return int(word)
    *tens, last = regex.split(r"[\s-]", folded(word))
    return _ORDINALS[last] + {"twenty": 20, "thirty": 30}.get("".join(tens), 0)


def date_of(year: str, month: str | int, day: str | int) -> date | None:
    number = int(year)
    if len(year) == 2:
        latest = date.today().year + _YEARS_AHEAD
        number = latest - (latest - number) % 100
    with suppress(ValueError):
        return date(number, int(month), int(day)) if 1000 <= number < 3000 else None
    return None


def named_date(start: int, end: int, year: str | None, month: int, day: int | None) -> Mention:
    if year is None or day is None:
        return Mention(start, end, {}, _NO_DAY if year else NO_YEAR)
    found = date_of(year, month, day)
    mention = stating(start, end, {"": found} if found else {}, _NO_SUCH_DAY)
    return mention._replace(shape=DateShape(has_century=len(year) == 4))


def as_range(first: Mention, last: Mention, is_shortened: bool = True) -> list[Mention]:
    first = first._replace(range_end="first", is_shortened=is_shortened)
    return [first, last._replace(range_end="last", is_shortened=is_shortened)]
