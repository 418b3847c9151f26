"""The text that annotations show. PDFium gives it only once they have been pressed into their page."""

from contextlib import closing
from itertools import repeat

import numpy as np
import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.calls import fours, unchecked
from rasor._formats.pdf.frame import middles_within
from rasor._formats.pdf.objects import members_of

_bounds = unchecked(raw.FPDFPageObj_GetBounds)

_MOST = 1000  # on one page


def shown_texts(copy: pypdfium2.PdfDocument, number: int, wanted: dict[int, list[float]]) -> dict[int, str]:
    """Of the annotations with these indexes and corners. The page of `copy` is spoilt by it."""
    wanted = dict(list(wanted.items())[:_MOST])
    with closing(copy[number - 1]) as page:
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            raw.FPDFAnnot_SetFlags(annotation, 0 if index in wanted else raw.FPDF_ANNOT_FLAG_HIDDEN)
            raw.FPDFPage_CloseAnnot(annotation)
        if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
            return {}
    texts = {}
    with closing(copy[number - 1]) as page:
        drawn = list(map(raw.FPDFPage_GetObject, repeat(page), range(raw.FPDFPage_CountObjects(page))))
        pressed = members_of(drawn[-1]) if drawn else []  # a group for each that has a look, in order
        for each in drawn[:-1] + pressed:
            raw.FPDFPageObj_SetIsActive(each, False)
        boxes, is_free = fours(_bounds, np.float32, pressed), np.ones(len(pressed), bool)
        for index, corners in wanted.items():
            for at in np.flatnonzero(middles_within(boxes, *corners) & is_free)[:1].tolist():
                raw.FPDFPageObj_SetIsActive(pressed[at], True)
                with closing(page.get_textpage()) as text:
                    texts[index] = " ".join(text.get_text_range().replace("\ufffe", "-").split())
                raw.FPDFPageObj_SetIsActive(pressed[at], False)
                is_free[at] = False
    return texts
