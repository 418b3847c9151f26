"""Plain text and Markdown. The document's text is the file itself."""

from rasor._document.document import Document
from rasor._formats.file import File


def read(file: File) -> Document:
    return Document(file.text())
