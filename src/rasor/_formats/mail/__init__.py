"""Email, as EML or as Outlook's MSG: its headers, its body and its attachments."""

from dataclasses import replace
from functools import cache

from rasor._errors import RasorError
from rasor._formats import html, ole
from rasor._formats.file import File
from rasor._formats.formats import read_as, read_file
from rasor._formats.html.styles import UNKNOWN, Rule, sheet_rules
from rasor._formats.mail import eml, msg
from rasor._formats.mail.message import DEEPEST_NESTING, MOST_PARTS, Attachment, Message
from rasor._formats.parts import Content, Field, Included, MailBody, Part, Verbatim
from rasor._text.decoding import UTF16_MARKS


def read(file: File) -> Content:
    return _content((msg if file.content.startswith(ole.SIGNATURE) else eml).parse(file), file)


def _content(message: Message, file: File) -> Content:
    if len(message.attachments) + len(message.bodies) > MOST_PARTS:
        raise RasorError(f"{file.name} has more than {MOST_PARTS:,} attachments; save those that you need as files")
    parts: list[Part] = [
        Field(name, " ".join(value.split())) for name, value in message.headers.items() if value.strip()
    ]
    attachments = [attachment for attachment in message.attachments if file.ocr or not attachment.is_decoration]
    if names := [attachment.name for attachment in attachments if not attachment.is_decoration]:
        parts.append(Field("Attachments", ", ".join(names)))
    sizes = [max(body.size for body in forms) for forms in message.bodies] + [each.size for each in attachments]
    # Half of what the message may unpack to is shared out equally, and half by size.
    total = sum(sizes) or 1
    limits = (file.limit // (2 * len(sizes)) + file.limit * size // (2 * total) for size in sizes)
    for forms in message.bodies:
        parts += _body(forms, message, replace(file, limit=next(limits)))
    for attachment in attachments:
        try:
            content = _attached(attachment, replace(file, limit=next(limits)))
            parts.append(Included(content, f"Attachment: {attachment.name}"))
        except RasorError as error:
            if not attachment.is_decoration:
                file.warn(f"skipped an attachment: {error}")
    if not parts:
        raise RasorError(f"{file.name} is empty: it has no headers and no text; get it again")
    return Content(parts)


def _body(forms: list[Attachment], message: Message, whole: File) -> list[Part]:
    """The first form that has text."""

    def linked(address: str) -> list[Rule]:
        sheet = message.style_sheets.get(address.rpartition("/")[2])
        return [UNKNOWN] if sheet is None else sheet_rules(sheet)

    failure = None
    for body in forms:
        if isinstance(body.content, bytes) and body.content.strip():
            content = body.content
            if not content.startswith(UTF16_MARKS):
                content = b"\n".join(content.replace(b"\0", b"").splitlines()).strip()
            file, ending = (
                replace(whole, content=content, encoding=body.encoding or whole.encoding),
                body.name.removeprefix("body"),
            )
            try:
                found = html.read(file, cache(linked)) if ending == ".html" else read_as(ending, file)
                return [MailBody(found, message.headers.get("Subject", ""))]
            except RasorError as error:
                failure = error
    if failure and "no text" not in str(failure):
        whole.warn(f"skipped the body of a message: {failure}")
    return []


def _attached(attachment: Attachment, message: File) -> Content | Verbatim:
    file = replace(message, name=f"{message.name}/{attachment.name}", depth=message.depth + 1)
    if file.depth > DEEPEST_NESTING:
        raise RasorError(f"{file.name} is more than {DEEPEST_NESTING} attachments deep; save it as a file")
    if not isinstance(attachment.content, bytes):
        return _content(attachment.content(), file)
    return read_file(replace(file, content=attachment.content, encoding=attachment.encoding or message.encoding))
