"""A page of a PDF or of a picture, drawn for a person. The boxes of its document's text fit it."""

from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2

from rasor._errors import RasorError
from rasor._formats import image, pdf
from rasor._formats.file import File
from rasor._formats.formats import PICTURES
from rasor._formats.pdf.attachments import attached_files, is_a_portfolio

_MOST_PIXELS = 16_000_000


def _is_a_picture(file: File) -> bool:
    return Path(file.name).suffix.lower() in PICTURES


def has_drawn_pages(file: File) -> bool:
    """Not if its pages are those of the files that it holds, as in a portfolio or an email."""
    if _is_a_picture(file):
        return True
    if b"%PDF-" not in file.content[:1024]:
        return False
    with pdf._pdfium, closing(pdf._open(file)) as opened:
        return not (attached_files(opened, file) and is_a_portfolio(opened, file))


def drawn_page(file: File, number: int, width: int) -> Any:
    """As Pillow's picture, of about this width."""
    if _is_a_picture(file):
        with image._open(file)[0] as frames:
            picture = image._picture(frames, number, file, "RGB")
        scale = min(1.0, _scale(picture.size, width))
        return picture.resize([max(1, round(side * scale)) for side in picture.size], reducing_gap=2.0)
    with pdf._pdfium, closing(pdf._open(file)) as opened:
        try:
            opened.init_forms()
            with closing(opened[number - 1]) as page, closing(page.render(_scale(page.get_size(), width))) as bitmap:
                return bitmap.to_pil().convert("RGB")
        except pypdfium2.PdfiumError as error:
            raise RasorError(f"{file.name} is damaged on page {number}; get it again") from error


def _scale(size: tuple[float, float], width: int) -> float:
    across, down = (max(side, 1.0) for side in size)
    return float(min(width / across, (_MOST_PIXELS / (across * down)) ** 0.5, 30_000 / down))
