"""The work behind the routes that fill fields, and make a table of them."""

import re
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
from rasor._fields.extraction import Extractor, Reading
from rasor._fields.fields import LARGEST_FILE, Field, parse_toml, read_fields
from rasor._fields.records import Filled, Record, listed
from rasor._fields.schema import Schema
from rasor._fields.writers import writer_for
from rasor._formats.file import File
from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor._server.documents import TooLarge, given_document, sent_document
from rasor._server.replies import CheckedFields, FilledRecord, Records
from rasor._server.requests import Extract, ExtractFile, Table
from rasor._values.document import DocumentValues
from rasor._values.mentions import Value
from rasor._values.types import NUMERIC

_MOST_CHARACTERS_EXTRACTED = 10_000_000  # times the number of fields
_CHARACTERS_A_WINDOW = 100  # what even the shortest document costs
_MOST_CELLS = 500_000  # records times fields
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def extract_texts(reader: Reader, request: Extract) -> Records:
    documents = [Reading(given_document(each)) for each in request.documents]
    return _records(reader, read_fields(request.fields), documents, request.min_score)


def extract_file(reader: Reader, content: bytes, request: ExtractFile, ocr: bool) -> Records:
    try:
        fields = read_fields(msgspec.json.decode(request.fields, type=dict[str, Any]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(f"fields is not a JSON object ({first_line(error)}); send it as for /extract") from error
    warnings: list[str] = []
    reading = Reading(sent_document(content, request.name, ocr, warnings), warnings)
    return _records(reader, fields, [reading], request.min_score)


def _records(reader: Reader, fields: list[Field], given: list[Reading], min_score: float | None) -> Records:
    if len(fields) * sum(len(each.document.text) + _CHARACTERS_A_WINDOW for each in given) > _MOST_CHARACTERS_EXTRACTED:
        limit = f"{_MOST_CHARACTERS_EXTRACTED:,}"
        raise TooLarge(f"the characters times the fields come to over {limit}; send fewer documents or fields at once")
    return Records(records=list(map(_filled, Extractor(fields, reader, min_score, warn=None).records(given))))


def _filled(record: Record) -> FilledRecord:
    about = {name: getattr(record, name) for name in ("source", "id", "metadata", "error", "warnings")}
    return FilledRecord(**about, fields=dict(record))


def checked_fields(toml: bytes) -> CheckedFields:
    if len(toml) > LARGEST_FILE:
        raise TooLarge("a file of fields holds at most 1 MiB; send the TOML file that rasor extract takes")
    fields = read_fields(parse_toml(File(toml, "the file").text(), "the file"))
    Schema(fields, "")  # refuses names that would clash in the table
    given = {each.name: msgspec.structs.asdict(each.settings) | {"type": each.type_name} for each in fields}
    return CheckedFields(
        fields={name: {key: value for key, value in keys.items() if value is not None} for name, keys in given.items()}
    )


def table_file(request: Table, ocr: bool) -> bytes:
    fields = read_fields(request.fields)
    if len(fields) * len(request.records) > _MOST_CELLS:
        raise TooLarge(f"the records times the fields come to over {_MOST_CELLS:,}; use rasor extract for so many")
    schema, records = Schema(fields, reading_flags(None, ocr)), [_record(each, fields) for each in request.records]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table.{request.format}")
        writer_for(path, len(records))(path, schema, records)
        return path.read_bytes()


def _record(record: FilledRecord, fields: list[Field]) -> Record:
    if unknown := record.fields.keys() - {field.name for field in fields}:
        raise RasorError(f"a record has the field {min(unknown)[:60]}, which is not among the fields; add it there")
    answers: dict[str, Filled] = {}
    for field in fields:
        answers[field.name] = [_with_value(each, field) for each in listed(record.fields.get(field.name))]
    source = record.source if record.source or record.id is None else str(record.id)
    return Record(_answers=answers, source=source, error=record.error, warnings=tuple(record.warnings))


def _with_value(answer: Answer, field: Field) -> Answer:
    """A corrected answer brings only its words."""
    if field.type and answer.value is None and answer.flag is None:
        [mentions] = DocumentValues.of(Document(answer.text)).mentions(field.type)
        if len(mentions) != 1:
            return replace(answer, flag=f"not one {field.type_name}")
        return replace(answer, value=mentions[0].value, flag=mentions[0].flag)
    return answer if answer.value is None else replace(answer, value=_from_json(str(answer.value), field))


def _from_json(value: str, field: Field) -> Value:
    """JSON carries a date or an amount as a text."""
    if field.type_name not in ("date", *NUMERIC):
        return value
    if field.type_name in NUMERIC and _PLAIN_NUMBER.fullmatch(value):
        return Decimal(value)
    if field.type_name == "date":
        with suppress(ValueError):
            return date.fromisoformat(value)
    raise RasorError(f"{value[:60]!r} is no value for the field {field.name}; leave the value out")
