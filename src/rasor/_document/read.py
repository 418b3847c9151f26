"""One file, by the kind that its name gives, as a `Document`."""

import os
from pathlib import Path

from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.formats import BYTES_TO_TELL_KIND, extractor_for, read_file
from rasor._formats.parts import Content, Verbatim
from rasor._structure.content import structure_of
from rasor._text.files import (
    MAX_FILE_BYTES,
    open_bytes,
    require_small_enough,
    require_within_limit,
)


def read_document(path: str | os.PathLike[str], *, encoding: str | None = None, ocr: bool = False) -> Document:
    """Read a file of any kind that `rasor ask` reads, plain or gzipped.

    The result is a context for `Reader`, and its `text` is what an answer's offsets refer to.
    `encoding` is that of a text file which is not Unicode. `ocr` reads scanned pages and pictures.
    """
    require_settings(encoding, ocr)
    return extract(File(read_content(Path(path), encoding), os.fspath(path), encoding, ocr))


def read_content(path: Path, encoding: str | None = None) -> bytes:
    if path.is_dir():
        raise RasorError(f"{path} is a folder; name a file in it, or give the folder to Index.build")
    with open_bytes(path) as stream:
        head = stream.read(BYTES_TO_TELL_KIND)
        extractor_for(File(head, str(path), encoding))  # before reading what may be a film
        require_small_enough(path)
        content = head + stream.read(MAX_FILE_BYTES + 1)
    require_within_limit(len(content), str(path))  # a pipe has no size to check beforehand
    return content


def extract(file: File) -> Document:
    return document_of(read_file(file), file)


def document_of(content: Content | Verbatim, file: File) -> Document:
    found, is_the_file = structure_of(content), isinstance(content, Verbatim)
    if not (found.text or is_the_file):
        raise RasorError(f"{file.name} is empty: it shows nothing to read; check that it is the right file")
    records = content.records if isinstance(content, Verbatim) else ()
    return Document(
        found.text,
        file.name,
        page_sizes=found.page_sizes,
        guessed_encoding=next(iter(file.guesses), None),
        _blocks=found.blocks,
        _pages=found.pages,
        _glyphs=found.glyphs,
        _is_the_file=is_the_file,
        _record_starts=tuple(start for start, _ in records),
        _record_lines=tuple(line for _, line in records),
    )


def require_settings(encoding: str | None, ocr: bool) -> None:
    """A misspelt encoding, or a missing extra, is one mistake, not a fault of every file."""
    if ocr:
        from rasor._formats.ocr import require_ocr

        require_ocr()
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError) as error:
        raise RasorError(f"{encoding!r} is not a text encoding; name one such as utf-8, utf-16 or cp1252") from error
