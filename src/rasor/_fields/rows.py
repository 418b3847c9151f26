"""A record as a row of a table, in the columns that every format shares."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Self

import msgspec

from rasor._data import extracted
from rasor._data.cells import one_line, plain_name
from rasor._errors import RasorError
from rasor._fields.fields import Field
from rasor._fields.records import Record
from rasor._reading.answers import Answer, place_of
from rasor._text.words import encodable
from rasor._values.mentions import Value
from rasor._values.types import NUMERIC

SURE = 0.7  # a cell with a lower score is marked for checking


class Item(msgspec.Struct, frozen=True):
    quote: str
    score: float
    place: str
    value: str | None
    flag: str | None

    @classmethod
    def of(cls, answer: Answer) -> Self:
        value = answer.value
        written = None if value is None else f"{value:f}" if isinstance(value, Decimal) else one_line(str(value))
        return cls(one_line(answer.text), round(answer.score, 3), one_line(place_of(answer)), written, answer.flag)

    @property
    def doubt(self) -> str | None:
        return self.flag or ("low score" if self.score < SURE else None)

    def typed(self, type_name: str) -> Value:
        """Its text, if it has no value."""
        if self.value is None:
            return self.quote
        if type_name == "date":
            return date.fromisoformat(self.value)
        return Decimal(self.value) if type_name in NUMERIC else self.value


class Row(msgspec.Struct, frozen=True):
    source: str
    error: str | None
    warnings: list[str]
    items: dict[str, list[Item]]

    @classmethod
    def of(cls, record: Record) -> Self:
        listed = {name: each if isinstance(each, list) else [each] if each else [] for name, each in record.items()}
        items = {name: [Item.of(answer) for answer in answers] for name, answers in listed.items()}
        error = record.error and one_line(record.error)
        return cls(encodable(record.source or ""), error, [one_line(each) for each in record.warnings], items)

    @property
    def doubts(self) -> dict[str, str]:
        return {name: item.doubt for name, items in self.items.items() for item in items if item.doubt}


class Column(NamedTuple):
    name: str
    part: str  # "value", one of a field's other parts, or the name of a column that belongs to no field
    field: Field | None = None

    @property
    def is_list(self) -> bool:
        return bool(self.field and self.field.settings.many and self.part not in extracted.CONSTANT_PARTS)


class Layout:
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

    def cells(self, row: Row) -> Iterator[list[Value | float]]:
        """What each column holds: nothing, one thing, or with `many` several."""
        check = "; ".join([*(f"{name}: {doubt}" for name, doubt in row.doubts.items()), *row.warnings])
        own = {"source": row.source, "check": check, "error": row.error, "read_with": self._read_with}
        for _, part, field in self.columns:
            if field is None:
                yield [text] if (text := own[part]) else []
            elif part in extracted.CONSTANT_PARTS:
                yield [one_line(field.settings.question) if part == "question" else field.type_name]
            else:
                items = row.items[field.name]
                yield [item.typed(field.type_name) if part == "value" else getattr(item, part) for item in items]
