"""Which extractor reads which kind of file."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.parts import Content, Verbatim
from rasor._text.decoding import marked_encoding
from rasor._text.files import format_suffix

KINDS = "text, PDF, Word, HTML, spreadsheet, CSV, PowerPoint, email, EPUB or JSON Lines files"  # for help and messages
BYTES_TO_TELL_KIND = 8192
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")

# Each module of this package has `read(file: File) -> Content | Verbatim`, and is imported when its first file comes.
_ENDINGS = {
    "text": (".txt", ".text", ".md", ".markdown"),
    "spreadsheets": (".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".ods", ".ots"),
    "spreadsheets.delimited": (".csv", ".tsv", ".tab", ".psv"),
    "slides": (".pptx", ".pptm", ".ppsx", ".ppsm", ".potx"),
    "mail": (".eml", ".msg", ".mht", ".mhtml"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "image": PICTURES,
    "word": (".docx", ".docm", ".dotx", ".dotm", ".doc"),
    "odt": (".odt", ".ott"),
    "rtf": (".rtf",),
    "epub": (".epub",),
    "records": (".jsonl", ".ndjson"),
}
_MODULES = {ending: module for module, endings in _ENDINGS.items() for ending in endings}
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}  # of formats that could pass for text
_INVOICE = re.compile(
    rb"[^\w<]*+<.*?(?:ubl:schema:xsd:(?:Invoice|CreditNote)-2|:CrossIndustry(?:Invoice|Document):)", re.S
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")  # what neither people nor terminals write
_OLD_FORMATS = {".ppt": ".pptx", ".pps": ".pptx", ".odp": ".pptx", ".xlsb": ".xlsx"}
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+|\xff\xfe(?:\s\0)*+|\xfe\xff(?:\0\s)*+")  # perhaps after a BOM


def read_file(file: File) -> Content | Verbatim:
    if is_blank(file.content):
        raise RasorError(f"{file.name} is empty; give a file with text in it")
    return extractor_for(file)(file)


def is_blank(content: bytes) -> bool:
    return bool(_BLANK.fullmatch(content))


def extractor_for(file: File) -> Callable[[File], Content | Verbatim]:
    """By the name's ending. With another ending it is text, if its first `BYTES_TO_TELL_KIND` could be."""
    head, ending = file.content[:BYTES_TO_TELL_KIND], format_suffix(Path(file.name))
    if ending not in _MODULES:
        ending = next((known for signature, known in _SIGNATURES.items() if head.startswith(signature)), ending)
    if ending not in _MODULES and is_an_invoice(head):
        return import_module("rasor._formats.invoices").read
    if ending not in _MODULES and not _could_be_text(head, file):
        cure = f"save a copy as {_OLD_FORMATS[ending]}" if ending in _OLD_FORMATS else f"give {KINDS}"
        raise RasorError(f"{file.name} is of an unknown kind, and is not text; {cure}")
    return partial(read_as, ending)


def is_an_invoice(content: bytes) -> bool:
    """Whether it begins as the XML of an electronic invoice does, in UTF-8 or UTF-16."""
    return bool(_INVOICE.match(content[:BYTES_TO_TELL_KIND].replace(b"\0", b"")))


def read_as(ending: str, file: File) -> Content | Verbatim:
    return import_module(f"rasor._formats.{_MODULES.get(ending, 'text')}").read(file)


def is_rich_document(path: Path) -> bool:
    """Whether its ending names a format that is more than lines of text."""
    module = _MODULES.get(format_suffix(path), "text")
    return module not in ("text", "spreadsheets.delimited", "records") or format_suffix(path) in _OLD_FORMATS


def _could_be_text(head: bytes, file: File) -> bool:
    encoding = marked_encoding(head) or file.encoding or "latin-1"
    return not _CONTROL.search(head.decode(encoding, "replace"))
