"""The files that a PDF holds. Those of a portfolio are all its content."""

import ctypes
import io
import re
from dataclasses import replace
from pathlib import PurePosixPath

import pypdfium2
from pypdfium2 import raw

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.formats import is_an_invoice, read_file
from rasor._formats.invoices import invoice_in
from rasor._formats.mail.message import DEEPEST_NESTING, MOST_PARTS
from rasor._formats.parts import EMBEDDED_INVOICE, Aside, Included, Part

_COLLECTION = re.compile(rb"/Collection\s*(?:<<|\d+ \d+ R)")


def attached_files(pdf: pypdfium2.PdfDocument, file: File) -> list[File]:
    """Each has a share of what the PDF may unpack to."""
    count, files, room = pdf.count_attachments(), [], file.limit
    if count > MOST_PARTS:
        raise RasorError(f"{file.name} has more than {MOST_PARTS:,} attachments; save those that you need as files")
    for attachment in map(pdf.get_attachment, range(count)):
        raw.FPDFAttachment_GetFile(attachment, None, 0, size := ctypes.c_ulong())
        if (room := room - size.value) < 0:
            raise RasorError(f"{file.name} unpacks to more than {file.limit:,} bytes; save its attachments as files")
        if size.value:
            name = f"{file.name}/{PurePosixPath(attachment.get_name()).name}"
            files.append(replace(file, content=bytes(attachment.get_data()), name=name, depth=file.depth + 1))
    return [replace(each, limit=len(each.content) + room // len(files)) for each in files]


def is_a_portfolio(pdf: pypdfium2.PdfDocument, file: File) -> bool:
    """PDFium does not tell. The catalogue may be compressed in the file, but is not in a copy that PDFium writes."""
    if b"/ObjStm" not in file.content:
        return bool(_COLLECTION.search(file.content))
    pdf.save(copy := io.BytesIO())
    return bool(_COLLECTION.search(copy.getbuffer()))


def embedded_invoice(files: list[File]) -> list[Part]:
    """The XML of a Factur-X or ZUGFeRD invoice, which should say what the pages do."""
    for file in files:
        try:
            if is_an_invoice(file.content) and (invoice := invoice_in(file)):
                return [Aside([Included(invoice)], EMBEDDED_INVOICE)]
        except RasorError as error:
            file.warn(f"skipped an attachment: {error}")
    return []


def sections_of(files: list[File]) -> list[Part]:
    parts: list[Part] = []
    for file in files:
        try:
            if file.depth > DEEPEST_NESTING:
                raise RasorError(f"{file.name} is more than {DEEPEST_NESTING} attachments deep; save it as a file")
            parts.append(Included(read_file(file), f"Attachment: {PurePosixPath(file.name).name}"))
        except RasorError as error:
            file.warn(f"skipped an attachment: {error}")
    return parts
