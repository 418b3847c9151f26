"""Chinese, Japanese and Korean dates."""

from collections.abc import Iterator

import regex

from rasor._values.dates.parts import (
    as_range,
    named_date,
)
from rasor._values.mentions import Mention

_HAN_DIGITS = {"零": 0, "○": 0, "元": 1} | {digit: number for number, digit in enumerate("〇一二三四五六七八九")}
_HAN = rf"[0-9十{''.join(_HAN_DIGITS)}]"
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}  # the year before each began
_CJK = regex.compile(
    rf"""(?: (?:(?P<era>{"|".join(_ERAS)})\s?)? (?<![0-9])(?P<year>{_HAN}{{1,4}})\s?[年년]\s? )?
    (?<![0-9])(?P<month>{_HAN}{{1,2}})\s?[月월] (?: \s?(?P<day>{_HAN}{{1,3}})\s?[日号號일] )?
    (?: \s?(?:[-–~〜至到]|から|부터)\s?
        (?P<last> (?:(?P<last_month>{_HAN}{{1,2}})\s?[月월]\s?)? (?P<last_day>{_HAN}{{1,3}})\s?[日号號일] ) )?""",
    regex.VERBOSE,
)
_HAS_CJK_MONTH = regex.compile("[月월]")


def _han_number(written: str) -> int:
    tens, has_ten, units = written.partition("十")
    if has_ten:
        return 10 * _han_number(tens or "1") + _han_number(units.replace("十", "") or "0")
    return int("".join(str(_HAN_DIGITS.get(digit, digit)) for digit in written))


def find_cjk(text: str) -> Iterator[Mention]:
    for match in _CJK.finditer(text) if _HAS_CJK_MONTH.search(text) else ():
        if not match["year"] and not match["day"]:
            continue
        year = match["year"] and f"{_han_number(match['year']) + _ERAS.get(match['era'], 0):02}"
        month, day = _han_number(match["month"]), match["day"] and _han_number(match["day"])
        if not match["last"] or not day:
            yield named_date(match.start(), match.end(), year, month, day or None)
            continue
        last_month = _han_number(match["last_month"]) if match["last_month"] else month
        last_year = year and (f"{int(year) + 1:02}" if last_month < month else year)
        first = named_date(match.start(), match.end("day") + 1, year, month, day)
        last = named_date(match.start("last"), match.end("last"), last_year, last_month, _han_number(match["last_day"]))
        yield from as_range(first, last)
