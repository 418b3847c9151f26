"""The colour behind a run of a Word file, as far as it can be told without laying the pages out."""

from collections.abc import Iterable

from rasor._formats.archives import TRUE, Element, local_name
from rasor._formats.marks import WHITE, Colour, colour_of
from rasor._formats.word.markup import W, child, value
from rasor._formats.word.styles import Styles, shading_of

_VML = "{urn:schemas-microsoft-com:vml}*"


def page_colour(body: Element, margins: Iterable[Element]) -> Colour | None:
    """None if a shape or a picture floats anywhere: it may be the banner behind a white title."""
    if any(map(_has_floating_shape, [body, *margins])):
        return None
    background = child(body, "background")
    return WHITE if background is None else None if len(background) else colour_of(background.get(f"{W}color"))


def _has_floating_shape(root: Element) -> bool:
    anchors = root.iter("{*}anchor")
    if any(each.get("behindDoc") in TRUE or each.find("{*}wrapNone") is not None for each in anchors):
        return True
    return any("absolute" in shape.get("style", "") and shape.find("{*}textpath") is None for shape in root.iter(_VML))


def paper_of(paragraph: Element, style: str | None, styles: Styles, page: Colour | None) -> Colour | None:
    if shade := shading_of(child(paragraph, "pPr", "shd")) or styles.shading(style):
        return shade
    for holder in paragraph.iterancestors(f"{W}tc", f"{W}tr", f"{W}tbl", f"{W}txbxContent"):
        name = local_name(holder)
        if shade := shading_of(child(holder, "tblPrEx" if name == "tr" else f"{name}Pr", "shd")):
            return shade
        if name == "txbxContent" or (name == "tbl" and styles.shades_cells(value(holder, "tblPr", "tblStyle"))):
            return None
    return page
