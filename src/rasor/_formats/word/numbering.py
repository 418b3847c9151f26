"""The numbers that Word puts before clauses and list items. The file holds only the rules for counting them."""

import re
from typing import NamedTuple

from rasor._formats.archives import Element, whole_number
from rasor._formats.flow.numerals import numeral
from rasor._formats.word.markup import VALUE, W, child, is_on, number, value
from rasor._formats.word.styles import Role, Styles

_LEVELS = 9
_LONGEST_PATTERN = 200
_PLACE = re.compile("%([1-9])")


class _Level(NamedTuple):
    pattern: str = ""  # such as "%1.%2"
    format: str = "decimal"
    start: int = 1
    restarts_after: int = _LEVELS  # an item of one of this many top levels sets it back
    is_legal: bool = False  # every number in it is written in digits
    is_hidden: bool = False
    style: str | None = None


class _List(NamedTuple):
    levels: list[_Level]
    counts: list[int | None]  # shared by the lists of one definition, which go on from one another
    restarts: set[int]  # the levels that begin again at their first item in this list


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._definitions = _by_number(root, "abstractNum", "abstractNumId")
        self._instances = _by_number(root, "num", "numId")
        self._lists: dict[int, _List] = {}
        self._counts: dict[int, list[int | None]] = {}

    def next(self, role: Role) -> str:
        """Count a paragraph, and give its number or bullet. It is empty if the paragraph has none."""
        if not role.list_id or role.list_id not in self._instances:
            return ""
        if role.list_id not in self._lists:
            self._lists[role.list_id] = self._list(self._instances[role.list_id])
        levels, counts, restarts = self._lists[role.list_id]
        tied = (depth for depth, level in enumerate(levels) if role.list_style and level.style == role.list_style)
        depth = next(tied, role.list_level or 0)
        if not 0 <= depth < _LEVELS:
            return ""
        for above in range(depth + 1):
            count = counts[above]
            if count is None or (above == depth and depth in restarts):
                counts[above] = levels[above].start
                restarts.discard(above)
            elif above == depth:
                counts[above] = count + 1
        for below in range(depth + 1, _LEVELS):
            if depth < levels[below].restarts_after:
                counts[below] = None
        return _written(levels, counts, levels[depth])

    def _list(self, instance: Element) -> _List:
        key = number(instance, "abstractNumId", default=-1)
        if linked := value(self._definitions.get(key), "numStyleLink"):  # the levels are those of a list style
            key = number(self._instances.get(self._styles.list_of(linked)), "abstractNumId", default=key)
        defined = _by_number(self._definitions.get(key), "lvl", "ilvl")
        levels = [_level(defined[depth]) if depth in defined else _Level() for depth in range(_LEVELS)]
        restarts = set()
        for depth, override in _by_number(instance, "lvlOverride", "ilvl").items():
            if 0 <= depth < _LEVELS:
                if (level := child(override, "lvl")) is not None:
                    levels[depth] = _level(level)
                if child(override, "startOverride") is not None:
                    levels[depth] = levels[depth]._replace(start=number(override, "startOverride"))
                    restarts.add(depth)
        return _List(levels, self._counts.setdefault(key, [None] * _LEVELS), restarts)


def _by_number(parent: Element | None, name: str, key: str) -> dict[int, Element]:
    return {} if parent is None else {whole_number(each.get(W + key), 0): each for each in parent.findall(W + name)}


def _level(level: Element) -> _Level:
    written = next(level.iter(f"{W}numFmt"), None)
    style = "decimal" if written is None else written.get(VALUE, "")
    if written is not None and (padded := re.match("0{1,4}1,", written.get(f"{W}format", ""))):
        style = f"decimalZero{len(padded[0]) - 1}"
    return _Level(
        (value(level, "lvlText") or "")[:_LONGEST_PATTERN],
        style,
        number(level, "start"),
        number(level, "lvlRestart", default=_LEVELS),
        is_on(child(level, "isLgl")),
        is_on(child(level, "rPr", "vanish")),
        value(level, "pStyle"),
    )


def _written(levels: list[_Level], counts: list[int | None], level: _Level) -> str:
    def fill(place: re.Match[str]) -> str:
        other, count = levels[int(place[1]) - 1], counts[int(place[1]) - 1]
        is_plain = level.is_legal and not other.format.startswith("decimalZero")
        if other.format == "bullet":
            return ""
        return numeral(other.start if count is None else count, "decimal" if is_plain else other.format)

    if level.is_hidden or not level.pattern.strip():
        return ""
    return "•" if level.format == "bullet" else _PLACE.sub(fill, level.pattern).strip()
