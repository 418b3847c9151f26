"""The paragraphs, lists and tables of an OpenDocument file."""

from collections.abc import Iterator

from rasor._errors import RasorError
from rasor._formats.archives import Archive, Element, beside, local_name, whole_number
from rasor._formats.flow.equations import mathml
from rasor._formats.flow.lines import Line, Look
from rasor._formats.odt.numbering import LEVELS, Counts, Numbering
from rasor._formats.odt.spans import Shared, Spans, add_control
from rasor._formats.odt.styles import DRAW, FORM, OFFICE, STYLE, TABLE, TEXT, Styles, count_of, page_colour
from rasor._formats.parts import Grid, Part, Slot, texts_of

_MOST_REPEATED = 10**6  # characters that a file may get by saying "repeat this cell"
_LINK = "{http://www.w3.org/1999/xlink}href"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_UNSEEN = {"tracked-changes", "forms", "note-citation", "binary-data"}


class Body:
    def __init__(self, archive: Archive, name: str) -> None:
        self._archive, self._name = archive, name
        content = archive.xml("content.xml")
        self._text = content.find(f"{OFFICE}body/{OFFICE}text")
        if self._text is None:
            raise archive.damaged("it is another kind of OpenDocument file")
        self._common = archive.xml("styles.xml") if "styles.xml" in archive else content
        self._numbering = Numbering(self._common, content)
        controls = {each.get(_ID) or each.get(f"{FORM}id"): each for each in content.iter(f"{FORM}*")}
        self._shared = Shared(Styles(self._common, content), controls, self.blocks, self._equation)
        self._page = page_colour(self._common, content)
        self.has_objects = False
        self._repeated = 0

    def content(self) -> list[Part]:
        return self.blocks(self._text)

    def margins(self) -> list[list[Part]]:
        # Their automatic styles may have the names of the body's.
        self._shared = self._shared._replace(styles=Styles(self._common))
        margins = self._common.iterfind(f"*/{STYLE}master-page/{STYLE}*")
        return [self.blocks(margin) for margin in margins if margin.get(f"{STYLE}display") != "false"]

    def blocks(self, container: Element) -> list[Part]:
        return [part for child in container for part in self._block(child)]

    def _equation(self, frame: Element) -> str:
        """Empty if the frame holds none."""
        inner = next(frame.iterchildren(f"{DRAW}object", f"{DRAW}object-ole"), None)
        if inner is None:
            return ""
        part = beside("", f"{inner.get(_LINK)}/content.xml")
        root = self._archive.xml(part) if part in self._archive else next(inner.iter("{*}math"), inner)
        self.has_objects |= local_name(root) != "math"
        return mathml(root).strip() if local_name(root) == "math" else ""

    def _block(self, element: Element) -> list[Part]:
        name = local_name(element)
        if name in ("p", "h"):
            return self._paragraph(element, None)
        if not name or name in _UNSEEN or _is_hidden(element):
            return []
        if name in ("list", "numbered-paragraph"):
            first = next(element.iter(f"{TEXT}p", f"{TEXT}h"), element)
            style = element.get(f"{TEXT}style-name") or self._shared.styles.of(first, "paragraph").list_style
            items = element.findall(f"{TEXT}*") if name == "list" else [element]
            depth = max(whole_number(element.get(f"{TEXT}level"), 1), 1)
            return self._items(items, self._numbering.open(element, style), depth)
        if element.tag == f"{TABLE}table":
            return [Grid(self._slots(element))]
        if element.tag == f"{DRAW}control":
            add_control(self._shared.controls.get(element.get(f"{DRAW}control")), line := Line())
            return line.parts()
        return self.blocks(element)

    def _paragraph(self, paragraph: Element, marker: str | None) -> list[Part]:
        """`marker` is None outside lists."""
        if any(each.get(f"{TEXT}is-hidden") == "true" for each in paragraph.iter(f"{TEXT}hidden-paragraph")):
            return []
        line, style = Line(), self._shared.styles.of(paragraph, "paragraph")
        Spans(self._shared, line).read(
            paragraph, Look(paper=self._shared.styles.paper_of(paragraph, self._page))._replace(**style.look)
        )
        if local_name(paragraph) == "h":
            level = min(max(whole_number(paragraph.get(f"{TEXT}outline-level"), 1), 1), LEVELS)
            marker = self._numbering.heading(paragraph, level, style.list_style) if marker is None else marker
            return line.parts("heading", level, marker)
        if "Title" in style.names and "Subtitle" not in style.names:
            return line.parts("heading")
        return line.parts("item" if marker else "paragraph", number=marker or "")

    def _items(self, items: list[Element], counts: Counts, depth: int) -> list[Part]:
        parts: list[Part] = []
        for item in items:
            is_numbered = local_name(item) != "list-header"  # only an item's first paragraph is
            for child in item.iterchildren("*"):
                name = local_name(child)
                if name == "list":
                    inner = Counts(child.get(f"{TEXT}style-name") or counts.style, counts.numbers)
                    parts += self._items(child.findall(f"{TEXT}*"), inner, depth + 1)
                elif name in ("p", "h"):
                    start, style = item.get(f"{TEXT}start-value"), item.get(f"{TEXT}style-override")
                    marker = self._numbering.next(counts, depth, start, style) if is_numbered else ""
                    parts += self._paragraph(child, marker)
                else:
                    parts += self._block(child)
                is_numbered &= name not in ("list", "p", "h")
        return parts

    def _slots(self, table: Element) -> list[Slot]:
        slots: list[Slot] = []
        top = 0
        for row, is_heading in _rows(table, False):
            cells, left = [], 0
            for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
                times = count_of(cell, "columns-repeated")
                if local_name(cell) == "table-cell":
                    spans = count_of(cell, "rows-spanned"), count_of(cell, "columns-spanned")
                    slot = Slot(self.blocks(cell), top, left, *spans, is_heading)
                    cells += [slot._replace(column=left + step) for step in self._repeats([slot], times)]
                left += times
            times = count_of(row, "rows-repeated")
            slots += [slot._replace(row=top + step) for step in self._repeats(cells, times) for slot in cells]
            top += times
        return slots

    def _repeats(self, slots: list[Slot], times: int) -> range:
        """Empty cells need not be repeated."""
        if times == 1 or not any(slot.parts for slot in slots):
            return range(1)
        self._repeated += (times - 1) * sum(5 + sum(1 + len(text) for text in texts_of(slot.parts)) for slot in slots)
        if self._repeated > _MOST_REPEATED:
            raise RasorError(f"{self._name} repeats its table cells too many times; shorten its tables")
        return range(times)


def _rows(group: Element, is_heading: bool) -> Iterator[tuple[Element, bool]]:
    for child in group.iterchildren(f"{TABLE}*"):
        if local_name(child) != "table-row":
            yield from _rows(child, is_heading or local_name(child) == "table-header-rows")
        elif child.get(f"{TABLE}visibility", "visible") == "visible":
            yield child, is_heading


def _is_hidden(section: Element) -> bool:
    return section.get(f"{TEXT}display") == "none" or section.get(f"{TEXT}is-hidden") == "true"
