"""What has been put on a page since it was printed: a form's values, typed text, stamps, comments and strokes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2
from lxml import etree
from pypdfium2 import raw

from rasor._formats.page import Entry, Page, Rule
from rasor._formats.pdf.appearances import shown_texts
from rasor._formats.pdf.calls import string
from rasor._formats.pdf.frame import Frame, Sides
from rasor._formats.pdf.widgets import Widget, widget_of
from rasor._text.located import Box, placed

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_STAMPS = (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_STROKES = (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK)
_MARKS = (*_STROKES, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_FREETEXT)
_COVERS = (
    *_STAMPS,
    *(raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON),
    *(raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_REDACT),
)
_DRAWS_TEXT = re.compile(r"(?:T[jJ]|Do|['\"])(?: |$)")
_WORD_OF_A_NAME = re.compile(r"[A-Z][a-z]+")
_THICKEST_STROKE, _WIDEST_MARK = 8.0, 40.0  # points, with the room that editors leave around a line


@dataclass
class _Annotation:
    kind: int
    corners: list[float]
    comment: str = ""
    text: str = ""  # that it puts on the page
    is_own: bool = True  # or else its text is only a comment
    widget: Widget | None = None
    stretches: list[list[float]] = field(default_factory=list)  # of text that it strikes out


class Annotations:
    def __init__(
        self, source: pypdfium2.PdfPage, number: int, shown_frame: Frame, copy: Callable[[], pypdfium2.PdfDocument]
    ) -> None:
        """`copy` gives the same file, opened again."""
        self._shown_frame = shown_frame
        found, unclear = {}, {}
        for index in range(raw.FPDFPage_GetAnnotCount(source)):
            handle = raw.FPDFPage_GetAnnot(source, index)
            if annotation := _annotation(source, handle, shown_frame):
                found[index] = annotation
                if _must_be_looked_at(annotation, handle):
                    unclear[index] = annotation.corners
            raw.FPDFPage_CloseAnnot(handle)
        looks = shown_texts(copy(), number, unclear) if unclear else {}
        for index, each in found.items():
            each.text = each.widget.shown(looks.get(index, "")) if each.widget else looks.get(index) or each.text
        self._all = list(found.values())

    def covers(self) -> np.ndarray:
        """The corners of those that may hide the page's text."""
        return np.reshape([each.corners for each in self._all if each.kind in _COVERS], (-1, 4))

    def marks(self, frame: Frame) -> np.ndarray:
        """The boxes of those that could be a tick or a cross."""
        boxes = [frame.box(*each.corners) for each in self._all if each.kind in _MARKS and len(each.text) < 2]
        return np.reshape([box for box in boxes if box[2] - box[0] < _WIDEST_MARK], (-1, 4))

    def strikes(self, frame: Frame) -> tuple[list[Rule], list[Sides]]:
        """Level lines that were drawn on the page, and the boxes of the text that is marked as struck out."""
        strokes = [frame.box(*each.corners) for each in self._all if each.kind in _STROKES]
        return (
            [
                Rule((top + bottom) / 2, left, right)
                for left, top, right, bottom in strokes
                if bottom - top < _THICKEST_STROKE
            ],
            [frame.box(*corners) for each in self._all for corners in each.stretches],
        )

    def add_to(self, page: Page, frame: Frame) -> None:
        for each in self._all:
            sides, place = frame.box(*each.corners), Box(page.number, *self._shown_frame.box(*each.corners))
            if each.widget:
                page.entries.append(Entry(*sides, place, each.text, each.widget.name, each.widget.is_ticked))
            elif each.text and not each.is_own:
                page.comments.append(placed(each.text, place))
            elif each.text and each.kind in _STAMPS:
                page.notes.append(placed(each.text, place))
            elif each.text:
                page.entries.append(Entry(*sides, place, each.text, is_field=False))
            if each.comment and each.comment != each.text:
                page.comments.append(placed(each.comment, place))


def _annotation(source: pypdfium2.PdfPage, handle: Any, frame: Frame) -> _Annotation | None:
    """If it is shown."""
    kind = raw.FPDFAnnot_GetSubtype(handle)
    if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) or raw.FPDFAnnot_GetFlags(handle) & _UNSEEN:
        return None
    raw.FPDFAnnot_GetRect(handle, rect := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    found = _Annotation(kind, [left, bottom, right, top])
    left, top, right, bottom = frame.box(*found.corners)
    if not (right > 0 and bottom > 0 and left < frame.width and top < frame.height and left < right and top < bottom):
        return None
    if kind == raw.FPDF_ANNOT_WIDGET:
        found.widget = widget_of(source.formenv, handle)
        return found if found.widget else None
    words = _value(handle, b"Contents") or _plain(_value(handle, b"RC"))
    # PDFium does not tell whether an annotation's layer is on.
    found.is_own = _value(handle, b"IT") != "FreeTextCallout" and not raw.FPDFAnnot_HasKey(handle, b"OC")
    if kind == raw.FPDF_ANNOT_FREETEXT:
        found.text = words
    else:
        found.comment = words
    if kind == raw.FPDF_ANNOT_STAMP and not raw.FPDFAnnot_HasKey(handle, b"AP"):  # a viewer draws its name
        found.text = " ".join(_WORD_OF_A_NAME.findall(_value(handle, b"Name")))
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.stretches = _stretches(handle) or [found.corners]
    return found


def _must_be_looked_at(annotation: _Annotation, handle: Any) -> bool:
    if annotation.widget:
        is_unclear = annotation.widget.may_look_otherwise
    elif annotation.kind == raw.FPDF_ANNOT_FREETEXT:
        is_unclear = not annotation.text
    else:
        is_unclear = annotation.kind in _STAMPS
    mode = raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL
    return is_unclear and bool(_DRAWS_TEXT.search(string(raw.FPDFAnnot_GetAP, handle, mode)))


def _stretches(handle: Any) -> list[list[float]]:
    stretches, quad = [], raw.FS_QUADPOINTSF()
    for number in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        raw.FPDFAnnot_GetAttachmentPoints(handle, number, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        stretches.append([min(xs), min(ys), max(xs), max(ys)])
    return stretches


def _value(handle: Any, key: bytes) -> str:
    return string(raw.FPDFAnnot_GetStringValue, handle, key)


def _plain(rich_text: str) -> str:
    """It is XHTML."""
    markup = re.sub(r"(?=</p>|<br)", " ", rich_text).encode(errors="replace")
    root = etree.fromstring(markup, etree.HTMLParser(encoding="utf-8")) if rich_text else None
    return "" if root is None else " ".join(root.xpath("string()").split())
