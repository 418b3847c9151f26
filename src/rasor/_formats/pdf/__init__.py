"""What stands on a PDF's pages."""

import re
import threading
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from rasor._errors import RasorError
from rasor._formats.file import File, some_of
from rasor._formats.formats import is_rich_document
from rasor._formats.page import Page
from rasor._formats.parts import Content, Pages
from rasor._formats.pdf.attachments import attached_files, embedded_invoice, is_a_portfolio, sections_of
from rasor._formats.pdf.pages import page_of

_MOST_PAGES = 20_000
_GROUP_IN_A_LAYER = re.compile(rb"/OC\s*(?:<<|\d+ \d+ R)")  # PDFium does not tell, and this is never compressed

_pdfium = threading.Lock()  # it allows one thread at a time, even on different files


class _Pdf(pypdfium2.PdfDocument):
    def get_formtype(self) -> int:
        """So that `init_forms` also finds fields that the file does not list, and logs nothing about XFA."""
        return int(raw.FORMTYPE_ACRO_FORM)


def read(file: File) -> Content:
    with _pdfium:
        pdf = _open(file)
    try:
        with _pdfium:
            attached = attached_files(pdf, file)
            has_a_cover = bool(attached) and is_a_portfolio(pdf, file)
        if not has_a_cover:
            invoice = embedded_invoice(attached)
            content = Content([Pages(_pages(pdf, file, may_be_empty=bool(invoice))), *invoice])
    finally:
        with _pdfium:
            pdf.close()
    if has_a_cover:
        if not (content := Content(sections_of(attached))).body:
            raise RasorError(f"{file.name} is a portfolio, and none of its files can be read; save them from a viewer")
    elif names := [Path(each.name).name for each in attached if is_rich_document(Path(each.name))]:
        file.warn(f"{file.name} has attachments that are not read: {some_of(names)}; save them from a viewer")
    return content


def _pages(pdf: pypdfium2.PdfDocument, file: File, may_be_empty: bool) -> list[Page]:
    with _pdfium:
        count = _prepare(pdf, file)
    pages, scanned = _typed_pages(pdf, count, file)
    if scanned and file.ocr:
        _recognise(pdf, pages, scanned)
    is_empty = not (may_be_empty or any(any(page.texts()) for page in pages))
    if scanned and not file.ocr:
        if is_empty:
            raise RasorError(f"{file.name} holds only pictures, as if it were scanned; read it with --ocr")
        file.warn(f"{file.name} has mostly pictures on page {_listed(scanned)}; use --ocr if they are scanned text")
    if is_empty:
        cause = "no text was recognised in its pictures" if scanned else "its pages are blank, or show only drawings"
        raise RasorError(f"{file.name} is empty: {cause}; check that it is the right file")
    return pages


def _open(file: File) -> pypdfium2.PdfDocument:
    # PdfDocument itself would take a file with no pages for a damaged one.
    handle = raw.FPDF_LoadMemDocument64(file.content, len(file.content), None)
    if not handle:
        if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise RasorError(f"{file.name} is encrypted; save a copy without its password")
        if b"%PDF-" not in file.content[:1024]:
            raise RasorError(f"{file.name} is damaged, or is not a PDF despite its name; get it again")
        cause = "damaged" if b"%%EOF" in file.content[-1024:] else "damaged: its end is missing"
        raise RasorError(f"{file.name} is {cause}; get it again")
    return _Pdf(handle)


def _prepare(pdf: pypdfium2.PdfDocument, file: File) -> int:
    """The result is the number of pages."""
    if not len(pdf):
        raise RasorError(f"{file.name} is empty: it has no pages; check that it is the right file")
    if len(pdf) > _MOST_PAGES:
        raise RasorError(f"{file.name} has more than {_MOST_PAGES:,} pages; split it")
    if raw.FPDF_GetFormType(pdf) == raw.FORMTYPE_XFA_FULL:  # its page only says to wait for another viewer
        raise RasorError(f"{file.name} is an XFA form, which only Adobe's programs show; print it to a PDF from one")
    pdf.init_forms()
    return len(pdf)


def _typed_pages(pdf: pypdfium2.PdfDocument, count: int, file: File) -> tuple[list[Page], list[int]]:
    """The pages, and the numbers of those that look scanned."""
    pages, scanned, damaged, characters = [], [], [], 0
    copies, groups_have_layers = ExitStack(), bool(_GROUP_IN_A_LAYER.search(file.content))
    copy = cache(lambda: copies.enter_context(closing(_open(file))))
    try:
        for number in range(1, count + 1):
            try:
                with _pdfium, closing(pdf[number - 1]) as source, closing(source.get_textpage()) as text:
                    if (characters := characters + text.count_chars()) > file.limit:
                        raise RasorError(f"{file.name} holds more than {file.limit:,} characters; split it")
                    page, is_scanned = page_of(text, number, copy, groups_have_layers)
            except pypdfium2.PdfiumError:
                page, is_scanned = Page(number, 1.0, []), False
                damaged.append(number)
            pages.append(page)
            scanned += [number] * is_scanned
    finally:
        with _pdfium:
            copies.close()
    if len(damaged) == len(pages):
        raise RasorError(f"{file.name} is damaged: none of its pages opens; get it again")
    if damaged:
        file.warn(f"{file.name} is damaged on page {_listed(damaged)}, which is left out; get it again")
    return pages, scanned


def _recognise(pdf: pypdfium2.PdfDocument, pages: list[Page], scanned: list[int]) -> None:
    from rasor._formats.ocr import recognise, require_ocr, scale_for
    from rasor._progress import track

    require_ocr()
    for number in track(scanned, "scanned pages", len(scanned)):
        with _pdfium, closing(pdf[number - 1]) as source:
            scale = scale_for(*source.get_size())
            with closing(source.render(scale, may_draw_forms=False, draw_annots=False, grayscale=True)) as bitmap:
                picture = bitmap.to_pil().convert("L")
        typed, page = pages[number - 1], recognise(picture, number, pages[number - 1].shown_size)
        found = "".join(run.text for run in page.runs).replace(" ", "")
        missed = [run.text for run in typed.runs if run.text.replace(" ", "") not in found]
        filled = [entry.named() for entry in typed.entries if entry.name or entry.value]
        page.notes, page.comments = [*typed.notes, *missed, *filled], typed.comments
        pages[number - 1] = page


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + f" and {len(numbers) - 10} more" * (len(numbers) > 10)
