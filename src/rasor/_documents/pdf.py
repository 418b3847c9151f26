"""A PDF's text, page by page, with its lines joined into paragraphs and its broken words mended."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, count, pairwise
from statistics import median

import pypdfium2
from pypdfium2 import raw

from rasor._documents.file import File
from rasor._errors import RasorError, first_line
from rasor._text.document import Document

_MOST_PAGES = 20_000
_PARAGRAPH_GAP = 1.3  # times the page's usual distance between lines
_HEADING_SIZE = 1.15  # times the height of the next line's letters

_BREAK = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){_BREAK}(?=(\w*))")
_WORD_OR_PAIR = re.compile(rf"(?<![\w{_BREAK}])(\w++)(?!{_BREAK})(?=(-\w+)?)")
_CLEAN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {2: _BREAK, 0xAD: ""}

_pdfium = threading.Lock()  # it allows one thread at a time, even on different files


def read(file: File) -> Document:
    content, name, warn, limit = file.content, file.name, file.warn, file.limit
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(content)) as pdf:
            pages, scanned = _read_pages(pdf, name, limit)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise RasorError(f"{name} is encrypted; save a copy without its password") from error
        raise RasorError(f"{name} is damaged, or not a PDF ({first_line(error)}); get it again") from error
    if not any(pages):
        raise RasorError(f"{name} holds no text, as if it were scanned; run OCR on it first")
    if scanned:
        listed = ", ".join(map(str, scanned[:10])) + f" and {len(scanned) - 10} more" * (len(scanned) > 10)
        warn(f"{name} has only pictures on page {listed}; run OCR on it if they are scanned text")
    pages = [page + _paragraph_end(next_page) for page, next_page in pairwise([*_mend_words(pages), ""])]
    return Document(
        "".join(pages), _pages=tuple(zip(accumulate(map(len, pages[:-1]), initial=0), count(1))), _is_the_file=False
    )


def _read_pages(pdf: pypdfium2.PdfDocument, name: str, limit: int) -> tuple[list[str], list[int]]:
    if len(pdf) > _MOST_PAGES:
        raise RasorError(f"{name} has more than {_MOST_PAGES:,} pages; split it")
    pages, scanned, characters = [], [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text_page:
            if (characters := characters + text_page.count_chars()) > limit:
                raise RasorError(f"{name} holds more than {limit:,} characters; split it")
            pages.append("".join(_lines(text_page)).translate(_CLEAN).strip())
            if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number + 1)
    return pages, scanned


def _lines(text_page: pypdfium2.PdfTextPage) -> Iterator[str]:
    """The lines in the order that the file draws them, which follows columns; a blank line ends a paragraph."""
    lines, boxes, place = [], [], 0
    for line in text_page.get_text_range().split("\r\n"):
        if line.strip():
            # A line with a mended word stands for several, so its start and its end are measured apart.
            ends = place + len(line) - len(line.lstrip()), place + len(line.rstrip().encode("utf-16-le")) // 2 - 1
            boxes.append([_bottom_and_height(text_page, end) for end in ends])
            lines.append(line.strip())
        place += len(line.encode("utf-16-le")) // 2 + 2
    steps = [(above[1][0] - below[0][0], above[1][1], below[0][1]) for above, below in pairwise(boxes)]
    usual = median([gap / height for gap, height, _ in steps if gap > height / 2] or [1.0])
    for (line, next_line), (gap, height, next_height) in zip(pairwise(lines), steps, strict=True):
        apart = gap > _PARAGRAPH_GAP * min(usual, 2.0) * max(height, next_height)
        heading = height > _HEADING_SIZE * next_height and gap > next_height and len(line) < 60
        yield line + (_paragraph_end(next_line) if apart or heading else "\n")
    yield from lines[-1:]


def _paragraph_end(next_text: str) -> str:
    return "\n" if next_text[:1].islower() else "\n\n"  # a sentence may go on past a gap or a page


def _bottom_and_height(text_page: pypdfium2.PdfTextPage, place: int) -> tuple[float, float]:
    index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, place)
    _, bottom, _, top = text_page.get_charbox(min(max(index, 0), text_page.count_chars() - 1), loose=True)
    return bottom, max(top - bottom, 1.0)


def _mend_words(pages: list[str]) -> list[str]:
    uses: Counter[str] = Counter()
    for page in pages:
        for word, rest in _WORD_OR_PAIR.findall(page.lower()):
            uses.update({word, word + rest})

    def mend(match: re.Match[str]) -> str:
        return match[1] + "-" * _hyphen_belongs(match[1], match[2], uses)

    return [_BROKEN_WORD.sub(mend, page) if _BREAK in page else page for page in pages]


def _hyphen_belongs(left: str, right: str, uses: Counter[str]) -> bool:
    """A hyphen at a line's end goes, unless the document's other words suggest a compound, such as "well-known"."""
    joined, hyphenated = uses[(left + right).lower()], uses[f"{left}-{right}".lower()]
    if joined or hyphenated:
        return hyphenated > joined
    if right[:1].isdigit() or (right[:1].isupper() and not left.isupper()):
        return True
    return all(len(half) > 3 and uses[half.lower()] for half in (left, right))
