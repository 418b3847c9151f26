"""A JSON Lines collection: one text a line."""

import io
from itertools import accumulate

import msgspec

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.parts import Verbatim
from rasor._text.files import json_fault

_TEXT_FIELDS = ("text", "contents", "content", "page_content", "context", "body", "passage")


def read(file: File) -> Verbatim:
    """The document's text is the records' titles and texts, with a blank line after each."""
    texts, numbers, fault = [], [], None
    bad: list[int] = []
    for number, line in enumerate(io.StringIO(file.text(), newline=None), 1):
        if not line.strip():
            continue
        if (text := _record_text(line.lstrip("\ufeff"))) is None:
            fault = fault if bad else json_fault(line.lstrip("\ufeff"), "it", number)
            bad.append(number)
        else:
            texts.append(text + "\n\n")
            numbers.append(number)
    cure = f"{fault}; " * bool(fault) + 'each line should be a JSON object with a "text" string'
    if bad and not texts:
        raise RasorError(f"{file.name} is not a JSON Lines collection; {cure}")
    if bad:
        file.warn(f"{file.name}: skipped line {bad[0]}{f' and {len(bad) - 1} more' * (len(bad) > 1)}; {cure}")
    starts = accumulate(map(len, texts), initial=0)
    return Verbatim("".join(texts), records=list(zip(starts, numbers, strict=False)))


def _record_text(line: str) -> str | None:
    try:
        record = msgspec.json.decode(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    if not isinstance(record, dict):
        return record if isinstance(record, str) else None
    strings = {key.strip().lower(): value for key, value in record.items() if isinstance(value, str)}
    texts = [strings[field] for field in _TEXT_FIELDS if field in strings]
    return "\n\n".join(filter(None, [strings.get("title"), max(texts, key=bool)])) if texts else None
