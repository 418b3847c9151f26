"""The content of one paragraph of a Word file."""

from collections.abc import Callable
from typing import NamedTuple

from rasor._formats.archives import Element
from rasor._formats.flow.equations import omml
from rasor._formats.flow.field_codes import finish_field
from rasor._formats.flow.lines import Line, Look
from rasor._formats.flow.symbols import sign
from rasor._formats.marks import Colour
from rasor._formats.parts import Part
from rasor._formats.word.controls import Controls, OpenField, is_to_fill_in, name_of, tick_of
from rasor._formats.word.markup import W, child, shown
from rasor._formats.word.notes import Notes
from rasor._formats.word.paper import paper_of
from rasor._formats.word.styles import Styles

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEAST_RISE = 3  # half points


class Shared(NamedTuple):
    """What all the paragraphs of a file refer to."""

    styles: Styles
    controls: Controls
    notes: Notes
    drawn: Callable[[Element], list[Part]]  # the text in a drawing
    page: Colour | None


class Runs:
    """Adds a paragraph's content to `line`."""

    def __init__(self, shared: Shared, line: Line, style: str | None) -> None:
        self._shared, self._line, self._style = shared, line, style
        self._fields: list[OpenField] = []
        self._in_codes = 0  # how many of those have not come to their result
        self._baseline: int | None = None

    def read(self, paragraph: Element) -> None:
        self._content(paragraph)
        while self._fields:
            self._fields.pop().finish(self._line)

    def _content(self, element: Element) -> None:
        line = self._line
        for name, each in shown(element):
            start = len(line)
            if name == "r":
                self._run(each)
            elif name in ("oMath", "oMathPara"):
                line.add(omml(each).strip(), "apart")
            elif name == "sdt" and (tick := tick_of(each)):
                line.add(tick)
            elif name == "sdt" and is_to_fill_in(each):
                self._content(each)
                if len(line) > start or not any(True for _ in each.iter(f"{W}t")):  # else it is hidden
                    text = line.take(start)
                    line.control("" if self._shared.controls.is_blank(each) else text, name_of(each))
            elif name == "p":  # some programs nest them
                self._content(each)
                line.add("\n")
            else:
                self._content(each)
                if name == "fldSimple":
                    finish_field(line, start, each.get(f"{W}instr", ""))

    def _run(self, run: Element) -> None:
        line, look = self._line, self._shared.styles.look(child(run, "rPr"), self._style)
        if look.ink and not look.paper:
            paragraph = next(run.iterancestors(f"{W}p"))
            look = look._replace(paper=paper_of(paragraph, self._style, self._shared.styles, self._shared.page))
        for name, each in shown(run):
            if name == "fldChar":
                self._field_edge(each, look)
            elif name == "instrText" and self._fields:
                self._fields[-1].code.append(each.text or "")
            elif name == "commentReference":
                line.after += self._shared.notes.comment(each)
            elif look.is_hidden or self._in_codes:
                continue
            elif name == "t":
                line.write((each.text or "").replace("\n", " "), self._shifted(look))
            elif name in _SIGNS:
                line.add(_SIGNS[name], look.shift if name == "noBreakHyphen" else "")
            elif name == "sym":
                line.write(_symbol(each), self._shifted(look)._replace(signs=None))
            elif name in ("footnoteReference", "endnoteReference"):
                mark, parts = self._shared.notes.note(each)
                if not look.is_struck:
                    line.mark(mark)
                    line.after += parts
            elif name == "ruby":
                self._content(each)
            elif name in ("drawing", "pict", "object"):
                self._drawing(each)

    def _shifted(self, look: Look) -> Look:
        """Text may be raised by hand. That counts from where the paragraph's first run stands."""
        if self._baseline is None:
            self._baseline = look.height
        if not look.shift and look.height - self._baseline >= _LEAST_RISE:
            return look._replace(shift="raised")
        return look

    def _field_edge(self, edge: Element, look: Look) -> None:
        kind = edge.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(OpenField(child(edge, "ffData"), len(self._line)))
            self._in_codes += 1
        elif self._fields:
            field = self._fields[-1]
            self._in_codes -= not field.has_result
            field.has_result = True
            if kind == "end":
                self._fields.pop()
                if not look.is_hidden and not self._in_codes:
                    field.finish(self._line)

    def _drawing(self, drawing: Element) -> None:
        if any(each.get("hidden") in ("1", "true") for each in drawing.iterfind("*/{*}docPr")):
            return
        if drawing.find("{*}anchor") is None and drawing.find(".//{*}txbxContent") is None:
            self._line.gap()
        self._line.after += self._shared.drawn(drawing)


def _symbol(element: Element) -> str:
    try:
        return sign(int(element.get(f"{W}char", ""), 16), element.get(f"{W}font"))
    except ValueError:
        return ""
