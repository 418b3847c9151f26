"""A cell's value as a spreadsheet shows it. The codes are those of ECMA-376, part 1, 18.8.31."""

import math
import operator
import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from rasor._formats.cell_dates import days_since_epoch, moment_of, shown_date
from rasor._formats.cell_numbers import Token, general, shown_number

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | [_*](?P<space>.)
    | (?P<date> \[(?:h+|m+|s+)\] | am/pm | a/p | y+ | m+ | d+ | h+ | s+ | (?<![a-df-z0#?.])e+(?![+-]) )
    | \[\$(?P<currency>[^\]-]*)[^\]]*\] | \[(?P<condition>[<>=]+\s*-?\d*\.?\d+)\] | \[(?P<colour>[^\]]*)\]
    | (?P<general>general) | (?P<exponent>e[+-]) | (?P<digit>[0#?]) | (?P<mark>[.,%/@;]) | (?P<text>.)
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(r"([<>=]+)(.*)")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_LONGEST_FORMAT = 255  # Excel's own limit

# These follow the computer that opens the file, so 3/4 could be March or April. They are written unambiguously.
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_LONG_DATE = re.compile(r"\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE)
_UNFORMATTED = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "h:mm:ss", timedelta: "[h]:mm:ss"}


class _Section(NamedTuple):
    tokens: tuple[Token, ...]
    kinds: frozenset[str]
    condition: tuple[str, float] | None
    is_coloured: bool


def shown(value: object, number_format: str | None = None, *, from_1904: bool = False) -> str:
    """Without padding, and in English. `from_1904` says from when a workbook counts the days of its dates."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    sections = _sections(number_format or "General")
    if isinstance(value, date | time | timedelta):
        if not any("date" in section.kinds for section in sections):
            is_day = isinstance(value, datetime) and value.time() == time()
            sections = _sections(_UNFORMATTED.get(date if is_day else type(value), _UNFORMATTED[datetime]))
        value, from_1904 = days_since_epoch(value), False
    if not isinstance(value, int | float):
        return _shown_text(str(value), sections)
    if not abs(value) < math.inf or abs(value) > 1e308:
        return str(value)
    section, is_signed = _section_for(value, [section for section in sections if "@" not in section.kinds])
    if section is None:
        return general(value)
    if "date" in section.kinds:
        return " ".join((shown_date(value, section.tokens, from_1904) or general(value)).split())
    is_signed |= _is_told_by_colour_alone(section, sections[0])
    return " ".join(shown_number(value if is_signed else abs(value), section.tokens).split())


def typed(value: object, number_format: str, from_1904: bool) -> object:
    """Only its format tells a date from a number."""
    if isinstance(value, float):
        section, _ = _section_for(value, list(_sections(number_format or "General")))
        if section and "date" in section.kinds and (moment := moment_of(value, section.tokens, from_1904)) is not None:
            return moment
    return value


def _is_told_by_colour_alone(negative: _Section, positive: _Section) -> bool:
    """Text has no colour, so a loss that is only shown in red needs its minus sign."""
    return negative is not positive and negative.is_coloured and negative.tokens == positive.tokens


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    code = "dddd, mmmm d, yyyy" if _LONG_DATE.match(code) else _REGIONAL.get(code, code)
    parts: list[list[Token]] = [[]]
    conditions: dict[int, tuple[str, float]] = {}
    coloured = set()
    for match in _TOKEN.finditer(code if len(code) <= _LONGEST_FORMAT else "General"):
        kind = match.lastgroup or ""
        text = match[kind]
        if match[0] == ";":
            parts.append([])
        elif kind == "condition" and (test := _CONDITION.match(text)) and test[1] in _TESTS:
            conditions[len(parts) - 1] = (test[1], float(test[2]))
        elif kind in ("quoted", "escaped", "currency", "text"):
            parts[-1].append(Token("text", text))
        elif kind == "colour":
            coloured.add(len(parts) - 1)
        elif kind not in ("space", "condition"):
            parts[-1].append(Token(text if kind == "mark" else kind, text))
    return tuple(
        _Section(tuple(tokens), frozenset(token.kind for token in tokens), conditions.get(number), number in coloured)
        for number, tokens in enumerate(parts)
    )


def _section_for(number: float, sections: list[_Section]) -> tuple[_Section | None, bool]:
    """The section, and whether it leaves the minus sign to us: one for negative numbers alone has its own."""
    sections = sections[:3]
    for place, section in enumerate(sections):
        usual = (">=" if len(sections) == 2 else ">", 0.0) if place == 0 else ("<", 0.0)
        condition = section.condition or (usual if place < len(sections) - 1 else None)
        if condition is None:
            return section, place == 0 or sections[0].condition not in (None, (">=", 0.0), (">", 0.0))
        if _TESTS[condition[0]](number, condition[1]):
            return section, not (condition[0] in ("<", "<=", "=") and condition[1] <= 0)
    return None, True


def _shown_text(text: str, sections: tuple[_Section, ...]) -> str:
    if len(sections) < 4 and "@" not in sections[-1].kinds:
        return text
    first = next((token for token in sections[-1].tokens if token.kind == "@"), None)
    pieces = (text if token is first else token.text for token in sections[-1].tokens)
    return "".join(piece for piece in pieces if piece != "@" or piece is text).strip()
