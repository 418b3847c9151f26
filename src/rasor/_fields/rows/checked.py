"""Rows that a person has checked. They are copied, and teach each column's heading, and what is no item."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from msgspec import structs

from rasor._fields.copying import Typed, checked_answer
from rasor._fields.fields import Field
from rasor._fields.learning.figures import Figures, judge
from rasor._fields.reading import Reading
from rasor._fields.records import Row
from rasor._fields.rows import wording
from rasor._fields.rows.document_lines import lines_of
from rasor._fields.rows.filling import rows_in
from rasor._fields.rows.matching import RowLesson, key_of, listings_in
from rasor._fields.rows.quoting import Quoter
from rasor._reading.answers import Answer

TypedRow = Mapping[str, Typed]  # without its empty cells

_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_MOST_COMPARED = 100  # rows of each document


class _Votes(NamedTuple):
    """Above 0 for what the examples bear out."""

    columns: Counter[tuple[str, str]]  # by a field's column, and the key of a document's
    left_out: Counter[str]


def checked_rows(reading: Reading, of: Field, typed: Sequence[TypedRow], lesson: RowLesson) -> list[Row]:
    """A cell that rasor also found keeps its quote."""
    found: dict[tuple[str, str], deque[Answer]] = defaultdict(deque)
    for row in [] if reading.error else rows_in(reading, of, lesson):
        for name, cell in row.items():
            if cell and not cell.flag:
                found[name, _spelled(cell)].append(cell)

    def answer(column: Field, value: Typed) -> Answer:
        same = found.get((column.name, _spelled(value)))
        return replace(same.popleft(), score=1.0) if same else checked_answer(reading, column, value, ())

    return [
        {each.name: answer(each, row[each.name]) if each.name in row else None for each in of.columns} for row in typed
    ]


def learn_rows(
    of: Field, examples: Sequence[tuple[Reading, Sequence[TypedRow]]], max_error: float | None
) -> tuple[RowLesson, Figures]:
    """A document's rows count as right only if all of them are, by what the other documents teach."""
    untaught = [rows_in(reading, of, RowLesson()) for reading, _ in examples]
    wanted = [checked_rows(reading, of, typed, RowLesson()) for reading, typed in examples]
    votes = [
        _Votes(_column_votes(reading, of, rows), _name_votes(of, rows, found))
        for (reading, _), rows, found in zip(examples, wanted, untaught, strict=True)
    ]
    every = _Votes(Counter(), Counter())
    for each in votes:
        every.columns.update(each.columns)
        every.left_out.update(each.left_out)
    taught = [
        rows_in(reading, of, _lesson(_Votes(every.columns - own.columns, every.left_out - own.left_out)))
        for (reading, _), own in zip(examples, votes, strict=True)
    ]
    scores = [min((cell.score for row in rows for cell in row.values() if cell), default=None) for rows in taught]
    figures = judge(scores, list(map(_are_same, taught, wanted)), max_error)
    return _lesson(every), structs.replace(figures, reader_right=sum(map(_are_same, untaught, wanted)))


def _spelled(cell: Answer | Typed | None) -> str:
    value = (cell.text if cell.value is None else cell.value) if isinstance(cell, Answer) else cell
    text = " ".join(("" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)).split())
    return text.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(text) else text


def _are_same(rows: Sequence[Row], others: Sequence[Row]) -> bool:
    return [list(map(_spelled, row.values())) for row in rows] == [list(map(_spelled, row.values())) for row in others]


def _column_votes(reading: Reading, of: Field, wanted: Sequence[Row]) -> Counter[tuple[str, str]]:
    """For the document's columns that hold most of the checked values, and against its others."""
    votes, quoter = Counter[tuple[str, str]](), Quoter(reading)
    listings = listings_in(lines_of(reading.document), of, RowLesson())
    for asked in of.columns:
        values = Counter(filter(None, (_spelled(row[asked.name]) for row in wanted[:_MOST_COMPARED])))
        shared = Counter[str]()
        for listing in listings if values else ():
            for column in listing.columns:
                cells = (item[column] for item in listing.items[:_MOST_COMPARED] if column in item)
                held = Counter(_spelled(quoter.answer(asked, each, 1.0)) for each in cells)
                shared[key_of(column)] = max(shared[key_of(column)], (held & values).total())
        if 2 * (most := max(shared.values(), default=0)) > values.total():
            votes.update({(asked.name, key): 1 if count == most else -1 for key, count in shared.items()})
    return votes


def _name_votes(of: Field, wanted: Sequence[Row], found: Sequence[Row]) -> Counter[str]:
    """For the rows that were deleted, and against those that were kept. One that was only renamed keeps its amounts."""
    votes = Counter[str]()
    kept = {(name, _spelled(cell)) for row in wanted for name, cell in row.items() if cell}
    for row in found:
        if name := max(
            (each.name for each in of.columns if not each.type), key=lambda e: len(_spelled(row[e])), default=""
        ):
            telling = [name, *(each.name for each in of.columns if each.type_name == "money")]
            is_kept = any((each, _spelled(row[each])) in kept for each in telling)
            votes[wording.plain(_spelled(row[name]))] = -1 if is_kept else int(len(found) > len(wanted))
    del votes[""]
    return votes


def _lesson(votes: _Votes) -> RowLesson:
    return RowLesson(frozenset(+votes.columns), frozenset(+votes.left_out))
