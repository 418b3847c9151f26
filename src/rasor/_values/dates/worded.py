"""Dates with the name of a month."""

from collections.abc import Iterator

import regex

from rasor._values.dates.parts import DAY, OF, TO, any_case, as_range, named_date, ordinal_value
from rasor._values.languages import LETTER, folded, months, rarer_months
from rasor._values.mentions import Mention
from rasor._values.numerals import find_numerals

_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9]|[.,][0-9]{2}\b(?![.:]))"
_SHORT_YEAR = r"['’]?(?P<year>[0-9]{2})(?!\w|[.,:][0-9]|\s?[ap]\.?m\b|\s?%)"
_GAP = r"[\s,./_-]{0,6}"
_OPENS = rf"(?<![0-9]|[0-9][.,:/]|{LETTER}|\p{{Sc}})"


_WORD = regex.compile(r"\p{L}{3,}")
_OF_BEFORE, _BEFORE_THE_YEAR = any_case(r"(?r)(?:\sday)?(?:\s(?:of|de))?\s"), any_case(r",?\s(?:(?:of|del?)\s)?")
_LONGEST_IN_WORDS = 50  # characters of a day or a year
_DAY_BEFORE = any_case(rf"(?r){_OPENS}{DAY}{OF}{_GAP}")
_YEAR_AFTER = any_case(rf"{OF}{_GAP}{_YEAR}|\.?[ /-]?{_SHORT_YEAR}")
_DAY_AFTER = any_case(
    rf"{_GAP}(?:the\s)?{DAY}(?![.,:][0-9]{{2}}\b)"
    rf"(?:(?:{TO}(?P<last>(?P<last_day>[0-3]?[0-9])(?:st|nd|rd|th)?))?{OF}(?![0-9]){_GAP}{_YEAR}"
    rf"|(?:\s?,\s?|[/-]|\s(?=['’])){_SHORT_YEAR})?"
)
_YEAR_BEFORE = any_case(rf"(?r){_OPENS}(?P<year>[12][0-9]{{3}})\.?[ /-]?")
_BETWEEN_DAY_AND_YEAR = regex.compile(
    r"(?<=[0-9]\.? (?:d[e']\s?)?)\p{L}+ (?:del? )?[12][0-9]{3}\b|(?<=[0-9]{4}\. )\p{L}+ [0-9]"
)
_ALSO_A_WORD = regex.compile("may|mar|sept|dez|(?i:set|out|ago|gen|mag)")
_RANGE_GOES_ON = any_case(rf"\.?{TO}{DAY}{OF}\s\p{{L}}{{3}}")


def find_worded(text: str) -> Iterator[Mention]:
    for word in _WORD.finditer(text):
        name = folded(word[0])
        month = months().get(name)
        if not month and _BETWEEN_DAY_AND_YEAR.match(text, word.start()):
            month = rarer_months().get(name)
        if month:
            may_be_a_word = bool(_ALSO_A_WORD.fullmatch(word[0])) and not _RANGE_GOES_ON.match(text, word.end())
            for mention in _around_month(text, word.start(), word.end(), month):
                is_loose = mention.shape and not mention.shape.has_century and text[word.end()] == " "
                if not may_be_a_word or (mention.readings and not is_loose):
                    yield mention


def _around_month(text: str, start: int, end: int, month: int) -> Iterator[Mention]:
    """Each way to read what stands before and after a month's name."""
    before, after = _DAY_BEFORE.match(text, 0, start), _DAY_AFTER.match(text, end)
    year = _YEAR_AFTER.match(text, end)
    yield from _spelled_out(text, start, end, month)
    if before and not (after and after["year"] and len(after["year"]) == 4):
        day = ordinal_value(before["day"])
        yield named_date(before.start(), year.end() if year else end, year and year["year"], month, day)
    if after:
        day = ordinal_value(after["day"])
        if after["last"]:
            first = named_date(start, after.end("day"), after["year"], month, day)
            last = named_date(after.start("last"), after.end(), after["year"], month, int(after["last_day"]))
            yield from as_range(first, last)
        elif len(after["year"] or "") < 4 and (earlier := _YEAR_BEFORE.match(text, 0, start)):
            yield named_date(earlier.start(), after.end("day"), earlier["year"], month, day)
        else:
            yield named_date(start, after.end(), after["year"], month, day)
    elif year and len(year["year"]) == 4:
        yield named_date(start, year.end(), year["year"], month, None)


def _spelled_out(text: str, start: int, end: int, month: int) -> Iterator[Mention]:
    """As in deeds: "catorce de marzo de dos mil treinta y uno"."""
    of, gap = _OF_BEFORE.match(text, 0, start), _BEFORE_THE_YEAR.match(text, end)
    if not of or not gap:
        return
    left = max(0, of.start() - _LONGEST_IN_WORDS)
    days = [
        (left + each.start, each)
        for each in find_numerals(text[left : of.start()], "es")
        if each.end + left == of.start()
    ]
    day = _DAY_BEFORE.match(text, 0, start)
    year = next(find_numerals(text[gap.end() : gap.end() + _LONGEST_IN_WORDS], "es"), None)
    if year and year.start == 0 and (day or days) and 1900 <= (number := int(min(year.readings.values()))) < 2200:
        first = day.start() if day else days[0][0]
        count = ordinal_value(day["day"]) if day else int(min(days[0][1].readings.values()))
        if count <= 31 and (year.is_words or not day):
            yield named_date(first, gap.end() + year.end, str(number), month, count)
