"""A message as it travels (MIME)."""

import email
import email.message
import mimetypes
import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.policy import Compat32
from functools import partial
from typing import cast

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.mail.message import Attachment, Message, labelled_text, text_of, text_part
from rasor._text.decoding import UTF16_MARKS

Part = email.message.Message

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_BODIES = {"text/html": "body.html", "text/plain": "body.txt", "application/rtf": "body.rtf"}
_NEVER_TEXT = (".pdf", ".docx", ".xlsx", ".xls", ".pptx")  # whatever type the sender gave them
_LOCKED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_LONGEST_CONTENT_HEADER = 4096
_ENCODED_WORDS = re.compile(r"(?:=\?[\w*:.-]+\?[bqBQ]\?[^?]*\?=(?:\s++(?==\?))?){1,200}")
# RFC 3676: a line that ends with a space goes on in the next. Quoted lines are left as they are.
_SOFT_BREAK = re.compile(rb"(?<!--) \r?\n(?![>\r\n]) ?")
_KNOWN_TYPES = mimetypes.MimeTypes()  # without the system's, so that every computer gives the same
_OFFICE_TYPES = {"wordprocessingml": ".docx", "spreadsheetml": ".xlsx", "presentationml": ".pptx"}


class _Policy(Compat32):
    """The default policy refuses headers that real senders write, and is many times slower."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        # Their parameters take quadratic time to split.
        return name, value[:_LONGEST_CONTENT_HEADER] if name.lower().startswith("content-") else value


def parse(file: File) -> Message:
    content = file.text().encode() if file.content.startswith(UTF16_MARKS) else file.content
    try:
        root = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_Policy())
        return _message(root, file)
    except RecursionError as error:
        raise RasorError(f"{file.name} is nested too deeply; save the message that you need on its own") from error


def _message(root: Part, file: File) -> Message:
    stored = [(name.lower(), value) for name, value in root.raw_items()]
    headers = {
        label: ", ".join(_words(value, file) for name, value in stored if name == label.lower()) for label in _HEADERS
    }
    is_a_page = (
        headers["From"].lstrip('<"').startswith("Saved by")
    )  # its sender is a browser, and its date the saving's
    message = Message({"Subject": headers["Subject"]} if is_a_page else headers, [], [], {})
    _gather(root, message, file)
    return message


def _gather(part: Part, message: Message, file: File) -> None:
    kind, inner = part.get_content_type(), cast(list[Part], part.get_payload() if part.is_multipart() else [])
    name = _words(part.get_filename() or "", file).replace("\\", "/").rpartition("/")[2].strip()
    if kind in _LOCKED:
        file.warn(f"{file.name}: left out a part that is encrypted or sealed; save a copy from your mail program")
    elif kind.startswith("message/") and inner:
        for held in inner:
            size = sum(len(each.get_payload(decode=True) or "") for each in held.walk())
            message.attachments.append(Attachment(name or "message.eml", partial(_message, held, file), size))
    elif kind == "multipart/alternative" and inner:
        _gather_forms(inner, message, file)
    elif inner:
        if kind == "multipart/related":
            inner = inner[:1] + [each for each in inner[1:] if not _take_resource(each, message)]
        for each in inner[:1] if kind == "multipart/signed" else inner:  # the second is the signature
            _gather(each, message, file)
    else:
        content = part.get_payload(decode=True)
        content = content if isinstance(content, bytes) else b""
        charset = part.get_content_charset() if kind.startswith("text/") else None
        is_attached = part.get_content_disposition() == "attachment"
        if kind == "text/plain" and _setting(part, "format") == "flowed":
            content = _SOFT_BREAK.sub(b"" if _setting(part, "delsp") == "yes" else b" ", content)
        if (kind in _BODIES or kind.startswith("multipart/")) and not (name or is_attached):
            message.bodies.append([_declared(_BODIES.get(kind, "body.txt"), content, charset, file)])
        else:
            attachment = _declared(_with_ending(name or "unnamed", kind), content, charset, file)
            is_shown = kind.startswith("image/") and not is_attached and bool(_addresses(part))
            message.attachments.append(attachment._replace(is_decoration=is_shown))


def _take_resource(part: Part, message: Message) -> bool:
    """Whether it only serves a web page, as a style sheet, a script or a font does."""
    kind = part.get_content_type()
    if kind == "text/css":
        content = part.get_payload(decode=True)
        sheet = text_of(content, part.get_content_charset()) if isinstance(content, bytes) else ""
        message.style_sheets.update({address.rpartition("/")[2]: sheet for address in _addresses(part)})
        return True
    is_shown = kind == "text/html" or kind.startswith(("image/", "multipart/")) or part.get_filename()
    return not is_shown and ("Content-Location" in part or kind.endswith("script") or "font" in kind)


def _addresses(part: Part) -> list[str]:
    places = [("", part["Content-Location"]), ("cid:", part["Content-ID"])]
    return [scheme + "".join(str(place).split()).strip("<>") for scheme, place in places if place]


def _setting(part: Part, name: str) -> str:
    return str(part.get_param(name, "")).lower()


def _gather_forms(forms: list[Part], message: Message, file: File) -> None:
    """The richest form comes last. It keeps its tables, which the plain one has lost."""
    gathered = [Message({}, [], message.attachments, message.style_sheets) for _ in forms]
    for form, into in zip(forms, gathered, strict=True):
        _gather(form, into, file)
    bodies = [each.bodies for each in reversed(gathered) if each.bodies]
    if bodies and len(bodies[0]) > 1:
        message.bodies.extend(bodies[0])
    elif bodies:
        message.bodies.append([form for each in bodies for form in each[0]])


def _declared(name: str, content: bytes, charset: str | None, file: File) -> Attachment:
    is_labelled = charset and not file.encoding and not name.lower().endswith(_NEVER_TEXT)
    if is_labelled and (text := labelled_text(content, charset)) is not None:
        return text_part(name, text)
    return Attachment(name, content, len(content))


def _with_ending(name: str, kind: str) -> str:
    ending = next((ending for word, ending in _OFFICE_TYPES.items() if word in kind), None)
    return name if "." in name else name + (ending or _KNOWN_TYPES.guess_extension(kind) or "")


def _words(header: str, file: File) -> str:
    raw = header.encode(errors="surrogateescape")
    return _ENCODED_WORDS.sub(_decoded_words, text_of(raw, file.encoding))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(" ".join(words[0].split()))
    except HeaderParseError:
        return words[0]
    return "".join(text if isinstance(text, str) else text_of(text, charset) for text, charset in pieces)
