"""The fields of a Word form: content controls, and the older kind that is a field code."""

from dataclasses import dataclass, field

from rasor._formats.archives import Element, local_name
from rasor._formats.flow.field_codes import finish_field
from rasor._formats.flow.lines import Line
from rasor._formats.parts import TICKED, UNTICKED
from rasor._formats.word.markup import VALUE, W, child, is_on, number, value

_TO_FILL_IN = {"text", "date", "dropDownList", "comboBox", "alias", "placeholder", "showingPlcHdr"}
_ONLY_WRAPS = {"docPartObj", "docPartList", "group", "citation", "bibliography", "equation", "picture", "checkbox"}
_ONLY_WRAPS |= {"repeatingSection", "repeatingSectionItem"}


@dataclass
class OpenField:
    settings: Element | None
    start: int  # of its result in the line
    code: list[str] = field(default_factory=list)
    has_result: bool = False

    def finish(self, line: Line) -> None:
        if (box := child(self.settings, "checkBox")) is not None:
            state = child(box, "checked")
            line.take(self.start)
            line.add(TICKED if is_on(child(box, "default") if state is None else state) else UNTICKED)
        elif (menu := child(self.settings, "ddList")) is not None:
            entries = [entry.get(VALUE, "") for entry in menu.findall(f"{W}listEntry")]
            chosen = number(menu, "result", default=number(menu, "default"))
            line.take(self.start)
            line.control(entries[chosen] if 0 <= chosen < len(entries) else "")
        else:
            finish_field(line, self.start, "".join(self.code))


class Controls:
    def __init__(self, glossary: Element | None) -> None:
        prompts = () if glossary is None else glossary.iter(f"{W}docPart")
        self._prompts = {value(each, "docPartPr", "name"): _text(child(each, "docPartBody")) for each in prompts}

    def is_blank(self, control: Element) -> bool:
        """Whether it shows its prompt. Programs that fill in templates often leave that flag set."""
        if not is_on(child(control, "sdtPr", "showingPlcHdr")) or not is_to_fill_in(control):
            return False
        text, prompt = _text(child(control, "sdtContent")), value(control, "sdtPr", "placeholder", "docPart")
        is_label = text.endswith(":")  # templates keep their own wording in prompts too
        return not is_label and (not prompt or self._prompts.get(prompt, text) == text)


def is_to_fill_in(control: Element) -> bool:
    settings = child(control, "sdtPr")
    names = set() if settings is None else set(map(local_name, settings))
    return bool(names & _TO_FILL_IN) and not names & _ONLY_WRAPS


def name_of(control: Element) -> str:
    return value(control, "sdtPr", "alias") or ""


def tick_of(control: Element) -> str:
    """The sign for a check box, whatever the file draws it with. Empty for another control."""
    box = control.find(f"{W}sdtPr/{{*}}checkbox")
    if box is None:
        return ""
    states = [state for checked in box.findall("{*}checked") for state in checked.attrib.values()]
    return TICKED if states in (["1"], ["true"]) else UNTICKED


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(each.text or "" for each in element.iter(f"{W}t")).strip()
