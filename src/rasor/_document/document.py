"""A text, its structure, and where it came from."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rasor._document.tables import Table, tables_of
from rasor._errors import RasorError
from rasor._structure.blocks import Block
from rasor._structure.builder import PageTurns
from rasor._structure.typed.structure import find_blocks
from rasor._text.located import GLYPH_BYTES, Box, boxes_of, unpacked


class Origin(NamedTuple):
    """What an answer says of its document."""

    number: int
    source: str | None = None
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """A text to ask questions of. Offsets count characters of `text`.

    `source` is the file's path, if there is one. `id` and `metadata` are yours, and come back with each answer.
    """

    text: str
    source: str | None = None
    _: KW_ONLY
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = field(default=None, hash=False)
    _blocks: tuple[Block, ...] | None = field(default=None, repr=False)  # None: to be found in the text
    _found: tuple[Block, ...] = field(default=(), init=False, repr=False, compare=False)
    _pages: PageTurns = field(default=(), repr=False)
    _is_the_file: bool = field(default=True, repr=False)  # so the text's lines are those of `source`
    # A collection's records are read apart. Each has an offset in the text, and a line in the file.
    _record_starts: tuple[int, ...] = field(default=(), repr=False)
    _record_lines: tuple[int, ...] = field(default=(), repr=False)
    _glyphs: bytes = field(default=b"", repr=False)
    page_sizes: tuple[tuple[float, float], ...] = field(default=(), repr=False)  # width and height, as shown
    guessed_encoding: str | None = field(default=None, repr=False)  # of a text file that is not valid Unicode

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise RasorError(f"a document's text is a string, not {type(self.text).__name__}; see read_document")
        if not isinstance(self.metadata, Mapping | None):
            raise RasorError(f"a document's metadata is a dict, not {type(self.metadata).__name__}")

    def __setstate__(self, state: list[Any]) -> None:
        """An earlier release's pickle lacks the later fields."""
        for index, each in enumerate(fields(self)):
            object.__setattr__(self, each.name, state[index] if index < len(state) else each.default)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Its headings, paragraphs, list items, notes, form fields and table cells, in order."""
        if self._blocks is None and not self._found:
            parts = pairwise([*(self._record_starts or [0]), len(self.text)])
            found = tuple(block for start, end in parts for block in find_blocks(self.text, start, end))
            object.__setattr__(self, "_found", found)
        return self._blocks or self._found

    @property
    def tables(self) -> tuple[Table, ...]:
        """Its tables, in order, each with its cells row by row."""
        return tables_of(self.blocks)

    @property
    def glyphs(self) -> np.ndarray | None:
        """`[characters, 5]`: the `Box` of each character of `text`, with page 0 for one that has no place."""
        return unpacked(self._glyphs) if self._glyphs else None

    def boxes(self, start: int, end: int) -> tuple[Box, ...]:
        """Where `text[start:end]` is shown, with a box for each line. Empty if the file has no pages."""
        return boxes_of(self._glyphs[GLYPH_BYTES * start : GLYPH_BYTES * end])

    def _origin(self, number: int) -> Origin:
        return Origin(number, self.source, self.id, self.metadata)
