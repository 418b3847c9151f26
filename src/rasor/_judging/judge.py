"""Yes, no or "not stated", by one softmax over every pair of a sentence and a verdict, and silence."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from rasor._document.document import Document
from rasor._document.passages import Passage, whole_parts
from rasor._judging.english import is_english
from rasor._judging.folder import BUNDLED, Calibration, JudgeConfig, JudgeFolder
from rasor._judging.judgements import Choice, Evidence, Judgement, category_statement
from rasor._judging.sentences import sentences_of
from rasor._judging.shortlist import Shortlist
from rasor._judging.windows import Text, Window, statement_tokens
from rasor._runtime.network import Network, NetworkOutput

Readable = Document | Sequence[Passage]

_TITLE_TOKENS, _OPENING_TOKENS = 16, 70  # a text's start says what it is, in words that no statement need share
_ENOUGH = 0.92  # no more is read once the first stage gives what was read this probability
_TRUST_IN_FOREIGN = 0.25  # the rest is spread evenly, so that nothing scores over a half


class Reading(NamedTuple):
    """The network's findings on one statement, before calibration."""

    numbers: list[int]  # of the sentences that it read
    log_odds: np.ndarray  # [sentences, 2]: of yes and of no in the sentence's window, against "not stated"
    log_shares: np.ndarray  # [sentences]: of being the evidence within that window
    log_priors: np.ndarray  # [sentences]: the first stage's log-odds of that window against the first one

    def verdict_scores(self, calibration: Calibration) -> np.ndarray:
        """`[sentences, 2]`, on a scale where "not stated" scores 0."""
        return calibration.applied(self.log_odds, self.log_priors[:, None]) + self.log_shares[:, None]

    def category_scores(self, calibration: Calibration) -> np.ndarray:
        """`[sentences]`: of yes, on a scale where the other two together score 0."""
        yes, no = self.log_odds.T
        return calibration.applied(yes - np.logaddexp(no, 0), self.log_priors) + self.log_shares


@dataclass(frozen=True)
class Judge:
    """It reads English. On a text or a statement in another language, it is never sure."""

    config: JudgeConfig
    tokenizer: Tokenizer
    shortlist: Shortlist
    network: Network

    @classmethod
    def open(cls, model: str | os.PathLike[str] | None = None, threads: int | None = None) -> Self:
        folder = JudgeFolder.open(BUNDLED if model is None else Path(model))
        return cls(folder.config, folder.tokenizer, folder.shortlist(), folder.network(threads))

    def judge(self, statements: Sequence[str], document: Readable) -> list[Judgement]:
        """Each may be a statement, a question, or a label such as "Pets allowed"."""
        text = self._text_of(document)
        if not text.sentences:
            return [Judgement() for _ in statements]
        readings = zip(statements, self.read(statements, text), strict=True)
        return [self._judgement(reading, text, self._trust(statement, text)) for statement, reading in readings]

    def choose(self, question: str, categories: Mapping[str, str | None], document: Readable) -> Choice:
        """`categories` maps each name to its description, if it has one."""
        text = self._text_of(document)
        if not text.sentences or not categories:
            return Choice({}, {})
        readings = self.read_categories(question, categories, text)
        scores = [reading.category_scores(self.config.categories) for reading in readings]
        totals = np.array([np.logaddexp.reduce(each) for each in scores])
        *shares, none = _softmax_with_silence(totals, self._trust(question, text))
        evidence = {}
        for name, reading, own, total, share in zip(categories, readings, scores, totals, shares, strict=True):
            best = text.sentences[reading.numbers[own.argmax()]]
            evidence[name] = Evidence(best.start, best.end, share * float(np.exp(own.max() - total)), 0.0)
        return Choice(dict(zip(categories, shares, strict=True)), evidence, none)

    def read(self, statements: Sequence[str], text: Text) -> list[Reading]:
        return self._read(statements, text, _TITLE_TOKENS, self.config.windows)

    def read_categories(self, question: str, categories: Mapping[str, str | None], text: Text) -> list[Reading]:
        statements = [category_statement(question, *category) for category in categories.items()]
        return self._read(statements, text, _OPENING_TOKENS, windows=1)

    def _text_of(self, document: Readable) -> Text:
        passages = whole_parts(document) if isinstance(document, Document) else document
        return Text.of(sentences_of(passages), self.tokenizer)

    def _trust(self, statement: str, text: Text) -> float:
        is_known = is_english(text.words, self.tokenizer) and is_english(statement, self.tokenizer)
        return 1.0 if is_known else _TRUST_IN_FOREIGN

    def _read(self, statements: Sequence[str], text: Text, opening: int, windows: int) -> list[Reading]:
        """The text's `opening` tokens are always read."""
        indexed = self.shortlist.index(text)
        topics, plans, by_statement = self.shortlist.topics(indexed), [], []
        for statement in statements:
            scores = self.shortlist.scores(statement_tokens(self.tokenizer, statement.lower()), indexed, topics)
            plans.append(dict(islice(self._groups(scores, text, opening), windows)))
            by_statement.append(
                [text.window(group, statement_tokens(self.tokenizer, statement)) for group in plans[-1]]
            )
        batches = [window.inputs for own in by_statement for window in own]
        outputs = iter(self.network.run_all(batches))
        return [
            _reading(own, plan.values(), islice(outputs, len(own)))
            for own, plan in zip(by_statement, plans, strict=True)
        ]

    def _groups(self, scores: np.ndarray, text: Text, opening: int) -> Iterator[tuple[tuple[int, ...], float]]:
        """The sentences of each window that is worth reading, and its log-probability."""
        covered = 0.0
        best, *rest = np.argsort(-scores, kind="stable").tolist()
        first = [number for number, end in enumerate(accumulate(map(len, text.tokens[:opening]))) if end <= opening]
        for group in text.groups([best, *first, *rest], self.config.window_tokens):
            yield tuple(group), (log_prior := float(np.logaddexp.reduce(scores[group])))
            if (covered := covered + np.exp(log_prior)) >= _ENOUGH:
                return

    def _judgement(self, reading: Reading, text: Text, trust: float) -> Judgement:
        scores = reading.verdict_scores(self.config.verdicts)
        totals = np.logaddexp.reduce(scores, axis=0)
        *verdicts, not_stated = _softmax_with_silence(totals, trust)
        shares = zip(reading.numbers, (np.exp(scores - totals) * verdicts).tolist(), strict=True)
        evidence = (Evidence(text.sentences[number].start, text.sentences[number].end, *own) for number, own in shares)
        return Judgement(tuple(sorted(evidence, key=lambda each: -each.yes - each.no)), not_stated)


def _reading(windows: Iterable[Window], log_priors: Iterable[float], outputs: Iterable[NetworkOutput]) -> Reading:
    numbers, rows = [], []
    for window, log_prior, ([verdicts], [by_token]) in zip(windows, log_priors, outputs, strict=True):
        scores = (window.shares @ by_token).astype(float)
        numbers += window.numbers
        rows += [[*(verdicts[:2] - verdicts[2]), share, log_prior] for share in scores - np.logaddexp.reduce(scores)]
    table = np.array(rows)
    return Reading(numbers, table[:, :2], table[:, 2], table[:, 3] - table[0, 3])


def _softmax_with_silence(scores: np.ndarray, trust: float) -> list[float]:
    """The last is the probability that the text does not say."""
    scores = np.append(scores, 0.0)
    return (trust * np.exp(scores - np.logaddexp.reduce(scores)) + (1 - trust) / len(scores)).tolist()
