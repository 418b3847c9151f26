"""Putting a document together, block by block, for formats whose text has to be extracted."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rasor._formats.parts import Cell
from rasor._structure.blocks import Block, Kind, Outline
from rasor._structure.carried import with_carried_sums_aside
from rasor._structure.tables import cell_blocks
from rasor._structure.typed.lines import lines_of
from rasor._structure.typed.structure import line_blocks
from rasor._text.located import Located, join, located, on_one_line, page_turns

_SIGN_OF_LAYOUT = re.compile(r"[:=\t\r\n]|\s\s|\.{4}")  # most paragraphs have none, and need no closer look
_BETWEEN_BLOCKS, _BETWEEN_CELLS = "\n\n", " | "


PageTurns = tuple[tuple[int, int], ...]  # offsets, each with the page that the text is on from there; 0 for none


class Structured(NamedTuple):
    text: str
    blocks: tuple[Block, ...] | None  # None: to be found in the text
    pages: PageTurns = ()
    glyphs: bytes = b""
    page_sizes: tuple[tuple[float, float], ...] = ()


class Builder:
    """Give it the blocks in reading order. Blank ones are left out.

    Set `slide` or `sheet` before the blocks that stand there. A text that is `Located` tells its pages itself.
    """

    def __init__(self) -> None:
        self.slide: int | None = None
        self.sheet: str | None = None
        self.page_sizes: list[tuple[float, float]] = []
        self._aside = ""
        self._pieces: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._pages: list[tuple[int, int]] = []
        self._outline = Outline()

    @contextmanager
    def set_aside(self, reason: str) -> Iterator[None]:
        """Its headings do not reach past it."""
        before, self._aside, self._outline = (self._aside, self._outline), reason, self._outline.copy()
        yield
        self._aside, self._outline = before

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

    def field(self, label: str | Cell, value: str | Cell) -> None:
        """A form's field. The value of a blank one is empty."""
        label, value = (each if isinstance(each, Cell) else Cell(each, 0, 0) for each in (label, value))
        if not label.text.strip():
            return self.paragraph(value.text, address=value.address)
        self._add("label", label.text.rstrip().rstrip(":"), label.address)
        row = self._blocks[-1].start
        self._blocks[-1] = replace(self._blocks[-1], row=row)
        self._write(": ")
        block = self._block("value", *self._write(value.text.strip()))
        self._blocks.append(replace(block, row=row, cell=value.address, stored=value.stored))

    def table(self, cells: Iterable[Cell], has_headings: bool = True) -> None:
        """Each row becomes a line, with a bar between its cells."""
        shown = sorted((cell for cell in cells if cell.text.strip()), key=lambda cell: (cell.row, cell.column))
        places: dict[Cell, tuple[int, int]] = {}
        for _, row in groupby(shown, key=lambda cell: cell.row):
            gap = "\n" if places else _BETWEEN_BLOCKS * bool(self._length)
            for cell in row:
                self._write(gap)
                places[cell], gap = self._write(on_one_line(cell.text)), _BETWEEN_CELLS
        self._blocks += cell_blocks(places, self._block("cell", 0, 0), has_headings)

    def include(self, other: Structured, title: str | None = None) -> None:
        """Another document, such as an attachment, as a section of its own if it has a title."""
        self._turn(self._length, [(0, 0)])
        if title:
            self.leave_sections()
            self.heading(title)
        self._write(_BETWEEN_BLOCKS * bool(self._length))
        shift = self._length
        self._pieces.append(located(other.text, other.glyphs) if other.glyphs else other.text)
        self._length += len(other.text)
        self._turn(shift, other.pages)
        self.page_sizes += other.page_sizes[len(self.page_sizes) :]
        for block in other.blocks or ():
            section, aside = self._outline.section + block.section, block.aside or self._aside
            self._blocks.append(replace(block.shifted(shift), section=section, aside=aside))

    def build(self) -> Structured:
        whole = join("", self._pieces)
        text, glyphs = str(whole), whole.glyphs if isinstance(whole, Located) else b""
        blocks = tuple(part for block in self._blocks for part in _with_typed_structure(text, block))
        pages = [(0, 0)] * bool(self._pages and self._pages[0][0]) + self._pages
        blocks = with_carried_sums_aside(text, blocks, pages)
        return Structured(text, blocks, tuple(pages), glyphs, tuple(self.page_sizes))

    def _add(self, kind: Kind, text: str, address: str | None = None) -> None:
        self._write(_BETWEEN_BLOCKS * bool(self._length))
        self._blocks.append(replace(self._block(kind, *self._write(text.strip())), cell=address))

    def _block(self, kind: Kind, start: int, end: int) -> Block:
        return Block(kind, start, end, self._outline.section, self.slide, self.sheet, aside=self._aside)

    def _write(self, text: str) -> tuple[int, int]:
        start, self._length = self._length, self._length + len(text)
        if isinstance(text, Located):
            self._turn(start, page_turns(text))
        self._pieces.append(text)
        return start, self._length

    def _turn(self, shift: int, turns: Iterable[tuple[int, int]]) -> None:
        """Pages need not rise: a footnote may follow a paragraph that ran on to the next page."""
        for offset, page in turns:
            if page != (self._pages[-1][1] if self._pages else 0):
                self._pages.append((shift + offset, page))


def _with_typed_structure(text: str, block: Block) -> Iterable[Block]:
    """People type forms and tables into plain paragraphs too."""
    if block.kind != "paragraph" or not _SIGN_OF_LAYOUT.search(text, block.start, block.end):
        return [block]
    parts = list(line_blocks(list(lines_of(text, block.start, block.end)), block))
    return parts if any(part.row is not None for part in parts) else [block]
