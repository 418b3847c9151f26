"""Where a passage states a number, date or time that a spreadsheet holds as a value."""

import math
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from rasor._data.examples import TypedValue
from rasor._values.amounts import find_amounts
from rasor._values.dates import find_dates

Place = tuple[int, int]

_OPENS, _CLOSES = r"(?<!\w)(?<!\d[.,:/])", r"(?!\w|[.,:/]\d)"
_TWO_NUMBERS = re.compile(rf"{_OPENS}\d\d?([./-])\d+{_CLOSES}")


def stated_places(typed: TypedValue, context: str) -> list[Place]:
    value = typed.value
    if isinstance(value, int | float):
        return list(_number_places(value, typed.number_format, context))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        patterns = [f"0?{minutes // 60}:{minutes % 60:02}(?::{seconds:02}){'' if seconds else '?'}"]
    elif isinstance(value, time):
        patterns = [_time_pattern(value)]
    elif isinstance(value, datetime) and value.time() != time():
        clock = _time_pattern(value.time())
        days = {re.escape(context[start:end]) for start, end in _date_places(value.date(), "", context)}
        patterns = [rf"{day}(?:,?\s+(?:at\s+)?|T)(?:{clock})|(?:{clock}),?\s+(?:on\s+)?{day}" for day in days]
    else:
        return sorted(_date_places(date(value.year, value.month, value.day), typed.number_format, context))
    found = (re.finditer(f"{_OPENS}(?:{pattern}){_CLOSES}", context, re.IGNORECASE) for pattern in patterns)
    return sorted(match.span() for matches in found for match in matches)


def _number_places(value: float, number_format: str, context: str) -> Iterator[Place]:
    """The currency belongs to the answer only if the cell shows one, and a per cent sign if it holds a fraction."""
    shows_currency = any(sign in number_format for sign in "$€£¥₹")
    for mention in find_amounts(context):
        numbers = [float(str(reading)) for reading in mention.readings.values()]
        if any(math.isclose(number, value, rel_tol=1e-14) for number in numbers):
            yield mention[:2] if shows_currency or value < 0 or not mention.numeral else mention.numeral
        elif mention.unit == "percent" and any(math.isclose(number / 100, value, rel_tol=1e-14) for number in numbers):
            yield mention[:2]


def _date_places(day: date, number_format: str, context: str) -> Iterator[Place]:
    """Type "4 March" or "March 2030", and a spreadsheet makes up the rest of the date, but does not show it."""
    codes = re.sub(r'\[[^\]]*\]|"[^"]*"', "", number_format.lower())
    places = [(mention.start, mention.end, " ") for mention in find_dates(context)]
    for start, end, mark in places + [(*match.span(), match[1]) for match in _TWO_NUMBERS.finditer(context)]:
        wordings = [quote := context[start:end]]
        if "m" in codes and "y" not in codes:
            wordings.append(f"{quote}{mark}{day.year}")
        if "m" in codes and "d" not in codes:
            wordings.append(f"{day.day}{mark}{quote}")
        if any(day in mention.readings.values() for wording in wordings for mention in find_dates(wording)):
            yield start, end


def _time_pattern(clock: time) -> str:
    rest = rf"[:.h]{clock.minute:02}(?::{clock.second:02}){'' if clock.second else '?'}"
    optional = "" if clock.minute or clock.second else "?"
    half = "p" if clock.hour >= 12 else "a"
    twelve_hours = rf"0?{clock.hour % 12 or 12}(?:{rest}){optional}\s?{half}(?:m|\.m\.?)"
    return rf"{twelve_hours}|0?{clock.hour}{rest}(?!\s?[ap]\.?m\b)"
