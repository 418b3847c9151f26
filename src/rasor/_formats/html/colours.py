"""Whether an element's text can be seen: its colour against what is behind it, its size and its place."""

import re
from functools import lru_cache
from typing import NamedTuple

from tinycss2.color4 import parse_color

from rasor._formats.html.styles import Attributes, Styles
from rasor._formats.marks import BLACK, SMALLEST_TYPE, WHITE, Colour, colour_of, is_invisible

_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))(px|pt|r?em|%)?")
_POINTS = {"pt": 1, "px": 0.75, "em": 12, "rem": 12, "%": 0.12, None: 0.75}
_OFF_SCREEN = -700  # points
_NOTHING_BEHIND = ("none", "transparent", "initial", "inherit", "unset", "0 0")
_FAINTEST = 0.05
_OWN_COLOURS = ("button", "mark", "input", "select", "textarea")  # which a browser gives them


class Paint(NamedTuple):
    """It passes from an element to those in it. A colour of None cannot be told."""

    ink: Colour | None = BLACK
    paper: Colour | None = WHITE
    is_clear: bool = False
    is_tiny: bool = False
    is_gone: bool = False  # faded away, or moved off the screen

    @property
    def is_invisible(self) -> bool:
        return (
            self.is_gone or self.is_tiny or (self.is_clear and bool(self.paper)) or is_invisible(self.ink, self.paper)
        )


def painted(outer: Paint, tag: str, attributes: Attributes, style: dict[str, str], styles: Styles) -> Paint:
    ink, paper, is_clear, is_tiny, is_gone = outer
    is_tiny &= styles.knows_colours and tag not in ("table", *_OWN_COLOURS)  # a size of 0 may only close gaps
    if tag in _OWN_COLOURS or (tag == "a" and "href" in attributes):
        ink, paper = None, None if tag != "a" else paper
    if (colour := style.get("color") or attributes.get("text" if tag == "body" else "color")) and colour != "inherit":
        ink, is_clear = _colour(colour)
    if style.get("position") in ("absolute", "fixed") or style.get("margin-top", "").startswith("-"):
        paper = None  # it may lie over a picture
    if (behind := style.get("background-color") or attributes.get("bgcolor")) and behind not in _NOTHING_BEHIND:
        paper = paper if _colour(behind)[1] else _colour(behind)[0]
    has_picture = style.get("background-image", "none") != "none" or "background" in attributes
    if has_picture or any(style.get(name, "none") != "none" for name in ("text-shadow", "-webkit-background-clip")):
        paper = None
    if size := style.get("font-size") or style.get("font") or attributes.get("size"):
        is_tiny = "font-size" in style and (points := _points(size)) is not None and points < SMALLEST_TYPE
    if styles.is_still and style and tag not in ("html", "body"):  # else a script or an animation may bring it in
        moves = ("text-indent", "margin-left", *("left", "top") * (style.get("position", "static") != "static"))
        is_gone |= any((_points(style.get(name, "")) or 0) < _OFF_SCREEN for name in moves)
        if opacity := _LENGTH.fullmatch(style.get("opacity", "")):
            is_gone |= float(opacity[1]) < _FAINTEST
    return Paint(ink, paper if styles.knows_colours else None, is_clear, is_tiny, is_gone)


def _points(length: str) -> float | None:
    match = _LENGTH.fullmatch(length)
    return float(match[1]) * _POINTS[match[2]] if match else None


@lru_cache(maxsize=1024)
def _colour(text: str) -> tuple[Colour | None, bool]:
    """And whether it is fully transparent."""
    colour = parse_color(text[:100])
    if colour is None or isinstance(colour, str) or colour.space not in ("srgb", "hsl", "hwb"):
        return colour_of(text), False
    if colour.alpha < 1:
        return None, colour.alpha < _FAINTEST
    red, green, blue = (round(255 * min(max(part or 0, 0), 1)) for part in colour.to("srgb").coordinates)
    return (red, green, blue), False
