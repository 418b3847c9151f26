"""The numbers of an OpenDocument file's lists and headings."""

import re
from dataclasses import dataclass, field

from rasor._formats.archives import Element, local_name, whole_number
from rasor._formats.flow.numerals import BY_FIRST, numeral
from rasor._formats.odt.styles import STYLE, TEXT

LEVELS = 10

_LONGEST_PATTERN = 200
_PATTERN = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}num-list-format"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_FORMATS = BY_FIRST | {"": "none", "1st": "ordinal", "One": "cardinalText", "First": "ordinalText"}
_FORMATS |= {"01": "decimalZero", "001": "decimalZero3", "①": "decimalEnclosedCircle", "一": "chineseCounting"}
_FORMATS |= {"а": "russianLower", "А": "russianUpper", "α": "lowerGreek"}

Levels = dict[int, Element]


@dataclass
class Counts:
    style: str | None
    numbers: dict[int, int] = field(default_factory=dict)


class Numbering:
    def __init__(self, *roots: Element) -> None:
        self._styles: dict[str | None, Levels] = {}
        self._outline = Counts(None)
        for style in (each for root in roots for each in root.iter(f"{TEXT}list-style", f"{TEXT}outline-style")):
            name = style.get(f"{STYLE}name", "Outline")
            self._styles[name] = {whole_number(level.get(f"{TEXT}level"), 1): level for level in style.findall("*")}
            if local_name(style) == "outline-style":
                self._outline.style = name
        self._by_id: dict[str | None, Counts] = {}
        self._latest: dict[str | None, Counts] = {self._outline.style: self._outline}

    def open(self, listing: Element, style: str | None) -> Counts:
        """The counts of an outermost list, which may go on from an earlier one."""
        counts = self._by_id.get(listing.get(f"{TEXT}continue-list") or listing.get(f"{TEXT}list-id") or "")
        if not counts and (listing.get(f"{TEXT}continue-numbering") == "true" or style == self._outline.style):
            counts = self._latest.get(style)
        counts = Counts(style, counts.numbers if counts else {})
        self._by_id[listing.get(_ID) or listing.get(f"{TEXT}list-id")] = self._latest[style] = counts
        return counts

    def heading(self, heading: Element, level: int, list_style: str | None) -> str:
        """The number of a heading that is in no list."""
        if heading.get(f"{TEXT}is-list-header") == "true" or list_style not in (None, self._outline.style):
            return ""
        restarts = heading.get(f"{TEXT}restart-numbering") == "true"
        return self.next(self._outline, level, heading.get(f"{TEXT}start-value", "1") if restarts else None)

    def next(self, counts: Counts, depth: int, start: str | None, style: str | None = None) -> str:
        """Count an item, and give its number or bullet. The outermost depth is 1."""
        levels, numbers, depth = self._styles.get(style or counts.style, {}), counts.numbers, min(depth, LEVELS)
        for each in range(1, LEVELS + 1):
            first = whole_number(levels[each].get(f"{TEXT}start-value"), 1) if each in levels else 1
            if each < depth:
                numbers.setdefault(each, first)
            elif each == depth:
                numbers[each] = whole_number(start, numbers.get(each, first - 1) + 1)
            else:
                numbers.pop(each, None)
        if depth not in levels or local_name(levels[depth]).endswith(("bullet", "image")):
            return "" if counts.numbers is self._outline.numbers else "•"
        return _written(levels, numbers, depth)


def _written(levels: Levels, numbers: dict[int, int], depth: int) -> str:
    def number(place: int) -> str:
        return numeral(numbers[place], _format(levels[place])) if place in levels and place in numbers else ""

    level = levels[depth]
    if pattern := level.get(_PATTERN):
        return re.sub("%([0-9]{1,2})%", lambda place: number(int(place[1])), pattern[:_LONGEST_PATTERN]).strip()
    top = max(depth - whole_number(level.get(f"{TEXT}display-levels"), 1), 0) + 1
    before, after = (level.get(f"{STYLE}num-{end}", "")[:_LONGEST_PATTERN] for end in ("prefix", "suffix"))
    return f"{before}{'.'.join(filter(None, map(number, range(top, depth + 1))))}{after}".strip()


def _format(level: Element) -> str:
    style = _FORMATS.get(level.get(f"{STYLE}num-format", "").partition(",")[0], "decimal")
    return style.replace("Alpha", "Letter") if level.get(f"{STYLE}num-letter-sync") == "true" else style
