"""Filling fields from documents. Each is read, viewed and tokenised once, however many fields there are."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from rasor._document import read
from rasor._document.document import Document
from rasor._document.folders import Skipped, find_files
from rasor._errors import RasorError, first_line, require_probability, warn_user
from rasor._fields.fields import Field, Fields, read_fields
from rasor._fields.records import Filled, Record
from rasor._formats.file import File
from rasor._progress import Progress, track
from rasor._reading.answers import Found, found_in
from rasor._reading.candidates import Search, all_evidence
from rasor._reading.decision import Decision, decide_each, foreign_warning, views_of
from rasor._reading.listing import all_items, for_lists
from rasor._reading.queries import Query
from rasor._reading.reader import Reader
from rasor._text.words import has_words
from rasor._values.document import DocumentValues

Source = str | os.PathLike[str] | Document
Warn = Callable[[str], None]

# A batch is large enough to give each core windows of its own, and small enough that a killed run loses little.
_DOCUMENTS_A_BATCH, _CHARACTERS_A_BATCH = 8, 50_000
_CHARACTERS_WORTH_A_BAR = 2_000_000  # times the number of fields


def extract(
    fields: Fields,
    documents: Source | Iterable[Source],
    reader: Reader | None = None,
    *,
    min_score: float | None = None,
    encoding: str | None = None,
    ocr: bool = False,
) -> Iterator[Record]:
    """A record for each document: lazy, and in order. `documents` holds paths of files and folders, or `Document`s.

    `fields` maps each name to a question, or to a dict with the keys `question`, `type` and `many`. It may also be the
    path of a TOML file of that shape. A document that cannot be read gives a record with its `error`.
    """
    checked, least = read_fields(fields), require_probability("min_score", min_score)
    read.require_settings(encoding, ocr)
    if not isinstance(reader, Reader | None):
        raise RasorError(f"reader is a Reader, not {type(reader).__name__}; get one from Reader.load")
    is_one = isinstance(documents, str) or not isinstance(documents, Iterable)
    sources = _each_source([documents] if is_one else documents)  # type: ignore[arg-type]
    extractor = Extractor(checked, reader or Reader.load(), least, encoding, ocr)
    return track(extractor.records(sources), "documents", None)


def _each_source(given: Iterable[object]) -> Iterator[Document | Path | Skipped]:
    for each in given:
        if isinstance(each, Document):
            yield each
        elif not isinstance(each, str | os.PathLike):
            raise RasorError(f"extract reads paths and documents, not {type(each).__name__}")
        elif os.path.exists(each):  # noqa: PTH110 (Path.exists raises for a name that is too long)
            yield from find_files([Path(each)]) or [Skipped(Path(each), f"the folder {each} holds no files")]
        else:
            name = os.fspath(each)[:300]
            yield Skipped(
                Path(name), f"there is no file or folder {name}; check the path, or give a text as a Document"
            )


def why_unread(error: Exception) -> str:
    """Whatever one odd file does to a library, the other documents still get their rows."""
    if isinstance(error, RasorError):
        return str(error)
    return f"cannot read this document ({type(error).__name__}: {first_line(error)})"


@dataclass
class Reading:
    """A document on its way to a record. It gets a query and the reader's decision for each field, unless it fails."""

    document: Document
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    queries: list[Query] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)


Input = Document | Path | Skipped | Reading


@dataclass(frozen=True)
class Extractor:
    fields: Sequence[Field]
    reader: Reader
    min_score: float | None = None
    encoding: str | None = None
    ocr: bool = False
    warn: Warn | None = warn_user  # None: warnings are only recorded, and no progress is shown

    def records(self, sources: Iterable[Input]) -> Iterator[Record]:
        return map(self._record, self.readings(sources))

    def readings(self, sources: Iterable[Input]) -> Iterator[Reading]:
        batch: list[Reading] = []
        for source in sources:
            batch.append(self._opened(source))
            if len(batch) >= _DOCUMENTS_A_BATCH or _characters(batch) >= _CHARACTERS_A_BATCH:
                yield from self._decided(batch)
                batch = []
        yield from self._decided(batch)

    def found(self, reading: Reading, number: int, allow_no_answer: bool = True) -> list[Found]:
        """The reader's answers for the field with this number."""
        if reading.error:
            return []
        of, query, decision = self.fields[number], reading.queries[number], reading.decisions[number]
        if of.settings.many:
            spans = all_items(self.reader._scorer, query, decision, self._search(of))
        else:
            spans = decision.best(allow_no_answer)
        return [found_in(query.evidence[span.document], span) for span in spans]

    def _opened(self, source: Input) -> Reading:
        if isinstance(source, Skipped):
            return Reading(Document("", str(source.path)), error=source.reason)
        given = Document("", str(source)) if isinstance(source, Path) else source
        reading = given if isinstance(given, Reading) else Reading(given)
        try:
            if isinstance(source, Path):
                content, warn = read.read_content(source, self.encoding), reading.warnings.append
                reading.document = read.extract(File(content, str(source), self.encoding, self.ocr, warn))
            if not reading.error:
                reading.queries = self._queries(reading.document)
        except Exception as error:
            reading.error = why_unread(error)
        return reading

    def _queries(self, document: Document) -> list[Query]:
        evidence = all_evidence([document])
        views = [view._replace(tokens={}) for view in views_of(evidence)]
        values = DocumentValues([each.passage for each in evidence], views)
        return [
            Query(of.settings.question, evidence, views, of.type and values.answering(of.type, of.settings.question))
            for of in self.fields
        ]

    def _search(self, of: Field) -> Search:
        least = self.min_score if of.settings.min_score is None else of.settings.min_score
        search = self.reader._search(1, None, False, least)
        return for_lists(search) if of.settings.many else search

    def _decided(self, batch: list[Reading]) -> Iterator[Reading]:
        with ExitStack() as stack:
            reader = self.reader
            if self.warn and _characters(batch) * len(self.fields) > _CHARACTERS_WORTH_A_BAR:
                reader = reader._reporting_to(stack.enter_context(Progress("windows read", None)).advance)
            # Lists are searched for in another way than single answers, so each kind goes through the model together.
            kinds = {of.settings.many: of for of in self.fields}
            decisions = {many: self._decisions(batch, reader, like) for many, like in kinds.items()}
            for reading in batch:
                reading.decisions = [next(decisions[of.settings.many]) for of in self.fields[: len(reading.queries)]]
                self._add_warnings(reading)
                yield reading

    def _decisions(self, batch: list[Reading], reader: Reader, like: Field) -> Iterator[Decision]:
        config = reader._scorer.config
        asked = (
            (query.question, query.views if query.may_have_answer else (), query.decision(config, self._search(of)))
            for reading in batch
            for query, of in zip(reading.queries, self.fields, strict=False)
            if of.settings.many == like.settings.many
        )
        return decide_each(reader._scorer, asked, self._search(like), None)

    def _add_warnings(self, reading: Reading) -> None:
        name = reading.document.source or "a document"
        first_read = next((each for each in reading.decisions if each.windows), None)
        if first_read and (language := first_read.unread_language):
            reading.warnings.append(f"{name}: {foreign_warning(language)}")
        if not reading.error and not has_words(reading.document.text):
            reading.warnings.append(f"{name} has no text")
        if self.warn:
            for message in reading.warnings:
                self.warn(message)

    def _record(self, reading: Reading) -> Record:
        answers: dict[str, Filled] = {}
        for number, of in enumerate(self.fields):
            found = [each.answer for each in self.found(reading, number)]
            answers[of.name] = found if of.settings.many else next(iter(found), None)
        return Record(
            _answers=answers,
            source=reading.document.source,
            id=reading.document.id,
            metadata=reading.document.metadata,
            error=reading.error,
            warnings=tuple(reading.warnings),
        )


def _characters(batch: list[Reading]) -> int:
    return sum(len(reading.document.text) for reading in batch)
