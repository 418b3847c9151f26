"""The work behind the routes that fill fields, and make a table of them."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from rasor._data.extracted import reading_flags
from rasor._document.document import Document
from rasor._document.views import View
from rasor._errors import RasorError, first_line
from rasor._fields.extraction import Extractor
from rasor._fields.fields import LARGEST_FILE, Field, parse_toml, read_fields
from rasor._fields.records import Filled, Record
from rasor._fields.rows import Layout, Row
from rasor._fields.writers import writer_for
from rasor._formats.file import File
from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor._server.documents import TooLarge, given_document, sent_document
from rasor._server.replies import CheckedFields, FilledRecord, Records
from rasor._server.requests import Extract, ExtractFile, Table
from rasor._text.words import encodable
from rasor._values.types import NUMERIC

_MOST_CHARACTERS_EXTRACTED = 10_000_000  # times the number of fields
_CHARACTERS_A_WINDOW = 100  # what even the shortest document costs
_MOST_CELLS = 500_000  # records times fields
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def extract_texts(reader: Reader, request: Extract) -> Records:
    documents = [given_document(each) for each in request.documents]
    return _records(reader, read_fields(request.fields), documents, request.min_score)


def extract_file(reader: Reader, content: bytes, request: ExtractFile, ocr: bool) -> Records:
    try:
        fields = read_fields(msgspec.json.decode(request.fields, type=dict[str, Any]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(f"fields is not a JSON object ({first_line(error)}); send it as for /extract") from error
    warnings: list[str] = []
    reply = _records(reader, fields, [sent_document(content, request.name, ocr, warnings)], request.min_score)
    reply.records[0].warnings[:0] = warnings
    return reply


def _records(reader: Reader, fields: list[Field], documents: list[Document], min_score: float | None) -> Records:
    if len(fields) * sum(len(each.text) + _CHARACTERS_A_WINDOW for each in documents) > _MOST_CHARACTERS_EXTRACTED:
        limit = f"{_MOST_CHARACTERS_EXTRACTED:,}"
        raise TooLarge(f"the characters times the fields come to over {limit}; send fewer documents or fields at once")
    return Records(records=list(map(_filled, Extractor(fields, reader, min_score, warn=None).records(documents))))


def _filled(record: Record) -> FilledRecord:
    about = {name: getattr(record, name) for name in ("source", "id", "metadata", "error", "warnings")}
    return FilledRecord(**about, fields=dict(record))


def checked_fields(toml: bytes) -> CheckedFields:
    if len(toml) > LARGEST_FILE:
        raise TooLarge("a file of fields holds at most 1 MiB; send the TOML file that rasor extract takes")
    fields = read_fields(parse_toml(File(toml, "the file").text(), "the file"))
    Layout(fields, "")  # refuses names that would clash in the table
    given = {each.name: msgspec.structs.asdict(each.settings) | {"type": each.type_name} for each in fields}
    return CheckedFields(
        fields={name: {key: value for key, value in keys.items() if value is not None} for name, keys in given.items()}
    )


def table_file(request: Table, ocr: bool) -> bytes:
    fields = read_fields(request.fields)
    if len(fields) * len(request.records) > _MOST_CELLS:
        raise TooLarge(f"the records times the fields come to over {_MOST_CELLS:,}; use rasor extract for so many")
    layout, rows = Layout(fields, reading_flags(None, ocr)), [_row(record, fields) for record in request.records]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table.{request.format}")
        writer_for(path, len(rows))(path, layout, rows)
        return path.read_bytes()


def _row(record: FilledRecord, fields: list[Field]) -> Row:
    if unknown := record.fields.keys() - {field.name for field in fields}:
        raise RasorError(f"a record has the field {min(unknown)[:60]}, which is not among the fields; add it there")
    answers: dict[str, Filled] = {}
    for field in fields:
        given = record.fields.get(field.name) or []
        answers[field.name] = [_with_value(each, field) for each in (given if isinstance(given, list) else [given])]
    source = record.source if record.source or record.id is None else str(record.id)
    return Row.of(Record(_answers=answers, source=source, error=record.error, warnings=tuple(record.warnings)))


def _with_value(answer: Answer, field: Field) -> Answer:
    """A corrected answer brings only its words."""
    if field.type and answer.value is None and answer.flag is None:
        [mentions] = field.type.mentions([View.plain(answer.text)])
        if len(mentions) != 1:
            return replace(answer, flag=f"not one {field.type_name}")
        return replace(answer, value=mentions[0].value, flag=mentions[0].flag)
    if answer.value is not None and not _is_of_type(str(answer.value), field.type_name):
        raise RasorError(f"{str(answer.value)[:60]!r} is no value for the field {field.name}; leave the value out")
    value = None if answer.value is None else encodable(str(answer.value))
    return replace(answer, value=value, flag=answer.flag and encodable(answer.flag))


def _is_of_type(value: str, type_name: str) -> bool:
    if type_name != "date":
        return type_name not in NUMERIC or bool(_PLAIN_NUMBER.fullmatch(value))
    try:
        return bool(date.fromisoformat(value))
    except ValueError:
        return False
