"""Telling what the sender of a mail wrote from the earlier mail that it quotes."""

import re
from bisect import bisect_right
from itertools import accumulate, groupby, islice, pairwise
from typing import TypeGuard

from rasor._formats.parts import Aside, Content, Included, MailBody, Paragraph, Part, Verbatim, holds_text, texts_of

_FORWARDED = re.compile(r"\s*(?:\[[^\]]*\]\s*)*(?:fwd?|wg|tr|rv|i|enc|doorst|vb|pd|转发)\s?:", re.IGNORECASE)
_FORWARD_BANNER = re.compile(r"^[- ]*+(?:begin )?forwarded message[-: ]*$", re.IGNORECASE | re.MULTILINE)
_ON = "(?:On|Am|Le|El|Il|Op|Em|Den)"
_WROTE = "wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|skrev|napisał\\S*"
_ATTRIBUTION = re.compile(
    rf"^(?:{_ON} [^\n]{{0,200}}\n)?[^\n]{{0,250}}\b(?:{_WROTE})\b[^\n]{{0,150}}:[^\S\n]*\Z",
    re.MULTILINE,
)
_LONGEST_ATTRIBUTION = 600
_NAMES_A_MAIL = re.compile(rf"^{_ON} .{{0,200}}(?:\d:\d\d|@)|@[\w.-]+> (?:{_WROTE})", re.DOTALL)
_FIELD = r"[^\S\n]*\*?(?:{})\*?[^\S\n]?:[^\n]*\n"
_OTHER_LINES = r"(?:[^\n]*\n){0,8}?"
_SENDER = _FIELD.format("From|Von|De|Da|Van|Från|Fra|Od")
_SENT = _FIELD.format(
    "Sent|Date|Gesendet|Datum|Envoyé|Enviad[oa](?: e[lm])?|Fecha|Inviato|Data|Verzonden|Skickat|Sendt"
)
_SUBJECT = _FIELD.format("Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp|Assunto|Ämne|Emne|Temat")
# Outlook marks no line of the earlier mail. It writes that mail's headers above it.
_EARLIER_HEADERS = re.compile(
    r"^[^\S\n]*-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d.origine|Mensaje original"
    r"|Messaggio originale|Oorspronkelijk bericht|Mensagem original) ?-{2,}[^\S\n]*\n(?:\s*" + _SENDER + ")?"
    rf"|^{_SENDER}(?={_OTHER_LINES}{_SENT})(?={_OTHER_LINES}{_SUBJECT})",
    re.MULTILINE | re.IGNORECASE,
)
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_NO_QUOTE = re.compile(r" *>(?:=| ?[$€£]?\d|From )")  # alone, it means "more than", or a mailbox put it there


def with_history_aside(body: MailBody) -> Content:
    """A forwarded mail is what the sender wants read, as an attachment is. Its own history is set aside."""
    content = body.content
    parts = _plain_parts(content.text) if isinstance(content, Verbatim) else content.body
    parts = _with_attributions(_cut_at_headers(parts, skipped=0))
    own = [part for part in parts if not _is_quoted(part)]
    if _FORWARDED.match(body.subject) or any(map(_FORWARD_BANNER.search, texts_of(own))) or not holds_text(own):
        parts = [each for part in parts for each in _opened(part)]
    return Content(_as_typed(parts)) if isinstance(content, Verbatim) else content._replace(body=parts)


def _is_quoted(part: Part) -> TypeGuard[Aside]:
    return isinstance(part, Aside) and part.reason == "quoted mail"


def _opened(part: Part) -> list[Part]:
    return _with_attributions(_cut_at_headers(part.parts, skipped=1), skipped=1) if _is_quoted(part) else [part]


def _plain_parts(text: str, is_quoted: bool = False) -> list[Part]:
    """A paragraph for each stretch of lines. Two levels of quoting are all that is ever told apart."""
    parts: list[Part] = []
    for has_marks, group in groupby(text.split("\n"), key=lambda line: bool(_QUOTE_MARK.match(line))):
        lines = list(group)
        is_led_in = bool(parts) and _attribution(parts[-1]) is not None
        if has_marks and (is_led_in or not all(map(_NO_QUOTE.match, lines))):
            inner = "\n".join(_QUOTE_MARK.sub("", line, count=1) for line in lines)
            parts.append(Aside([Paragraph(inner)] if is_quoted else _plain_parts(inner, True), "quoted mail"))
        else:
            ends = [
                end for end, line in enumerate(lines, 1) if _attribution(Paragraph(line)) and _NAMES_A_MAIL.search(line)
            ]
            stretches = ("\n".join(lines[start:end]) for start, end in pairwise([0, *ends, len(lines)]))
            parts += map(Paragraph, filter(str.strip, stretches))
    return parts


def _as_typed(parts: list[Part]) -> list[Part]:
    typed: list[Part] = []
    for part in parts:
        if isinstance(part, Aside):
            typed.append(part._replace(parts=_as_typed(part.parts)))
        elif isinstance(part, Paragraph) and part.text.strip():
            typed.append(Included(Verbatim(part.text.strip("\n"))))
    return typed


def _cut_at_headers(parts: list[Part], skipped: int) -> list[Part]:
    """All from an earlier mail's headers on is quoted. `skipped` sets of headers are those of the mail itself."""
    texts = [f"{part.text}\n" if isinstance(part, Paragraph) else "\n" for part in parts]
    found = next(islice(_EARLIER_HEADERS.finditer("".join(texts)), skipped, None), None)
    if found is None:
        return parts
    starts = list(accumulate(map(len, texts), initial=0))
    index = bisect_right(starts, found.start()) - 1
    return _quoted_from(parts, index, found.start() - starts[index])


def _with_attributions(parts: list[Part], skipped: int = 0) -> list[Part]:
    """A line such as "On Monday, Mara wrote:" goes with its quote, which some programs do not mark."""
    joined: list[Part] = []
    for index, part in enumerate(parts):
        line = _attribution(joined[-1]) if len(joined) > skipped else None
        if line and _is_quoted(part):
            joined[-1:] = _quoted_from([joined[-1], *part.parts], 0, line.start())
        elif line and _NAMES_A_MAIL.search(line[0]):
            return joined[:-1] + _quoted_from([joined[-1], *parts[index:]], 0, line.start())
        else:
            joined.append(part)
    return joined


def _attribution(part: Part) -> re.Match[str] | None:
    if not isinstance(part, Paragraph) or not (text := part.text.rstrip()).endswith(":"):
        return None
    return _ATTRIBUTION.search(text, max(len(text) - _LONGEST_ATTRIBUTION, 0))


def _quoted_from(parts: list[Part], index: int, offset: int) -> list[Part]:
    own, (first, *rest) = parts[:index], parts[index:]
    if offset and isinstance(first, Paragraph):
        own.append(first._replace(text=first.text[:offset], pieces=()))
        first = Paragraph(first.text[offset:])
    return [*own, Aside([first, *rest], "quoted mail")]
