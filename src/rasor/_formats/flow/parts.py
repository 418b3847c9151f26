"""A document's content as a list of parts, which can be looked over before it is written down."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._structure.builder import DocumentBuilder
from rasor._structure.grids import write_grid
from rasor._structure.tables import Cell
from rasor._text.words import has_words

LONGEST_LABEL = 200  # characters

_LONGEST_TITLE = 200
_LONGEST_BOLD_TITLE = 80
_MOST_WORDS_BEFORE_A_STOP = 8

Kind = Literal["heading", "paragraph", "item", "note"]


class Paragraph(NamedTuple):
    text: str
    kind: Kind = "paragraph"
    level: int = 0  # of a heading; 0 is the document's title
    is_bold: bool = False


class Field(NamedTuple):
    label: str  # what stands before it on its line
    value: str
    name: str = ""  # what the file calls it


class Table(NamedTuple):
    cells: list[Cell]


Part = Paragraph | Field | Table


def as_notes(parts: Iterable[Part], opening: str = "") -> list[Part]:
    """`opening` is put before the first, as a footnote's mark is."""
    notes = [Paragraph(part.text, "note") if isinstance(part, Paragraph) else part for part in parts]
    if opening and notes and isinstance(notes[0], Paragraph):
        notes[0] = Paragraph(f"{opening} {notes[0].text}", "note")
    return notes


def as_comment(parts: Iterable[Part], author: str | None) -> list[Part]:
    return as_notes(parts, f"Comment by {author.strip()}:" if author and author.strip() else "Comment:")


def text_of(part: Part) -> str:
    if isinstance(part, Table):
        return " ".join(cell.text for cell in part.cells)
    if isinstance(part, Field):
        return f"{part.label.rstrip(': ')}: {part.value}".strip() if part.label else part.value
    return part.text


def build(file: File, body: list[Part], margins: Iterable[list[Part]] = ()) -> Document:
    """The body, and then each different header and footer once."""
    builder = DocumentBuilder()
    _write(builder, _with_bold_headings(body))
    builder.leave_sections()
    for margin in {tuple(map(text_of, margin)): margin for margin in margins}.values():
        _write(builder, as_notes(margin))
    document = builder.build()
    if not has_words(document.text):
        raise RasorError(f"{file.name} holds no text; if it holds pictures of pages, save it as PDF and use --ocr")
    return document


def _write(builder: DocumentBuilder, parts: list[Part]) -> None:
    for part in with_labels(parts):
        if isinstance(part, Table):
            write_grid(builder, part.cells)
        elif isinstance(part, Field):
            builder.field(part.label or (part.name if part.value else ""), part.value)
        elif part.kind != "heading":
            builder.paragraph(part.text, part.kind)
        elif _reads_as_a_title(part.text):
            builder.heading(part.text, part.level)
        else:
            builder.paragraph(part.text, "item")


def with_labels(parts: list[Part]) -> list[Part]:
    """A field that is alone on its line takes the line above as its label, if that is one."""
    joined: list[Part] = []
    for part in parts:
        above = joined[-1] if joined else None
        if isinstance(part, Field) and not part.label and isinstance(above, Paragraph) and above.kind != "heading":
            before, _, line = above.text.rpartition("\n")
            if len(line) <= LONGEST_LABEL and (line.endswith((":", "?")) or line == part.name):
                joined[-1:] = [above._replace(text=before)] * bool(before)
                part = part._replace(label=line)
        joined.append(part)
    return joined


def _reads_as_a_title(text: str) -> bool:
    """Contracts put whole clauses in heading styles, for the sake of their numbers."""
    is_sentence = text.endswith((".", ";", ",")) and len(text.split()) > _MOST_WORDS_BEFORE_A_STOP
    return len(text) <= _LONGEST_TITLE and not is_sentence


def _with_bold_headings(parts: list[Part]) -> list[Part]:
    """Where no heading is marked as one, a short bold line above plain text is one."""
    if any(isinstance(part, Paragraph) and part.kind == "heading" and part.level for part in parts):
        return parts
    return [*_promoted(parts), *parts[-1:]]


def _promoted(parts: list[Part]) -> Iterator[Part]:
    for part, below in pairwise(parts):
        if isinstance(part, Paragraph) and part.is_bold and part.kind in ("paragraph", "item"):
            text = part.text
            is_title = len(text) <= _LONGEST_BOLD_TITLE and not set(text) & set(":\n•") and any(map(str.isalpha, text))
            if is_title and not text.endswith(",") and not (isinstance(below, Paragraph) and below.is_bold):
                part = Paragraph(text, "heading", 1)
        yield part
