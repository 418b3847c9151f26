"""One file, by the kind that its name gives, as a `Document`."""

import os
from dataclasses import replace
from pathlib import Path

from rasor._documents.file import File
from rasor._documents.formats import extractor_for
from rasor._errors import RasorError
from rasor._text.document import Document
from rasor._text.files import (
    MAX_FILE_BYTES,
    open_bytes,
    require_small_enough,
    require_within_limit,
)


def read_document(path: str | os.PathLike[str], *, encoding: str | None = None) -> Document:
    """Read a text, Markdown, HTML, PDF, DOCX or JSON Lines file, plain or gzipped.

    The result is a context for `Reader`, and its `text` is what an answer's offsets refer to.
    `encoding` names that of a text, HTML or JSON Lines file which is not UTF-8.
    """
    return extract(File(read_content(Path(path)), os.fspath(path), encoding))


def read_content(path: Path) -> bytes:
    if path.is_dir():
        raise RasorError(f"{path} is a folder; name a file in it, or give the folder to Index.build")
    extractor_for(str(path))  # before reading what may be a film
    require_small_enough(path)
    with open_bytes(path) as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    require_within_limit(len(content), str(path))  # a pipe has no size to check beforehand
    return content


def extract(file: File) -> Document:
    return replace(extractor_for(file.name)(file), source=file.name)


def require_encoding(encoding: str | None) -> None:
    """A misspelt encoding is one mistake, not a fault of every file."""
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError) as error:
        raise RasorError(f"{encoding!r} is not a text encoding; name one such as utf-8, utf-16 or cp1252") from error
