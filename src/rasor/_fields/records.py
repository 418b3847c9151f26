"""One document's fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rasor._reading.answers import Answer

Filled = Answer | list[Answer] | None

SURE = 0.7  # a cell with a lower score is marked for checking


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Mapping[str, Filled]):
    """`record[name]` is a field's `Answer`, or None if the document has none. With `many` it is a list.

    If the document could not be read, `error` says why and every field is empty.
    """

    _answers: Mapping[str, Filled]
    source: str | None = None
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()  # such as pages that were left out

    def __getitem__(self, name: str) -> Filled:
        return self._answers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)


def listed(filled: Filled) -> list[Answer]:
    if filled is None:
        return []
    return filled if isinstance(filled, list) else [filled]


def doubts(record: Record) -> dict[str, str]:
    """The fields that need a look, each with the reason."""
    return {
        name: answer.flag or "low score"
        for name, filled in record.items()
        for answer in listed(filled)
        if answer.flag or round(answer.score, 3) < SURE
    }
