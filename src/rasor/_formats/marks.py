"""Text that takes up room in a document, though a person does not read it. `_structure/counting.py` acts on it.

A mark travels in the text, between two of the code points that Unicode keeps for a program's own use.
"""

import re
from typing import Literal

Mark = Literal["", "struck", "invisible"]
Colour = tuple[int, int, int]  # red, green and blue, up to 255

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
SMALLEST_TYPE = 2  # points

STRUCK, INVISIBLE, END = "\ufdd0", "\ufdd1", "\ufdd2"

_LEAST_CONTRAST = 16  # in any one of a colour's three parts
_WITHIN_A_LINE = re.compile(r"\S(?:.*\S)?")
_HEX = re.compile(r"(?:#|[0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)
_NO_SIGNS = str.maketrans("", "", STRUCK + INVISIBLE + END)


def marked(text: str, mark: Mark) -> str:
    """Each line is marked on its own, without the white space at its ends, so it may still be split and trimmed."""
    if not mark:
        return text
    return _WITHIN_A_LINE.sub(rf"{STRUCK if mark == 'struck' else INVISIBLE}\g<0>{END}", unmarked(text))


def unmarked(text: str) -> str:
    return text.translate(_NO_SIGNS) if END in text else text


def is_invisible(ink: Colour | None, paper: Colour | None) -> bool:
    """None is a colour that cannot be told, as that of a picture behind the text. Then the text may well be seen."""
    return bool(ink and paper and all(abs(a - b) < _LEAST_CONTRAST for a, b in zip(ink, paper, strict=True)))


def colour_of(digits: str | None) -> Colour | None:
    """From six hexadecimal digits, which may follow a "#" or an opacity."""
    if not (match := _HEX.fullmatch(digits or "")):
        return None
    red, green, blue = bytes.fromhex(match[1])
    return red, green, blue
