"""What a format finds in a file. What it all means is for `rasor._structure` to decide."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.page import BLANK, Page
from rasor._text.words import has_words

TICKED, UNTICKED = "☒", "☐"
LONGEST_LABEL = 200  # characters

Kind = Literal["heading", "paragraph", "item", "note"]
Reason = Literal["comment", "quoted mail", "embedded invoice"]
EMBEDDED_INVOICE: Reason = "embedded invoice"


class Control(NamedTuple):
    """A form's field in a line of text."""

    value: str
    name: str


class Paragraph(NamedTuple):
    text: str
    kind: Kind = "paragraph"
    level: int = 0  # of a heading; 0 is the document's title
    is_bold: bool = False
    number: str = ""  # or bullet, which stands before the text
    pieces: Sequence[str | Control] = ()  # if it has controls: its texts, with one between each two
    address: str | None = None  # in a spreadsheet, such as B3


class Field(NamedTuple):
    """A value that the file itself names, such as a mail's subject."""

    label: str
    value: str
    name: str = ""  # what the file calls it, for want of a label that is shown
    stored: str | None = None  # the number or ISO date behind the value


class Cell(NamedTuple):
    """Rows and columns count from 0. A merged cell is given once, at its top left. Empty ones may be left out."""

    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    is_heading: bool = False  # the file marks it so; unmarked headings are found from the table's content
    address: str | None = None  # in a spreadsheet, such as B3
    stored: str | None = None  # the number or ISO date behind the text


class Table(NamedTuple):
    """Cells that surely hold data, as a chart's do."""

    cells: list[Cell]


class Slot(NamedTuple):
    """A cell that may hold anything."""

    parts: list["Part"]
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    is_heading: bool = False


class Grid(NamedTuple):
    """What the file calls a table. It may as well be a form, or only lay text out. Give the empty slots too."""

    slots: list[Slot]


class Note(NamedTuple):
    parts: list["Part"]
    opening: str = ""  # such as a footnote's mark


class Aside(NamedTuple):
    """Text that is shown with the document, and is not its own."""

    parts: list["Part"]
    reason: Reason


class Pages(NamedTuple):
    pages: list[Page]


class Slide(NamedTuple):
    number: int
    parts: list["Part"]


class Worksheet(NamedTuple):
    name: str
    cells: list[Cell]  # row by row, with the bold ones marked as headings
    parts: list["Part"]  # what floats over them


class Included(NamedTuple):
    """Another file's content, such as an attachment. With a title it is a section of its own."""

    content: "Content | Verbatim"
    title: str | None = None


class MailBody(NamedTuple):
    content: "Content | Verbatim"
    subject: str


Part = MailBody | Paragraph | Field | Table | Grid | Note | Aside | Pages | Slide | Worksheet | Included


class Content(NamedTuple):
    body: list[Part]
    margins: Sequence[list[Part]] = ()  # the headers and footers


class Verbatim(NamedTuple):
    """A file whose own text is the document's."""

    text: str
    cells: dict[Cell, tuple[int, int]] | None = None  # if it is a table: where each stands in the text
    records: Sequence[tuple[int, int]] = ()  # if it is a collection: each one's offset, and its line in the file


def comment(parts: list[Part], author: str | None = None) -> Part:
    opening = f"Comment by {author.strip()}:" if author and author.strip() else "Comment:"
    return Aside([Note(parts, opening)], "comment")


def filled_in(pieces: Iterable[str | Control]) -> str:
    """As running text. Two numbers that only a control's edge divides stay two."""
    texts: list[str] = []
    for piece in filter(None, pieces):
        text = piece if isinstance(piece, str) else piece.value or BLANK
        texts.append(f" {text}" if texts and texts[-1][-1].isdigit() and text[0].isdigit() else text)
    return "".join(texts)


def texts_of(parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        match part:
            case Paragraph():
                yield from (part.number, part.text)
            case Field():
                yield from (part.label, part.value)
            case Table():
                yield from (cell.text for cell in part.cells)
            case Grid():
                yield from texts_of(each for slot in part.slots for each in slot.parts)
            case Pages():
                yield from (text for page in part.pages for text in page.texts())
            case Included(Verbatim(text)) | MailBody(Verbatim(text)):
                yield text
            case Included(Content(body)) | MailBody(Content(body)):
                yield from texts_of(body)
            case Worksheet():
                yield from texts_of([Table(part.cells), *part.parts])
            case Note() | Aside() | Slide():
                yield from texts_of(part.parts)


def holds_text(parts: Iterable[Part]) -> bool:
    return any(map(has_words, texts_of(parts)))


def content_of(file: File, body: list[Part], margins: Sequence[list[Part]] = ()) -> Content:
    if not any(map(holds_text, [body, *margins])):
        raise RasorError(f"{file.name} holds no text; if it holds pictures of pages, save it as PDF and use --ocr")
    return Content(body, margins)
