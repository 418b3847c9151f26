"""What has been put on a page since it was printed: a form's values, typed text and comments."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2
from pypdfium2 import raw

from rasor._formats.page import Entry, Page
from rasor._formats.pdf.frame import Frame
from rasor._text.located import Box, placed

_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NO_VALUES = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)


def add_annotations(page: Page, source: pypdfium2.PdfPage, frame: Frame, shown_frame: Frame) -> None:
    for index in range(raw.FPDFPage_GetAnnotCount(source)):
        annotation = raw.FPDFPage_GetAnnot(source, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
            sides = rect.left, rect.bottom, rect.right, rect.top
            box = *frame.box(*sides), Box(page.number, *shown_frame.box(*sides))
            text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            if kind == raw.FPDF_ANNOT_WIDGET:
                page.entries += _entry(source.formenv, annotation, box)
            elif kind == raw.FPDF_ANNOT_FREETEXT and text:
                page.entries.append(Entry(*box, text, is_field=False))
            elif kind not in _NOT_COMMENTS and text:
                page.comments.append(placed(text, box[-1]))
        raw.FPDFPage_CloseAnnot(annotation)


def _entry(form: Any, widget: Any, box: tuple[float, float, float, float, Box]) -> list[Entry]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind in _NO_VALUES:
        return []
    if kind < 0:  # the file has lost its list of fields, as when pages were merged
        value, name = (_string(raw.FPDFAnnot_GetStringValue, widget, key) for key in (b"V", b"T"))
        state = _string(raw.FPDFAnnot_GetStringValue, widget, b"AS")
        return [Entry(*box, state, name, state != "Off") if state else Entry(*box, value, name)]
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget).rpartition(".")[2]
    if kind in _BOXES:
        option = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget)
        return [Entry(*box, option, name, bool(raw.FPDFAnnot_IsChecked(form, widget)))]
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget) if kind in _CHOICES else 0)
    chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, widget, option)]
    shown = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen)
    return [Entry(*box, shown or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget), name)]


def _string(function: Callable[..., int], *arguments: Any) -> str:
    """PDFium gives the length first, and then the text."""
    length = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    function(*arguments, buffer, length)
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())
