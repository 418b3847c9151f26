"""From bytes to text. Unicode shows itself; any other encoding is named by the user, or guessed."""

import codecs
import io
import re
from itertools import islice
from typing import NamedTuple

from rasor._errors import RasorError

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
BYTES_TO_GUESS_BY = 2**16

# What office programs write. With rare code pages among the choices, short Western files are misread far more often.
_USUAL = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("mac-roman", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_LEAST_CONFIDENCE = 0.1  # below it, chardet's choice is worse than taking every file for Windows-1252
_PAST_ASCII = re.compile(rb"[\x80-\xff]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SELDOM_BY_CHANCE = re.compile("[\xa0-\xff\u2010-\u20ac]")  # their UTF-8 starts with Â, Ã or â in Windows-1252
_PART_OF_A_WORD = re.compile(r"[^\W\d\x00-\x7f]|[^\s\x00-\x7f][a-zA-Z]|[a-zA-Z][^\s\x00-\x7f]")


class Decoded(NamedTuple):
    text: str
    guess: str | None = None  # the encoding, unless it is certain


def decode(content: bytes, name: str, encoding: str | None = None) -> Decoded:
    """Line ends stay as stored. `encoding` is for what is not Unicode."""
    try:
        if certain := _unicode_of(content, encoding):
            return Decoded(content.decode(certain).removeprefix("\ufeff"))
        if encoding and not _is_utf8_with_stray_bytes(content, margin=10):
            return Decoded(content.decode(encoding).removeprefix("\ufeff"))
        if not (guess := guess_encoding(content)):
            raise RasorError(f"{name} is binary, or not UTF-8; if it is text, name its --encoding")
        return Decoded(content.decode(guess, "replace").removeprefix("\ufeff"), guess)
    except LookupError as error:
        raise RasorError(f"{encoding!r} is not a text encoding; name one such as utf-8, utf-16 or cp1252") from error
    except UnicodeError as error:
        expected = (marked_encoding(content) or encoding or "utf-8").upper()
        raise RasorError(f"{name} is not {expected} text; save it as UTF-8, or name its --encoding") from error


def guess_encoding(content: bytes) -> str | None:
    """For bytes that are not valid UTF-8. None if they are not text."""
    import chardet  # slow to import, and most files are Unicode

    if _is_utf8_with_stray_bytes(content, margin=1):
        return "utf-8"
    first = _PAST_ASCII.search(content)
    start = max(first.start() - 1000, 0) if first else 0
    # Lines of plain ASCII would drown the few that tell.
    sample = b"".join(islice((line for line in io.BytesIO(content[start:]) if not line.isascii()), 1000))
    found = chardet.detect(sample, max_bytes=BYTES_TO_GUESS_BY, prefer_superset=True, include_encodings=_USUAL)
    if not found["encoding"]:
        return None
    return codecs.lookup(found["encoding"]).name if found["confidence"] >= _LEAST_CONFIDENCE else "cp1252"


def encoding_doubt(guess: str | None, quote: str) -> str | None:
    """Why a quote's letters may be wrong. A sign that stands apart from words, as in £5, is no reason."""
    if guess and "\ufffd" in quote:
        return f"it holds a byte that is not valid {guess}"
    if guess not in (None, "utf-8") and _PART_OF_A_WORD.search(quote):
        return f"its letters depend on the guess that the file's encoding is {guess}; name it with --encoding"
    return None


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def marked_encoding(content: bytes) -> str | None:
    """The wide encoding that a byte-order mark names."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if content.startswith(UTF16_MARKS) else None


def _unicode_of(content: bytes, named: str | None) -> str | None:
    if marked := marked_encoding(content):
        return marked
    # UTF-16 without its mark, and ISO-2022, are valid UTF-8 too.
    if named and (b"\0" in content or (content.isascii() and _CONTROL.search(content))):
        return None
    return "utf-8" if is_utf8(content) else None


def _is_utf8_with_stray_bytes(content: bytes, margin: int) -> bool:
    """Text in another encoding seldom has more of UTF-8's sequences than bytes that break them."""
    valid = content.decode(errors="ignore")
    strays, sequences = len(content) - len(valid.encode()), len(valid) - len(valid.encode("ascii", "ignore"))
    if strays == sequences == margin == 1:
        return bool(_SELDOM_BY_CHANCE.search(valid))
    return content.startswith(codecs.BOM_UTF8) or (strays > 0 and sequences > margin * strays)
