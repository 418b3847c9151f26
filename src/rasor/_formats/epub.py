"""An EPUB book: its chapters in reading order, each read as a web page."""

from dataclasses import replace
from functools import cache, partial

from rasor._errors import RasorError
from rasor._formats.archives import Archive, beside
from rasor._formats.file import File
from rasor._formats.html import page_parts
from rasor._formats.html.styles import UNKNOWN, Rule, sheet_rules
from rasor._formats.parts import Content, Paragraph, Part, content_of

_ENCRYPTION = "META-INF/encryption.xml"


def read(file: File) -> Content:
    archive = Archive(file, "EPUB")
    paths = [each.get("full-path", "") for each in archive.xml("META-INF/container.xml").iter("{*}rootfile")]
    if not paths:
        raise archive.damaged("its list of chapters is missing")
    package = archive.xml(paths[0])
    pages = {
        item.get("id"): beside(paths[0], item.get("href", ""))
        for item in package.iter("{*}item")
        if not item.get("media-type", "").startswith("image/")
    }
    order = (pages.get(each.get("idref")) for each in package.iter("{*}itemref"))
    chapters = list(dict.fromkeys(filter(None, order)))
    locked = archive.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in archive else ()
    if {beside("", each.get("URI", "")) for each in locked}.intersection(chapters):  # fonts alone may be locked too
        raise RasorError(f"{file.name} is encrypted against copying (DRM); get a copy without that")

    @cache
    def rules(part: str) -> list[Rule]:
        return sheet_rules(archive.read(part).decode("utf-8-sig", "replace")) if part in archive else [UNKNOWN]

    def linked(chapter: str, address: str) -> list[Rule]:
        return rules(beside(chapter, address))

    title, authors = (
        [" ".join(each.text.split()) for each in package.iterfind(f"{{*}}metadata//{{*}}{name}") if each.text]
        for name in ("title", "creator")
    )
    parts: list[Part] = []
    for chapter in chapters:
        if chapter in archive:
            parts += page_parts(
                replace(file, content=archive.read(chapter), encoding=None), partial(linked, chapter), is_chapter=True
            )
    if missing := sum(chapter not in archive for chapter in chapters):
        file.warn(f"{file.name} lacks {missing} of its {len(chapters)} chapters; get it again")
    opening: list[Part] = [Paragraph(text, "heading") for text in title[:1]]
    opening += [Paragraph(f"Author: {', '.join(authors)}")] * bool(authors)
    return content_of(file, opening + parts if parts else [])
