"""Lengths of time. Months and years have no fixed length, so the value is a text such as "1 year 6 months"."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from rasor._values.dates.parts import ORDINAL, ordinal_value
from rasor._values.languages import folded, plain_characters, time_units
from rasor._values.mentions import Mention, apart, plain
from rasor._values.numerals import Numeral, find_numerals

_UNIT = regex.compile(
    r"""(?: \s?\([\w .-]{1,40}\) | \) )? [\s-]{0,3}
    (?: (?:calendar|full|consecutive|additional)\s{1,3} | kalender )?
    (?P<working> (?:business|working)\s{1,3} | werk | arbeits )?
    (?P<unit>\p{Latin}{1,10}+) (?:\(s\)|\b)
    (?P<working> \s(?:ouvr(?:é|able)s?|h[áa]bil(?:es)?|laborables?|lavorativ[io]|[úu]t(?:il|eis))\b )?""",
    regex.VERBOSE | regex.IGNORECASE,
)
_OPENS = regex.compile(r"(?r)\(|(?<![\w.,])")
_AND = regex.compile(r",?\s(?:(?:and|und|et|y|e|en)\s)?", regex.IGNORECASE)
_ANNIVERSARY = regex.compile(
    rf"\b(?:(?P<count>{ORDINAL})(?:\s\(\w{{1,5}}\))?|(?P<count>[0-9]{{1,3}})(?:st|nd|rd|th))\s{{1,3}}anniversary\b",
    regex.IGNORECASE,
)
_SHRINKING = ("year", "month", "fortnight", "week", "day", "hour", "minute", "second")
_ALSO_ENGLISH = ("an", "ore", "tag", "tags", "dia")


class _Period(NamedTuple):
    start: int
    end: int
    words: str
    size: int
    is_an_article: bool


def find_durations(text: str, language: str = "en") -> list[Mention]:
    text = plain_characters(text)
    anniversaries = (
        plain(match.start(), match.end(), _words(Decimal(ordinal_value(match["count"])), "year"))
        for match in _ANNIVERSARY.finditer(text)
    )
    return apart([*anniversaries, *durations_at(text, find_numerals(text, language), language)])


def durations_at(text: str, numerals: Iterable[Numeral], language: str = "en") -> list[Mention]:
    """ "2 years and 6 months" is one duration, and "2 years and 3 years" are two."""
    found: list[Mention] = []
    last = None
    for period in _periods(text, numerals, language):
        if last and period.start < last.end:
            continue
        is_smaller = last and period.size > last.size and not period.is_an_article
        is_smaller = is_smaller and len(period.words.split()) == 2  # business days are not a part of a month
        if last and is_smaller and _AND.fullmatch(text, last.end, period.start):
            found[-1] = plain(found[-1].start, period.end, f"{found[-1].value} {period.words}")
        else:
            found.append(plain(period.start, period.end, period.words))
        last = period
    return found


def _periods(text: str, numerals: Iterable[Numeral], language: str) -> Iterator[_Period]:
    for numeral in numerals:
        match = _UNIT.match(text, numeral.end)
        word = folded(match["unit"]) if match else ""
        unit = word and (time_units().get(word) or time_units().get(word.removesuffix("s")))
        opens = unit and _OPENS.match(text, 0, numeral.start)
        if not match or not unit or not opens or (numeral.needs_unit and word == "second"):
            continue
        if match["unit"] == "H" and "," in text[numeral.start : numeral.end]:  # Haben, on a bank statement
            continue
        if language == "en" and word in _ALSO_ENGLISH and not match["working"]:
            continue
        if numeral.needs_unit and text[numeral.start : numeral.end].lower() == "due" and language == "en":
            continue
        count = numeral.readings.get("." if language == "en" else ",", next(iter(numeral.readings.values())))
        name = "business day" if match["working"] and unit == "day" else unit
        if match["working"] and "working" in match["working"].lower() and unit == "day":
            name = "working day"
        start = opens.start() if text[numeral.end] == ")" else numeral.start
        yield _Period(start, match.end(), _words(count, name), _SHRINKING.index(unit), numeral.needs_unit)


def _words(count: Decimal, unit: str) -> str:
    return f"{count:f} {unit}" if count == 1 else f"{count:f} {unit}s"
