"""Labelled data from any source, as examples with right offsets, and a record of all that was amiss."""

import hashlib
import sqlite3
import warnings
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from tempfile import gettempdir

from rasor._data.columns import ColumnNames, Columns
from rasor._data.examples import Example, Reference
from rasor._data.layouts import Row, read_rows
from rasor._data.repair import Repair, repair
from rasor._data.sources import Source, read_records, source_name
from rasor._errors import RasorWarning
from rasor._files import writing_to
from rasor._progress import track
from rasor._text.words import has_words


class Flaw(StrEnum):
    """Why a question cannot be learned from. Each value completes "N questions ..."."""

    MALFORMED = "that cannot be read"
    EMPTY = "with an empty question or passage"
    NOT_IN_PASSAGE = "whose answer is not in its passage"
    UNLABELLED = "with no label"


@dataclass(frozen=True, slots=True)
class Unusable:
    flaw: Flaw
    id: str
    place: str
    detail: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [f"question {self.id}", self.place])) + (self.detail and f": {self.detail}")


@dataclass
class LabelledData:
    name: str
    examples: list[Example] = field(default_factory=list)  # every question, usable or not
    places: list[str] = field(default_factory=list)
    repairs: Counter[Repair] = field(default_factory=Counter)
    unplaced_answers: int = 0  # not in the passage, where another answer to the same question is
    renamed_ids: int = 0
    unusable: list[Unusable] = field(default_factory=list)

    def usable(self) -> list[Example]:
        flawed = {each.id for each in self.unusable}
        return [example for example in self.examples if example.id not in flawed]

    def describe(self, *flaws: Flaw) -> list[str]:
        """A count and the first case of each of these flaws that occurs."""
        cases = {flaw: [each for each in self.unusable if each.flaw is flaw] for flaw in flaws}
        return [f"{len(found)} {flaw} (first: {found[0]})" for flaw, found in cases.items() if found]


def stream_rows(source: Source, columns: ColumnNames = None, any_size: bool = False) -> Iterator[tuple[str, Row, bool]]:
    """Each row with its question's id, and whether it is that question's first row.

    A repeated id becomes `id#2`; a missing one, the row's number from 1. Only annotations of one task share an id.
    """
    mapping = Columns(columns)
    rows = read_rows(read_records(source, mapping, any_size), source_name(source), mapping)
    # It spills to disk, so memory stays flat.
    with writing_to(Path(gettempdir())), closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, uses INTEGER DEFAULT 1) WITHOUT ROWID")
        seen.execute("CREATE TABLE tasks (digest BLOB PRIMARY KEY, id TEXT) WITHOUT ROWID")
        for number, row in enumerate(rows, 1):
            task = row.is_annotation and hashlib.sha256(repr((row.id, row.question, row.context)).encode()).digest()
            if task and (earlier := seen.execute("SELECT id FROM tasks WHERE digest = ?", (task,)).fetchone()):
                yield earlier[0], row, False
                continue
            name = given = row.id or str(number)
            while not seen.execute("INSERT OR IGNORE INTO ids (id) VALUES (?)", (name,)).rowcount:
                seen.execute("UPDATE ids SET uses = uses + 1 WHERE id = ?", (given,))
                name = f"{given}#{seen.execute('SELECT uses FROM ids WHERE id = ?', (given,)).fetchone()[0]}"
            if task:
                seen.execute("INSERT INTO tasks VALUES (?, ?)", (task, name))
            yield name, row, True


def _questions(source: Source, columns: ColumnNames) -> dict[str, Row]:
    """By id, each with the answers of all its annotations."""
    rows: dict[str, Row] = {}
    contexts: dict[str, str] = {}  # flat files repeat each passage; one copy is kept
    for name, row, is_first in track(stream_rows(source, columns), "reading", None):
        if is_first:
            rows[name] = replace(row, context=contexts.setdefault(row.context, row.context))
        elif row.references is not None:
            rows[name] = replace(rows[name], references=(*(rows[name].references or ()), *row.references))
    if any(row.may_hide_answer for row in rows.values()) and not any(row.references for row in rows.values()):
        return {name: replace(row, references=None) for name, row in rows.items()}
    return rows


def load(source: Source, columns: ColumnNames = None) -> LabelledData:
    data = LabelledData(source_name(source))
    articles: dict[Hashable, int] = {}
    rows = _questions(source, columns)
    for name, row in track(rows.items(), "checking", len(rows)):
        document = (row.title or row.context) if row.article is None else row.article
        article = articles.setdefault(document, len(articles))
        example = Example(name, row.question, row.context, _repaired(row, data), article, row.title)
        if row.marked and not example.spans:
            example = replace(example, marked=row.marked)
        if example.spans:
            data.unplaced_answers += sum(answer.start is None for answer in example.references or ())
        data.examples.append(example)
        data.places.append(row.place)
        data.renamed_ids += row.id not in ("", name)
        if flaw := _flaw(row, example):
            data.unusable.append(Unusable(flaw[0], name, row.place, flaw[1]))
    if all(example.references is None for example in data.examples):  # plain questions lack nothing
        data.unusable = [each for each in data.unusable if each.flaw is not Flaw.UNLABELLED]
    return data


def read_examples(source: Source, columns: ColumnNames = None) -> list[Example]:
    """Every question, with a warning of those that no model could get right."""
    data = load(source, columns)
    if flaws := data.describe(Flaw.MALFORMED, Flaw.NOT_IN_PASSAGE):
        message = f"{data.name} has flawed questions: {'; '.join(flaws)}; `rasor check` lists them"
        warnings.warn(message, RasorWarning, stacklevel=2)
    return data.examples


class QuestionStream:
    """A file's questions without their labels, one at a time."""

    def __init__(self, path: Path, columns: ColumnNames = None) -> None:
        self._path, self._columns = path, columns
        self.count = 0

    def count_ahead(self) -> int | None:
        """Read the file through, so that damage near its end is found before any work. A pipe is read only once."""
        if self._path.exists() and not self._path.is_file() and not self._path.is_dir():
            return None
        return sum(1 for _ in track(self._rows(), "reading", None))

    def __iter__(self) -> Iterator[Example]:
        unread, first = 0, None
        for name, row in self._rows():
            self.count += 1
            if row.fault:
                unread, first = unread + 1, first or Unusable(Flaw.MALFORMED, name, row.place, row.fault)
            yield Example(name, row.question, row.context, None, 0)
        if first:
            message = f"{self._path} has {unread} questions {first.flaw} (first: {first})"
            warnings.warn(message, RasorWarning, stacklevel=2)

    def _rows(self) -> Iterator[tuple[str, Row]]:
        return ((name, row) for name, row, is_first in stream_rows(self._path, self._columns, True) if is_first)


def _repaired(row: Row, data: LabelledData) -> tuple[Reference, ...] | None:
    if not row.references:
        return row.references
    repaired = [repair(answer, row.context, row.question) for answer in row.references]
    data.repairs.update(how for _, how in repaired if how)
    return tuple(answer for answer, _ in repaired)


def _flaw(row: Row, example: Example) -> tuple[Flaw, str] | None:
    if row.fault:
        return Flaw.MALFORMED, row.fault
    if not has_words(example.question) or not has_words(example.context):
        return Flaw.EMPTY, ""
    if example.references is None:
        return Flaw.UNLABELLED, ""
    if example.references and not example.spans:
        return Flaw.NOT_IN_PASSAGE, f'"{example.references[0].text[:60]}"'
    return None
