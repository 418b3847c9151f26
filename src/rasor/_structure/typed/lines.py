"""A text's lines, and pieces of them, as offsets."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BETWEEN_WIDE_GAPS = re.compile(r"\S++(?:(?:[^\S\t]|(?<=[a-z]{2}[.?!])  (?=[A-Z]))\S++)*")


class Piece(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> Self:
        """Without the white space at its ends."""
        text = self.text[start:end]
        trimmed = text.lstrip()
        return type(self)(trimmed.rstrip(), self.start + start + (len(text) - len(trimmed)) * bool(trimmed))

    def between_wide_gaps(self) -> list[Self]:
        """A wide gap is a tab or several spaces, but not the two that typists put between sentences."""
        return [self.part(*match.span()) for match in _BETWEEN_WIDE_GAPS.finditer(self.text)]


def lines_of(text: str, start: int, end: int) -> Iterator[Piece]:
    return (Piece(match[1], match.start()) for match in _LINE.finditer(text, start, end) if match[0])
