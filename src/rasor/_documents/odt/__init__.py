"""An OpenDocument text as LibreOffice shows it, with tracked changes accepted and hidden text left out."""

from rasor._documents.archives import Archive
from rasor._documents.file import File
from rasor._documents.flow.parts import build
from rasor._documents.odt.body import Body
from rasor._text.document import Document


def read(file: File) -> Document:
    """The body with its notes, and then the headers and footers."""
    body = Body(Archive(file, "ODT"), file.name)
    document = build(file, body.content(), body.margins())
    if body.has_objects:
        file.warn(f"{file.name} has embedded objects, such as sheets or charts, which are not read")
    return document
