"""Plain text and Markdown. The document's text is the file itself."""

from rasor._formats.file import File
from rasor._formats.parts import Verbatim


def read(file: File) -> Verbatim:
    return Verbatim(file.text())
