"""What both kinds of mail file are read into."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rasor._errors import RasorError
from rasor._text.decoding import decode

DEEPEST_NESTING = 10
MOST_PARTS = 1000

_WESTERN = ("iso-8859-1", "iso8859-1", "latin1")
_OFTEN_WRONG = ("us-ascii", "ascii", "utf-8", "utf8", *_WESTERN)


class Attachment(NamedTuple):
    name: str  # its ending gives its kind
    content: "bytes | Callable[[], Message]"
    size: int
    encoding: str | None = None
    is_decoration: bool = False  # a picture shown in the body, such as a logo


class Message(NamedTuple):
    headers: dict[str, str]
    bodies: list[list[Attachment]]  # each in all its forms, the best first
    attachments: list[Attachment]


def text_of(content: bytes, charset: str | None) -> str:
    """Mail programs call Windows-1252 by several other names, so those are left to be told from the bytes."""
    if charset and charset.lower() not in _OFTEN_WRONG:
        with suppress(LookupError, ValueError):
            return content.decode(charset, "replace")
    with suppress(RasorError):
        return decode(content, "", "cp1252" if charset and charset.lower() in _WESTERN else None).text
    return content.decode(errors="replace")


def text_part(name: str, text: str) -> Attachment:
    """Its encoding is named, since that overrides the one that HTML declares."""
    return Attachment(name, text.encode(errors="replace"), len(text), "utf-8")
