"""Rows for the page. The reader sees a document once; a correction costs only the ranker's work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rasor._errors import RasorError
from rasor._fields.copying import checked_answer
from rasor._fields.doubts import Grounds
from rasor._fields.examples import CheckedRow, Examples
from rasor._fields.extraction import Extractor
from rasor._fields.fields import CLAUSE, YES_NO, Field, read_fields
from rasor._fields.journal import fingerprint
from rasor._fields.learning.learned import Ranking
from rasor._fields.learning.study import Study
from rasor._fields.lessons import Lessons
from rasor._fields.reading import Reading
from rasor._fields.records import Record, listed, rows_of
from rasor._fields.teaching import taught
from rasor._fields.verdicts import Verdict
from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor._server.documents import TooLarge, within_limit
from rasor._server.learning import Course
from rasor._server.review.desks import Desks, Studied
from rasor._server.review.messages import Cell, Fill, OfCell, Progress, Row
from rasor._server.tables import from_json
from rasor._text.words import has_words

_MOST_OPTIONS, _LEAST_FOR_A_CLAUSE = 5, 0.001


class _OfStudied(Extractor):
    """It takes only documents that are `Studied` for its fields."""

    def asked(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        return iter(readings)

    def study(self, reading: Reading) -> Study:
        assert isinstance(reading, Studied) and reading.study
        return reading.study

    def _grounds(self, reading: Reading, of: Field, ranking: Ranking | None) -> Grounds:
        """Until examples show that an empty cell is right, it needs a look."""
        grounds = super()._grounds(reading, of, ranking)
        return grounds if of.judged_kind or (ranking and ranking.taught) else grounds._replace(absent=0.0)


def rows(reader: Reader, desks: Desks, request: Fill) -> list[Row]:
    fields = read_fields(request.fields)
    readings = _studied(reader, desks, request.desk, fields, request.documents)
    course = _course(reader, desks, request, fields)
    records = list(course.extractor.records(readings))
    for name, record in zip(request.documents, records, strict=True):
        if record._outlook:
            course.outlooks[name] = record._outlook
    return [
        Row(
            error=record.error,
            warnings=list(record.warnings),
            cells=[_cell(record, of) for of in fields],
        )
        for record in records
    ]


def _cell(record: Record, of: Field) -> Cell:
    check = record.check.get(of.name, "")
    if not of.columns:
        return Cell(answers=listed(record[of.name]), check=check)
    placed = {
        (row, column): answer
        for row, own in enumerate(rows_of(record[of.name]))
        for column, each in enumerate(of.columns)
        if (answer := own[each.name])
    }
    return Cell(answers=list(placed.values()), places=list(placed), check=check)


def progress(reader: Reader, desks: Desks, request: Fill) -> Progress:
    course = _course(reader, desks, request, read_fields(request.fields))
    if not (report := course.report()):
        return Progress()
    accuracy, warnings = list(report.accuracy.values()), list(course.extractor.lessons.warnings)
    return Progress(accuracy=accuracy, check_next=list(report.check_next.items()), warnings=warnings)


def options(reader: Reader, desks: Desks, request: OfCell) -> list[Answer]:
    """A cell's best values, each once, by what the desk has taught so far."""
    fields = read_fields(request.fields)
    if not (of := next((of for of in fields if of.name == request.name), None)) or of.settings.many or of.columns:
        raise RasorError(f"{request.name[:60]} is no field with one value; name another")
    [reading] = _studied(reader, desks, request.desk, fields, [request.document])
    if not reading.study:
        return []
    _, course = desks.courses.get(request.desk, "") or (None, None)
    is_current = course and _digest(course.extractor.fields) == reading.fields
    extractor = course.extractor if course and is_current else Extractor(fields, reader, warn=None)
    if of.judged_kind:
        return _judged_options(reading, of, extractor.judged(reading, of))
    learned = extractor.lessons.learned
    ranked = learned.rank(request.name, reading.study).spans if learned and request.name in learned.fields else []
    distinct: dict[object, Answer] = {}
    for answer in map(reading.answer, [*ranked, *reading.decisions[request.name].spans]):
        distinct.setdefault(answer.text.casefold() if answer.value is None else answer.value, answer)
    return list(distinct.values())[: _MOST_OPTIONS + 1]  # one of them is the cell's own


def _judged_options(reading: Reading, of: Field, verdict: Verdict) -> list[Answer]:
    """Yes comes before no, and any others come by their scores. An unlikely verdict quotes no evidence."""
    best = sorted(verdict.spans, key=lambda span: -span.probability)[: _MOST_OPTIONS + 1]
    if of.judged_kind == CLAUSE:
        return [reading.answer(span) for span in best if span.probability >= _LEAST_FOR_A_CLAUSE]
    scores = {span.mention.value: span.probability for span in best if span.mention}
    values = (True, False) if of.judged_kind == YES_NO else scores
    return [replace(checked_answer(reading, of, str(each), []), score=scores.get(each, 0.0)) for each in values]


def _digest(fields: Sequence[Field], *more: object) -> str:
    return fingerprint([[(of.name, of.asked) for of in fields], *more])


def _studied(
    reader: Reader, desks: Desks, desk: str, fields: Sequence[Field], documents: Sequence[str]
) -> list[Studied]:
    digest, readings, fresh = _digest(fields), [], []
    for name, held in zip(documents, desks.held(desk, documents), strict=True):
        if (reading := held.studied) is None or reading.fields != digest:
            known = {of.name: desks.verdicts.get(desk, f"{of.asked} {name}") for of in fields}
            decisions = {name: verdict for name, verdict in known.items() if verdict}
            own = held.opened
            reading = Studied(own.document, list(own.warnings), own.error, holds_several=own.holds_several)
            reading.decisions, reading.fields = decisions, digest
            fresh.append((name, held, reading))
            try:
                within_limit(len(fields), [reading])
            except TooLarge:
                reading.error = "it is too long for so many columns; remove some, or use rasor extract"
        readings.append(reading)
    ranked = frozenset(of.name for of in fields if of.is_one_span)
    extractor = Extractor(fields, reader, warn=None, lessons=Lessons(ranked))
    for (name, held, reading), _ in zip(fresh, extractor.asked(each for *_, each in fresh), strict=True):
        if not reading.error:
            reading.study = extractor.study(reading)
            reading.sketch = reading.study.sketch
            for of in (of for of in fields if of.name in reading.decisions):
                desks.verdicts.put(desk, f"{of.asked} {name}", reading.decisions[of.name])
        held.studied = reading
    return readings


def _typed(value: str | dict[str, str], of: Field) -> object:
    if isinstance(value, dict) != bool(of.columns):
        raise RasorError(f"an example's {of.name} does not have the shape of its field")
    if isinstance(value, str):
        return from_json(value, of, True)
    return {each.name: _typed(value[each.name], each) for each in of.columns if each.name in value}


def _course(reader: Reader, desks: Desks, request: Fill, fields: Sequence[Field]) -> Course:
    digest, kept = _digest(fields, request.examples), desks.courses.get(request.desk, "")
    if kept and kept[0] == digest:
        return kept[1]
    readings = _studied(reader, desks, request.desk, fields, [each.document for each in request.examples])
    checked = []
    for example, reading in zip(request.examples, readings, strict=True):
        named = [of for of in fields if of.name in example.fields]
        cells = {of.name: [_typed(value, of) for value in example.fields[of.name]] for of in named}
        if cells and not reading.error and has_words(reading.document.text):
            checked.append(CheckedRow(reading, cells, reading.document.source or ""))
    extractor: Extractor = _OfStudied(fields, reader, warn=None)
    course = Course([], taught(extractor, Examples(checked, [])) if checked else extractor)
    desks.courses.put(request.desk, "", (digest, course))
    return course
