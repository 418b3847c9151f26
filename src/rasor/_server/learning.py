"""The work behind the routes that learn from checked documents."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rasor._data.answers import ShapeError
from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._fields.examples import CheckedRow, Examples, typed_items
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.lessons import Cells
from rasor._fields.reading import Reading, identity, name_of
from rasor._fields.records import Record, label_of
from rasor._fields.report import Report, report_of
from rasor._fields.teaching import require_max_error, taught
from rasor._server.documents import opened, within_limit
from rasor._server.requests import GivenExample

_MOST_KEPT, _MOST_OUTLOOKS = 8, 100_000


@dataclass
class Course:
    """Some examples, what they taught, and what checking each document that has been filled since would add."""

    rows: list[CheckedRow]
    extractor: Extractor
    outlooks: dict[str, Outlook] = field(default_factory=dict)

    def note(self, records: Iterable[Record]) -> None:
        for number, record in enumerate(records):
            if record._outlook and len(self.outlooks) < _MOST_OUTLOOKS:
                self.outlooks[label_of(record, number)] = record._outlook

    def report(self) -> Report | None:
        return report_of(self.extractor, dict(self.outlooks))  # a copy, since another request may add to it


class Courses:
    """The last few, in memory only. Each is found by a name that nobody can guess."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Course] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, course: Course) -> str:
        with self._lock:
            self._kept[name := secrets.token_urlsafe(16)] = course
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return name

    def get(self, name: str) -> Course:
        with self._lock:
            if name not in self._kept:
                raise RasorError("the server no longer has these lessons; send all the examples to /learn again")
            self._kept.move_to_end(name)
            return self._kept[name]


def learn(
    extractor: Extractor, examples: Sequence[GivenExample], max_error: float | None, earlier: Sequence[CheckedRow] = ()
) -> Course:
    """A later example takes the place of an earlier one for the same document."""
    require_max_error("max_error", max_error, True)
    by_document = {identity(row.document): row for row in earlier}
    readings = within_limit(len(extractor.fields), (opened(each.document, extractor.ocr) for each in examples))
    for number, (example, reading) in enumerate(zip(examples, readings, strict=True)):
        place = name_of(reading) or f"example {number}"
        if reading.error:
            raise RasorError(f"{reading.error}; leave it out of the examples")
        row = CheckedRow(reading.document, _cells(example, extractor.fields, place), place)
        by_document[identity(row.document)] = row
    names = {of.name for of in extractor.fields}
    rows = [
        row._replace(cells={name: row.cells[name] for name in row.cells if name in names})
        for row in by_document.values()
    ]
    if not (rows := [row for row in rows if row.cells]):
        raise RasorError("no example has a checked field; give at least one, or leave the examples out")
    within_limit(len(names), (Reading(row.document) for row in rows if isinstance(row.document, Document)))
    return Course(rows, taught(extractor, Examples(rows, []), max_error))


def _cells(example: GivenExample, fields: Sequence[Field], place: str) -> Cells:
    if unknown := example.fields.keys() - {of.name for of in fields}:
        raise RasorError(f"{place} has the field {min(unknown)[:60]}, which is not among the fields; add it there")
    try:
        return {of.name: typed_items(example.fields[of.name], of) for of in fields if of.name in example.fields}
    except ShapeError as error:
        raise RasorError(f"{place}: {error}") from None
