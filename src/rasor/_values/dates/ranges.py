"""Ranges of dates: what the first end leaves out, and which end a question asks for."""

from collections.abc import Iterator, Sequence
from datetime import date

import regex

from rasor._values.dates.parts import (
    DAY,
    EITHER_WAY,
    NO_YEAR,
    TO,
    any_case,
    as_range,
    date_of,
    ordinal_value,
)
from rasor._values.dates.worded import find_worded
from rasor._values.mentions import Mention, stating

_RANGE_MARK = any_case(rf"[.,]?{TO}(?:the\s|le\s|el\s)?")
_AND = any_case(r"&|\b(?:and|und|et|y|e|en)\b")
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)\p{L}{0,6},?\s"
_FIRST_DAY = any_case(rf"(?r)(?<![\w.,:/-])(?P<first>{DAY}\.?){TO}(?:the\s|{_WEEKDAY})?")
_FIRST_DAY_AND_MONTH = any_case(rf"(?r)(?<![\w.,:/-])(?P<first>(?P<a>[0-9]{{1,2}})[./](?P<b>[0-9]{{1,2}})\.?){TO}")
_NUMBERED = any_case(
    r"(?r)(?:[#§°º]|\b(?:no|nr|number|ref|page|room|item|lot|week|table|phase|part|day|step|order|invoice|rechnung"
    r"|fa[ct]?tuu?r[ae]?)\.?:?)\s?"
)

_FIRST = regex.compile(r"(?i)\b(?:start|begin|beg[au]n|commenc|open|arriv|check.?in|first\b|earliest|from\b|effective)")
_LAST = regex.compile(r"(?i)\b(?:end(?:s|ed|ing)?\b|finish|expir|terminat|clos|check.?out|last\b|latest|until|through)")


def with_ranges(text: str, dates: list[Mention]) -> list[Mention]:
    """The first end of a range borrows what it leaves out from the last."""
    found: list[Mention] = []
    for before, mention in zip([None, *dates], dates, strict=False):
        mark = before and not found[-1].range_end and _RANGE_MARK.fullmatch(text, before.end, mention.start)
        if not mention.readings or mention.range_end:
            found.append(mention)
        elif before and mark and before.flag == NO_YEAR and (first := _with_year_of(text, before, mention)):
            found[-1:] = as_range(first, mention)
        elif before and mark and before.readings and not _AND.search(mark[0]):
            found[-1:] = as_range(before, mention, is_shortened=False)
        elif (first := _first_end(text, mention)) and not (before and first.start < before.end):
            found += as_range(first, mention)
        else:
            found.append(mention)
    return found


def _with_year_of(text: str, first: Mention, last: Mention) -> Mention | None:
    if not isinstance(last.value, date):
        return None
    for year in (last.value.year, last.value.year - 1):
        for dated in find_worded(f"{text[first.start : first.end]} {year}"):
            if isinstance(dated.value, date) and dated.value <= last.value:
                return first._replace(readings=dated.readings, flag=None, shape=last.shape)
    return None


def _first_end(text: str, last: Mention) -> Mention | None:
    """As in "3-5 March 2031", "3.-5.3.2031" and "01/03 - 31/03/2031"."""
    is_numeric = bool(last.shape and last.shape.mark)
    match = (is_numeric and _FIRST_DAY_AND_MONTH.match(text, 0, last.start)) or _FIRST_DAY.match(text, 0, last.start)
    if not match or not text[last.start].isdigit() or _NUMBERED.match(text, 0, match.start()):
        return None
    parts, readings = match.groupdict(), {}
    if is_numeric and "day" in parts and not match["first"].endswith(".") and " - " in match[0]:
        return None  # a count or a number, and then a date
    for order, end in last.readings.items():
        assert isinstance(end, date)
        if "day" in parts:
            start = date_of(str(end.year), end.month, ordinal_value(match["day"])) if order in ("", "dmy") else None
        elif order == "ymd":
            continue
        else:
            day, month = (int(match["a"]), int(match["b"])) if order == "dmy" else (int(match["b"]), int(match["a"]))
            start = date_of(str(end.year - 1 if month > end.month else end.year), month, day)
        if start and start < end:
            readings[order] = start
    first = stating(match.start("first"), match.end("first"), readings, EITHER_WAY)
    return first._replace(shape=last.shape) if readings else None


def asked_ends(mentions: Sequence[Mention], question: str) -> Iterator[Mention]:
    """A reader tends to quote a whole range, so the other end is left out.

    An end such as the 3 of "3-5 March" is quoted with its range.
    """
    asks_first, asks_last = bool(_FIRST.search(question)), bool(_LAST.search(question))
    for index, mention in enumerate(mentions):
        pair = mentions[index : index + 2] if mention.range_end == "first" else mentions[max(0, index - 1) : index + 1]
        if not mention.range_end or [each.range_end for each in pair] != ["first", "last"]:
            yield mention
        elif asks_first == asks_last:
            doubt = "the text gives a range of dates" if mention.is_shortened else None
            yield mention._replace(flag=mention.flag or doubt)
        elif asks_first == (mention.range_end == "first"):
            yield mention._replace(start=pair[0].start, end=pair[1].end) if mention.is_shortened else mention
