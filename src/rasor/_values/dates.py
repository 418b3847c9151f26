"""Dates."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import regex

from rasor._values.mentions import Mention, apart, plain
from rasor._values.numerals import ORDINAL, spelled_value

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORT_MONTHS = [name[:3] for name in _MONTHS]
_FIRST_YEAR_OF_THE_LAST_CENTURY = 69  # as in POSIX

_MONTH = rf"(?<!\p{{L}})(?P<month>{'|'.join([*_MONTHS, 'sept', *_SHORT_MONTHS])})(?!\p{{L}})"
_DAY = rf"(?:(?P<day>[0-3]?[0-9])(?![0-9])(?:\s?(?:st|nd|rd|th)\b)?|(?P<day>{ORDINAL}))"
_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9])"
_SHORT_YEAR = r"['’]?(?P<year>[0-9]{2})(?!\w|[.,:][0-9]|\s?[ap]\.?m\b)"
_GAP = r"[\s,./_-]{0,6}"
_OF = r"(?:[\s_]{1,6}day)?(?:\s{1,6}of\b)?"
_OPENS = r"(?<![0-9])(?<![0-9][.,:/-])"
_WORDED = [
    regex.compile(rf"{_OPENS}(?<!\p{{L}}){form}", regex.IGNORECASE)
    for form in (
        rf"{_DAY}{_OF}{_GAP}{_MONTH}(?:{_OF}{_GAP}{_YEAR}|[ ./-]?{_SHORT_YEAR})?",
        rf"{_MONTH}{_GAP}(?:the\s)?{_DAY}(?:{_OF}{_GAP}{_YEAR}|(?:,\s?|[/-]|\s(?=['’])){_SHORT_YEAR})?",
        rf"{_YEAR}[ ./-]?{_MONTH}[ ./-]?{_DAY}",
        rf"{_MONTH}{_OF}{_GAP}{_YEAR}",
    )
]
_HAS_MONTH = regex.compile(_MONTH, regex.IGNORECASE)
_NUMERIC = regex.compile(
    r"""(?<![0-9])(?<![0-9][.,:/])
    (?: (?P<a>[0-9]{4}|[0-9]{1,2}) \ ?(?P<mark>[./-])\ ? (?P<b>[0-9]{1,2}) \ ?(?P=mark)\ ? (?P<c>[0-9]{4}|[0-9]{1,2})
        (?![0-9]|[./][0-9])
      | \b(?P<a>(?:19|20)[0-9]{2})(?P<b>[01][0-9])(?P<c>[0-3][0-9])\b
      | \b(?P<a>[0-3][0-9])(?P<b>[0-3][0-9])(?P<c>(?:19|20)[0-9]{2})\b )""",
    regex.VERBOSE,
)


def find_dates(text: str) -> list[Mention]:
    found = [*_numeric(text), *(_worded(text) if _HAS_MONTH.search(text) else ())]
    whole = apart(mention for mention in found if mention.readings)
    taken = {offset for mention in whole for offset in range(mention.start, mention.end)}
    return apart(whole + [each for each in found if taken.isdisjoint(range(each.start, each.end))])


def _date(year: str, month: str | int, day: str | int) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_YEAR_OF_THE_LAST_CENTURY else 2000
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day)) if len(year) == 2 or year[:-3] in ("1", "2") else None
    return None


def _worded(text: str) -> Iterator[Mention]:
    for match in (match for pattern in _WORDED for match in pattern.finditer(text, overlapped=True)):
        parts = match.groupdict()
        day, month, year = parts.get("day"), parts["month"], parts["year"]
        if not day or not year:
            if month != "may":
                yield Mention(match.start(), match.end(), {}, f"the date has no {'year' if day else 'day'}")
            continue
        number = _SHORT_MONTHS.index(month[:3].casefold()) + 1
        found = _date(year, number, int(day if day.isdigit() else spelled_value(day)))
        yield (
            plain(match.start(), match.end(), found)
            if found
            else Mention(match.start(), match.end(), {}, "there is no such day")
        )


def _numeric(text: str) -> Iterator[Mention]:
    for match in _NUMERIC.finditer(text):
        a, b, c = match["a"], match["b"], match["c"]
        orders = {"ymd": _date(a, b, c)} | ({"dmy": _date(c, b, a), "mdy": _date(c, a, b)} if len(a) < 4 else {})
        if readings := {order: found for order, found in orders.items() if found}:
            common = [order for order in readings if order != "ymd"]
            is_surely_a_date = match["mark"] == "/" or (match["mark"] and len(c) == 4)  # 1.13.20 may be a version
            shows = common[0] if len(common) == 1 and is_surely_a_date else None
            yield Mention(match.start(), match.end(), readings, "the day and the month may be either way round", shows)
