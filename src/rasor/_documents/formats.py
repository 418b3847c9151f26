"""Which extractor reads which kind of file."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from rasor._documents.file import File
from rasor._errors import RasorError
from rasor._text.document import Document
from rasor._text.files import format_suffix

# Each module of this package has `read(file: File) -> Document`, and is imported when its first file comes.
_ENDINGS = {
    "text": ("", ".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".adoc", ".org", ".tex", ".log", ".csv", ".tsv"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "word": (".docx",),
    "records": (".jsonl", ".ndjson"),
}
_MODULES = {ending: module for module, endings in _ENDINGS.items() for ending in endings}


def extractor_for(name: str) -> Callable[[File], Document]:
    ending = format_suffix(Path(name))
    if ending not in _MODULES:
        raise RasorError(f"{name} is of an unknown kind; save it as .txt, .md, .html, .pdf, .docx or .jsonl")
    return import_module(f"rasor._documents.{_MODULES[ending]}").read
