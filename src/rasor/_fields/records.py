"""One document's fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from rasor._fields.learning.next_checks import Outlook
from rasor._reading.answers import Answer

Row = dict[str, Answer | None]  # of a `rows` field, by its columns' names
Filled = Answer | list[Answer] | list[Row] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Mapping[str, Filled]):
    """`record[name]` is a field's `Answer`, or None if the document has none. With `many` it is a list.
    With `rows` it is a list of dicts, from each column's name to an `Answer` or None.

    If the document could not be read, `error` says why, and every field that nobody checked is empty.
    """

    _answers: Mapping[str, Filled]
    source: str | None = None
    pages: range | None = None  # with `split`, the numbers of its pages in its file
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()  # such as pages that were left out
    check: Mapping[str, str] = field(default_factory=dict)  # the fields that need a look, each with the reason
    checked: tuple[str, ...] = ()  # the fields that were copied from the examples
    _outlook: Outlook | None = field(default=None, repr=False, compare=False)  # what checking it would teach

    def __getitem__(self, name: str) -> Filled:
        return self._answers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)


def label_of(record: Record, number: int = 0) -> str:
    """What a report calls its document."""
    name = record.source or str(number if record.id is None else record.id)
    return f"{name}, from page {record.pages.start}" if record.pages else name


def listed(filled: Filled) -> list[Answer]:
    if filled is None:
        return []
    return [each for each in filled if isinstance(each, Answer)] if isinstance(filled, list) else [filled]


def rows_of(filled: Filled) -> list[Row]:
    return [each for each in filled if isinstance(each, dict)] if isinstance(filled, list) else []
