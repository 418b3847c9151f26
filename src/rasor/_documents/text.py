"""Plain text and Markdown. The document's text is the file itself."""

from rasor._documents.file import File
from rasor._errors import RasorError
from rasor._text.document import Document


def read(file: File) -> Document:
    text = file.text()
    if "\0" in text:
        raise RasorError(
            f"{file.name} is binary, or not {file.encoding or 'UTF-8'}; if it is text, name its --encoding"
        )
    return Document(text)
