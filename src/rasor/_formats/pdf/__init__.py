"""What stands on a PDF's pages."""

import threading
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.page import Entry, Page
from rasor._formats.parts import Content, Pages
from rasor._formats.pdf.annotations import add_annotations
from rasor._formats.pdf.drawings import Drawings
from rasor._formats.pdf.frame import Frame
from rasor._formats.pdf.glyphs import pieces_of
from rasor._formats.pdf.runs import runs_of
from rasor._text.located import Box, placed

_MOST_PAGES = 20_000
_MOST_TO_LAY_OUT = 100_000  # characters on a page; a fuller one, such as a map, is read as it is drawn

_pdfium = threading.Lock()  # it allows one thread at a time, even on different files


def read(file: File) -> Content:
    with _pdfium:
        pdf = _open(file)
    try:
        with _pdfium:
            count = _prepare(pdf, file)
        pages, scanned = _typed_pages(pdf, count, file)
        if scanned and file.ocr:
            _recognise(pdf, pages, scanned)
    finally:
        with _pdfium:
            pdf.close()
    is_empty = not any(any(page.texts()) for page in pages)
    if scanned and not file.ocr:
        if is_empty:
            raise RasorError(f"{file.name} holds only pictures, as if it were scanned; read it with --ocr")
        file.warn(f"{file.name} has mostly pictures on page {_listed(scanned)}; use --ocr if they are scanned text")
    if is_empty:
        cause = "no text was recognised in its pictures" if scanned else "its pages are blank, or hold only drawings"
        raise RasorError(f"{file.name} is empty: {cause}; check that it is the right file")
    return Content([Pages(pages)])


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
    return pypdfium2.PdfDocument(handle)


def _prepare(pdf: pypdfium2.PdfDocument, file: File) -> int:
    """The result is the number of pages."""
    if not len(pdf):
        raise RasorError(f"{file.name} is empty: it has no pages; check that it is the right file")
    if len(pdf) > _MOST_PAGES:
        raise RasorError(f"{file.name} has more than {_MOST_PAGES:,} pages; split it")
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        file.warn(f"{file.name} is a form that only Adobe's programs fill in; print it to a new PDF from one of them")
    elif pdf.get_formtype() != raw.FORMTYPE_NONE:
        pdf.init_forms()
    return len(pdf)


def _typed_pages(pdf: pypdfium2.PdfDocument, count: int, file: File) -> tuple[list[Page], list[int]]:
    """The pages, and the numbers of those that look scanned."""
    pages, scanned, damaged, characters = [], [], [], 0
    for number in range(1, count + 1):
        try:
            with _pdfium, closing(pdf[number - 1]) as source, closing(source.get_textpage()) as text:
                if (characters := characters + text.count_chars()) > file.limit:
                    raise RasorError(f"{file.name} holds more than {file.limit:,} characters; split it")
                page, is_scanned = _page(source, text, number)
        except pypdfium2.PdfiumError:
            page, is_scanned = Page(number, 1.0, []), False
            damaged.append(number)
        pages.append(page)
        scanned += [number] * is_scanned
    if len(damaged) == len(pages):
        raise RasorError(f"{file.name} is damaged: none of its pages opens; get it again")
    if damaged:
        file.warn(f"{file.name} is damaged on page {_listed(damaged)}, which is left out; get it again")
    return pages, scanned


def _page(source: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, number: int) -> tuple[Page, bool]:
    shown = Frame.as_shown(source)
    page = Page(number, shown.height, [], shown_size=(shown.width, shown.height))
    if text.count_chars() > _MOST_TO_LAY_OUT:
        page.notes = [placed(" ".join(text.get_text_range().split()), Box(number, 0, 0, *page.shown_size))]
        return page, False
    frame = Frame.upright(source, text)
    drawings = Drawings(source, frame)
    page.height, page.level_rules, page.upright_rules = frame.height, drawings.level_rules, drawings.upright_rules
    pieces, page.notes = pieces_of(text, number, frame, shown, page.upright_rules)
    page.runs = runs_of(pieces, page.upright_rules)
    add_annotations(page, source, frame, shown)
    return page, drawings.look_scanned(page)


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
        page.notes, page.comments = [*typed.notes, *missed, *map(Entry.named, typed.entries)], typed.comments
        pages[number - 1] = page


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + f" and {len(numbers) - 10} more" * (len(numbers) > 10)
