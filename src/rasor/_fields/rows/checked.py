"""Rows that a person has checked. They are copied, and teach each column's heading, and what is no item."""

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
from rasor._fields.rows.filling import Quoter, rows_in
from rasor._fields.rows.lines import lines_of
from rasor._fields.rows.matching import RowLesson, key_of, listings_in
from rasor._reading.answers import Answer

TypedRow = Mapping[str, Typed]  # without its empty cells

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
    votes = [_votes(each[0], of, rows, found) for each, rows, found in zip(examples, wanted, untaught, strict=True)]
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
    return text.rstrip("0").rstrip(".") if isinstance(value, Decimal) and "." in text else text


def _are_same(rows: Sequence[Row], others: Sequence[Row]) -> bool:
    return [list(map(_spelled, row.values())) for row in rows] == [list(map(_spelled, row.values())) for row in others]


def _votes(reading: Reading, of: Field, wanted: Sequence[Row], found: Sequence[Row]) -> _Votes:
    votes, quoter = _Votes(Counter(), Counter()), Quoter(reading)
    listings = listings_in(lines_of(reading.document), of, RowLesson())
    for asked in of.columns:
        values, shares = (
            Counter(filter(None, (_spelled(row[asked.name]) for row in wanted[:_MOST_COMPARED]))),
            Counter[str](),
        )
        for listing in listings if values else ():
            for column in listing.columns:
                cells = (item[column] for item in listing.items[:_MOST_COMPARED] if column in item)
                held = Counter(_spelled(quoter.answer(asked, each, 1.0)) for each in cells)
                shares[key_of(column)] = max(shares[key_of(column)], (held & values).total())
        best = max(shares.values(), default=0)
        for key, count in shares.items() if 2 * best > values.total() else ():
            votes.columns[asked.name, key] = 1 if count == best else -1
    kept = {wording.plain(_spelled(cell)) for row in wanted for cell in row.values()}
    for row in found:
        names = [wording.plain(_spelled(row[each.name])) for each in of.columns if not each.type and row[each.name]]
        is_deleted = len(found) > len(wanted) and all(
            _spelled(row[e.name]) not in {_spelled(o[e.name]) for o in wanted[:_MOST_COMPARED]}
            for e in of.columns
            if e.type_name == "money"
        )
        if name := max(names, key=len, default=""):
            votes.left_out[name] = -1 if name in kept else int(is_deleted)
    return votes


def _lesson(votes: _Votes) -> RowLesson:
    return RowLesson(frozenset(+votes.columns), frozenset(+votes.left_out))
