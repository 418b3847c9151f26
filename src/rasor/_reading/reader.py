"""The public way to ask questions."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Self

from rasor._document.document import Document
from rasor._errors import RasorError, require_count, require_probability, warn_user
from rasor._judging.judge import Judge
from rasor._reading.answers import Answer, Found, answers_in
from rasor._reading.candidates import Evidence, Search, all_evidence
from rasor._reading.decision import decide, decide_each, views_of
from rasor._reading.listing import all_items, for_lists
from rasor._reading.locate import READERS, AnyScorer, load_scorer
from rasor._reading.queries import Query
from rasor._reading.yes_no import judged, open_judge, yes_or_no
from rasor._text.words import has_words

Context = str | Document | Sequence[str | Document]


class Reader:
    """Finds the spans of a text that answer a question. Get one from `Reader.load`; threads may share it."""

    def __init__(self, _scorer: AnyScorer, _how_loaded: tuple[Any, ...]) -> None:
        self._scorer, self._how_loaded = _scorer, _how_loaded

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        int8: bool = False,
        threads: int | None = None,
        read_all: bool = False,
    ) -> Self:
        """Open the default model, "accurate", a bundled one by name, a model folder, or a Hugging Face "owner/name".

        The default is "fast" or "languages", by the language of each text.
        `int8` quantises a model that is not yet quantised. `threads` limits the cores that it uses. `read_all` reads
        every window of a long text, where the model would skim it and read the promising ones.
        """
        if threads is not None:
            require_count("threads", threads)
        scorer = load_scorer(model, int8, threads, read_all=read_all)
        return cls(scorer, (READERS.portable(model), int8, threads, read_all))

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, self._how_loaded

    def answer(
        self,
        question: str,
        context: Context,
        *,
        top_k: int = 1,
        allow_no_answer: bool = False,
        max_answer_words: int | None = None,
        overlap: bool = False,
        min_score: float | None = None,
    ) -> list[Answer]:
        """Up to `top_k` answers, best first, from a text, a document or a list of them.

        With `allow_no_answer`, the list is empty if the best score is under the model's threshold. `min_score` is a
        threshold of your own, which every answer must reach. With neither, the list is empty only for blank text.
        Answers do not overlap unless `overlap` asks for the raw ranking.

        A yes-or-no question gets its evidence, with True or False as the `value`. If the text does not say, the list
        is empty as above, or else has the nearest sentence, with no value.
        """
        search = self._search(top_k, max_answer_words, overlap, min_score)
        [found] = self._find([_evidence_for((question, context))], search, allow_no_answer)
        return [each.answer for each in found]

    def answer_many(
        self,
        pairs: Iterable[tuple[str, Context]],
        *,
        top_k: int = 1,
        allow_no_answer: bool = False,
        max_answer_words: int | None = None,
        overlap: bool = False,
        min_score: float | None = None,
    ) -> Iterator[list[Answer]]:
        """`answer` for each (question, context): lazy, batched, and in input order."""
        search = self._search(top_k, max_answer_words, overlap, min_score)
        rows = self._find(_each_row(pairs), search, allow_no_answer)
        return ([each.answer for each in found] for found in rows)

    def answer_all(
        self, question: str, context: Context, *, max_answer_words: int | None = None, min_score: float | None = None
    ) -> list[Answer]:
        """Every item of a list answer, in text order. The list is empty if the text has no answer.

        Each item is scored with the other items hidden, so the scores may add up to more than 1.
        """
        search = self._search(1, max_answer_words, False, min_score)
        return [each.answer for each in self._find_all(*_evidence_for((question, context)), search)]

    def _find_all(
        self, question: str, evidence: list[Evidence], search: Search, warn: Callable[[str], None] = warn_user
    ) -> list[Found]:
        query, search = Query(question, evidence, views_of(evidence)), for_lists(search)._replace(records_apart=True)
        asked = question, query.views, query.decision(self._scorer.config, search)
        [decision] = decide_each(self._scorer, [asked], search, warn)
        return answers_in(evidence, all_items(self._scorer, query, decision, search), warn)

    @property
    def _judge(self) -> Judge:
        return open_judge(self._how_loaded[2])

    def _reporting_to(self, on_windows_read: Callable[[int], None]) -> Self:
        first = replace(self._scorer.first, on_windows_read=on_windows_read)
        return type(self)(self._scorer.with_first(first), self._how_loaded)

    def _search(
        self, top_k: int, max_answer_words: int | None, overlap: bool, min_score: float | None = None
    ) -> Search:
        words = self._scorer.config.max_answer_words if max_answer_words is None else max_answer_words
        counts = require_count("top_k", top_k), require_count("max_answer_words", words)
        return Search(*counts, overlap, min_score=require_probability("min_score", min_score))

    def _find(
        self,
        asked: Iterable[tuple[str, list[Evidence]]],
        search: Search,
        allow_no_answer: bool,
        warn: Callable[[str], None] = warn_user,
    ) -> Iterator[list[Found]]:
        for is_judged, run in groupby(asked, lambda pair: self._judges(pair[0], search)):
            if is_judged:
                yield from (judged(self._judge, *pair, search, allow_no_answer, warn) for pair in run)
                continue
            for decision in decide(self._scorer, run, search._replace(records_apart=True), warn):
                yield answers_in(decision.texts, decision.best(allow_no_answer), warn)

    def _judges(self, question: str, search: Search) -> bool:
        """Whoever sets the length of spans, or wants their raw ranking, gets spans."""
        wants_spans = search.overlap or search.max_words != self._scorer.config.max_answer_words
        return not wants_spans and yes_or_no(question) is not None


def _load_again(
    model: str | os.PathLike[str] | None, int8: bool, threads: int | None, read_all: bool = False
) -> Reader:
    """Stored pickles name this function and its module."""
    return Reader.load(model, int8=int8, threads=threads, read_all=read_all)


def _each_row(pairs: Iterable[tuple[str, Context]]) -> Iterator[tuple[str, list[Evidence]]]:
    for row, pair in enumerate(pairs):
        try:
            asked = _evidence_for(pair)
        except RasorError as error:
            raise RasorError(f"row {row} (counted from 0): {error}") from None
        yield asked


def _evidence_for(pair: tuple[str, Context]) -> tuple[str, list[Evidence]]:
    if not isinstance(pair, tuple | list) or len(pair) != 2 or not isinstance(pair[0], str):
        raise RasorError("give the question as a string, followed by its context")
    question, context = pair
    if not has_words(question):
        raise RasorError("the question is empty; give at least one word")
    return question, all_evidence(map(_as_document, context if isinstance(context, list | tuple) else [context]))


def _as_document(context: object) -> Document:
    if not isinstance(context, str | Document):
        cure = "; open a file with read_document" if isinstance(context, os.PathLike) else ""
        raise RasorError(f"a context is a string, a document or a list of them, not {type(context).__name__}{cure}")
    return Document(context) if isinstance(context, str) else context
