"""A Word file as Word shows it, with tracked changes accepted and hidden text left out."""

import re
from dataclasses import replace

from rasor._formats.archives import Archive
from rasor._formats.file import File
from rasor._formats.formats import read_as
from rasor._formats.html import page_parts
from rasor._formats.parts import Content, Included, Paragraph, Part, content_of
from rasor._formats.rtf import rtf_parts
from rasor._formats.word.body import Body

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(rb"(?:[\w-]+:.*\n){0,9}MIME-Version:", re.IGNORECASE)


def read(file: File) -> Content:
    """The body with its notes, and then the headers and footers."""
    return content_of(file, *_content(file, is_inserted=False))


def _content(file: File, is_inserted: bool) -> tuple[list[Part], list[list[Part]]]:
    # Many programs give Word's endings to RTF and to web pages, since Word opens those too.
    if file.content.startswith(b"{\\rtf"):
        return rtf_parts(file)
    if _WEB_PAGE.match(file.content):
        return page_parts(file), []
    if _WEB_ARCHIVE.match(file.content[:2000]):
        return [Included(read_as(".mht", file))], []
    archive = Archive(file, "DOCX")
    inserted = [link.part for link in archive.links(archive.main_part()) if link.kind.lower() == "afchunk"]

    def read_inserted(part: str) -> list[Part]:
        """Word merges such a file into the document when it opens it."""
        inner = replace(file, content=archive.read(part), limit=file.limit // max(len(inserted), 1), encoding=None)
        if is_inserted:
            file.warn(f"{file.name} has files inserted in inserted files, which are not read; save it again in Word")
            return []
        if part.lower().endswith((".htm", ".html", ".xhtml")):
            return page_parts(inner)
        if part.lower().endswith(".txt"):
            return [Paragraph(line) for line in inner.text().splitlines()]
        return _content(inner, is_inserted=True)[0]

    body = Body(archive, read_inserted)
    content = body.content(), body.margins()
    if body.has_objects:
        file.warn_of_objects()
    return content
