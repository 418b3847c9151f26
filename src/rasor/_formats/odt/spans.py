"""The content of one paragraph of an OpenDocument file."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rasor._formats.archives import Element, local_name, whole_number
from rasor._formats.flow.lines import Line, Look
from rasor._formats.odt.styles import DRAW, FORM, TEXT, Styles
from rasor._formats.parts import TICKED, UNTICKED, Note, Part, comment
from rasor._formats.scripts import note_mark

_MOST_SPACES = 20
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_SIGNS = {"tab": "\t", "line-break": "\n"}
_UNSEEN = {"number", "ruby-text", "script", "event-listeners", "list-item", "label"}


class Shared(NamedTuple):
    """What all the paragraphs of a file refer to."""

    styles: Styles
    controls: dict[str | None, Element]
    blocks: Callable[[Element], list[Part]]  # reads a note or a frame
    equation: Callable[[Element], str]  # that of a frame, if it holds one


class Spans:
    """Adds a paragraph's content to `line`."""

    def __init__(self, shared: Shared, line: Line) -> None:
        self._shared, self._line = shared, line
        self._fields: list[tuple[int, bool]] = []  # where each starts, and whether it is one to fill in

    def read(self, element: Element, look: Look) -> None:
        self._text(element.text, look)
        for child in element:
            if (name := local_name(child)) and name not in _UNSEEN:
                self._element(name, child, look)
            self._text(child.tail, look)

    def _text(self, text: str | None, look: Look) -> None:
        text = _WHITE_SPACE.sub(" ", text or "")
        self._line.write(text.lstrip(" ") if self._line.ends_with(" ") else text, look)

    def _element(self, name: str, element: Element, look: Look) -> None:
        line = self._line
        if name == "span":
            self.read(element, look._replace(**self._shared.styles.of(element, "text").look))
        elif name == "annotation":
            line.after.append(comment(self._shared.blocks(element), element.findtext("{*}creator")))
        elif look.is_hidden or element.get(f"{TEXT}is-hidden") == "true" or element.get(f"{TEXT}display") == "none":
            return
        elif name in _SIGNS:
            line.add(_SIGNS[name])
        elif name == "s":
            line.add(" " * min(whole_number(element.get(f"{TEXT}c"), 1), _MOST_SPACES))
        elif name == "note":
            if look.is_struck:
                return
            mark = element.findtext(f"{TEXT}note-citation") or "*"
            line.mark(mark)
            line.after.append(Note(self._shared.blocks(element), note_mark(mark)))
        elif name in ("page-number", "page-count"):
            line.has_page_number = True
        elif element.tag.startswith(DRAW) and name != "control":
            self._drawing(element)
        elif not self._field(name, element, look):
            self.read(element, look)

    def _drawing(self, drawing: Element) -> None:
        if equation := self._shared.equation(drawing):
            self._line.add(equation, "apart")
            return
        if drawing.get(f"{TEXT}anchor-type") == "as-char":
            self._line.gap()
        self._line.after += self._shared.blocks(drawing)

    def _field(self, name: str, element: Element, look: Look) -> bool:
        """Read a form's field. False if this is none."""
        line, start = self._line, len(self._line)
        settings = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        if name == "control":
            add_control(self._shared.controls.get(settings.get("control")), line)
        elif name == "placeholder" or settings.get("showing-place-holder") == "true":
            line.control("", settings.get("alias", ""))
        elif name in ("text-input", "drop-down", "content-control") and settings.get("checkbox") != "true":
            self.read(element, look)
            line.control(line.take(start), settings.get("alias", ""))
        elif name == "fieldmark-start":
            self._fields.append((start, settings.get("type", "").endswith(("FORMTEXT", "FORMDATE"))))
        elif name == "fieldmark-end" and self._fields:
            start, is_to_fill_in = self._fields.pop()
            if is_to_fill_in:
                line.control(line.take(start))
        elif name == "fieldmark":
            _add_word_field(element, settings.get("type", ""), line)
        else:
            return False
        return True


def add_control(control: Element | None, line: Line) -> None:
    if control is None:
        return
    kind, label = local_name(control), control.get(f"{FORM}label", "")
    if kind in ("checkbox", "radio"):
        state = control.get(f"{FORM}current-state") or control.get(f"{FORM}current-selected")
        line.add(f" {TICKED if state in ('checked', 'true') else UNTICKED} {label} ")
    elif kind == "fixed-text":
        line.add(f" {label} ")
    elif kind == "listbox":
        chosen = (each for each in control.iter(f"{FORM}option") if each.get(f"{FORM}current-selected") == "true")
        line.control(", ".join(each.get(f"{FORM}label", "") for each in chosen))
    elif kind in ("text", "textarea", "formatted-text", "number", "date", "time", "combobox"):
        line.control(control.get(f"{FORM}current-value") or "\n".join(p.text or "" for p in control.iter(f"{TEXT}p")))


def _add_word_field(field: Element, kind: str, line: Line) -> None:
    """A check box or a menu that came from a Word file."""
    settings = [[*each.attrib.values(), "", ""][:2] for each in field.iterchildren("{*}param")]
    if kind.endswith("FORMCHECKBOX"):
        line.add(TICKED if ["Checkbox_Checked", "true"] in settings else UNTICKED)
    elif kind.endswith("FORMDROPDOWN"):
        entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
        chosen = whole_number(next((value for name, value in settings if name == "Dropdown_Selected"), None), 0)
        line.control(entries[chosen] if 0 <= chosen < len(entries) else "")
