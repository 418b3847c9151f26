"""The work behind the routes that fill fields, and make a table of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from rasor._data.extracted import reading_flags
from rasor._document.document import Document
from rasor._errors import RasorError, first_line
from rasor._fields.copying import named_value, why_no_answer
from rasor._fields.doubts import Grounds, doubt
from rasor._fields.extraction import Extractor
from rasor._fields.fields import CLAUSE, LARGEST_FILE, Field, parse_toml, read_fields
from rasor._fields.reading import Reading
from rasor._fields.records import Filled, Record, listed, rows_of
from rasor._fields.row_tables import row_records
from rasor._fields.rows.filling import doubtful_rows
from rasor._fields.schema import Schema
from rasor._fields.tables.writers import writer_for
from rasor._fields.teaching import require_max_error
from rasor._formats.file import File
from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor._server.documents import TooLarge, opened, sent_reading, within_limit
from rasor._server.learning import Course, Courses, learn
from rasor._server.replies import CheckedFields, FilledRecord, Learned, Records
from rasor._server.requests import Extract, ExtractFile, Learn, Table
from rasor._values.document import DocumentValues
from rasor._values.mentions import Value
from rasor._values.types import NUMERIC

_MOST_CELLS = 500_000  # records times fields
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def learned(reader: Reader, request: Learn, ocr: bool, courses: Courses) -> Learned:
    earlier = courses.get(request.lessons).rows if request.lessons else []
    extractor = Extractor(read_fields(request.fields), reader, ocr=ocr, warn=None)
    course = learn(extractor, request.examples, request.max_error, earlier)
    return reported(courses.keep(course), courses)


def reported(lessons: str, courses: Courses) -> Learned:
    course = courses.get(lessons)
    return Learned(lessons=lessons, report=course.report(), warnings=list(course.extractor.lessons.warnings))


def extract_texts(reader: Reader, request: Extract, ocr: bool, courses: Courses) -> Records:
    extractor = Extractor(read_fields(request.fields), reader, request.min_score, ocr=ocr, warn=None)
    require_max_error("max_error", request.max_error, request.examples is not None)
    readings = within_limit(len(extractor.fields), (opened(each, ocr) for each in request.documents))
    if request.examples is None:
        return _records(extractor, readings, courses.get(request.lessons) if request.lessons else None)
    course = learn(extractor, request.examples, request.max_error)
    records = _records(extractor, readings, course).records
    return Records(records=records, report=course.report(), warnings=list(course.extractor.lessons.warnings))


def extract_file(reader: Reader, content: bytes, request: ExtractFile, ocr: bool, courses: Courses) -> Records:
    try:
        fields = read_fields(msgspec.json.decode(request.fields, type=dict[str, Any]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(f"fields is not a JSON object ({first_line(error)}); send it as for /extract") from error
    course = courses.get(request.lessons) if request.lessons else None
    readings = within_limit(len(fields), [sent_reading(content, request.name, ocr)])
    return _records(Extractor(fields, reader, request.min_score, warn=None), readings, course)


def _records(extractor: Extractor, readings: list[Reading], course: Course | None) -> Records:
    if course:
        if [of[:2] for of in extractor.fields] != [of[:2] for of in course.extractor.fields]:
            raise RasorError("these lessons were learned for other fields; send the new fields to /learn")
        extractor = replace(extractor, lessons=course.extractor.lessons)
    records = list(extractor.records(readings))
    if course:
        course.note(records)
    return Records(records=list(map(_filled, records)))


def _filled(record: Record) -> FilledRecord:
    about = {name: getattr(record, name) for name in FilledRecord.model_fields if name != "fields"}
    return FilledRecord(**about, fields=dict(record))


def checked_fields(toml: bytes) -> CheckedFields:
    return CheckedFields(fields={of.name: _keys(of) for of in _fields_in(toml)})


def in_order(toml: bytes) -> list[dict[str, Any]]:
    """As the page keeps its columns."""

    def listed_with_keys(fields: Sequence[Field]) -> list[dict[str, Any]]:
        return [{"name": of.name, "keys": _keys(of) | {"rows": listed_with_keys(of.columns)}} for of in fields]

    return listed_with_keys(_fields_in(toml))


def _fields_in(toml: bytes) -> list[Field]:
    if len(toml) > LARGEST_FILE:
        raise TooLarge("a file of fields holds at most 1 MiB; send the TOML file that rasor extract takes")
    fields = read_fields(parse_toml(File(toml, "the file").text(), "the file"))
    Schema(fields, "")  # refuses names that would clash in the table
    return fields


def _keys(of: Field) -> dict[str, Any]:
    keys = msgspec.structs.asdict(of.settings) | {"type": of.type_name}
    return {key: value for key, value in keys.items() if value is not None}


def table_file(request: Table, ocr: bool) -> bytes:
    fields = read_fields(request.fields)
    if request.format == "csv" and request.sheet is None and any(of.columns for of in fields):
        raise RasorError("one CSV file cannot hold a field with rows; ask for xlsx, or for each sheet in turn")
    if len(fields) * len(request.records) > _MOST_CELLS:
        raise TooLarge(f"the records times the fields come to over {_MOST_CELLS:,}; use rasor extract for so many")
    schema, records = Schema(fields, reading_flags(None, ocr)), [_record(each, fields) for each in request.records]
    if request.format == "csv" and request.sheet:
        if not (of := next((of for of in fields if of.name == request.sheet and of.columns), None)):
            raise RasorError(f"{request.sheet[:60]} is no field with rows; name one, or leave sheet out")
        schema, records = schema.of_rows[of.name], [row for each in records for row in row_records(each, of)]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table.{request.format}")
        writer_for(path, len(records))(path, schema, records)
        return path.read_bytes()


def _record(record: FilledRecord, fields: list[Field]) -> Record:
    if unknown := record.fields.keys() - {field.name for field in fields}:
        raise RasorError(f"a record has the field {min(unknown)[:60]}, which is not among the fields; add it there")
    answers = {of.name: _with_values(record.fields.get(of.name), of, of.name in record.checked) for of in fields}
    check = {}
    for name, found in answers.items():
        is_judged = record.check is not None and name not in record.checked
        own = doubt(listed(found), Grounds()) or doubtful_rows(rows_of(found), Grounds())
        check[name] = (record.check or {}).get(name) if is_judged else own
    return Record(
        _answers=answers,
        source=record.source if record.source or record.id is None else str(record.id),
        error=record.error,
        warnings=tuple(record.warnings),
        check={name: reason for name, reason in check.items() if reason},
        checked=tuple(name for name in answers if name in record.checked),
    )


def _with_values(filled: Filled, field: Field, is_checked: bool) -> Filled:
    if listed(filled) if field.columns else rows_of(filled):
        raise RasorError(f"a record's {field.name} does not have the shape of its field; send it as /extract gives it")
    if not field.columns:
        return [_with_value(each, field, is_checked) for each in listed(filled)]
    return [
        {of.name: _with_value(cell, of, is_checked) if (cell := row.get(of.name)) else None for of in field.columns}
        for row in rows_of(filled)
    ]


def _with_value(answer: Answer, field: Field, is_checked: bool) -> Answer:
    """A corrected answer brings only its words."""
    if field.judged_kind not in ("", CLAUSE):
        value = named_value(field, typed := str(answer.text if answer.value is None else answer.value))
        return replace(answer, value=value, flag=why_no_answer(field, typed) if value is None else answer.flag)
    if field.type and answer.value is None and answer.flag is None:
        [mentions] = DocumentValues.of(Document(answer.text)).mentions(field.type)
        if len(mentions) != 1:
            return replace(answer, flag=f"not one {field.type_name}")
        return replace(answer, value=mentions[0].value, flag=mentions[0].flag)
    return answer if answer.value is None else replace(answer, value=from_json(str(answer.value), field, is_checked))


def from_json(value: str, field: Field, is_checked: bool) -> Value:
    """JSON carries a date or an amount as a text."""
    if field.type_name not in ("date", *NUMERIC):
        return value
    if field.type_name in NUMERIC and _PLAIN_NUMBER.fullmatch(value):
        return Decimal(value)
    if field.type_name == "date":
        with suppress(ValueError):
            return date.fromisoformat(value)
    if is_checked:  # it is copied as it was typed
        return value
    raise RasorError(f"{value[:60]!r} is no value for the field {field.name}; leave the value out")
