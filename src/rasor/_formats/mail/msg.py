"""A message as Outlook saves it ([MS-OXMSG]): folders of numbered properties in one OLE file.

python-oxmsg reads neither attached messages nor bodies that are stored only as RTF.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from typing import Any

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.mail.message import Attachment, Message, text_of, text_part
from rasor._formats.ole import Streams

# Property numbers, from [MS-OXPROPS].
_SUBJECT, _SENT, _RECEIVED, _CODE_PAGE, _BODY_CODE_PAGE = 0x0037, 0x0039, 0x0E06, 0x3FFD, 0x3FDE
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_NAMES, _ADDRESSES, _RECIPIENT_KIND = (0x3001,), (0x39FE, 0x3003), 0x0C15
_RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}  # their kind, and the list of their names
_FILE_NAMES, _DATA, _MIME_TYPE, _FLAGS, _HIDDEN = (0x3707, 0x3704, 0x3001), 0x3701, 0x370E, 0x3714, 0x7FFE
_HEADERS = 0x007D
_DATE_HEADER = re.compile(r"^Date:(.+)", re.MULTILINE | re.IGNORECASE)
_SHOWN_IN_HTML = 4
_CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso2022_jp", 51932: "euc_jp", 54936: "gb18030"}
_CODE_PAGES |= {65001: "utf-8"} | {28590 + part: f"iso8859-{part}" for part in range(1, 16)}


class _Folder:
    """`header` is the count of bytes before the list of its fixed-size properties."""

    def __init__(self, streams: Streams, entry: Any, header: int, charset: str | None = None) -> None:
        self._streams = streams
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        listed = self._stream("__properties_version1.0")[header:]
        self.numbers = {key: value for _, key, value in struct.iter_unpack("<HH4xQ", listed[: len(listed) // 16 * 16])}
        self.charset = self.code_page(_CODE_PAGE) or charset or self.code_page(_BODY_CODE_PAGE)

    def code_page(self, key: int) -> str | None:
        number = self.numbers.get(key, 0) & 0xFFFF
        return _CODE_PAGES.get(number, f"cp{number}") if number else None

    def binary(self, key: int) -> bytes:
        return self._stream(f"__substg1.0_{key:04x}0102")

    def texts(self, *keys: int) -> Iterator[str]:
        for key in keys:
            wide = self._stream(f"__substg1.0_{key:04x}001f").decode("utf-16-le", "replace")
            if text := wide or text_of(self._stream(f"__substg1.0_{key:04x}001e").replace(b"\0", b""), self.charset):
                yield text.replace("\0", "")

    def text(self, *keys: int) -> str:
        return next(self.texts(*keys), "")

    def folders(self, prefix: str, header: int) -> Iterator["_Folder"]:
        for name, entry in sorted(self._entries.items()):
            if name.startswith(prefix):
                yield _Folder(self._streams, entry, header, self.charset)

    def size(self) -> int:
        return sum(entry.size for entry in self._entries.values())

    def _stream(self, name: str) -> bytes:
        return self._streams.read(self._entries[name]) if name in self._entries else b""


def parse(file: File) -> Message:
    with _damage_named(file):
        streams = Streams(file.content)
        if not any(kid.name.startswith("__substg1.0_") for kid in streams.root.kids):
            raise ValueError
        folder = _Folder(streams, streams.root, 32)
    return _message(folder, file)


@contextmanager
def _damage_named(file: File) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # olefile fails in many ways, and compressed_rtf raises a bare Exception
        raise RasorError(f"{file.name} is damaged, or is no Outlook message; get it again") from error


def _message(folder: _Folder, file: File) -> Message:
    with _damage_named(file):
        headers = {"From": _person(folder, _SENDER_NAMES, _SENDER_ADDRESSES)}
        recipients = list(folder.folders("__recip_version1.0_", 8))
        for label, (kind, names) in _RECIPIENTS.items():
            people = [each for each in recipients if each.numbers.get(_RECIPIENT_KIND, 1) & 3 == kind]
            headers[label] = ", ".join(_person(each, _NAMES, _ADDRESSES) for each in people) or folder.text(names)
        if 0 < (ticks := folder.numbers.get(_SENT) or folder.numbers.get(_RECEIVED, 0)) < 2**61:
            headers["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7))
        if own_date := _DATE_HEADER.search(folder.text(_HEADERS)):  # in the sender's time zone, so on the sender's day
            headers["Date"] = own_date[1].strip()
        headers["Subject"] = folder.text(_SUBJECT)
        attachments = [_attachment(each, file) for each in folder.folders("__attach_version1.0_", 8)]
        return Message(headers, [forms] if (forms := _bodies(folder)) else [], attachments, {})


def _person(folder: _Folder, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
    """Within a company, Exchange stores a directory path in place of an address."""
    name, address = (
        folder.text(*names).strip("'"),
        next((text for text in folder.texts(*addresses) if "@" in text and text[0] != "/"), ""),
    )
    return f"{name} <{address}>" if name and address and name != address else name or address


def _bodies(folder: _Folder) -> list[Attachment]:
    html = folder.text(_HTML) or text_of(folder.binary(_HTML).rstrip(b"\0"), folder.code_page(_BODY_CODE_PAGE))
    texts = {"body.html": html, "body.txt": folder.text(_PLAIN)}
    forms = [text_part(name, text) for name, text in texts.items() if text.strip()]
    if not forms and (packed := folder.binary(_RTF)):
        from compressed_rtf import decompress

        forms.append(Attachment("body.rtf", decompress(packed).rstrip(b"\0"), len(packed)))
    return forms


def _attachment(folder: _Folder, file: File) -> Attachment:
    name = folder.text(*_FILE_NAMES) or "unnamed"
    for held in folder.folders(f"__substg1.0_{_DATA:04x}000d", 24):
        if held.text(_SUBJECT, _PLAIN) or held.binary(_RTF):
            return Attachment(name, partial(_message, held, file), held.size())
    content, kind = folder.binary(_DATA), folder.text(_MIME_TYPE).lower()
    is_shown = bool(folder.numbers.get(_FLAGS, 0) & _SHOWN_IN_HTML or folder.numbers.get(_HIDDEN, 0) & 1)
    name += ".eml" * (kind in ("multipart/signed", "message/rfc822") and not name.endswith(".eml"))
    return Attachment(name, content, len(content), is_decoration=is_shown and kind.startswith("image/"))
