"""What a Ray worker does with a batch of rows. Nothing here knows of Ray."""

import hashlib
import os
import pickle
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from rasor._cores import keep_to_cores
from rasor._data.extracted import AS_READ, CONSTANT_PARTS
from rasor._document import read
from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._fields.extraction import Extractor
from rasor._fields.opening import whole, why_unread
from rasor._fields.reading import Reading
from rasor._fields.schema import Schema
from rasor._fields.tables.writers import arrow_table
from rasor._fields.workers import CRASHED
from rasor._formats.file import File
from rasor._reading.answers import place_of
from rasor._reading.reader import Reader, _evidence_for
from rasor._tagger import Tagger
from rasor._text.words import encodable

_DOCUMENT_COLUMNS = ("bytes", "text", "context", "path")
_OFFSETS = {"start": pa.int64(), "end": pa.int64()}
_ANSWER = {"text": pa.string(), **_OFFSETS, "score": pa.float64(), "place": pa.string(), "yes_no": pa.bool_()}
_ENTITY = pa.struct({"text": pa.string(), **_OFFSETS, "type": pa.string(), "confidence": pa.float64()})
_NOTES = ("error", "check")
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_MOST_CRASHES = 2  # one may be the fault of the node

Work = Callable[[pa.Table, str | None], pa.Table]  # given an error, it reads nothing, and puts that in each row


class Attempts(Protocol):
    """Counts the attempts at a piece of work that began and never ended. It outlives the workers."""

    def begin(self, key: Hashable) -> int: ...

    def end(self, key: Hashable) -> None: ...


class Worker:
    """Its work comes pickled, so that the models in it are opened after its share of the cores is set."""

    def __init__(self, pickled_work: bytes, threads: int, attempts: Attempts) -> None:
        keep_to_cores(threads)
        self._work: Work = pickle.loads(pickled_work)
        self._attempts = attempts

    def __call__(self, batch: pa.Table) -> pa.Table:
        """A batch on which a worker died is done a row at a time, until it is plain which document kills them."""
        key = _digest(batch)
        if self._attempts.begin(key):
            return pa.concat_tables(self._alone(batch.slice(row, 1), (key, row)) for row in range(len(batch)))
        done = self._work(batch, None)
        self._attempts.end(key)
        return done

    def _alone(self, row: pa.Table, key: Hashable) -> pa.Table:
        if self._attempts.begin(key) >= _MOST_CRASHES:
            return self._work(row, CRASHED)
        done = self._work(row, None)
        self._attempts.end(key)
        return done


def _digest(batch: pa.Table) -> bytes:
    """The same whenever Ray sends this batch again."""
    digest = hashlib.sha256()
    for column in batch.columns:
        if pa.types.is_integer(column.type) or column.type in _TEXTS:
            digest.update(pickle.dumps(column.to_pylist()))
    return digest.digest()


@dataclass(frozen=True)
class Opener:
    column: str | None
    encoding: str | None
    ocr: bool

    def __call__(self, batch: pa.Table, failure: str | None = None) -> Iterator[Reading]:
        if failure:
            yield from (Reading(Document(""), error=failure) for _ in range(len(batch)))
            return
        wanted = (self.column,) if self.column else _DOCUMENT_COLUMNS
        column = next((name for name in wanted if name in batch.column_names), None)
        if column is None:
            raise RasorError(f"the dataset has no column {' or '.join(wanted)}; name the documents' column")
        paths = batch["path"].to_pylist() if "path" in batch.column_names else [None] * len(batch)
        for given, path in zip(batch[column].to_pylist(), paths, strict=True):
            try:
                yield self._reading(column, given, path)
            except Exception as error:
                yield Reading(Document(""), error=why_unread(error))

    def _reading(self, column: str, given: object, path: str | None) -> Reading:
        if not isinstance(given, str | bytes):
            raise RasorError(f"the column {column} holds {given!r:.40}; give a text, a path or a file's bytes")
        if isinstance(given, str) and column != "path":
            return Reading(Document(given))
        content = read.read_content(Path(os.fsdecode(given)), self.encoding) if column == "path" else given
        assert isinstance(content, bytes)
        return whole(File(content, os.fsdecode(path or "the file"), self.encoding, self.ocr))


def extracted(opener: Opener, extractor: Extractor, batch: pa.Table, failure: str | None = None) -> pa.Table:
    schema = Schema(extractor.fields, "")
    left_out = ["source", "read_with", AS_READ, *CONSTANT_PARTS, *([] if extractor.lessons.cells else ["checked"])]
    own = [column.name for column in schema.columns if column.part not in left_out]
    return _joined(batch, arrow_table(schema, extractor.records(opener(batch, failure))).select(own))


def answered(
    opener: Opener,
    reader: Reader,
    allow_no_answer: bool,
    min_score: float | None,
    batch: pa.Table,
    failure: str | None = None,
) -> pa.Table:
    if "question" not in batch.column_names:
        raise RasorError("the dataset has no column question; add or rename one")
    opened, answers = list(opener(batch, failure)), []
    search = reader._search(1, None, False, min_score)
    for each, question in zip(opened, batch["question"].to_pylist(), strict=True):
        found = []
        try:
            if not each.error:
                asked = _evidence_for((question, each.document))
                [found] = reader._find([asked], search, allow_no_answer, each.warnings.append)
        except RasorError as error:
            each.error = str(error)
        best = found[0].answer if found else None
        yes_no = best.value if best and isinstance(best.value, bool) else None
        answers.append(_fit(asdict(best) | {"place": place_of(best), "yes_no": yes_no}) if best else {})
    columns = {f"answer_{part}": pa.array([each.get(part) for each in answers], kind) for part, kind in _ANSWER.items()}
    return _joined(batch, pa.table(columns | _notes(opened)))


def tagged(opener: Opener, tagger: Tagger, batch: pa.Table, failure: str | None = None) -> pa.Table:
    opened = list(opener(batch, failure))
    found = [[_fit(asdict(entity)) for entity in own] for own in tagger.tag_many([each.document for each in opened])]
    return _joined(batch, pa.table({"entities": pa.array(found, pa.list_(_ENTITY)), **_notes(opened)}))


def _fit(record: dict[str, Any]) -> dict[str, Any]:
    return {key: encodable(value) if isinstance(value, str) else value for key, value in record.items()}


def _notes(opened: list[Reading]) -> dict[str, pa.Array]:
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
