"""A labelled statement on a text, and the window of it that the network is trained on."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rasor._document.document import Document
from rasor._document.passages import whole_parts
from rasor._judging.sentences import sentences_of
from rasor._judging.windows import Text, Window

YES, NO, SILENT = range(3)
Span = tuple[int, int]

_WITHOUT_EVIDENCE = 0.06  # all windows of a long text but one are like this
_MOST_FORCED = 2


class Case(NamedTuple):
    statement: str
    text: Text
    verdict: int
    evidence: tuple[int, ...] = ()  # numbers of sentences; some data sets give none

    def opposite(self, statement: str) -> "Case":
        return self._replace(statement=statement, verdict={YES: NO, NO: YES}.get(self.verdict, SILENT))


class Lesson(NamedTuple):
    window: Window
    verdict: int
    is_evidence: np.ndarray  # for each sentence of the window


def text_of(content: str, tokenizer: Tokenizer) -> Text:
    return Text.of(sentences_of(whole_parts(Document(content))), tokenizer)


def evidence_in(text: Text, spans: Iterable[Span]) -> tuple[int, ...]:
    """The sentences that hold much of a span, or lie mostly in one, but for those that only lead in to others."""
    spans = list(spans)
    found = [
        number
        for number, each in enumerate(text.sentences)
        for start, end in spans
        if 2 * (min(end, each.end) - max(start, each.start)) > min(end - start, each.end - each.start)
    ]
    leads = {lead for number in found for lead in text.sentences[number].leads if len(text.tokens[lead]) < 40}
    return tuple(sorted(set(found) - leads))


def lesson_of(case: Case, statement: list[int], scores: np.ndarray, size: int, chance: Random) -> Lesson:
    """The evidence, among the other sentences that the first stage likes best."""
    ranked, verdict = np.argsort(-scores).tolist(), case.verdict
    wordings = {case.text.sentences[number].words for number in case.evidence}
    others = [number for number in ranked if case.text.sentences[number].words not in wordings]
    forced = [number for number in ranked if number in case.evidence][:_MOST_FORCED]
    if forced and len(others) > 20 and chance.random() < _WITHOUT_EVIDENCE:
        ranked, verdict = others, SILENT
    else:
        size, ranked = max(size, sum(map(len, case.text.with_leads(forced).values()))), forced + ranked
    window = case.text.window(next(case.text.groups(ranked, min(size, 260))), statement)
    is_evidence = [case.text.sentences[number].words in wordings for number in window.numbers]
    return Lesson(window, verdict, np.array(is_evidence))
