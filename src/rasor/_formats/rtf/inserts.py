"""Equations and form fields, which RTF writes much as a DOCX file does."""

import re

from lxml import etree

from rasor._formats.archives import Element
from rasor._formats.flow.equations import omml
from rasor._formats.flow.field_codes import finish_field
from rasor._formats.flow.lines import Line
from rasor._formats.parts import TICKED, UNTICKED
from rasor._formats.rtf.groups import Group
from rasor._formats.rtf.settings import Settings

_AS_DEFAULT = 25  # the result of a check box or menu that nobody has touched
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def equation(group: Group, settings: Settings) -> str:
    return omml(_as_xml(group, settings)).strip()


def _as_xml(group: Group, settings: Settings) -> Element:
    """Each group is named after an element of Word's equations, with an "m" before it."""
    name = group.name[1:] if re.fullmatch(r"m[a-zA-Z]+", group.name) else "r"
    element = etree.Element(name)
    text = _NOT_IN_XML.sub("", settings.text(group))
    if name == "r":
        etree.SubElement(element, "t").text = text
    else:
        element.set("val", text.strip())
    inner = (item for item in group.items if isinstance(item, Group) and item.name not in ("mmathPict", "pict"))
    element.extend([_as_xml(item, settings) for item in inner if not item.is_optional or item.name.startswith("m")])
    return element


def finish(field: Group, line: Line, start: int, settings: Settings) -> None:
    """The field's stored result is what the line gained from `start` on."""
    instruction = next(field.groups("fldinst"), Group())
    code = settings.text(instruction, deep=True).strip()
    if not code.startswith(("FORMCHECKBOX", "FORMDROPDOWN")):
        return finish_field(line, start, code)
    if (form := next(field.groups("formfield"), None)) is None:
        return None  # the file does not say what was chosen
    said = {
        name: number for each in (form, *form.items) if isinstance(each, Group) for name, number in each.words().items()
    }
    result = (said.get("ffdefres") if said.get("ffres", _AS_DEFAULT) == _AS_DEFAULT else said["ffres"]) or 0
    line.take(start)
    if code.startswith("FORMCHECKBOX"):
        line.add(TICKED if result else UNTICKED)
    else:
        entries = [settings.text(entry) for entry in form.groups("ffl")]
        line.control(entries[result] if 0 <= result < len(entries) else "")
