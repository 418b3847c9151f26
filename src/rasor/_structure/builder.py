"""Putting a document together, block by block, for formats whose text has to be extracted."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from rasor._document.document import Document
from rasor._structure.blocks import Block, Kind, Outline
from rasor._structure.tables import Cell, cell_blocks
from rasor._structure.typed.lines import lines_of
from rasor._structure.typed.structure import line_blocks

_SIGN_OF_LAYOUT = re.compile(r"[:=\t\r\n]|\s\s|\.{4}")  # most paragraphs have none, and need no closer look
_BETWEEN_BLOCKS, _BETWEEN_CELLS = "\n\n", " | "


class DocumentBuilder:
    """Give it the blocks in reading order. Blank ones are left out.

    Set `page`, `slide` or `sheet` before the blocks that stand there. Pages need not rise: a footnote may follow a
    paragraph that ran on to the next page.
    """

    def __init__(self) -> None:
        self.page: int | None = None
        self.slide: int | None = None
        self.sheet: str | None = None
        self._pieces: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._pages: list[tuple[int, int]] = []
        self._outline = Outline()

    def heading(self, text: str, level: int = 1, address: str | None = None) -> None:
        if text.strip():
            self._outline.enter(text, level)
            self._add("heading", text, address)

    def leave_sections(self) -> None:
        """What follows stands under no heading, as a page's running header does."""
        self._outline = Outline()

    def paragraph(
        self, text: str, kind: Literal["paragraph", "item", "note"] = "paragraph", address: str | None = None
    ) -> None:
        """A list item's text begins with its number or bullet."""
        if text.strip():
            self._add(kind, text, address)

    def extend(self, text: str) -> None:
        """Go on with the last block, as after a page's end. `text` begins with whatever joins the two."""
        self._blocks[-1] = replace(self._blocks[-1], end=self._write(text)[1])

    def field(self, label: str, value: str) -> None:
        """A form's field. The value of a blank one is empty."""
        if not label.strip():
            return self.paragraph(value)
        self._add("label", label.strip().removesuffix(":").rstrip())
        row = self._blocks[-1].start
        self._blocks[-1] = replace(self._blocks[-1], row=row)
        self._write(": ")
        self._blocks.append(replace(self._block("value", *self._write(value.strip())), row=row))

    def table(self, cells: Iterable[Cell], pages: Mapping[int, int] | None = None) -> None:
        """Each row becomes a line, with a bar between its cells. `pages` gives the page of each row, if it varies."""
        shown = sorted((cell for cell in cells if cell.text.strip()), key=lambda cell: (cell.row, cell.column))
        places: dict[Cell, tuple[int, int]] = {}
        for number, row in groupby(shown, key=lambda cell: cell.row):
            self.page = pages[number] if pages else self.page
            gap = "\n" if places else _BETWEEN_BLOCKS * bool(self._length)
            for cell in row:
                self._write(gap, on_the_page=False)
                places[cell], gap = self._write(" ".join(cell.text.split())), _BETWEEN_CELLS
        self._blocks += cell_blocks(places, self._block("cell", 0, 0))

    def include(self, document: Document, title: str | None = None) -> None:
        """Another document, such as an attachment, as a section of its own if it has a title."""
        if title:
            self.leave_sections()
            self.heading(title)
        self._write(_BETWEEN_BLOCKS * bool(self._length), on_the_page=False)
        shift, _ = self._write(document.text)
        self._pages += [(shift + offset, page) for offset, page in document._pages]
        for block in document.blocks:
            row = None if block.row is None else block.row + shift
            section = self._outline.section + block.section
            self._blocks.append(
                replace(block, start=block.start + shift, end=block.end + shift, row=row, section=section)
            )

    def build(self) -> Document:
        text = "".join(self._pieces)
        blocks = tuple(part for block in self._blocks for part in _with_typed_structure(text, block))
        pages = [(0, 0)] * bool(self._pages and self._pages[0][0]) + self._pages
        return Document(text, _blocks=blocks, _pages=tuple(pages), _is_the_file=False)

    def _add(self, kind: Kind, text: str, address: str | None = None) -> None:
        self._write(_BETWEEN_BLOCKS * bool(self._length), on_the_page=False)
        self._blocks.append(replace(self._block(kind, *self._write(text.strip())), cell=address))

    def _block(self, kind: Kind, start: int, end: int) -> Block:
        return Block(kind, start, end, self._outline.section, self.slide, self.sheet)

    def _write(self, text: str, on_the_page: bool = True) -> tuple[int, int]:
        start, self._length = self._length, self._length + len(text)
        if on_the_page and (self.page or 0) != (self._pages[-1][1] if self._pages else 0):
            self._pages.append((start, self.page or 0))
        self._pieces.append(text)
        return start, self._length


def _with_typed_structure(text: str, block: Block) -> Iterable[Block]:
    """People type forms and tables into plain paragraphs too."""
    if block.kind != "paragraph" or not _SIGN_OF_LAYOUT.search(text, block.start, block.end):
        return [block]
    parts = list(line_blocks(list(lines_of(text, block.start, block.end)), block))
    return parts if any(part.row is not None for part in parts) else [block]
