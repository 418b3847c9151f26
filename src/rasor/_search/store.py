"""Passages and their BM25 weights in one SQLite database, of which a question reads only the rows that it needs."""

import os
import sqlite3
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import msgspec
import numpy as np

from rasor._errors import RasorError, first_line
from rasor._search.migration import passage_of_format_1
from rasor._search.terms import name_terms, terms_of
from rasor._text.document import Document, Origin
from rasor._text.passages import Passage, cut_passages
from rasor._text.views import view_of

FORMAT_VERSION = 2  # covers the terms, the passages and each file's extracted text too

_K1, _B = 0.9, 0.4
_APPLICATION = int.from_bytes(b"raso")
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT_VERSION};
    PRAGMA journal_mode = OFF;
    CREATE TABLE documents (number INTEGER PRIMARY KEY, source BLOB, fingerprint TEXT, id_and_metadata BLOB);
    CREATE TABLE passages (number INTEGER PRIMARY KEY, document INTEGER, passage BLOB);
    CREATE INDEX passages_of_document ON passages (document);
    CREATE TABLE terms (term TEXT PRIMARY KEY, passages BLOB, weights BLOB);
"""
_NUMBERS, _WEIGHTS = np.dtype("<i4"), np.dtype("<f4")
_decode_passage = msgspec.json.Decoder(Passage).decode


class DamagedIndex(RasorError):
    pass


class Entry(NamedTuple):
    """A document on its way into a store. The fingerprint changes with the file."""

    source: str | None
    passages: Iterable[Passage]
    fingerprint: str = ""
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(document.source, cut_passages(document), "", document.id, document.metadata)


def write_store(database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    database.executescript(_SCHEMA)
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    corpus: list[list[int]] = []
    for number, entry in enumerate(entries):
        source = entry.source and os.fsencode(entry.source)
        database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?)", (number, source, entry.fingerprint, _labels(entry))
        )
        title = name_terms(entry.source)
        for passage in entry.passages:
            database.execute(
                "INSERT INTO passages VALUES (?, ?, ?)", (len(corpus), number, msgspec.json.encode(passage))
            )
            corpus.append([vocabulary[term] for term in terms_of(view_of(passage).text) + title])
    if vocabulary:
        database.executemany("INSERT INTO terms VALUES (?, ?, ?)", _postings(corpus, dict(vocabulary)))
    database.commit()


def _labels(entry: Entry) -> bytes:
    """Only what comes back equal is stored: JSON would turn a date into text, and NaN into None."""
    labels = [entry.id, entry.metadata if entry.metadata is None else dict(entry.metadata)]
    with suppress(TypeError, ValueError, RecursionError):
        if msgspec.json.decode(stored := msgspec.json.encode(labels)) == labels:
            return stored
    raise RasorError(
        f"an index cannot store the id or metadata of document {entry.id or entry.source or ''!r:.60}; "
        "use only strings, numbers, booleans, None, lists, and dicts with string keys"
    )


def _postings(corpus: list[list[int]], vocabulary: dict[str, int]) -> Iterator[tuple[str, bytes, bytes]]:
    import bm25s  # slow to import, and a question does not need it

    model = bm25s.BM25(k1=_K1, b=_B)
    matrix = model.build_index_from_ids(list(vocabulary.values()), corpus, show_progress=False)
    numbers, weights, edges = matrix["indices"].astype(_NUMBERS), matrix["data"].astype(_WEIGHTS), matrix["indptr"]
    for term, column in vocabulary.items():
        rows = slice(edges[column], edges[column + 1])
        yield term, numbers[rows].tobytes(), weights[rows].tobytes()


def read_only_address(file: PurePath) -> str:
    """A build replaces the file and never changes it, so it needs no locks.

    SQLite refuses a host in an address, so a Windows share's two slashes go into the path.
    """
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{'' if path.startswith('/') else '/'}{path}?mode=ro&immutable=1"


class Store:
    """Threads may share it."""

    def __init__(self, database: sqlite3.Connection, name: str, origins: list[Origin] | None = None) -> None:
        self._origins = origins
        self._database, self._name, self._lock = database, name, threading.Lock()
        self.close = weakref.finalize(self, database.close)
        with self._reading():
            [application], [version] = (self._row(f"PRAGMA {key}") for key in ("application_id", "user_version"))
        if application == _APPLICATION and version > FORMAT_VERSION:
            raise RasorError(f"{name} has index format {version}, from a newer rasor; upgrade rasor")
        self._decode = _decode_passage if version > 1 else passage_of_format_1
        with self._reading():
            if application != _APPLICATION:
                raise ValueError("not an index")
            [self.passages] = self._row("SELECT coalesce(max(number) + 1, 0) FROM passages")
            [self.documents] = self._row("SELECT count(*) FROM documents")

    @classmethod
    def open(cls, file: Path) -> Self:
        file.open("rb").close()  # says why it cannot be opened, which SQLite does not
        database = sqlite3.connect(read_only_address(file.resolve()), uri=True, check_same_thread=False)
        return cls(database, str(file.parent))

    @classmethod
    def in_memory(cls, entries: Iterable[Entry]) -> Self:
        """Its ids and metadata stay the caller's own objects, whatever they are."""
        database, origins = sqlite3.connect(":memory:", check_same_thread=False), list[Origin]()

        def unlabelled(entry: Entry) -> Entry:
            origins.append(Origin(len(origins), entry.source, entry.id, entry.metadata))
            return entry._replace(id=None, metadata=None)

        write_store(database, map(unlabelled, entries))
        return cls(database, "the index", origins)

    def postings(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """The passages that hold the term, and its BM25 weight in each."""
        with self._reading():
            row = self._row("SELECT passages, weights FROM terms WHERE term = ?", term) or (b"", b"")
            numbers, weights = np.frombuffer(row[0], _NUMBERS), np.frombuffer(row[1], _WEIGHTS)
            if (
                len(numbers) != len(weights)
                or not 0 <= numbers.min(initial=0) <= numbers.max(initial=0) < self.passages
            ):
                raise ValueError(f"the passages of {term} are not whole")
        return numbers, weights

    def passage(self, number: int) -> tuple[Passage, Origin]:
        with self._reading():
            stored, document = self._row("SELECT passage, document FROM passages WHERE number = ?", number)
            passage = self._decode(stored)
        return passage, self.origin(document)

    def origin(self, document: int) -> Origin:
        if self._origins:
            return self._origins[document]
        with self._reading():
            _, source, _, *labels = self._row("SELECT * FROM documents WHERE number = ?", document)
            return Origin(document, source and os.fsdecode(source), *(msgspec.json.decode(*labels) if labels else ()))

    def fingerprints(self) -> dict[str, tuple[int, str]]:
        """Each file's number and fingerprint, by its source."""
        with self._reading():
            if (verdict := self._row("PRAGMA quick_check")[0]) != "ok":
                raise ValueError(verdict)
            rows = self._database.execute("SELECT source, number, fingerprint FROM documents WHERE fingerprint != ''")
            return {os.fsdecode(source): (number, fingerprint) for source, number, fingerprint in rows}

    def passages_of(self, document: int) -> list[Passage]:
        with self._reading():
            rows = self._database.execute("SELECT passage FROM passages WHERE document = ? ORDER BY number", [document])
            return [self._decode(passage) for [passage] in rows]

    def _row(self, query: str, *values: object) -> tuple:
        return self._database.execute(query, values).fetchone()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, msgspec.DecodeError, ValueError, TypeError, IndexError) as error:
            raise DamagedIndex(
                f"{self._name} is a damaged index ({first_line(error)}); run rasor index again"
            ) from error
