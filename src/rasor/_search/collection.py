"""What a question is asked of: some documents, or an index's store. Both give the same answers."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from rasor._errors import RasorError, require_count, warn_user
from rasor._reading.answers import Found
from rasor._reading.candidates import Evidence, all_evidence
from rasor._reading.reader import Reader
from rasor._search.retrieval import retrieve, weighed_by_name
from rasor._search.store import Entry, Store
from rasor._text.document import Document
from rasor._text.passages import cut_passages, joined
from rasor._text.words import has_words

_MOST_READ_WHOLE = 16  # passages
_QUESTION_CHARACTERS = 2000


@dataclass(frozen=True)
class Options:
    top_k: int = 1
    allow_no_answer: bool = False
    max_answer_words: int | None = None
    passages: int | None = None  # read exactly this many
    min_score: float | None = None
    every_item: bool = False


class Collection:
    """A little text is read whole. Of more, only the best passages are read."""

    def __init__(self, documents: Iterable[Document] = (), store: Store | None = None) -> None:
        self._documents: list[Document] = []
        self._passages = 0
        documents = iter(documents)
        for document in documents:
            self._documents.append(document)
            self._passages += len(list(islice(cut_passages(document), _MOST_READ_WHOLE + 1)))
            if self._passages > _MOST_READ_WHOLE:
                everything, self._documents = chain(self._documents, documents), []
                store = _in_memory(everything)
        if store:
            self._store, self._passages = store, store.passages

    @property
    def is_blank(self) -> bool:
        return not self._passages

    def find(
        self, question: str, reader: Reader, options: Options, warn: Callable[[str], None] = warn_user
    ) -> list[Found]:
        if not isinstance(question, str) or not question.strip():
            raise RasorError("the question is empty; give a string with at least one word")
        search = reader._search(options.top_k, options.max_answer_words, overlap=False, min_score=options.min_score)
        evidence = self._evidence(question.strip()[:_QUESTION_CHARACTERS], options.passages)
        if options.every_item:
            return reader._find_all(question, evidence, search, warn)
        [found] = reader._find([(question, evidence)], search, options.allow_no_answer, warn)
        return found

    def _evidence(self, question: str, passages: int | None) -> list[Evidence]:
        if self._passages <= (_MOST_READ_WHOLE if passages is None else require_count("passages", passages)):
            return weighed_by_name(self._everything(), question)
        return retrieve(self._store, question, passages, math.inf) if passages else retrieve(self._store, question)

    def _everything(self) -> list[Evidence]:
        if self._documents or self.is_blank:
            return [each for each in all_evidence(self._documents) if has_words(each.passage.text)]
        store = self._store
        return [
            Evidence(part, store.origin(number))
            for number in range(store.documents)
            for part in joined(store.passages_of(number))
        ]

    @cached_property
    def _store(self) -> Store:
        """A few documents get one only when the caller asks for fewer passages than they have."""
        return _in_memory(self._documents)


def _in_memory(documents: Iterable[Document]) -> Store:
    return Store.in_memory(map(Entry.of, documents))
