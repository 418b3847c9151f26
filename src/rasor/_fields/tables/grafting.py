"""Saving changed cells into a person's workbook. openpyxl alone would drop its shapes, slicers and most of a chart."""

import posixpath
import re
from collections.abc import Collection
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl.xml.constants import ARC_CONTENT_TYPES, REL_NS, SHEET_MAIN_NS, STYLES_TYPE, WORKSHEET_TYPE

from rasor._fields.tables.sheets import save
from rasor._formats.archives import Archive, Element
from rasor._formats.file import File

_MAIN, _ID = f"{{{SHEET_MAIN_NS}}}", f"{{{REL_NS}}}id"
_AFTER_SHEETS = ("sheets", "functionGroups", "externalReferences", "definedNames")  # the schema's order, up to calcPr


class _Package:
    """A workbook's file, and the parts of it that have been opened to be changed."""

    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._archive = content, Archive(File(content, name), "XLSX")
        self.parts: dict[str, Element] = {}
        self._main = self._archive.main_part()
        self.book, self.links = self.xml(self._main), self._archive.links(self._main)
        self._folder, main = posixpath.split(self._main)
        self._listing = self.xml(posixpath.join(self._folder, "_rels", f"{main}.rels"))
        self._types, self._dropped = self.xml(ARC_CONTENT_TYPES), set[str]()

    def xml(self, part: str) -> Element:
        if part not in self.parts:
            self.parts[part] = self._archive.xml(part)
        return self.parts[part]

    def sheets(self) -> dict[str, Element]:
        parts = {link.id: link.part for link in self.links if link.kind == "worksheet"}
        named = ((each.get("name", ""), parts.get(each.get(_ID, ""))) for each in self.book.iter(f"{_MAIN}sheet"))
        return {title: self.xml(part) for title, part in named if part}

    def add(self, name: str, root: Element, kind: str, content_type: str) -> str:
        """Returns the id of the workbook's link to it."""
        part = posixpath.join(self._folder, name)
        self.parts[part], key = root, re.sub(r"\W", "", f"id{name}")
        _append(self._listing, "Relationship", Id=key, Type=f"{REL_NS}/{kind}", Target=name)
        _append(self._types, "Override", PartName=f"/{part}", ContentType=content_type)
        return key

    def add_sheet(self, title: str, root: Element) -> None:
        sheets = next(self.book.iter(f"{_MAIN}sheets"))
        number = max(int(each.get("sheetId", 0)) for each in sheets) + 1
        key = self.add(f"worksheets/rows{number}.xml", root, "worksheet", WORKSHEET_TYPE)
        _append(sheets, "sheet", name=title, sheetId=str(number)).set(_ID, key)

    def drop(self, kind: str) -> None:
        for link in (link for link in self.links if link.kind == kind):
            self._dropped.add(link.part)
            self._listing[:] = [each for each in self._listing if each.get("Id") != link.id]
            self._types[:] = [each for each in self._types if each.get("PartName") != f"/{link.part}"]

    def save(self, path: Path) -> None:
        with ZipFile(BytesIO(self._content)) as old, ZipFile(path, "w", ZIP_DEFLATED) as new:
            for part, root in self.parts.items():
                new.writestr(part, etree.tostring(root, encoding="UTF-8", standalone=True))
            done = {part.lower() for part in (*self.parts, *self._dropped)}
            for part in (part for part in old.namelist() if part.lower() not in done):
                new.writestr(part, old.read(part))


def save_over(book: Any, old: Path, new: Path, with_results: Collection[tuple[str, str]]) -> None:
    """`book` was loaded from `old`. Only its cells, styles and new sheets are taken, and the rest is copied.

    The formulas at `with_results`, by sheet and cell, keep their last results. The others wait to be calculated.
    """
    save(book, saved := BytesIO())
    kept, changed = _Package(old.read_bytes(), str(old)), _Package(saved.getvalue(), str(old))
    sheets = kept.sheets()
    for title, sheet in changed.sheets().items():
        if title in sheets:
            _graft(sheets[title], sheet, {cell for name, cell in with_results if name == title})
        else:
            kept.add_sheet(title, sheet)
    kept.drop("calcChain")  # Excel makes it again, and calls the file damaged if it names a formula that is gone
    kept.drop("styles")
    [styles] = (changed.xml(link.part) for link in changed.links if link.kind == "styles")
    kept.add("styles.xml", styles, "styles", STYLES_TYPE)
    if (calculation := kept.book.find(f"{_MAIN}calcPr")) is None:
        before = [each for each in kept.book if etree.QName(each).localname in _AFTER_SHEETS][-1]
        before.addnext(calculation := etree.Element(f"{_MAIN}calcPr"))
    calculation.set("fullCalcOnLoad", "1")
    kept.save(new)


def _graft(old: Element, new: Element, with_results: set[str]) -> None:
    was = {cell.get("r"): cell for cell in old.iter(f"{_MAIN}c")}
    for cell in list(new.iter(f"{_MAIN}c")):
        earlier = was.get(cell.get("r"))
        if earlier is None:
            continue
        if cell.get("r") in with_results:
            cell[:] = list(earlier)
            cell.set("t", earlier.get("t", "n"))
        if cell.find(f"{_MAIN}f") is not None or cell.get("t") == "e":  # a dynamic array, or a picture in the cell
            cell.attrib.update({key: value for key, value in earlier.items() if key in ("cm", "vm")})
    for tag in ("dimension", "autoFilter"):
        before, after = old.find(_MAIN + tag), new.find(_MAIN + tag)
        if before is not None and after is not None:
            before.set("ref", after.get("ref", ""))
    for columns in old.findall(f"{_MAIN}cols"):
        old.remove(columns)
    place = old.index(next(old.iter(f"{_MAIN}sheetData")))
    old[place : place + 1] = [*new.findall(f"{_MAIN}cols"), *new.findall(f"{_MAIN}sheetData")]


def _append(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)
