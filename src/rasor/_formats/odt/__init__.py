"""An OpenDocument text as LibreOffice shows it, with tracked changes accepted and hidden text left out."""

from rasor._formats.archives import Archive
from rasor._formats.file import File
from rasor._formats.odt.body import Body
from rasor._formats.parts import Content, content_of


def read(file: File) -> Content:
    """The body with its notes, and then the headers and footers."""
    body = Body(Archive(file, "ODT"), file.name)
    content = content_of(file, body.content(), body.margins())
    if body.has_objects:
        file.warn_of_objects()
    return content
