"""How a paragraph or a run of a Word file looks, from its own settings and its styles."""

import re
from typing import Any, NamedTuple

from rasor._formats.archives import TRUE, Element, local_name, whole_number
from rasor._formats.flow.lines import Look, Shift
from rasor._formats.flow.symbols import signs_of
from rasor._formats.marks import BLACK, SMALLEST_TYPE, WHITE, Colour, colour_of
from rasor._formats.word.markup import VALUE, W, child, is_on, number, value

_LONGEST_CHAIN = 50  # of styles that are based on one another; it may be a ring
_BODY_LEVEL = 9
_SHIFTS: dict[str, Shift] = {"superscript": "raised", "subscript": "lowered"}
_HIGHLIGHTS = {"white": WHITE, "black": BLACK}
_SOME_COLOUR = (90, 40, 130)  # for other highlights and for patterns: one that text is not set in

Settings = dict[str, Any]


class Role(NamedTuple):
    """What a paragraph is."""

    style: str | None
    heading: int | None = None
    list_id: int = 0
    list_level: int | None = None
    list_style: str | None = None  # the style that names the list, to which a level of it may be tied


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(f"{W}style")
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        defaults = (each for each in styles if each.get(f"{W}default") in TRUE)
        self._default = next(
            (each.get(f"{W}styleId") for each in defaults if each.get(f"{W}type") == "paragraph"), None
        )
        self._looks: dict[str | None, Settings] = {None: {}}
        self._shading: dict[str | None, bool] = {}
        self._roles: dict[str | None, Settings] = {None: {}}

    def look(self, settings: Element | None, paragraph_style: str | None) -> Look:
        """`settings` are a run's own."""
        look = self._look_of(paragraph_style)
        if settings is not None:
            look = look | self._look_of(value(settings, "rStyle")) | _look(settings)
        return Look(**look)

    def role(self, settings: Element | None) -> Role:
        """`settings` are a paragraph's own."""
        style = value(settings, "pStyle") or self._default
        if style not in self._roles:
            self._roles[style] = role = _named_role(style)
            for each in self._chain(style):
                role |= _named_role(value(each, "name")) | _role(child(each, "pPr"), each.get(f"{W}styleId"))
        return Role(style, **self._roles[style] | _role(settings, None))

    def shading(self, style: str | None) -> Colour | None:
        return next(filter(None, (shading_of(child(each, "pPr", "shd")) for each in self._chain(style)[::-1])), None)

    def shades_cells(self, table_style: str | None) -> bool:
        if table_style not in self._shading:
            shades = (shade for each in self._chain(table_style) for shade in each.iter(f"{W}shd"))
            self._shading[table_style] = any(map(shading_of, shades))
        return self._shading[table_style]

    def list_of(self, style: str | None) -> int:
        return number(self._styles.get(style), "pPr", "numPr", "numId")

    def _look_of(self, style: str | None) -> Settings:
        if style not in self._looks:
            self._looks[style] = {}
            for each in self._chain(style):
                self._looks[style] |= _look(child(each, "rPr"))
        return self._looks[style]

    def _chain(self, style: str | None) -> list[Element]:
        """The style comes last, after those that it is based on."""
        chain: list[Element] = []
        while style and style in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[style])
            style = value(chain[-1], "basedOn")
        return chain[::-1]


def _look(settings: Element | None) -> Settings:
    look: Settings = {}
    for setting in () if settings is None else settings:
        match local_name(setting):
            case "vanish":
                look["is_hidden"] = is_on(setting)
            case "b":
                look["is_bold"] = is_on(setting)
            case "strike" | "dstrike":
                look["is_struck"] = is_on(setting) or look.get("is_struck", False)
            case "color":
                look["ink"] = colour_of(setting.get(VALUE))
            case "sz":
                size = setting.get(VALUE, "")
                look["is_tiny"] = size.isdecimal() and 0 < whole_number(size, 0) < 2 * SMALLEST_TYPE
            case "highlight" if setting.get(VALUE) != "none":
                look["paper"] = _HIGHLIGHTS.get(setting.get(VALUE), _SOME_COLOUR)
            case "shd" if shade := shading_of(setting):
                look.setdefault("paper", shade)
            case "vertAlign":
                look["shift"] = _SHIFTS.get(setting.get(VALUE), "")
            case "position":
                height = setting.get(VALUE, "")
                look["height"] = whole_number(height, 0) * (2 if height.endswith("pt") else 1)
            case "rFonts" if font := setting.get(f"{W}ascii") or setting.get(f"{W}hAnsi"):
                look["signs"] = signs_of(font)
    return look


def shading_of(shading: Element | None) -> Colour | None:
    """None if what is behind it shows."""
    if shading is None or shading.get(VALUE) == "nil":
        return None
    if shading.get(VALUE, "clear") == "clear":
        return colour_of(shading.get(f"{W}fill"))
    return (shading.get(VALUE) == "solid" and colour_of(shading.get(f"{W}color"))) or _SOME_COLOUR


def _named_role(name: str | None) -> Settings:
    """The built-in styles have English names in the file, in any language."""
    name = (name or "").lower()
    if match := re.fullmatch(r"heading ?([1-9])|title", name):
        return {"heading": int(match[1] or 0)}
    return {"heading": None} if name == "subtitle" else {}


def _role(settings: Element | None, style: str | None) -> Settings:
    role: Settings = {}
    if (level := number(settings, "outlineLvl", default=-1)) >= 0:
        role["heading"] = level + 1 if level < _BODY_LEVEL else None
    if (listing := child(settings, "numPr")) is not None:
        role["list_style"] = style
        if child(listing, "numId") is not None:
            role["list_id"] = number(listing, "numId")
        if child(listing, "ilvl") is not None:
            role["list_level"] = number(listing, "ilvl")
    return role
