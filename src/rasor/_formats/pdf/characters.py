"""A page's characters with their boxes, in the order in which they are drawn."""

import re
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
import pypdfium2
from pypdfium2 import raw

from rasor._formats.pdf.calls import fours, unchecked

_code, _box = map(unchecked, (raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox))

_LEADER = re.compile(r"\.(?: ?\.){4,}|…{3,}")


class Characters(NamedTuple):
    source: pypdfium2.PdfTextPage
    codes: np.ndarray  # one for each of PDFium's indexes
    indexes: np.ndarray  # of those that are not spaces
    corners: np.ndarray  # [indexes, 4], in the PDF's coordinates

    @classmethod
    def of(cls, source: pypdfium2.PdfTextPage) -> Self:
        text = _text(source)
        if ".." in text or ". ." in text or "……" in text:
            text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        indexes = np.flatnonzero((codes > 32) & (codes != 0xA0) | (codes == 2))
        return cls(source, codes, indexes, fours(_box, np.float32, indexes.tolist(), of=source.raw, is_struct=True))

    @property
    def text(self) -> str:
        return self.codes.tobytes().decode("utf-32-le", "surrogatepass")

    def without(self, is_out: np.ndarray) -> Self:
        """Spaces take their places."""
        if not is_out.any():
            return self
        codes = self.codes.copy()
        codes[self.indexes[is_out]] = ord(" ")
        return self._replace(codes=codes, indexes=self.indexes[~is_out], corners=self.corners[~is_out])


def _text(source: pypdfium2.PdfTextPage) -> str:
    """PDFium's own text is quicker to get, but leaves out some characters and splits others."""
    count = source.count_chars()
    text = source.get_text_range(errors="surrogatepass")
    if len(text) == count == len(text.encode("utf-16-le", "surrogatepass")) // 2:
        return text
    return "".join(chr(min(code, 0x10FFFF)) for code in map(_code, repeat(source.raw), range(count)))
