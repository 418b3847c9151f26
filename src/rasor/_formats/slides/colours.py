"""Finding the text of a slide that has the colour of what is behind it."""

from collections.abc import Sequence

from rasor._formats.archives import Element, local_name
from rasor._formats.drawings import DRAWING, UNSEEN
from rasor._formats.marks import WHITE, Colour, colour_of, is_invisible

_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill")

Scheme = dict[str, Colour | None]


def mark_unseen(slide: Element, beneath: Sequence[Element], theme: Element | None) -> None:
    """`beneath` are its layout and its master. Where shapes or pictures may lie behind a text, it is taken as seen."""
    layers = [slide, *beneath]
    scheme = _scheme(layers, theme)
    page = _page_colour(layers, scheme)
    for shape in slide.iter("{*}sp"):
        fill = _fill(shape)
        paper = page if fill is None else _solid(fill, scheme)
        for look in shape.iter(DRAWING + "rPr"):
            has_effect = any(look.find(path) is not None for path in ("{*}highlight", "{*}ln/*", "{*}effectLst/*"))
            if not has_effect and is_invisible(_solid(look.find("{*}solidFill"), scheme), paper):
                look.set(UNSEEN, "1")


def _scheme(layers: list[Element], theme: Element | None) -> Scheme:
    colours = () if theme is None else theme.iterfind("*/{*}clrScheme/*/*")
    scheme = {local_name(each.getparent()): colour_of(each.get("lastClr") or each.get("val")) for each in colours}
    mappings = (each for layer in layers for each in layer.iter("{*}overrideClrMapping", "{*}clrMap"))
    roles = next((dict(each.attrib) for each in mappings), {})
    return scheme | {role: scheme.get(name) for role, name in roles.items()}


def _page_colour(layers: list[Element], scheme: Scheme) -> Colour | None:
    for layer in layers:
        shapes = layer.iter("{*}sp", "{*}pic", "{*}graphicFrame")
        if any(local_name(shape) != "sp" or _fill(shape) is not None for shape in shapes):
            return None
    background = next((each for layer in layers for each in layer.iterfind("{*}cSld/{*}bg/*")), None)
    if background is None:
        return WHITE
    is_plain = background.get("idx") == "1001"  # the first of a theme's backgrounds
    return _solid(background if is_plain else background.find("{*}solidFill"), scheme)


def _fill(shape: Element) -> Element | None:
    """The shape itself stands for a fill that its style gives it."""
    own = {local_name(each): each for each in shape.iterfind("{*}spPr/*")}
    is_styled = "noFill" not in own and any(each.get("idx") != "0" for each in shape.iterfind("{*}style/{*}fillRef"))
    return next((own[name] for name in _FILLS if name in own), shape if is_styled else None)


def _solid(fill: Element | None, scheme: Scheme) -> Colour | None:
    """None for a tint or a shade too."""
    if fill is None or len(fill) != 1 or len(fill[0]):
        return None
    name = fill[0].get("val", "")
    return WHITE if name == "white" else scheme.get(name) or colour_of(name)
