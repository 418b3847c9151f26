"""Pickles of version 0.1.0 look for `Document` here."""

from itertools import count
from typing import Any

from rasor._document import document


class Document(document.Document):
    __slots__ = ()

    def __setstate__(self, state: list[Any]) -> None:
        text, source, page_starts, record_starts, record_lines = state
        object.__setattr__(self, "__class__", document.Document)
        document.Document.__init__(
            self,
            text,
            source,
            _pages=tuple(zip(page_starts, count(1))),
            _is_the_file=not page_starts,
            _record_starts=record_starts,
            _record_lines=record_lines,
        )
