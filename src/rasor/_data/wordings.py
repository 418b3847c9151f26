"""Where a passage states a number, date or time that a spreadsheet holds as a value."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import product

from rasor._data.examples import TypedValue
from rasor._values.dates import MONTHS
from rasor._values.numerals import SMALL_NUMBERS

Place = tuple[int, int]

_OPENS, _CLOSES = r"(?<!\w)(?<!\d[.,:/])", r"(?!\w|[.,:/]\d)"
_SCALES = {"%": 0.01, "percent": 0.01, "per cent": 0.01, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"k": 1e3, "m": 1e6, "bn": 1e9}
_SPELLED = SMALL_NUMBERS | {
    f"{ten}-{unit}": tens + units
    for (ten, tens), (unit, units) in product(SMALL_NUMBERS.items(), repeat=2)
    if tens >= 20 and 0 < units < 10
}
_NUMBER = re.compile(
    rf"""{_OPENS} (?P<minus>[-−])? (?P<currency>[$€£¥₹]\ ?)?
    (?: (?P<digits> \d{{1,3}}(?:\s\d{{3}}){{1,5}}(?:[.,]\d+)?(?!\d) | \d++(?:[.,'’]\d++)*+ | \.\d++ )
      | (?P<spelled> {"|".join(sorted(_SPELLED, key=len, reverse=True))} )\b )
    (?: \s? (?P<scale> % | (?:per\ ?cent|thousand|million|billion|k|m|bn)\b ) )?""",
    re.VERBOSE | re.IGNORECASE,
)


def stated_places(typed: TypedValue, context: str) -> list[Place]:
    value = typed.value
    if isinstance(value, int | float):
        return list(_number_places(value, typed.number_format, context))
    if isinstance(value, date):
        pattern = _date_pattern(value, typed.number_format)
        if isinstance(value, datetime) and value.time() != time():
            clock = _time_pattern(value.time())
            pattern = rf"(?:{pattern})(?:,?\s+(?:at\s+)?|T)(?:{clock})|(?:{clock}),?\s+(?:on\s+)?(?:{pattern})"
    elif isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        pattern = f"0?{minutes // 60}:{minutes % 60:02}(?::{seconds:02}){'' if seconds else '?'}"
    else:
        pattern = _time_pattern(value)
    return [match.span() for match in re.finditer(f"{_OPENS}(?:{pattern}){_CLOSES}", context, re.IGNORECASE)]


def _number_places(value: float, number_format: str, context: str) -> Iterator[Place]:
    """The currency's sign belongs to the answer if the cell shows one."""
    is_money = any(sign in number_format for sign in "$€£¥₹")
    for match in _NUMBER.finditer(context):
        if value < 0 and not match["minus"]:
            continue
        part = "digits" if match["digits"] else "spelled"
        start = match.start("minus" if value < 0 else "currency" if is_money and match["currency"] else part)
        numbers = _readings(match["digits"]) if match["digits"] else [_SPELLED.get(match["spelled"].lower(), math.nan)]
        scale = _SCALES.get((match["scale"] or "").lower(), 1)
        if any(math.isclose(number, abs(value), rel_tol=1e-14) for number in numbers):
            yield start, match.end(part)
        elif any(math.isclose(number * scale, abs(value), rel_tol=1e-14) for number in numbers):
            yield start, match.end()


def _readings(digits: str) -> list[float]:
    """With a decimal point and with a decimal comma. The cell's value says which was meant."""
    readings = []
    for point, group in (".,", ",."):
        plain = re.sub(rf"[{group}'’\s](?=\d{{3}}(?!\d)|\d\d,\d)", "", digits)  # India groups by two as well
        with suppress(ValueError):
            readings += [] if group in plain else [float(plain.replace(point, "."))]
    return readings


def _date_pattern(day: date, number_format: str) -> str:
    """Type "4 March" or "March 2030", and a spreadsheet makes up the rest of the date, but does not show it."""
    name = MONTHS[day.month - 1]
    month = rf"(?:{name}|{name[:3]}t?\.?)"
    nth, year = rf"0?{day.day}(?:st|nd|rd|th)?", rf"(?:{day.year}|['’]?{day.year % 100:02})"
    gap, mark = r"[\s,./-]{1,3}", r"[./-]\s?"
    day_and_month = rf"(?:{nth}(?:\s+(?:day\s+)?of)?{gap}{month}|{month}{gap}(?:the\s+)?{nth})"
    numeric = rf"(?:0?{day.day}{mark}0?{day.month}|0?{day.month}{mark}0?{day.day})"
    forms = [
        f"{day_and_month}{gap}{year}",
        f"{numeric}{mark}{year}",
        f"{day.year}{gap}(?:0?{day.month}|{month}){gap}{nth}",
    ]
    codes = re.sub(r'\[[^\]]*\]|"[^"]*"', "", number_format.lower())
    if "m" in codes and "y" not in codes:
        forms += [day_and_month, numeric]
    if "m" in codes and "d" not in codes:
        forms += [f"{month}{gap}{year}", f"0?{day.month}{mark}{day.year}"]
    return "|".join(forms)


def _time_pattern(clock: time) -> str:
    rest = rf"[:.h]{clock.minute:02}(?::{clock.second:02}){'' if clock.second else '?'}"
    optional = "" if clock.minute or clock.second else "?"
    half = "p" if clock.hour >= 12 else "a"
    twelve_hours = rf"0?{clock.hour % 12 or 12}(?:{rest}){optional}\s?{half}(?:m|\.m\.?)"
    return rf"{twelve_hours}|0?{clock.hour}{rest}(?!\s?[ap]\.?m\b)"
