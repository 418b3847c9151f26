"""What a Ray worker does with a batch of rows. Nothing here knows of Ray."""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from rasor._cores import keep_to_cores
from rasor._document import read
from rasor._document.document import Document
from rasor._document.folders import Skipped
from rasor._errors import RasorError
from rasor._fields.extraction import Extractor, why_unread
from rasor._fields.fields import read_fields
from rasor._fields.rows import Layout, Row
from rasor._fields.writers import arrow_table
from rasor._formats.file import File
from rasor._reading.answers import place_of
from rasor._reading.reader import Reader, _evidence_for
from rasor._tagger import Tagger
from rasor._text.words import encodable

_DOCUMENT_COLUMNS = ("bytes", "text", "context", "path")
_OFFSETS = {"start": pa.int64(), "end": pa.int64()}
_ANSWER = {"text": pa.string(), **_OFFSETS, "score": pa.float64(), "place": pa.string()}
_ENTITY = pa.struct({"text": pa.string(), **_OFFSETS, "type": pa.string(), "confidence": pa.float64()})
_NOTES = ("error", "check")


class Worker:
    """Its work comes pickled, so that the models in it are opened after its share of the cores is set."""

    def __init__(self, pickled_work: bytes, threads: int) -> None:
        keep_to_cores(threads)
        self._work: Callable[[pa.Table], pa.Table] = pickle.loads(pickled_work)

    def __call__(self, batch: pa.Table) -> pa.Table:
        return self._work(batch)


class _Opened(NamedTuple):
    document: Document
    warnings: list[str]
    error: str | None = None


@dataclass(frozen=True)
class Opener:
    column: str | None
    encoding: str | None
    ocr: bool

    def __call__(self, batch: pa.Table) -> Iterator[_Opened]:
        wanted = (self.column,) if self.column else _DOCUMENT_COLUMNS
        column = next((name for name in wanted if name in batch.column_names), None)
        if column is None:
            raise RasorError(f"the dataset has no column {' or '.join(wanted)}; name the documents' column")
        paths = batch["path"].to_pylist() if "path" in batch.column_names else [None] * len(batch)
        for given, path in zip(batch[column].to_pylist(), paths, strict=True):
            warnings: list[str] = []
            try:
                yield _Opened(self._document(column, given, path, warnings.append), warnings)
            except Exception as error:
                yield _Opened(Document(""), warnings, why_unread(error))

    def _document(self, column: str, given: object, path: str | None, warn: Callable[[str], None]) -> Document:
        if not isinstance(given, str | bytes):
            raise RasorError(f"the column {column} holds {given!r:.40}; give a text, a path or a file's bytes")
        if isinstance(given, str) and column != "path":
            return Document(given)
        content = read.read_content(Path(os.fsdecode(given)), self.encoding) if column == "path" else given
        assert isinstance(content, bytes)
        return read.extract(File(content, os.fsdecode(path or "the file"), self.encoding, self.ocr, warn))


def extracted(
    opener: Opener, fields: Mapping[str, Any], reader: Reader, min_score: float | None, batch: pa.Table
) -> pa.Table:
    checked, opened = read_fields(fields), list(opener(batch))
    sources = (Skipped(Path(), each.error) if each.error else each.document for each in opened)
    records = Extractor(checked, reader, min_score, warn=None).records(sources)
    rows = (
        Row.of(replace(record, warnings=(*each.warnings, *record.warnings)))
        for each, record in zip(opened, records, strict=True)
    )
    layout = Layout(checked, "")
    own = [column.name for column in layout.columns if column.part not in ("source", "read_with", "question", "type")]
    return _joined(batch, arrow_table(layout, rows).select(own))


def answered(
    opener: Opener, reader: Reader, allow_no_answer: bool, min_score: float | None, batch: pa.Table
) -> pa.Table:
    if "question" not in batch.column_names:
        raise RasorError("the dataset has no column question; add or rename one")
    opened, answers = list(opener(batch)), []
    search = reader._search(1, None, False, min_score)
    for number, question in enumerate(batch["question"].to_pylist()):
        found = []
        try:
            if not opened[number].error:
                asked = _evidence_for((question, opened[number].document))
                [found] = reader._find([asked], search, allow_no_answer, opened[number].warnings.append)
        except RasorError as error:
            opened[number] = opened[number]._replace(error=str(error))
        answers.append(_fit(asdict(found[0].answer) | {"place": place_of(found[0].answer)}) if found else {})
    columns = {f"answer_{part}": pa.array([each.get(part) for each in answers], kind) for part, kind in _ANSWER.items()}
    return _joined(batch, pa.table(columns | _notes(opened)))


def tagged(opener: Opener, tagger: Tagger, batch: pa.Table) -> pa.Table:
    opened = list(opener(batch))
    found = [[_fit(asdict(entity)) for entity in own] for own in tagger.tag_many([each.document for each in opened])]
    return _joined(batch, pa.table({"entities": pa.array(found, pa.list_(_ENTITY)), **_notes(opened)}))


def _fit(record: dict[str, Any]) -> dict[str, Any]:
    return {key: encodable(value) if isinstance(value, str) else value for key, value in record.items()}


def _notes(opened: list[_Opened]) -> dict[str, pa.Array]:
    texts = [each.error for each in opened], ["; ".join(each.warnings) or None for each in opened]
    return {
        name: pa.array([text and encodable(text) for text in own], pa.string())
        for name, own in zip(_NOTES, texts, strict=True)
    }


def _joined(batch: pa.Table, added: pa.Table) -> pa.Table:
    """What an earlier stage noted of a row is kept, before what this one notes."""
    for name in added.column_names:
        column = added[name]
        if name in batch.column_names:
            if name not in _NOTES:
                raise RasorError(f"the dataset already has a column {name}; rename it, or the field")
            pairs = zip(batch[name].to_pylist(), column.to_pylist(), strict=True)
            notes = ["; ".join(dict.fromkeys(map(str, filter(None, pair)))) or None for pair in pairs]
            batch, column = batch.drop_columns(name), pa.array(notes, pa.string())
        batch = batch.append_column(name, column)
    return batch
