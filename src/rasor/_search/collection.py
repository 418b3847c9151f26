"""What a question is asked of: some documents, or an index's store. Both give the same answers."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from rasor._document.document import Document
from rasor._document.passages import Passage, cut_passages, joined
from rasor._errors import RasorError, require_count, warn_user
from rasor._reading.answers import Found, Hit
from rasor._reading.candidates import Evidence, all_evidence, evidence_in
from rasor._reading.reader import Reader
from rasor._search import spelling
from rasor._search.across_languages import out_of_reach, unsearched, why_not_found
from rasor._search.asked import Vocabulary
from rasor._search.filters import Where, require_where
from rasor._search.hits import hits
from rasor._search.paths import name_terms, short_names
from rasor._search.retrieval import MARGIN, MOST_PASSAGES, retrieve, weighed_by_name
from rasor._search.store import Entry, Store, passage_terms
from rasor._search.terms import language_for
from rasor._text.words import has_words

_MOST_READ_WHOLE = 16  # passages
_QUESTION_CHARACTERS = 2000
_NEAREST = 3
_SURE = 0.7  # the score of an answer that spares reading the documents in other languages
_DOCUMENTS_FOR_A_LIST, _DOCUMENTS_JUDGED = 50, 5

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    top_k: int = 1
    allow_no_answer: bool = False
    max_answer_words: int | None = None
    passages: int | None = None  # read exactly this many
    min_score: float | None = None
    every_item: bool = False
    where: Where | None = None
    as_typed: bool = False

    def wants_yes_or_no(self, question: str, reader: Reader) -> bool:
        return not self.every_item and reader._judges(question, reader._search(1, self.max_answer_words, False))


class Collection:
    """A little text is read whole. Of more, only the best passages are read."""

    def __init__(self, documents: Iterable[Document] = (), store: Store | None = None) -> None:
        self._documents: list[Document] = []
        self._few: list[list[Passage]] = []  # each document's passages
        self._passages = 0
        documents = iter(documents)
        for document in documents:
            self._documents.append(document)
            self._few.append(list(islice(cut_passages(document), _MOST_READ_WHOLE + 1)))
            self._passages += len(self._few[-1])
            if self._passages > _MOST_READ_WHOLE:
                everything, self._documents, self._few = chain(self._documents, documents), [], []
                store = _in_memory(everything)
        if store:
            self._store, self._passages = store, store.passages

    @property
    def is_blank(self) -> bool:
        return not self._passages

    def has_any(self, where: Where | None) -> bool:
        allowed = self._allowed(where, lambda _: None)
        return allowed is None or bool(allowed.any())

    def as_read(self, question: str, options: Options, warn: Warn) -> str:
        """With its misspelt words mended, unless the caller wants it as typed."""
        if not isinstance(question, str) or not question.strip():
            raise RasorError("the question is empty; give a string with at least one word")
        if options.as_typed or self.is_blank:
            return question
        meant = spelling.corrected(question[:_QUESTION_CHARACTERS], self._vocabulary)
        if meant != question[:_QUESTION_CHARACTERS]:
            warn(f'the spelling was corrected, to "{" ".join(meant.split())}"')
        return meant + question[_QUESTION_CHARACTERS:]

    def find(self, question: str, reader: Reader, options: Options, warn: Warn = warn_user) -> list[Found]:
        search = reader._search(options.top_k, options.max_answer_words, overlap=False, min_score=options.min_score)
        question = self.as_read(question, options, warn)
        allowed = self._allowed(options.where, warn)
        documents = _DOCUMENTS_FOR_A_LIST if options.every_item else search.top_k

        def read(evidence: list[Evidence], warn: Warn) -> list[Found]:
            # A skimmer knows nothing of priors, and would overrule the retriever or a file's name.
            own = search._replace(skims=options.passages is None and not any(each.log_prior for each in evidence))
            if options.every_item:
                return reader._find_all(question, evidence, own, warn)
            if reader._judges(question, search) and options.passages is None and self._passages > _MOST_READ_WHOLE:
                evidence = self._whole_documents(evidence, max(search.top_k, _DOCUMENTS_JUDGED))
            [found] = reader._find([(question, evidence)], own, options.allow_no_answer, warn)
            return found

        asked = _searched(question)
        is_searched = options.passages is None and self._count(allowed) > _MOST_READ_WHOLE
        if not is_searched or not (beyond := out_of_reach(self._store, asked, allowed)).any():
            return read(self._evidence(asked, options.passages, allowed, documents), warn)
        evidence, noted = self._evidence(asked, None, allowed, documents), list[str]()
        if documents == 1 and (found := read(evidence, noted.append)) and found[0].answer.score >= _SURE:
            for message in noted:
                warn(message)
            return found
        elsewhere = set(self._store.document_of[beyond].tolist())
        evidence = [each for each in evidence if each.origin.number not in elsewhere]
        return read(evidence + unsearched(self._store, asked, beyond, warn), warn)

    def search(self, query: str, options: Options, warn: Warn = warn_user) -> list[Hit]:
        most, query = require_count("top_k", options.top_k), self.as_read(query, options, warn)
        allowed = self._allowed(options.where, warn)
        if self.is_blank or (allowed is not None and not allowed.any()):
            return []
        found = hits(self._store, _searched(query), most, allowed)
        if len(found) < most and (beyond := out_of_reach(self._store, _searched(query), allowed)).any():
            warn(f"{why_not_found(self._store, beyond)}; search in their language")
        return found

    def nearest(self, question: str, options: Options) -> list[Hit]:
        """What to show when there is no answer. Whoever gave a single passage has it before them."""
        near = Options(_NEAREST, where=options.where, as_typed=options.as_typed)
        return self.search(question, near, lambda _: None) if self._passages > 1 else []

    def _allowed(self, where: Where | None, warn: Warn) -> np.ndarray | None:
        """For each passage; None allows them all."""
        if where is None or not require_where(where):
            return None
        return self._store.filters.passing(where, warn)[self._store.document_of]

    def _count(self, allowed: np.ndarray | None) -> int:
        return self._passages if allowed is None else int(allowed.sum())

    def _evidence(
        self, question: str, passages: int | None, allowed: np.ndarray | None = None, top_k: int = 1
    ) -> list[Evidence]:
        if self._count(allowed) <= (_MOST_READ_WHOLE if passages is None else require_count("passages", passages)):
            return weighed_by_name(self._everything(allowed), question, lambda: self._store)
        if passages:
            return retrieve(self._store, question, passages, math.inf, allowed)
        return retrieve(self._store, question, max(MOST_PASSAGES, top_k), MARGIN, allowed, top_k)

    def _whole_documents(self, evidence: list[Evidence], most: int) -> list[Evidence]:
        """Those with the best passages. The judge finds its own way in a document, also by other words."""
        firsts: dict[tuple[int, int | None], Evidence] = {}
        for each in sorted(evidence, key=lambda each: -each.log_prior):
            firsts.setdefault(each.document, each)
        return [
            own
            for (number, record), first in islice(firsts.items(), most)
            for part in joined(self._store.passages_of(number))
            if part.record == record
            for own in evidence_in(part, first.origin, first.log_prior)
        ]

    def _everything(self, allowed: np.ndarray | None) -> list[Evidence]:
        if self.is_blank:
            return []
        if self._documents and allowed is None:
            return [each for each in all_evidence(self._documents) if has_words(each.passage.text)]
        store = self._store
        numbers = np.unique(store.document_of if allowed is None else store.document_of[allowed]).tolist()
        parts = ((part, store.origin(each)) for each in numbers for part in joined(store.passages_of(each)))
        return [evidence for part, origin in parts for evidence in evidence_in(part, origin)]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return _FewTerms(self._documents, self._few) if self._documents else self._store

    @cached_property
    def _store(self) -> Store:
        """A few documents get one only when they must be searched."""
        return _in_memory(self._documents)


class _FewTerms:
    """As a store would count them. Making one would slow down every question on a short text."""

    def __init__(self, documents: list[Document], passages: list[list[Passage]]) -> None:
        names, languages = short_names([each.source for each in documents]), list(map(language_for, passages))
        self.languages = ["en", *sorted(set(languages) - {"en"})]
        self._counts = Counter(
            term
            for name, own, language in zip(names, passages, languages, strict=True)
            for passage in own
            for term in {*passage_terms(passage, language), *name_terms(name, language)}
        )

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        return {term: self._counts[term] for term in terms if term in self._counts}


def _searched(question: str) -> str:
    return question.strip()[:_QUESTION_CHARACTERS]


def _in_memory(documents: Iterable[Document]) -> Store:
    return Store.in_memory(map(Entry.of, documents))
