"""Plain text and Markdown. The document's text is the file itself."""

from rasor._documents.file import File
from rasor._text.document import Document


def read(file: File) -> Document:
    return Document(file.text())
