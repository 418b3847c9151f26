"""The content of one paragraph of a Word file."""

from typing import TYPE_CHECKING

from rasor._formats.archives import Element
from rasor._formats.flow.equations import omml
from rasor._formats.flow.field_codes import finish_field
from rasor._formats.flow.lines import Line, Shift
from rasor._formats.flow.symbols import sign
from rasor._formats.word.controls import OpenField, is_to_fill_in, name_of, tick_of
from rasor._formats.word.markup import R, W, child, outermost, shown
from rasor._formats.word.styles import Look

if TYPE_CHECKING:
    from rasor._formats.word.body import Body

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEAST_RISE = 3  # half points


class Runs:
    """Adds a paragraph's content to `line`."""

    def __init__(self, body: "Body", line: Line, style: str | None) -> None:
        self._body, self._line, self._style = body, line, style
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
                    line.control("" if self._body.controls.is_blank(each) else text, name_of(each))
            elif name == "p":  # some programs nest them
                self._content(each)
                line.add("\n")
            else:
                self._content(each)
                if name == "fldSimple":
                    finish_field(line, start, each.get(f"{W}instr", ""))

    def _run(self, run: Element) -> None:
        line, look = self._line, self._body.styles.look(child(run, "rPr"), self._style)
        for name, each in shown(run):
            if name == "fldChar":
                self._field_edge(each, look)
            elif name == "instrText" and self._fields:
                self._fields[-1].code.append(each.text or "")
            elif name == "commentReference":
                line.after += self._body.notes.comment(each)
            elif look.is_hidden or self._in_codes:
                continue
            elif name == "t":
                text = (each.text or "").replace("\n", " ")
                line.add(text.translate(look.signs) if look.signs else text, self._shift(look), look.is_bold)
            elif name in _SIGNS:
                line.add(_SIGNS[name], look.shift if name == "noBreakHyphen" else "")
            elif name == "sym":
                line.add(_symbol(each), self._shift(look), look.is_bold)
            elif name in ("footnoteReference", "endnoteReference"):
                mark, parts = self._body.notes.note(each)
                line.mark(mark)
                line.after += parts
            elif name == "ruby":
                self._content(each)
            elif name in ("drawing", "pict", "object"):
                self._drawing(each)

    def _shift(self, look: Look) -> Shift:
        """Text may be raised by hand. That counts from where the paragraph's first run stands."""
        if self._baseline is None:
            self._baseline = look.height
        if not look.shift and look.height - self._baseline >= _LEAST_RISE:
            return "raised"
        return look.shift or ("apart" if look.is_struck else "")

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
        for name, each in outermost(drawing, "txbxContent", "relIds", "OLEObject"):
            if name == "txbxContent":
                self._line.after += self._body.blocks(each)
            elif name == "relIds":
                self._line.after += self._body.diagram(each.get(f"{R}dm"))
            else:
                self._body.has_objects = True


def _symbol(element: Element) -> str:
    try:
        return sign(int(element.get(f"{W}char", ""), 16), element.get(f"{W}font"))
    except ValueError:
        return ""
