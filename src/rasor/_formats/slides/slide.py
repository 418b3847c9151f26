"""What one slide says."""

import math
from collections.abc import Iterator
from functools import cache

from rasor._formats.archives import TRUE, Archive, Element, local_name
from rasor._formats.charts import chart_parts
from rasor._formats.drawings import DRAWING, body_text
from rasor._formats.parts import Aside, Grid, Paragraph, Part, Slot
from rasor._formats.slides.colours import mark_unseen
from rasor._formats.slides.lists import marked_paragraphs
from rasor._formats.slides.order import Box, reading_order

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "sldImg")

Places = dict[str, Box]  # of a layout's placeholders, by index and by type


class Deck:
    def __init__(self, archive: Archive, size: Element | None) -> None:
        self._archive, self._xml = archive, cache(archive.xml)
        self._links = cache(archive.links)
        self._size = [math.inf] * 2 if size is None else [float(size.get(side, "inf")) for side in ("cx", "cy")]
        self._places_in = cache(self._read_places)

    def parts(self, slide: Element, part: str) -> Iterator[Part]:
        links = self._archive.links(part)
        places = next((self._places_in(link.part) for link in links if link.kind == "slideLayout"), {})
        layouts = self._linked([part], "slideLayout")
        masters = self._linked(layouts, "slideMaster")
        theme = next(map(self._xml, self._linked(masters, "theme")), None)
        mark_unseen(slide, list(map(self._xml, layouts + masters)), theme)
        shapes = [shape for tree in slide.iterfind("{*}cSld/{*}spTree") for shape in _ordered(tree, places)]
        shapes = [shape for shape in shapes if not self._is_off_the_slide(shape, places)]
        title = next((shape for shape in shapes if _role(shape) in _TITLES and body_text(shape)), None)
        if title is not None:
            yield Paragraph(body_text(title), "heading", 1)
        parts = {link.id: link.part for link in links}
        for shape in shapes:
            if local_name(shape) == "graphicFrame":
                yield from self._frame(shape, parts)
            elif shape is not title and _role(shape) not in _FURNITURE:
                yield from self._text(shape)
        for link in links:
            if link.kind in ("notesSlide", "comments"):
                notes: list[Part] = [Paragraph(text, "note") for text in _notes(self._archive.xml(link.part))]
                yield from [Aside(notes, "comment")] if link.kind == "comments" else notes

    def _linked(self, parts: list[str], kind: str) -> list[str]:
        return [link.part for part in parts for link in self._links(part) if link.kind == kind][:1]

    def _is_off_the_slide(self, shape: Element, places: Places) -> bool:
        """A group has measures of its own."""
        if local_name(shape.getparent()) == "grpSp" or not (box := _box(shape, places)):
            return False
        return box.left >= self._size[0] or box.top >= self._size[1] or min(box.right, box.bottom) < 0

    def _text(self, shape: Element) -> Iterator[Part]:
        """Lines that are no list stay one paragraph, as those of an address should."""
        lines: list[str] = []
        for number, text, is_item in marked_paragraphs(shape, has_bullets=_role(shape) in ("body", "obj")):
            if is_item:
                yield Paragraph("\n".join(lines))
                yield Paragraph(text, "item", number=number)
                lines = []
            else:
                lines.append(text)
        yield Paragraph("\n".join(lines))

    def _frame(self, frame: Element, parts: dict[str, str]) -> Iterator[Part]:
        for content in frame.iterfind(f"{DRAWING}graphic/{DRAWING}graphicData/*"):
            part = next((parts.get(value) for key, value in content.items() if key.endswith(("}id", "}dm"))), None)
            if local_name(content) == "tbl":
                yield Grid(list(_slots(content)))
            elif local_name(content) == "chart" and part:
                yield from chart_parts(self._archive.xml(part))
            elif local_name(content) == "relIds" and part:  # SmartArt
                for point in self._archive.xml(part).iterfind("{*}ptLst/*"):
                    yield Paragraph(body_text(point), "item")

    def _read_places(self, layout: str) -> Places:
        places: Places = {}
        for part in (*self._linked([layout], "slideMaster"), layout):
            for shape in self._xml(part).iter("{*}sp"):
                if (holder := _placeholder(shape)) is not None and (box := _box(shape, places)):
                    places[_role(shape)] = box
                    places |= {holder.get("idx", "0"): box} if part == layout else {}
        return places


def _ordered(group: Element, places: Places) -> Iterator[Element]:
    """A group is read whole, at its own place."""
    shapes = [shape for shape in _members(group) if shape.find("*/{*}cNvPr[@hidden='1']") is None]
    shapes = [shape for shape in shapes if local_name(shape) == "graphicFrame" or _holds_text(shape)]
    for number in reading_order([_box(shape, places) or Box(0, 0, 0, 0) for shape in shapes]):
        yield from _ordered(shapes[number], places) if local_name(shapes[number]) == "grpSp" else [shapes[number]]


def _members(group: Element) -> Iterator[Element]:
    for shape in group:
        if local_name(shape) == "AlternateContent" and len(shape):
            yield from _members(shape[0])
        elif local_name(shape) in ("sp", "grpSp", "graphicFrame"):
            yield shape


def _holds_text(shape: Element) -> bool:
    return next(shape.iter("{*}t", "{*}graphicFrame"), None) is not None


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _role(shape: Element) -> str:
    holder = _placeholder(shape)
    return "" if holder is None else holder.get("type", "obj")


def _box(shape: Element, places: Places) -> Box | None:
    """A placeholder that was not moved stands where its layout says."""
    has_lines = len(shape.findall(f"{{*}}txBody/{DRAWING}p")) > 1
    for frame in (*shape.iterfind("{*}xfrm"), *shape.iterfind("*/{*}xfrm")):
        corner, size = frame.find("{*}off"), frame.find("{*}ext")
        if corner is not None and size is not None:
            left, top = float(corner.get("x", 0)), float(corner.get("y", 0))
            return Box(left, top, left + float(size.get("cx", 0)), top + float(size.get("cy", 0)), has_lines)
    if (holder := _placeholder(shape)) is None:
        return None
    box = places.get(holder.get("idx", "0")) or places.get(_role(shape)) or places.get("body")
    return box and box._replace(has_lines=has_lines)


def _slots(table: Element) -> Iterator[Slot]:
    """PowerPoint styles the first row of every new table as a header, whatever is then typed into it."""
    has_bold_top = any(look.get("firstRow") in TRUE for look in table.iterfind(DRAWING + "tblPr"))
    for row, line in enumerate(table.iterfind(DRAWING + "tr")):
        for column, cell in enumerate(line.iterfind(DRAWING + "tc")):
            if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE:
                size = (max(int(cell.get(span, 1)), 1) for span in ("rowSpan", "gridSpan"))
                text = Paragraph(body_text(cell), is_bold=has_bold_top and row == 0)
                yield Slot([text] if text.text else [], row, column, next(size), next(size))


def _notes(root: Element) -> Iterator[str]:
    """The speaker's notes, or reviewers' comments in their old or new form."""
    if local_name(root) == "notes":
        yield from (body_text(shape) for shape in root.iter("{*}sp") if _role(shape) in ("body", "obj", ""))
    else:
        yield from (comment.findtext("{*}text") or body_text(comment) for comment in root.iter("{*}cm"))
