"""A text, its structure, and where it came from."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from rasor._errors import RasorError
from rasor._structure.blocks import Block
from rasor._structure.typed.structure import find_blocks

PageTurns = tuple[tuple[int, int], ...]  # offsets, each with the page that the text is on from there; 0 for none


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

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise RasorError(f"a document's text is a string, not {type(self.text).__name__}; see read_document")
        if not isinstance(self.metadata, Mapping | None):
            raise RasorError(f"a document's metadata is a dict, not {type(self.metadata).__name__}")

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Its headings, paragraphs, list items, notes, form fields and table cells, in order."""
        if self._blocks is None and not self._found:
            parts = pairwise([*(self._record_starts or [0]), len(self.text)])
            found = tuple(block for start, end in parts for block in find_blocks(self.text, start, end))
            object.__setattr__(self, "_found", found)
        return self._blocks or self._found

    def _origin(self, number: int) -> Origin:
        return Origin(number, self.source, self.id, self.metadata)
