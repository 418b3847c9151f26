"""A page's characters, gathered into pieces of one type on one line. The type is asked for once a piece."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from rasor._formats.page import BLANK, Rule, Run
from rasor._formats.pdf.characters import Characters
from rasor._formats.pdf.frame import Frame
from rasor._formats.pdf.typeface import Typeface
from rasor._text.located import GLYPH_BYTES, located, on_one_line, packed, reworded, substitute

_STRUCK = "\ufdd0"  # in place of such a character, which keeps its room so that its line stays whole
_BLANK = re.compile(r"_{3,}")
_SYMBOL_BULLETS = (0xF0B7, 0xF0A7, 0xF0D8, 0xF076, 0xF0FC)  # Word's, which it leaves in the fonts' private codes
_CLEAN = (
    dict.fromkeys([*range(32), 0xA0, 0x200B, 0xFEFF], " ")
    | {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys(_SYMBOL_BULLETS, "•")
    | {2: "-", 0xFFFE: "-", 0xAD: ""}  # the first two are PDFium's marks for a hyphen at a line's end
    | {ord(_STRUCK): ""}
)
_UNCLEAN = re.compile(f"[{re.escape(''.join(map(chr, _CLEAN)))}]|[\ud800-\udfff]+")
_LAST_SOFT_HYPHEN = re.compile(r"\xad\Z")


def pieces_of(
    characters: Characters,
    boxes: np.ndarray,
    places: np.ndarray,
    is_struck: np.ndarray,
    number: int,
    frame: Frame,
    walls: list[Rule],
) -> tuple[list[Run], list[str]]:
    """The upright pieces, each with any space before it, and the texts that run in other directions.

    `boxes` are those of the characters in `frame`, and `places` those on the page as it is shown.
    """
    codes, shown = characters.codes.copy(), characters.indexes
    if not len(shown):
        return [], []
    codes[shown[is_struck]] = ord(_STRUCK)
    text = characters._replace(codes=codes).text
    left, top, right, bottom = boxes.T
    on_page = np.zeros((len(text), 5))
    on_page[shown, 0], on_page[shown, 1:] = number, places
    glyphs = packed(on_page)
    is_digit = ((codes >= ord("0")) & (codes <= ord("9")))[shown]
    apart = np.concatenate([[True], _breaks(is_digit, left, top, right, bottom, walls), [True]])
    typeface = Typeface(characters.source, frame)
    superiors = list(_superiors(typeface, shown, is_digit & ~apart[:-1], right - left))
    apart[[edge for span in superiors for edge in span]] = True
    lifted = {shown[start] for start, _ in superiors}
    for blank in _BLANK.finditer(text) if "___" in text else ():
        first, end = np.searchsorted(shown, blank.span())
        apart[first:end], apart[[first, end]] = False, True
    starts = np.flatnonzero(apart[:-1])
    ends = shown[apart[1:]] + 1
    sides = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
    extents = *sides, bottom[starts], (bottom - top)[starts].round(2)

    pieces: list[Run] = []
    turned: list[str] = []
    before, was_turned = 0, False
    for start, end, low, high, foot, tall in zip(
        *(each.tolist() for each in (shown[starts], ends, *extents)), strict=True
    ):
        base, size, is_upright = typeface.place(start, foot, tall, end - start > 1)
        if start in lifted:
            base, size = base - 0.35 * size, 0.65 * size
        words = text[start:end]
        if _STRUCK in words:
            start, end = end - len(words.lstrip(f"{_STRUCK} ")), start + len(words.rstrip(f"{_STRUCK} "))
            if not (words := text[start:end]):
                continue
        is_clean = words.isascii() and words.isprintable() and "  " not in words
        words = located(words, glyphs[GLYPH_BYTES * start : GLYPH_BYTES * end])
        words = words if is_clean else _clean(words)
        if is_upright:
            bold = typeface.is_bold(start) and (end == start + 1 or typeface.is_bold(end - 1))
            words = reworded(words, BLANK) if words.startswith("___") else words
            pieces.append(Run(" " + words if " " in text[before:start] else words, low, high, base, size, bold, start))
        elif was_turned:
            turned[-1] += " " * (start > before) + words
        else:
            turned.append(words)
        before, was_turned = end, not is_upright
    return pieces, turned


def _breaks(
    is_digit: np.ndarray, left: np.ndarray, top: np.ndarray, right: np.ndarray, bottom: np.ndarray, walls: list[Rule]
) -> np.ndarray:
    """Between which neighbours a run may end, or the type changes. It errs towards too many."""
    height = np.maximum(bottom - top, 0.1)[1:]
    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height  # text may run from right to left
    breaks = gaps > np.where(is_digit[1:] & is_digit[:-1], 0.43, 0.68)
    breaks |= np.maximum(abs(top[1:] - top[:-1]), abs(bottom[1:] - bottom[:-1])) > 0.1 * height
    if walls:
        at, start, end = np.array(sorted(walls)).T
        sides = np.searchsorted(at, (left + right) / 2)
        is_beside = (start.min() < bottom[1:]) & (top[1:] < end.max())
        for gap in np.flatnonzero((sides[1:] != sides[:-1]) & is_beside & (abs(gaps) > 0.03) & ~breaks).tolist():
            between = slice(*sorted(sides[gap : gap + 2]))  # they may stand above or below this line
            breaks[gap] = ((start[between] < bottom[gap + 1]) & (top[gap + 1] < end[between])).any()
    return breaks


def _superiors(
    typeface: Typeface, indexes: np.ndarray, is_digit: np.ndarray, widths: np.ndarray
) -> Iterator[tuple[int, int]]:
    """The stretches of a font's own raised digits. They are narrow, so few need a closer look."""
    for start in (np.flatnonzero(is_digit[1:] & (widths[1:] < 0.8 * widths[:-1])) + 1).tolist():
        end = start
        while end < min(start + 4, len(indexes)) and is_digit[end] and typeface.is_superior(int(indexes[end])):
            end += 1
        if end > start:
            yield start, end


def _clean(text: str) -> str:
    text = substitute(_UNCLEAN, _cleaned, substitute(_LAST_SOFT_HYPHEN, "-", text))
    return on_one_line(text) if "  " in text else text


def _cleaned(character: str) -> str:
    return character.translate(_CLEAN).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
