"""The paragraphs and tables of a Word file."""

from collections.abc import Callable, Iterator

from rasor._formats.archives import Archive, Element, local_name
from rasor._formats.charts import chart_parts
from rasor._formats.drawings import body_text
from rasor._formats.flow.lines import Line
from rasor._formats.flow.merging import Piece, merged
from rasor._formats.parts import Field, Paragraph, Part, Slot
from rasor._formats.word.bindings import Bindings
from rasor._formats.word.controls import Controls, is_to_fill_in, name_of, tick_of
from rasor._formats.word.markup import VALUE, R, W, child, is_on, number, outermost
from rasor._formats.word.notes import Notes
from rasor._formats.word.numbering import Numbering
from rasor._formats.word.paper import page_colour
from rasor._formats.word.runs import Runs, Shared
from rasor._formats.word.styles import Styles


class Body:
    def __init__(self, archive: Archive, read_inserted: Callable[[str], list[Part]]) -> None:
        self._archive, self._read_inserted = archive, read_inserted
        main = archive.main_part()
        bindings = Bindings(archive)
        self._root = bindings.refreshed(archive.xml(main))
        if self._root.tag != f"{W}document":
            raise archive.damaged("it is another kind of Office file")
        links = archive.links(main)
        self._unread = {link.id: link.part for link in links}
        self._by_kind = {link.kind: link.part for link in links}
        self._margins = {
            link.id: bindings.refreshed(archive.xml(link.part)) for link in links if link.kind in ("header", "footer")
        }
        self.has_objects = False
        styles, controls = Styles(self._part("styles")), Controls(self._part("glossaryDocument"))
        notes, page = Notes(self._root, self._part, self.blocks), page_colour(self._root, self._margins.values())
        self._shared = Shared(styles, controls, notes, self._drawn, page)
        self._numbering = Numbering(self._part("numbering"), styles)

    def content(self) -> list[Part]:
        return self.blocks(self._root) + self._shared.notes.rest()

    def margins(self) -> list[list[Part]]:
        """The headers and footers that are in use. Word keeps those for first and even pages when they are not."""
        has_even = is_on(child(self._part("settings"), "evenAndOddHeaders"))
        has_first = any(map(is_on, self._root.iter(f"{W}titlePg")))
        margins = []
        for reference in self._root.iter(f"{W}headerReference", f"{W}footerReference"):
            is_used = {"even": has_even, "first": has_first}.get(reference.get(f"{W}type"), True)
            if is_used and (margin := self._margins.pop(reference.get(f"{R}id"), None)) is not None:
                margins.append(self.blocks(margin))
        return margins

    def blocks(self, container: Element) -> list[Part]:
        parts: list[Part] = []
        line = Line()
        for name, block in outermost(container, "p", "tbl", "sdt", "altChunk"):
            if name == "p" and not self._paragraph(block, line, parts):
                continue
            if name == "tbl":
                parts += [*line.parts(), merged(self._pieces(block))]
            elif name == "sdt":
                parts += line.parts() + self._controlled(block, self.blocks(block))
            elif name == "altChunk":
                part = self._unread.pop(block.get(f"{R}id"), None)
                parts += line.parts() + (self._read_inserted(part) if part else [])
            line = Line()
        return parts + line.parts()

    def _drawn(self, drawing: Element) -> list[Part]:
        parts: list[Part] = []
        for name, each in outermost(drawing, "txbxContent", "relIds", "chart", "OLEObject"):
            if name == "txbxContent":
                parts += self.blocks(each)
            elif name == "chart" and (chart := self._unread.pop(each.get(f"{R}id"), None)):
                parts += chart_parts(self._archive.xml(chart))
            elif diagram := self._unread.pop(each.get(f"{R}dm"), None):  # SmartArt
                parts += map(Paragraph, body_text(self._archive.xml(diagram)).splitlines())
            self.has_objects |= name == "OLEObject"
        return parts

    def _part(self, kind: str) -> Element | None:
        return self._archive.xml(self._by_kind[kind]) if kind in self._by_kind else None

    def _paragraph(self, paragraph: Element, line: Line, parts: list[Part]) -> bool:
        """Whether it ended the line. If its end was deleted, the next paragraph goes on with it."""
        settings = child(paragraph, "pPr")
        role = self._shared.styles.role(settings)
        Runs(self._shared, line, role.style).read(paragraph)
        end = child(settings, "rPr")
        if child(end, "del") is not None or child(end, "moveFrom") is not None:
            return False
        is_uncounted = not line and (
            child(settings, "sectPr") is not None or self._shared.styles.look(end, role.style).is_hidden
        )
        marker = "" if is_uncounted else self._numbering.next(role)
        if role.heading is None:
            parts += line.parts("item" if marker else "paragraph", number=marker)
        else:
            parts += line.parts("heading", role.heading, marker)
        return True

    def _controlled(self, control: Element, parts: list[Part]) -> list[Part]:
        """What is read of a content control around whole paragraphs, or around a cell."""
        if tick := tick_of(control):
            return [Paragraph(tick)]
        if self._shared.controls.is_blank(control):
            return [Field("", "", name_of(control))]
        if len(parts) == 1 and isinstance(parts[0], Paragraph) and parts[0].kind == "paragraph" and not parts[0].pieces:
            return [Field("", parts[0].text, name_of(control))] if is_to_fill_in(control) else parts
        return parts

    def _pieces(self, table: Element) -> Iterator[Piece]:
        rows = (row for _, row in outermost(table, "tr") if child(row, "trPr", "del") is None)
        for index, row in enumerate(rows):
            settings = child(row, "trPr")
            column, is_heading = max(number(settings, "gridBefore"), 0), is_on(child(settings, "tblHeader"))
            for cell, parts in self._cells(row):
                slot = Slot(parts, index, column, 1, max(number(cell, "tcPr", "gridSpan"), 1), is_heading)
                yield Piece(slot, _goes_on(cell, "vMerge"), _goes_on(cell, "hMerge"))
                column += slot.columns

    def _cells(self, row: Element) -> Iterator[tuple[Element, list[Part]]]:
        for _, cell in outermost(row, "tc"):
            if child(cell, "tcPr", "cellDel") is None:
                holder, parts = cell.getparent(), self.blocks(cell)
                is_controlled = local_name(holder) == "sdtContent" and len(holder.findall(f"{W}tc")) == 1
                yield cell, self._controlled(holder.getparent(), parts) if is_controlled else parts


def _goes_on(cell: Element, direction: str) -> bool:
    merge = child(cell, "tcPr", direction)
    return merge is not None and merge.get(VALUE) != "restart"
