"""A DOCX file's text as paragraphs, with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.package import OpcPackage
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import QName, _Element

from rasor._documents.file import File
from rasor._documents.tables import table_paragraphs
from rasor._errors import RasorError, first_line
from rasor._text.document import Document
from rasor._text.words import has_words

_OLE_FILE = b"\xd0\xcf\x11\xe0"  # what Word saves instead of a zip file under a password, or as .doc
_OTHER_TEXTS = [getattr(RELATIONSHIP_TYPE, kind) for kind in ("FOOTNOTES", "ENDNOTES", "HEADER", "FOOTER")]
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}  # Fallback repeats a text box for old programs


def read(file: File) -> Document:
    """The body, then its notes, headers and footers."""
    content, name, limit = file.content, file.name, file.limit
    if content.startswith(_OLE_FILE):
        raise RasorError(f"{name} is encrypted, or an old .doc file; save a copy as .docx without a password")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        roots = _text_parts(content) if unpacked <= limit else None
    except Exception as error:  # the errors of zipfile, zlib, lxml and python-docx share no base class
        raise RasorError(f"{name} is damaged, or not a DOCX file ({first_line(error)}); get it again") from error
    if roots is None:
        raise RasorError(f"{name} unpacks to more than {limit // 2**20} MiB; split it")
    texts = dict.fromkeys("\n\n".join(_paragraphs(root)) for root in roots)  # sections repeat their headers
    text = "\n\n".join(filter(None, texts))
    if not has_words(text):
        raise RasorError(f"{name} holds no text; if it holds scanned pages, run OCR on them first")
    return Document(text)


def _text_parts(content: bytes) -> list[_Element]:
    body = OpcPackage.open(io.BytesIO(content)).main_document_part
    links = [link for kind in _OTHER_TEXTS for link in body.rels.values() if link.reltype == kind]
    return [body.element, *(parse_xml(link.target_part.blob) for link in links)]


def _children(element: _Element) -> Iterator[tuple[str, _Element]]:
    for child in element.iterchildren("*"):
        if (tag := QName(child).localname) not in _UNSEEN:
            yield tag, child


def _outermost(element: _Element, *tags: str) -> Iterator[tuple[str, _Element]]:
    """python-docx's own lists pass over content controls, tracked insertions and text boxes, where contracts differ."""
    for tag, child in _children(element):
        yield from [(tag, child)] if tag in tags else _outermost(child, *tags)


def _paragraphs(element: _Element) -> Iterator[str]:
    for tag, block in _outermost(element, "p", "tbl"):
        yield from _paragraph(block) if tag == "p" else _table(block)


def _paragraph(paragraph: _Element) -> Iterator[str]:
    pieces = list(_outermost(paragraph, "t", "txbxContent", *_SIGNS))
    text = "".join(piece.text or "" if tag == "t" else _SIGNS.get(tag, "") for tag, piece in pieces).strip()
    if text:
        yield text
    for tag, piece in pieces:
        if tag == "txbxContent":
            yield from _paragraphs(piece)


def _table(table: _Element) -> Iterator[str]:
    rows = [row for _, row in _outermost(table, "tr")]
    marked = bool(rows) and rows[0].find(f"{qn('w:trPr')}/{qn('w:tblHeader')}") is not None
    return table_paragraphs([[list(_paragraphs(cell)) for _, cell in _outermost(row, "tc")] for row in rows], marked)
