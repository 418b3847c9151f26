"""Content controls that are bound to data. Word shows the data, whatever text was last saved in the control."""

import re
from contextlib import suppress

from lxml import etree

from rasor._errors import RasorError
from rasor._formats.archives import TRUE, Archive, Element
from rasor._formats.word.markup import W, child

_PROPERTIES = {  # Word's own names for the file's properties
    "core-properties": "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}",
    "extended-properties": "{6668398D-A668-4E3E-A5EB-62B293D839F1}",
}
_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)["']""")
_PLAIN_PATH = re.compile(r"(?:/@?[\w:.-]++(?:\[[^\[\]/(]++\])*+)++")  # others may take any time to follow
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Bindings:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._stores: dict[str, Element] | None = None

    def refreshed(self, root: Element) -> Element:
        for binding in list(root.iterfind(f".//{W}sdtPr/{W}dataBinding")):
            settings = binding.getparent()
            is_text = child(settings, "picture") is None
            if is_text and (data := self._data(binding)) is not None and "<pkg:package" not in data:
                _show(data, settings, child(settings.getparent(), "sdtContent"))
        return root

    def _data(self, binding: Element) -> str | None:
        if self._stores is None:
            self._stores = self._read_stores()
        path, name = binding.get(f"{W}xpath", ""), binding.get(f"{W}storeItemID", "").upper()
        prefixes = dict(_PREFIX.findall(binding.get(f"{W}prefixMappings", "")))
        stores = [self._stores[name]] if name in self._stores else [] if name else self._stores.values()
        for store in stores if _PLAIN_PATH.fullmatch(path) else ():
            with suppress(etree.XPathError):
                for found in store.xpath(path, namespaces=prefixes):
                    return str(found) if isinstance(found, str) else None if len(found) else found.text or ""
        return None

    def _read_stores(self) -> dict[str, Element]:
        archive = self._archive
        parts = {_PROPERTIES[link.kind]: link.part for link in archive.links() if link.kind in _PROPERTIES}
        stores = {}
        with suppress(RasorError):  # with garbled data, the saved text is all that there is
            for link in archive.links(archive.main_part()):
                for about in archive.links(link.part) if link.kind == "customXml" else ():
                    names = (name for key, name in archive.xml(about.part).items() if key.endswith("itemID"))
                    parts[next(names, link.part).upper()] = link.part
            stores = {name: archive.xml(part) for name, part in parts.items()}
        return stores


def _show(data: str, settings: Element, content: Element | None) -> None:
    if (tick := settings.find("{*}checkbox/{*}checked")) is not None:
        tick.attrib.update(dict.fromkeys(tick.attrib, "1" if data.strip().lower() in TRUE else "0"))
        return
    date = child(settings, "date")
    if date is not None and (day := _DAY.match(data)):
        if date.get(f"{W}fullDate", "").startswith(day[0]):
            return
        data = day[0]
    choices = (each for each in settings.iter(f"{W}listItem") if each.get(f"{W}value") == data)
    data = next((each.get(f"{W}displayText", data) for each in choices), data)
    texts = [] if content is None else list(content.iter(f"{W}t"))
    prompt = child(settings, "showingPlcHdr")
    if content is None or "".join(each.text or "" for each in texts).split() == data.split():
        return
    if prompt is not None and not data:
        return
    if prompt is not None:
        settings.remove(prompt)
    holder = next(content.iter(f"{W}p"), content)
    run = texts[0].getparent() if texts else etree.SubElement(holder, f"{W}r")
    etree.strip_elements(content, f"{W}t", f"{W}br", f"{W}tab")
    if data:
        etree.SubElement(run, f"{W}t").text = data
