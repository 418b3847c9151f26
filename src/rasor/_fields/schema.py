"""A table's columns, and what a record puts in each. Every format shares them."""

from collections.abc import Iterator, Sequence
from copy import copy
from decimal import Decimal
from typing import Any, NamedTuple, Self

from rasor._data import extracted
from rasor._data.cells import one_line, plain_name
from rasor._document.splitting import written_pages
from rasor._errors import RasorError
from rasor._fields.fields import Field
from rasor._fields.records import Record, listed, rows_of
from rasor._reading.answers import Answer, place_of
from rasor._values.mentions import Value

Cell = list[Any]  # nothing, one thing, or with `many` several. With `rows`, a dict of things for each row
MOST_SHEET_ROWS = 2**20 - 1
_ONLY_OF_DOCUMENTS = ("checked", "error", "read_with", *extracted.CONSTANT_PARTS)


class Column(NamedTuple):
    name: str
    part: str  # "value", one of a field's other parts, or the name of a column that belongs to no field
    field: Field | None = None

    @property
    def is_list(self) -> bool:
        is_several = self.field and (self.field.settings.many or self.field.columns)
        return bool(is_several and self.part not in extracted.CONSTANT_PARTS)

    @property
    def inner(self) -> list["Column"]:
        """Those of each of its rows."""
        return [Column(of.name, self.part, of) for of in self.field.columns] if self.field else []

    @property
    def type_name(self) -> str:
        if self.field and self.part in ("value", extracted.AS_READ):
            return self.field.type_name
        return "number" if self.part == "score" else "text"

    def __hash__(self) -> int:
        return hash(self.name)


class Schema:
    """The values come first, side by side, and what they were taken from comes after."""

    def __init__(self, fields: Sequence[Field], read_with: str) -> None:
        self.fields, self._read_with = fields, read_with
        self.is_split = extracted.SPLIT in read_with
        self.mark = Column(extracted.mark_column([of.name for of in fields]), "checked")

        def of_each_field(*parts: str) -> list[Column]:
            return [Column(f"{of.name}_{part}", part, of) for of in fields for part in parts]

        self.columns = [
            Column(extracted.SOURCE, "source"),
            *([Column(extracted.PAGES, "pages")] if self.is_split else []),
            *(Column(of.name, "value", of) for of in fields),
            Column(extracted.CHECK, "check"),
            self.mark,
            Column(extracted.ERROR, "error"),
            *of_each_field(*extracted.FOUND_PARTS),
            *(each for each in of_each_field(*extracted.CONSTANT_PARTS) if not each.inner),
            *of_each_field(extracted.AS_READ),
            Column(extracted.READ_WITH, "read_with"),
        ]
        seen: dict[str, Column] = {}
        for column in self.columns:
            if (first := seen.setdefault(plain_name(column.name), column)) is not column:
                name = (first if first.part == "value" else column).name
                raise RasorError(f"the table would have two columns named {column.name}; rename the field {name}")
        self._is_flat = False
        self.of_rows = {of.name: self._of_rows(of) for of in fields if of.columns}

    def flat(self) -> Self:
        """For a format without lists. A `rows` field's cell counts them, and they go in a table of their own."""
        flat = copy(self)
        flat.columns, flat._is_flat = [each for each in self.columns if not each.inner or each.part == "value"], True
        return flat

    def _of_rows(self, of: Field) -> "Schema":
        own = Schema(of.columns, self._read_with)
        own.columns = [each for each in own.columns if each.part not in _ONLY_OF_DOCUMENTS]
        own.columns.insert(1 + self.is_split, Column(of.name + extracted.ROW_NUMBER, "number"))
        return own

    def cells(self, record: Record) -> Iterator[Cell]:
        own = {
            "number": Decimal(record.id) if isinstance(record.id, int) else "",
            "source": extracted.written_source(record.source or ""),
            "pages": written_pages(record.pages) if record.pages else "",
            "check": one_line("; ".join([*map(": ".join, record.check.items()), *record.warnings])),
            "checked": extracted.mark_for(record.checked, [of.name for of in self.fields]),
            "error": one_line(record.error or ""),
            "read_with": self._read_with,
        }
        for _, part, field in self.columns:
            if field is None:
                yield [own[part]] if own[part] else []
            elif part in extracted.CONSTANT_PARTS:
                yield [one_line(field.settings.question) if part == "question" else field.type_name]
            elif part == extracted.AS_READ and field.name in record.checked:
                yield []
            elif field.columns and self._is_flat:
                yield [Decimal(len(rows_of(record[field.name])))]
            elif field.columns:
                rows = rows_of(record[field.name])
                yield [{name: answer and _part_of(answer, part) for name, answer in row.items()} for row in rows]
            else:
                yield [_part_of(answer, part) for answer in listed(record[field.name])]


def _part_of(answer: Answer, part: str) -> Value | float:
    if part == "score":
        return round(answer.score, 3)
    if part in ("quote", "place") and answer.start == answer.end:  # a checked value that its document does not state
        return ""
    if part == "place":
        return one_line(place_of(answer))
    if part == "quote" or answer.value is None:
        return one_line(answer.text)
    return one_line(answer.value) if isinstance(answer.value, str) else answer.value


def as_lines(cell: Cell) -> str:
    """A list's items each have a line."""
    return "\n".join(map(as_text, cell))


def as_text(value: Value | float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
