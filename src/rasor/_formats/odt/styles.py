"""How text looks in an OpenDocument file."""

import re
from typing import Any, NamedTuple

from rasor._formats.archives import Element, local_name, whole_number
from rasor._formats.flow.symbols import signs_of
from rasor._formats.marks import SMALLEST_TYPE, WHITE, Colour, colour_of

OFFICE, STYLE, TEXT, TABLE, DRAW, FORM = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "text", "table", "drawing", "form")
)
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_AREAS = (f"{TEXT}section", f"{DRAW}*")
_LONGEST_CHAIN = 50  # of styles that are based on one another; it may be a ring
_LEAST_RISE = 10  # percent of the font's height


class Style(NamedTuple):
    look: dict[str, Any]  # what it changes of a Look
    names: tuple[str, ...] = ()  # its own, and those that it is based on
    list_style: str | None = None


class Styles:
    def __init__(self, *roots: Element) -> None:
        """A style of a later root replaces one of the same name."""
        self._defined = {
            (style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style
            for root in roots
            for style in root.iterfind(f"*/{STYLE}style")
        }
        self._known: dict[tuple[str, str | None], Style] = {}

    def of(self, element: Element, family: str) -> Style:
        return self.named(element.get(f"{TEXT}style-name"), family)

    def named(self, name: str | None, family: str) -> Style:
        key = family, name
        if key not in self._known:
            self._known[key] = self._resolved(*key)
        return self._known[key]

    def paper_of(self, paragraph: Element, page: Colour | None) -> Colour | None:
        """What is behind it, if it has no colour of its own. A frame's is not followed."""
        for holder in paragraph.iterancestors(f"{TABLE}table-cell", f"{TABLE}table-row", f"{TABLE}table", *_AREAS):
            if holder.tag.startswith(DRAW):
                return None
            name = holder.get(f"{TABLE}style-name") or holder.get(f"{TEXT}style-name")
            if "paper" in (look := self.named(name, local_name(holder)).look):
                return look["paper"]
        return page

    def _resolved(self, family: str, name: str | None) -> Style:
        style = Style({})
        while name and (family, name) in self._defined and len(style.names) < _LONGEST_CHAIN:
            defined = self._defined[family, name]
            listed = defined.get(f"{STYLE}list-style-name") if style.list_style is None else style.list_style
            look = _backdrop(defined) | _look(defined.find(f"{STYLE}text-properties"))
            style = Style(look | style.look, (*style.names, name), listed)
            name = defined.get(f"{STYLE}parent-style-name")
        return style


def count_of(element: Element, name: str) -> int:
    """How often a row or a cell is repeated, or how far it spans."""
    return max(whole_number(element.get(f"{TABLE}number-{name}"), 1), 1)


def page_colour(*roots: Element) -> Colour | None:
    """None if a shape or a picture floats anywhere: it may be the banner behind a white title."""
    shapes = (shape for root in roots for shape in root.iter(f"{DRAW}*"))
    if any(shape.get(f"{TEXT}anchor-type", "as-char") != "as-char" for shape in shapes):
        return None
    layouts = [layout for root in roots for layout in root.iterfind(f"*/{STYLE}page-layout")]
    layouts += [each for root in roots for each in root.iterfind(f"*/{STYLE}style[@{STYLE}family='drawing-page']")]
    colours = {_backdrop(layout).get("paper", WHITE) for layout in layouts} or {WHITE}
    return colours.pop() if len(colours) == 1 else None


def _backdrop(style: Element) -> dict[str, Any]:
    look: dict[str, Any] = {}
    for settings in style.iter(f"{STYLE}*"):
        fill = settings.get(f"{DRAW}fill", "none")
        if fill not in ("none", "solid") or (local_name(settings) == "background-image" and settings.attrib):
            return {"paper": None}
        if colour := colour_of(settings.get(f"{DRAW}fill-color" if fill == "solid" else f"{_FO}background-color")):
            look["paper"] = colour
    return look


def _look(settings: Element | None) -> dict[str, Any]:
    look: dict[str, Any] = {}
    if settings is None:
        return look
    if display := settings.get(f"{TEXT}display"):
        look["is_hidden"] = display == "none"
    if weight := settings.get(f"{_FO}font-weight"):
        look["is_bold"] = weight in ("bold", "600", "700", "800", "900")
    if stroke := settings.get(f"{STYLE}text-line-through-style"):
        look["is_struck"] = stroke != "none"
    if (ink := settings.get(f"{_FO}color")) or settings.get(f"{STYLE}use-window-font-color") == "true":
        look["ink"] = None if settings.get(f"{STYLE}use-window-font-color") == "true" else colour_of(ink)
    if size := re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]+)?)pt", settings.get(f"{_FO}font-size", "")):
        look["is_tiny"] = float(size[1]) < SMALLEST_TYPE
    if font := settings.get(f"{STYLE}font-name") or settings.get(f"{_FO}font-family"):
        look["signs"] = signs_of(font)
    if position := re.match(r"super|sub|-?[0-9]{1,6}", settings.get(f"{STYLE}text-position", "")):
        rise = int({"super": "33", "sub": "-33"}.get(position[0], position[0]))
        look["shift"] = "raised" if rise >= _LEAST_RISE else "lowered" if rise < 0 else ""
    return look
