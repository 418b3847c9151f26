"""A document as the page shows it: its text, a picture of each page, and where the words are on it."""

import io
import re

import numpy as np

from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._formats.drawn import drawn_page, has_drawn_pages
from rasor._server.documents import shown
from rasor._server.review.desks import Held
from rasor._server.review.messages import Shown

Word = tuple[int, int, float, float, float, float]  # its offsets, and the sides of its box

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")  # some scripts have no spaces


def _document(held: Held, page: int | None = None) -> Document:
    if held.opened.error:
        raise RasorError(held.opened.error)
    if page and page > len(held.opened.document.page_sizes):
        raise RasorError(f"{held.file.name} has no page {page}")
    return held.opened.document


def document(held: Held, near: int) -> Shown:
    own = _document(held)
    sizes = own.page_sizes if own.page_sizes and has_drawn_pages(held.file) else ()
    return Shown(**dict(shown(own, near, held.opened.warnings)), page_sizes=list(sizes))


def words(held: Held, page: int) -> list[Word]:
    own = _document(held, page)
    if (glyphs := own.glyphs) is None or not len(offsets := np.flatnonzero(glyphs[:, 0] == page)):
        return []
    found = (match.span() for match in _WORD.finditer(own.text, int(offsets[0]), int(offsets[-1]) + 1))
    return [(*span, *box[1:]) for span in found for box in own.boxes(*span) if box.page == page]


def picture(held: Held, page: int, width: int) -> bytes:
    _document(held, page)
    drawn_page(held.file, page, width).save(content := io.BytesIO(), "JPEG", quality=88)
    return content.getvalue()
