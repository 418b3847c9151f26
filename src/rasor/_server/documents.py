"""Documents on their way in and out: from a request, and as a page needs them to show one."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rasor._document.document import Document
from rasor._document.read import extract
from rasor._errors import RasorError
from rasor._fields.opening import whole
from rasor._fields.reading import Reading
from rasor._formats.file import File
from rasor._server.replies import ShownBlock, ShownDocument
from rasor._server.requests import Context, Given, GivenDocument, GivenFile
from rasor._structure.blocks import Block
from rasor._text.words import encodable

_MOST_UNPACKED_BYTES = 100 * 2**20
_MOST_CHARACTERS = 100_000_000  # of all the files of a request
_MOST_CHARACTERS_EXTRACTED = 10_000_000  # times the number of fields
_CHARACTERS_A_WINDOW = 100  # what even the shortest document costs
_MOST_BLOCKS_SHOWN = 20_000


class TooLarge(RasorError):
    pass


def given_document(given: str | GivenDocument) -> Document:
    given = GivenDocument.model_construct(text=given) if isinstance(given, str) else given
    return Document(encodable(given.text), id=given.id, metadata=given.metadata)


def sent_file(content: bytes, name: str, ocr: bool) -> File:
    if name.lower().endswith(".gz"):
        raise RasorError(f"{name} is gzipped; unpack it first")
    return File(content, name, ocr=ocr, limit=_MOST_UNPACKED_BYTES)


def sent_document(content: bytes, name: str, ocr: bool, warnings: list[str]) -> Document:
    return extract(replace(sent_file(content, name, ocr), warn=warnings.append))


def sent_reading(content: bytes, name: str, ocr: bool) -> Reading:
    return whole(sent_file(content, name, ocr))


def opened(given: Given, ocr: bool) -> Reading:
    """A file that cannot be read has its error."""
    if not isinstance(given, GivenFile):
        return Reading(given_document(given))
    try:
        return sent_reading(given.content, given.name, ocr)
    except RasorError as error:
        return Reading(Document("", given.name), error=str(error))


def within_limit(fields: int, readings: Iterable[Reading]) -> list[Reading]:
    """No file is opened after the one that passes the limit."""
    kept, characters = [], 0
    for reading in readings:
        characters += _CHARACTERS_A_WINDOW + len(reading.document.text)
        if fields * characters > _MOST_CHARACTERS_EXTRACTED:
            limit = f"{_MOST_CHARACTERS_EXTRACTED:,}"
            raise TooLarge(f"the characters times the fields come to over {limit}; send fewer documents or fields")
        kept.append(reading)
    return kept


def documents_of(context: Context, ocr: bool, warnings: list[str]) -> Iterator[Document]:
    """One of several files that cannot be read gives a warning, and a blank document that keeps its number."""
    listed: list[Given] = context if isinstance(context, list) else [context]
    characters = 0
    for given in listed:
        if not isinstance(given, GivenFile):
            yield given_document(given)
            continue
        try:
            document = sent_document(given.content, given.name, ocr, warnings)
        except RasorError as error:
            if len(listed) == 1:
                raise
            warnings.append(f"skipped: {error}")
            document = Document("", given.name)
        if (characters := characters + len(document.text)) > _MOST_CHARACTERS:
            raise TooLarge(f"the files hold over {_MOST_CHARACTERS:,} characters; send fewer, or index them")
        yield document


def shown(document: Document, near: int, warnings: list[str]) -> ShownDocument:
    blocks = document.blocks
    middle = bisect_left(blocks, near, key=lambda block: block.start)
    first = max(0, min(middle - _MOST_BLOCKS_SHOWN // 2, len(blocks) - _MOST_BLOCKS_SHOWN))
    return ShownDocument(
        source=document.source and encodable(document.source),
        text=encodable(document.text),
        blocks=[_shown_block(block) for block in blocks[first : first + _MOST_BLOCKS_SHOWN]],
        pages=list(document._pages),
        warnings=warnings,
    )


def _shown_block(block: Block) -> ShownBlock:
    own = {name: getattr(block, name) for name in ShownBlock.model_fields if name != "has_headings"}
    return ShownBlock(**own, has_headings=bool(block.column_headings))
