"""A table's columns, and what a record puts in each. Every format shares them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rasor._data import extracted
from rasor._data.cells import one_line, plain_name
from rasor._errors import RasorError
from rasor._fields.fields import Field
from rasor._fields.records import Record, doubts, listed
from rasor._reading.answers import Answer, place_of
from rasor._text.words import encodable
from rasor._values.mentions import Value


class Column(NamedTuple):
    name: str
    part: str  # "value", one of a field's other parts, or the name of a column that belongs to no field
    field: Field | None = None

    @property
    def is_list(self) -> bool:
        return bool(self.field and self.field.settings.many and self.part not in extracted.CONSTANT_PARTS)


class Schema:
    """The values come first, side by side, and what they were taken from comes after."""

    def __init__(self, fields: Sequence[Field], read_with: str) -> None:
        self._read_with = read_with
        self.columns = [
            Column(extracted.SOURCE, "source"),
            *(Column(field.name, "value", field) for field in fields),
            Column(extracted.CHECK, "check"),
            Column(extracted.ERROR, "error"),
            *(Column(f"{field.name}_{part}", part, field) for field in fields for part in extracted.FOUND_PARTS),
            *(Column(f"{field.name}_{part}", part, field) for field in fields for part in extracted.CONSTANT_PARTS),
            Column(extracted.READ_WITH, "read_with"),
        ]
        seen: dict[str, Column] = {}
        for column in self.columns:
            if (first := seen.setdefault(plain_name(column.name), column)) is not column:
                name = (first if first.part == "value" else column).name
                raise RasorError(f"the table would have two columns named {column.name}; rename the field {name}")

    def cells(self, record: Record) -> Iterator[list[Value | float]]:
        """What each column holds: nothing, one thing, or with `many` several."""
        own = {
            "source": encodable(record.source or ""),
            "check": one_line("; ".join([*map(": ".join, doubts(record).items()), *record.warnings])),
            "error": one_line(record.error or ""),
            "read_with": self._read_with,
        }
        for _, part, field in self.columns:
            if field is None:
                yield [own[part]] if own[part] else []
            elif part in extracted.CONSTANT_PARTS:
                yield [one_line(field.settings.question) if part == "question" else field.type_name]
            else:
                yield [_part_of(answer, part) for answer in listed(record[field.name])]


def _part_of(answer: Answer, part: str) -> Value | float:
    if part == "score":
        return round(answer.score, 3)
    if part == "place":
        return one_line(place_of(answer))
    if part == "quote" or answer.value is None:
        return one_line(answer.text)
    return one_line(answer.value) if isinstance(answer.value, str) else answer.value
