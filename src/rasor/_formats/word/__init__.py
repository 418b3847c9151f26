"""A Word file as Word shows it, with tracked changes accepted and hidden text left out."""

import email
import email.policy
import re
from dataclasses import replace

from rasor._formats.archives import Archive
from rasor._formats.file import File
from rasor._formats.parts import Content, Paragraph, Part, content_of
from rasor._formats.word.body import Body

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(rb"(?:[\w-]+:.*\n){0,9}MIME-Version:", re.IGNORECASE)


def read(file: File) -> Content:
    """The body with its notes, and then the headers and footers."""
    return content_of(file, *_content(file, is_inserted=False))


def _content(file: File, is_inserted: bool) -> tuple[list[Part], list[list[Part]]]:
    # Many programs give Word's endings to RTF and to web pages, since Word opens those too.
    if file.content.startswith(b"{\\rtf"):
        from rasor._formats.rtf import rtf_parts

        return rtf_parts(file)
    if _WEB_PAGE.match(file.content) or _WEB_ARCHIVE.match(file.content[:2000]):
        return _web_page(file), []
    archive = Archive(file, "DOCX")
    inserted = [link.part for link in archive.links(archive.main_part()) if link.kind.lower() == "afchunk"]

    def read_inserted(part: str) -> list[Part]:
        """Word merges such a file into the document when it opens it."""
        inner = replace(file, content=archive.read(part), limit=file.limit // max(len(inserted), 1), encoding=None)
        if is_inserted:
            file.warn(f"{file.name} has files inserted in inserted files, which are not read; save it again in Word")
            return []
        if part.lower().endswith((".htm", ".html", ".xhtml")):
            return _web_page(inner)
        if part.lower().endswith(".txt"):
            return [Paragraph(line) for line in inner.text().splitlines()]
        return _content(inner, is_inserted=True)[0]

    body = Body(archive, read_inserted)
    content = body.content(), body.margins()
    if body.has_objects:
        file.warn(f"{file.name} has embedded objects, such as sheets or old equations, which are not read")
    return content


def _web_page(file: File) -> list[Part]:
    from rasor._formats.html import page_parts

    if _WEB_ARCHIVE.match(file.content[:2000]):
        message = email.message_from_bytes(file.content, policy=email.policy.default)
        for part in message.walk():
            if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
                return page_parts(replace(file, content=page))
    return page_parts(file)
