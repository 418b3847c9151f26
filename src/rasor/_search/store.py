"""Passages, their BM25 weights and embeddings in one SQLite database. A question reads only the rows that it needs."""

import os
import re
import sqlite3
import threading
import weakref
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import msgspec
import numpy as np

from rasor._document.document import Document, Origin
from rasor._document.passages import Passage, cut_passages
from rasor._document.views import view_of
from rasor._errors import RasorError, first_line
from rasor._search.filters import Filters
from rasor._search.paths import name_terms, short_names
from rasor._search.stored_passages import decoded_passage, encoded_passage, passage_of_format_1
from rasor._search.terms import language_for, terms_of

FORMAT_VERSION = 4  # before 4, every document has English terms, and is searched as English until it is indexed again
TEXT_VERSION = 3  # the last format that changed the passages or a file's extracted text

_K1, _B = 0.9, 0.4
_PASSAGES_FOR_A_LANGUAGE = 100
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
_VECTORS_SCHEMA = """
    CREATE TABLE embedder (name TEXT);
    CREATE TABLE vectors (number INTEGER PRIMARY KEY, digest BLOB, vector BLOB);
"""
_IN_PATH = "/"  # before a term, for the passages whose document has it in its path
_WRITTEN_IN = "@"  # before the code of a language other than English, for the passages in it
_NUMBERS, _WEIGHTS = np.dtype("<i4"), np.dtype("<f4")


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


class StoredVector(NamedTuple):
    digest: bytes  # of the text
    vector: bytes  # int8


def passage_terms(passage: Passage, language: str) -> list[str]:
    """The view has the headings that the passage stands under."""
    return terms_of(view_of(passage).text, language)


def write_store(database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    database.executescript(_SCHEMA)
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    corpus: list[list[int]] = []
    documents: list[tuple[str | None, range, str]] = []
    for number, entry in enumerate(entries):
        source = entry.source and os.fsencode(entry.source)
        database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?)", (number, source, entry.fingerprint, _labels(entry))
        )
        first, passages = len(corpus), iter(entry.passages)
        opening = list(islice(passages, _PASSAGES_FOR_A_LANGUAGE))
        language = language_for(opening)
        for passage in chain(opening, passages):
            database.execute("INSERT INTO passages VALUES (?, ?, ?)", (len(corpus), number, encoded_passage(passage)))
            corpus.append([vocabulary[term] for term in passage_terms(passage, language)])
        documents.append((entry.source, range(first, len(corpus)), language))
    marked: dict[str, list[int]] = defaultdict(list)
    for name, (_, numbers, language) in zip(short_names([each[0] for each in documents]), documents, strict=True):
        if language != "en":
            marked[_WRITTEN_IN + language] += numbers
        for term in name_terms(name, language) if numbers else ():
            marked[_IN_PATH + term] += numbers
            for number in numbers:
                corpus[number].append(vocabulary[term])
    if vocabulary:
        database.executemany("INSERT INTO terms VALUES (?, ?, ?)", _postings(corpus, dict(vocabulary)))
    for term, having in marked.items():
        stored = np.array(having, _NUMBERS).tobytes(), np.ones(len(having), _WEIGHTS).tobytes()
        database.execute("INSERT INTO terms VALUES (?, ?, ?)", (term, *stored))
    database.commit()


def stored_texts(database: sqlite3.Connection) -> tuple[Iterator[str], int]:
    """Of a store that is being written: each passage as a model reads it, and how many there are."""
    [passages] = database.execute("SELECT count(*) FROM passages").fetchone()
    rows = database.execute("SELECT passage FROM passages ORDER BY number")
    return (view_of(decoded_passage(stored)).text for [stored] in rows), passages


def write_vectors(database: sqlite3.Connection, embedder: str, vectors: Iterable[StoredVector]) -> None:
    database.executescript(_VECTORS_SCHEMA)
    database.execute("INSERT INTO embedder VALUES (?)", [embedder])
    for number, vector in enumerate(vectors):
        database.execute("INSERT INTO vectors VALUES (?, ?, ?)", (number, *vector))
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
        self._origins, self._stems = origins, dict[str, str]()
        self._database, self._name, self._lock = database, name, threading.Lock()
        self._closing = weakref.finalize(self, database.close)
        with self._reading():
            [application], [version] = (self._row(f"PRAGMA {key}") for key in ("application_id", "user_version"))
        if application == _APPLICATION and version > FORMAT_VERSION:
            raise RasorError(f"{name} has index format {version}, from a newer rasor; upgrade rasor")
        self._decode = decoded_passage if version > 1 else passage_of_format_1
        with self._reading():
            if application != _APPLICATION:
                raise ValueError("not an index")
            [self.passages] = self._row("SELECT coalesce(max(number) + 1, 0) FROM passages")
            [self.documents] = self._row("SELECT count(*) FROM documents")
            has_vectors = self._row("SELECT 1 FROM sqlite_master WHERE name = 'embedder'")
            self.embedder: str | None = self._row("SELECT name FROM embedder")[0] if has_vectors else None

    def close(self) -> None:
        with self._lock:
            self._closing()

    def require_open(self) -> None:
        if not self._closing.alive:
            raise RasorError(f"{self._name} is closed; open it again with Index.open")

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

    def named_by(self, term: str) -> np.ndarray:
        """The passages whose document has the term in its path."""
        return self.postings(_IN_PATH + term)[0]

    @cached_property
    def languages(self) -> list[str]:
        """English, and then those that some document is in."""
        return ["en", *self._after(_WRITTEN_IN)]

    def written_in(self, language: str) -> np.ndarray:
        """The passages in a language other than English."""
        return self.postings(_WRITTEN_IN + language)[0]

    def terms_around(self, language: str, stem: str, least: int) -> list[str]:
        """The terms that have at least so many letters before the stem, or after it."""
        if language not in self._stems:
            self._stems[language] = "\n".join(["", *self._after(f"{language}:"), ""])
        stems, found = self._stems[language], []
        for match in re.finditer(re.escape(stem), stems):
            term = stems[stems.rfind("\n", 0, match.start()) + 1 : stems.find("\n", match.end())]
            if len(term) >= len(stem) + least and (term.startswith(stem) or term.endswith(stem)):
                found.append(f"{language}:{term}")
        return found

    def _after(self, prefix: str) -> list[str]:
        with self._reading():
            rows = self._database.execute("SELECT term FROM terms WHERE term GLOB ? ORDER BY term", [f"{prefix}*"])
            return [term.removeprefix(prefix) for [term] in rows]

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How many passages hold each of these terms, if any does."""
        with self._reading():
            query = "SELECT term, length(passages) FROM terms WHERE term IN (SELECT value FROM json_each(?))"
            rows = self._database.execute(query, [msgspec.json.encode(terms).decode()])
            return {term: size // _NUMBERS.itemsize for term, size in rows}

    @cached_property
    def document_of(self) -> np.ndarray:
        """For each passage."""
        with self._reading():
            rows = self._database.execute("SELECT document FROM passages ORDER BY document")
            numbers = np.fromiter((number for [number] in rows), np.int64, self.passages)
            if not 0 <= numbers.min(initial=0) <= numbers.max(initial=0) < max(self.documents, 1):
                raise ValueError("a passage has no document")
            return numbers

    @cached_property
    def filters(self) -> Filters:
        with self._reading():
            rows = self._database.execute("SELECT * FROM documents ORDER BY number")
            return Filters(self._origins or list(map(_origin, rows)))

    @cached_property
    def vectors(self) -> np.ndarray:
        """`[width, passages]`, in int8."""
        with self._reading():
            rows = self._database.execute("SELECT vector FROM vectors ORDER BY number")
            stored = np.frombuffer(b"".join(vector for [vector] in rows), np.int8)
            return stored.reshape(self.passages, -1).T.copy()

    @cached_property
    def vector_sums_and_lengths(self) -> tuple[np.ndarray, np.ndarray]:
        squares = np.einsum("wp,wp->p", self.vectors, self.vectors, dtype=np.int32)
        return self.vectors.sum(axis=0, dtype=np.int32), np.sqrt(squares).clip(min=1)

    def vectors_by_digest(self) -> dict[bytes, bytes]:
        with self._reading():
            return dict(self._database.execute("SELECT digest, vector FROM vectors"))

    def passage(self, number: int) -> tuple[Passage, Origin]:
        with self._reading():
            stored, document = self._row("SELECT passage, document FROM passages WHERE number = ?", number)
            passage = self._decode(stored)
        return passage, self.origin(document)

    def origin(self, document: int) -> Origin:
        if self._origins:
            return self._origins[document]
        with self._reading():
            return _origin(self._row("SELECT * FROM documents WHERE number = ?", document))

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
        with self._lock:
            self.require_open()
            try:
                yield
            except (sqlite3.DatabaseError, msgspec.DecodeError, zlib.error, ValueError, TypeError, IndexError) as error:
                cause = first_line(error)
                raise DamagedIndex(f"{self._name} is a damaged index ({cause}); run rasor index again") from error


def _origin(row: tuple) -> Origin:
    number, source, _, *labels = row  # format 1 has no labels
    return Origin(number, source and os.fsdecode(source), *(msgspec.json.decode(*labels) if labels else ()))
