"""`rasor ask --per-file`, which is an extraction with a field for each question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rasor._cli.answers import Result
from rasor._document.document import Document
from rasor._document.folders import Skipped
from rasor._errors import warn_user
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field, Settings
from rasor._fields.reading import Reading
from rasor._reading.answers import answers_in
from rasor._reading.candidates import Search
from rasor._reading.decision import views_of
from rasor._reading.queries import Query
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options


def ask_each_file(
    questions: Sequence[str], documents: Iterable[Document | Skipped], reader: Reader, options: Options
) -> Iterator[Result]:
    judged = {each for each in questions if options.wants_yes_or_no(each, reader)}
    fields = [
        Field(each, Settings(each, many=options.every_item), None)
        for each in dict.fromkeys(questions)
        if each not in judged
    ]
    extractor, matched = _WithOptions(fields, reader, options.min_score, options=options), False
    wanted = (each for each in documents if isinstance(each, Skipped) or Collection([each]).has_any(options.where))
    for reading in extractor.readings(wanted if options.where else documents):
        matched = matched or not reading.error
        spans = {of.name: extractor.spans(reading, of, options.allow_no_answer) for of in fields}
        for question in questions:
            if question in judged:
                found = [] if reading.error else Collection([reading.document]).find(question, reader, options)
            else:
                found = (
                    answers_in(reading.queries[question].evidence, spans[question], warn_user)
                    if spans[question]
                    else []
                )
            source, is_judged = reading.document.source, question in judged
            yield Result(question, source, found, skipped=reading.error, is_yes_or_no=is_judged)
    if options.where and not matched:
        warn_user("no document matches --where")


@dataclass(frozen=True)
class _WithOptions(Extractor):
    """Heeds the options that only `ask` has."""

    options: Options = field(kw_only=True)

    def _add_queries(self, reading: Reading) -> None:
        super()._add_queries(reading)
        collection = Collection([reading.document])
        for name, query in reading.queries.items():
            question = collection.as_read(query.question, self.options, warn_user)
            reading.queries[name] = query._replace(question=question)
            if self.options.passages:
                evidence = collection._evidence(question, self.options.passages)
                reading.queries[name] = Query(question, evidence, views_of(evidence))

    def _search(self, of: Field) -> Search:
        search, options = super()._search(of), self.options
        return search._replace(
            top_k=max(search.top_k, options.top_k),
            max_words=options.max_answer_words or search.max_words,
            skims=search.skims and not options.passages,
        )
