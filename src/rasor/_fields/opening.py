"""A file as its documents: one, unless it is split."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rasor._document.document import Document
from rasor._document.read import document_of
from rasor._document.splitting import only, page_ranges, pages_of, written_pages
from rasor._errors import RasorError, first_line
from rasor._fields.reading import Reading
from rasor._formats.file import File, some_of
from rasor._formats.formats import read_file


def why_unread(error: Exception) -> str:
    """Whatever one odd file does to a library, the other documents still get their rows."""
    if isinstance(error, RasorError):
        return str(error)
    return f"cannot read this document ({type(error).__name__}: {first_line(error)})"


def whole(file: File) -> Reading:
    warnings: list[str] = []
    content = read_file(file := replace(file, warn=warnings.append))
    parts = page_ranges(pages_of(content))
    if len(parts) > 1:
        found = f"{len(parts)} documents, on pages {some_of([written_pages(each) for each in parts])}"
        warnings.append(f"{file.name} seems to hold {found}; rasor extract --split gives a row for each")
    return Reading(document_of(content, file), warnings, holds_several=len(parts) > 1)


def in_parts(file: File, path: Path, checked: Iterable[range]) -> Iterator[Reading]:
    """Each is laid out alone, so that one's running header or table does not run on into the next."""
    warnings: list[str] = []
    content = read_file(file := replace(file, warn=warnings.append))
    if not (pages := pages_of(content)):
        yield Reading(document_of(content, file), warnings, path=path)
        return
    sizes = tuple(page.shown_size for page in pages)
    for numbers in page_ranges(pages, checked):
        part = Reading(
            Document("", file.name), list(warnings), path=path, pages=numbers, is_last=numbers[-1] == len(pages)
        )
        try:
            part.document = replace(document_of(only(pages, numbers), file), page_sizes=sizes)
        except Exception as error:
            part.error = why_unread(error)
        yield part
