"""An OpenDocument text as LibreOffice shows it, with tracked changes accepted and hidden text left out."""

from rasor._document.document import Document
from rasor._formats.archives import Archive
from rasor._formats.file import File
from rasor._formats.flow.parts import build
from rasor._formats.odt.body import Body


def read(file: File) -> Document:
    """The body with its notes, and then the headers and footers."""
    body = Body(Archive(file, "ODT"), file.name)
    document = build(file, body.content(), body.margins())
    if body.has_objects:
        file.warn(f"{file.name} has embedded objects, such as sheets or charts, which are not read")
    return document
