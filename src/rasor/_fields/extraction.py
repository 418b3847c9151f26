"""Filling fields from documents. Each is read, viewed and tokenised once, however many fields there are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rasor._document import read
from rasor._document.document import Document
from rasor._document.folders import Skipped
from rasor._errors import warn_user
from rasor._fields.adding import Unchecked, added_up, amounts_among, with_labels
from rasor._fields.copying import checked_answer
from rasor._fields.doubts import Grounds, doubt
from rasor._fields.e_invoices import has_its_xml, with_its_xml
from rasor._fields.fields import Field, equations_of
from rasor._fields.judged import decided, verdicts_on
from rasor._fields.learning.learned import Learned
from rasor._fields.learning.rankings import Ranking
from rasor._fields.learning.study import PROPOSALS, Opinion, Study
from rasor._fields.lessons import Cells, Lessons
from rasor._fields.opening import in_parts, whole, why_unread
from rasor._fields.reading import Input, Reading, identity
from rasor._fields.records import Filled, Record, Row
from rasor._fields.rows.checked import checked_rows
from rasor._fields.rows.filling import doubtful_rows, rows_in
from rasor._fields.rows.matching import RowLesson
from rasor._fields.sums.equations import Equation
from rasor._fields.verdicts import Recalled, Verdict, Verdicts
from rasor._formats.file import File
from rasor._progress import Progress
from rasor._reading.answers import Answer
from rasor._reading.candidates import Search, all_evidence
from rasor._reading.decision import Decision, decide_each, foreign_warning, views_of
from rasor._reading.listing import all_items, for_lists
from rasor._reading.queries import Query
from rasor._reading.reader import Reader
from rasor._reading.softmax import Span
from rasor._reading.yes_no import language_unread_by_judge
from rasor._text.words import has_words
from rasor._values.document import DocumentValues

Warn = Callable[[str], None]

# A batch is large enough to give each core windows of its own, and small enough that a killed run loses little.
_DOCUMENTS_A_BATCH, _CHARACTERS_A_BATCH = 8, 50_000
_CHARACTERS_WORTH_A_BAR = 2_000_000  # times the number of fields


class Finished(NamedTuple):
    """A file's rows, and what they rest on."""

    records: list[Record]
    verdicts: Verdicts

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(message for record in self.records for message in record.warnings))


@dataclass(frozen=True)
class Extractor:
    fields: Sequence[Field]
    reader: Reader
    min_score: float | None = None
    encoding: str | None = None
    ocr: bool = False
    warn: Warn | None = warn_user  # None: warnings are only recorded, and no progress is shown
    lessons: Lessons = Lessons()  # noqa: RUF009 (it is frozen)
    split: bool = False

    def records(self, sources: Iterable[Input]) -> Iterator[Record]:
        return map(self._record, self.readings(sources))

    def finished(self, sources: Iterable[Input]) -> Iterator[Finished]:
        """One for each source."""
        records: list[Record] = []
        verdicts: dict[tuple[range | None, str], Verdict] = {}
        for reading in self.readings(sources):
            records.append(self._record(reading))
            verdicts |= self.verdicts(reading)
            if reading.is_last:
                yield Finished(records, verdicts)
                records, verdicts = [], {}

    def verdicts(self, reading: Reading) -> dict[tuple[range | None, str], Verdict]:
        decided = (of for of in self.fields if of.name in reading.decisions)
        return {(reading.pages, of.asked): reading.decisions[of.name] for of in decided}

    def readings(self, sources: Iterable[Input]) -> Iterator[Reading]:
        return self.asked(reading for source in sources for reading in self.opened(source))

    def opened(self, source: Input) -> Iterator[Reading]:
        if isinstance(source, Skipped):
            yield Reading(Document("", str(source.path)), error=source.reason, path=source.path)
        elif isinstance(source, Recalled):
            for reading in self.opened(source.path):
                known = {of.name: source.verdicts.get((reading.pages, of.asked)) for of in self.fields}
                reading.decisions = {name: verdict for name, verdict in known.items() if verdict}
                yield reading
        elif not isinstance(source, Path):
            yield source if isinstance(source, Reading) else Reading(source)
        else:
            try:
                file = File(read.read_content(source, self.encoding), str(source), self.encoding, self.ocr)
                if self.split:
                    yield from in_parts(file, source, self.lessons.parts.get(identity(source), ()))
                else:
                    yield replace(whole(file), path=source)
            except Exception as error:
                yield Reading(Document("", str(source)), error=why_unread(error), path=source)

    def asked(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        batch: list[Reading] = []
        for reading in readings:
            try:
                if not reading.error:
                    self._add_queries(reading)
                    if self.lessons.learned:
                        self._settle(reading, self.lessons.learned)
            except Exception as error:
                reading.error, reading.queries = why_unread(error), {}
            batch.append(reading)
            if len(batch) >= _DOCUMENTS_A_BATCH or _characters(batch) >= _CHARACTERS_A_BATCH:
                yield from self._decided(batch)
                batch = []
        yield from self._decided(batch)

    def spans(self, reading: Reading, of: Field, allow_no_answer: bool = True) -> list[Span]:
        """The reader's own answers: every item of a list, or else the best first."""
        if reading.error:
            return []
        if of.judged_kind:
            precedents, least = self.lessons.precedents.get(of.name), self._search(of).min_score
            verdict, widens = self.judged(reading, of), bool(precedents and precedents.widens)
            return decided(reading, of, verdict, least if allow_no_answer else 0.0, widens)
        spans, search = reading.decisions[of.name].best(allow_no_answer), self._search(of)
        if of.settings.many:
            return spans
        return [span for span in spans[: search.top_k] if span.probability >= (search.min_score or 0)]

    def judged(self, reading: Reading, of: Field) -> Verdict:
        """On every possible answer of a judged field, with what the examples have taught."""
        precedents = self.lessons.precedents.get(of.name)
        return precedents.applied(reading, of) if precedents else reading.decisions[of.name]

    def study(self, reading: Reading) -> Study:
        """Of the taught fields that are not settled yet, with what the reader has said of them."""
        fields = [of for of in self.fields if of.name in self.lessons.ranked and of.name not in reading.settled]
        opinions = {of.name: self._opinion(reading, of) for of in fields if of.name in reading.decisions}
        types, questions = {of.name: of.type for of in fields}, {of.name: of.settings.question for of in fields}
        return Study(reading.document, reading.values, types, opinions, questions)

    def _opinion(self, reading: Reading, of: Field) -> Opinion:
        """What a run without examples makes of the field, which is what examples have to beat."""
        opinion = Opinion.of(reading.decisions[of.name])
        return with_labels(reading, of, opinion) if of in self._amounts else opinion

    def _settle(self, reading: Reading, learned: Learned) -> None:
        """The model takes most of a run's time, so it is asked only what the examples leave in doubt."""
        study = self.study(reading)
        reading.sketch = study.sketch
        if not has_its_xml(reading):
            sure = {name: learned.without_reader(name, study) for name in learned.fields}
            reading.settled = {name: ranking for name, ranking in sure.items() if ranking}

    def _rankings(self, reading: Reading, learned: Learned) -> dict[str, Ranking]:
        rankings = dict(reading.settled)
        if unsettled := [name for name in learned.fields if name not in rankings]:
            study = self.study(reading)
            rankings |= {name: learned.with_reader(name, study) for name in unsettled}
        return rankings

    @cached_property
    def _equations(self) -> list[Equation]:
        return equations_of(self.fields)

    @cached_property
    def _amounts(self) -> list[Field]:
        return amounts_among(self.fields, self._equations)

    def _add_queries(self, reading: Reading) -> None:
        reading.evidence = all_evidence([reading.document])
        views = [view._replace(tokens={}) for view in views_of(reading.evidence)]
        reading.values = DocumentValues([each.passage for each in reading.evidence], views)
        for of in (of for of in self.fields if not of.columns):
            mentions = of.type and reading.values.answering(of.type, of.settings.question)
            reading.queries[of.name] = Query(of.settings.question, reading.evidence, views, mentions)

    def _search(self, of: Field) -> Search:
        least = self.min_score if of.settings.min_score is None else of.settings.min_score
        search = self.reader._search(1, None, False, least)
        return for_lists(search) if of.is_read_as_a_list else search

    def _decided(self, batch: list[Reading]) -> Iterator[Reading]:
        with ExitStack() as stack:
            reader = self.reader
            if self.warn and _characters(batch) * len(self.fields) > _CHARACTERS_WORTH_A_BAR:
                reader = reader._reporting_to(stack.enter_context(Progress("windows read", None)).advance)
            # Lists are searched for in another way than single answers, so each kind goes through the model together.
            kinds = {of.is_read_as_a_list: of for of in self.fields}
            decisions = {many: self._decisions(batch, reader, like) for many, like in kinds.items()}
            for reading in batch:
                fields = [of for of in self.fields if reading.is_undecided(of.name)]
                own = {
                    of.name: self._verdict(reading, of, next(decisions[of.is_read_as_a_list]))
                    for of in fields
                    if of.asks_the_reader
                }
                if judged := [of for of in fields if of.judged_kind]:
                    own |= verdicts_on(reading, judged, own, self.reader._judge)
                reading.decisions |= own
                self._add_warnings(reading)
                yield reading

    def _verdict(self, reading: Reading, of: Field, decision: Decision) -> Verdict:
        if not of.is_read_as_a_list:
            return Verdict.of(decision)
        return Verdict(tuple(all_items(self.reader._scorer, reading.queries[of.name], decision, self._search(of))))

    def _decisions(self, batch: list[Reading], reader: Reader, like: Field) -> Iterator[Decision]:
        def undecided(query: Query, of: Field) -> Decision:
            search = self._search(of)
            wanted = search if of.is_read_as_a_list else search._replace(top_k=max(search.top_k, PROPOSALS))
            return query.decision(reader._scorer.config, wanted)

        asked = (
            (query.question, query.views_to_read, undecided(query, of))
            for reading in batch
            for of in self.fields
            if of.is_read_as_a_list == like.is_read_as_a_list and (query := reading.queries.get(of.name))
            if reading.is_undecided(of.name) and of.asks_the_reader
        )
        return decide_each(reader._scorer, asked, self._search(like), None)

    def _unread_language(self, reading: Reading) -> str | None:
        return self.reader._scorer.config.unread_language(reading.document.text)

    def _add_warnings(self, reading: Reading) -> None:
        name = reading.document.source or "a document"
        if not reading.error and not has_words(reading.document.text):
            reading.warnings.append(f"{name} has no text")
        elif reading.queries and not self.lessons.ranked and (language := self._unread_language(reading)):
            reading.warnings.append(f"{name}: {foreign_warning(language)}")
        if self.warn:
            for message in reading.warnings:
                self.warn(message)

    def _record(self, reading: Reading) -> Record:
        learned, checked = self.lessons.learned, self.lessons.checked_in(reading)
        rankings, outlook = {}, None
        if learned and not reading.error:
            rankings = self._rankings(reading, learned)
            outlook = None if checked else learned.outlook(reading.sketch, rankings)
        rows = {of.name: self._rows(reading, of, checked) for of in self.fields if of.columns}
        found = {}
        for of in (of for of in self.fields if not of.columns):
            ranking = rankings.get(of.name)
            if of.name in checked:
                likely = ranking.spans if ranking else self.spans(reading, of)
                found[of.name] = [checked_answer(reading, of, typed, likely) for typed in checked[of.name]]
            else:
                found[of.name] = self._answers(reading, of, ranking)
        if self._amounts and not reading.error:
            summed = [of for of in self._amounts if of.name not in checked]
            unchecked = [self._unchecked(reading, of, rankings.get(of.name)) for of in summed]
            # A threshold was proved for the scores that the fields have on their own.
            found |= added_up(self._equations, reading, found | rows, unchecked, self.lessons.max_error is None)
        answers: dict[str, Filled] = {}
        check = {}
        for of in self.fields:
            if of.columns:
                answers[of.name], check[of.name] = rows[of.name], self._doubt_of_rows(reading, of, rows[of.name])
                continue
            own, grounds = found[of.name], Grounds()
            if of.name not in checked:
                own, grounds = with_its_xml(reading, of, own, self._grounds(reading, of, rankings.get(of.name)))
            check[of.name] = doubt(own, grounds) if of.name in checked or not reading.error else ""
            answers[of.name] = own if of.settings.many else next(iter(own), None)
        return Record(
            _answers=answers,
            source=reading.document.source,
            pages=reading.pages,
            id=reading.document.id,
            metadata=reading.document.metadata,
            error=reading.error,
            warnings=tuple(reading.warnings),
            check={name: reason for name, reason in check.items() if reason},
            checked=tuple(checked),
            _outlook=outlook,
        )

    def _rows(self, reading: Reading, of: Field, checked: Cells) -> list[Row]:
        lesson = self.lessons.rows.get(of.name, RowLesson())
        if of.name in checked:
            return checked_rows(reading, of, checked[of.name], lesson)
        return [] if reading.error else rows_in(reading, of, lesson, self.min_score)

    def _doubt_of_rows(self, reading: Reading, of: Field, rows: list[Row]) -> str:
        if reading.error or of.name in self.lessons.checked_in(reading):
            return doubtful_rows(rows, Grounds())
        grounds = self._grounds(reading, of, None)._replace(unread_language=None)
        return doubtful_rows(rows, grounds) if rows else "no rows were found"

    def _answers(self, reading: Reading, of: Field, ranking: Ranking | None) -> list[Answer]:
        if ranking is None:
            spans = self.spans(reading, of)
            return list(map(reading.answer, spans if of.settings.many else spans[:1]))
        is_wanted = ranking.answer and ranking.answer.probability >= (self._search(of).min_score or 0)
        return [reading.answer(ranking.answer)] if ranking.answer and is_wanted else []

    def _unchecked(self, reading: Reading, of: Field, ranking: Ranking | None) -> Unchecked:
        spans = ranking.spans if ranking else Opinion.of(reading.decisions[of.name]).spans
        is_taught = ranking is not None and (ranking.taught or self.lessons.max_error is not None)
        return Unchecked(of, spans, is_taught, self._search(of).min_score or 0.0)

    def _grounds(self, reading: Reading, of: Field, ranking: Ranking | None) -> Grounds:
        threshold = self.lessons.threshold(of, is_measured=ranking is None or ranking.is_measured)
        grounds = Grounds(reading.document, threshold, holds_several=reading.holds_several)
        if of.judged_kind and not reading.error:
            grounds = grounds._replace(absent=self.judged(reading, of).no_answer_probability)
        if not of.asks_the_reader:
            return grounds._replace(unread_language=language_unread_by_judge(reading.document.text))
        if ranking and ranking.taught:
            return grounds._replace(absent=ranking.absent)
        if of.is_one_span and not reading.error:
            best = [] if of.type else self.spans(reading, of)[:1]
            is_partial = any(reading.cuts_a_value(of.name, span) for span in best)
            grounds = grounds._replace(absent=reading.decisions[of.name].no_answer_probability, is_partial=is_partial)
        return grounds._replace(unread_language=self._unread_language(reading))


def _characters(batch: list[Reading]) -> int:
    return sum(len(reading.document.text) for reading in batch)
