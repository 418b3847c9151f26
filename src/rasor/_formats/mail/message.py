"""What both kinds of mail file are read into."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import webencodings

from rasor._errors import RasorError
from rasor._text.decoding import decode

DEEPEST_NESTING = 10
MOST_PARTS = 1000

_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
_NOT_FOR_MAIL = ("replacement", "utf-16", "x-user")  # browsers refuse these, or ignore their byte order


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
    style_sheets: dict[str, str]  # of a saved web page, by the last part of their address


def labelled_text(content: bytes, charset: str | None) -> str | None:
    """A label means what it does to a browser: ISO-8859-1 has a euro sign. None if the label is no help."""
    label = (charset or "").strip("'\" ").lower()
    known = webencodings.lookup(label) or webencodings.lookup(label.replace("_", "-").replace("cp-", "cp"))
    name = known.name if known else label
    if name in ("", "utf-8", "windows-1252"):  # senders put these on anything
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
        return content.decode("cp1252", "replace") if name == "windows-1252" and "ascii" not in label else None
    codec = _WIDER.get(name) or (known.codec_info.name if known and not name.startswith(_NOT_FOR_MAIL) else label)
    with suppress(LookupError, ValueError):
        return content.decode(codec, "replace")
    return None


def text_of(content: bytes, charset: str | None) -> str:
    if (text := labelled_text(content, charset)) is not None:
        return text
    with suppress(RasorError):
        return decode(content, "").text
    return content.decode(errors="replace")


def text_part(name: str, text: str) -> Attachment:
    """Its encoding is named, since that overrides the one that HTML declares."""
    return Attachment(name, text.encode(errors="replace"), len(text), "utf-8")
