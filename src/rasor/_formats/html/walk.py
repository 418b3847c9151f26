"""Going through a page's tree in reading order. It may be deeper than Python lets a function call itself."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from rasor._formats.flow.equations import mathml
from rasor._formats.flow.lines import Line
from rasor._formats.html.colours import painted
from rasor._formats.html.forms import CONTROLS, Forms
from rasor._formats.html.grid import OpenGrid
from rasor._formats.html.lists import Counter, defined
from rasor._formats.html.looks import Look, is_block, is_hidden, is_quoted_mail, look_of, stands_apart, tick_of
from rasor._formats.html.markup import as_xml, brief_text, too_deep
from rasor._formats.html.styles import Attributes, Styles
from rasor._formats.parts import Aside, Grid, Part

_DEEPEST_TABLE = 200
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,3}|[a-z]|[ivx]{1,4})[\])]?\s*")

# Reading an element yields its children, each with the look to read it in, and goes on when they are read.
Visit = Iterator[tuple[LexborNode, Look]]


class Walk:
    def __init__(self, root: LexborNode, styles: Styles, name: str, reads_title: bool) -> None:
        self._root, self._styles, self._name, self._reads_title = root, styles, name, reads_title
        self._forms = Forms(root)
        self._parts: list[Part] = []
        self._line = Line(collapses=True)
        self._marker = ""  # of a list item whose text has not come yet
        self._grids: list[OpenGrid] = []
        self._counters: list[Counter] = []
        self._terms: list[list[tuple[str, list[Part]]]] = []

    def parts(self) -> list[Part]:
        visits = [self._element(self._root, Look())]
        while visits:
            for node, look in visits[-1]:
                if node.is_text_node:
                    self._text(node.text_content or "", look)
                elif node.is_element_node:
                    visits.append(self._element(node, look))
                    break
            else:
                visits.pop()
        return self._parts

    def _text(self, text: str, look: Look) -> None:
        if not look.is_visible:
            self._line.add(" ")
        elif self._line or look.breaks != "none" or not text.isspace():
            text = text.replace("\n", " ") if look.breaks == "none" else text
            self._line.add(text.translate(look.signs) if look.signs else text, look.shift, look.is_bold, look.mark)

    def _end_line(self, look: Look, following: Look) -> None:
        if self._line and (parts := self._line.parts(look.kind, look.level, self._marker)):
            self._parts += parts
            self._marker = ""
        self._line = Line(collapses=following.breaks != "all")

    def _element(self, node: LexborNode, outer: Look) -> Visit:
        tag, attributes = node.tag or "", node.attributes
        tag = "math" if tag.endswith(":math") else tag
        style = self._styles.of(node, tag, attributes)
        if is_hidden(node, tag, attributes, style) or (tag == "title" and not self._reads_title):
            return
        look = look_of(node, tag, attributes, style, outer)
        if (paint := painted(look.paint, tag, attributes, style, self._styles)) != look.paint:
            look = look._replace(paint=paint)
        if self._whole(node, tag, attributes, look):
            return
        if not is_block(tag, style) and tag not in ("thead", "tbody", "tfoot"):
            self._edge(tag, attributes, style, look)
            yield from self._children(node, style, look)
            self._edge(tag, attributes, style, look)
            return
        self._end_line(outer, look)
        yield from self._block(node, tag, attributes, style, look)
        self._end_line(look, outer)

    def _edge(self, tag: str, attributes: Attributes, style: dict[str, str], look: Look) -> None:
        """Of an element that stands in a line as a box of its own."""
        if style.get("display") == "table-cell" or (not look.shift and stands_apart(attributes, style)):
            self._line.add(" ")
        elif style.get("display", "").startswith("inline-") or tag in ("div", "p"):
            self._line.gap()

    def _children(self, node: LexborNode, style: dict[str, str], look: Look) -> Visit:
        are_boxes = style.get("display", "").endswith(("flex", "grid"))
        for child in node.iter(include_text=True):
            yield child, look
            if are_boxes:
                self._line.add(" ")

    def _whole(self, node: LexborNode, tag: str, attributes: Attributes, look: Look) -> bool:
        """Read an element that is taken as one piece. False if this is none."""
        line = self._line
        if tag == "br":
            line.add("\n")
        elif tag in ("img", "i", "span") and self._grids and look.is_visible and _is_tick(node, attributes):
            line.add(f" {tick_of(attributes)} ")
        elif tag == "img":
            line.gap()
        elif not look.is_visible:
            return tag in CONTROLS or tag == "math"
        elif tag in CONTROLS:
            self._forms.add(node, line)
        elif tag == "label" and node.mem_id in self._forms.unread:
            for button in node.css("input"):
                self._forms.add(button, line)
        elif tag == "math":
            line.add(mathml(as_xml(node, self._name)).strip(), "apart")
        elif tag == "a" and "#" in (attributes.get("href") or "") and self._is_note_mark(node, attributes, look):
            line.mark(node.text().strip().strip("()"))
        else:
            return False
        return True

    def _is_note_mark(self, link: LexborNode, attributes: Attributes, look: Look) -> bool:
        """The style sheet that raises it may be elsewhere, so a short link that touches a word counts too."""
        is_raised = look.shift == "raised" or (link.first_child is not None and link.first_child.tag == "sup")
        is_marked = "noteref" in f"{attributes.get('role')} {attributes.get('epub:type')}"
        if self._line.ends_with(r"[\[(]") or not _NOTE_MARK.fullmatch(text := brief_text(link)):
            return False
        return is_raised or is_marked or (text[0].isdigit() and self._line.ends_with(r"[\w%.,)]"))

    def _block(self, node: LexborNode, tag: str, attributes: Attributes, style: dict[str, str], look: Look) -> Visit:
        content = self._children(node, style, look)
        if tag == "table":
            yield from self._table(content, attributes.get("role") in ("presentation", "none"))
        elif is_quoted_mail(tag, attributes):
            quoted: list[Part] = []
            yield from self._into(quoted, content, look)
            self._parts.append(Aside(quoted, "quoted mail"))
        elif tag in ("td", "th") and self._grids:
            cell: list[Part] = []
            yield from self._into(cell, content, look)
            self._grids[-1].add(cell, attributes, tag == "th")
        elif tag in ("ol", "ul", "menu", "dir"):
            self._counters.append(Counter(node, attributes, style))
            yield from content
            self._counters.pop()
        elif tag == "li":
            marker = self._counters[-1].marker(attributes, style) if self._counters else "•"
            self._marker = f"{self._marker.strip('•')[:40]} {marker}".strip()
            yield from content
            self._end_line(look, look)
            self._marker = ""
        elif tag == "dl":
            self._terms.append([])
            yield from self._definitions(content, look)
        elif tag in ("dt", "dd") and self._terms:
            entry: list[Part] = []
            self._terms[-1] += [("", self._parts[:]), (tag, entry)]
            self._parts.clear()
            terms, self._terms = self._terms, []
            yield from self._into(entry, content, look)
            self._terms = terms
        else:
            if tag == "tr" and self._grids:
                self._grids[-1].start_row()
            elif tag in ("thead", "tbody", "tfoot") and self._grids:
                self._grids[-1].start_group(tag)
            yield from content

    def _into(self, parts: list[Part], content: Visit, look: Look) -> Visit:
        around, self._parts = self._parts, parts
        yield from content
        self._end_line(look, look)
        self._parts = around

    def _table(self, content: Visit, is_layout: bool) -> Visit:
        self._grids.append(OpenGrid())
        if len(self._grids) > _DEEPEST_TABLE:
            raise too_deep(self._name)
        terms, self._terms, self._marker = self._terms, [], ""
        yield from content
        slots, self._terms = self._grids.pop().slots(), terms
        self._parts += [part for slot in slots for part in slot.parts] if is_layout else [Grid(slots)]

    def _definitions(self, content: Visit, look: Look) -> Visit:
        rest: list[Part] = []
        yield from self._into(rest, content, look)
        self._parts += defined(self._terms.pop()) + rest


def _is_tick(node: LexborNode, attributes: Attributes) -> bool:
    return bool(tick_of(attributes)) and not brief_text(node).strip()
