"""Yes, no or "not stated", by one softmax over every pair of a sentence and a verdict, and silence."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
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
from rasor._runtime.network import Network

Readable = Document | Sequence[Passage]

_TITLE_TOKENS, _OPENING_TOKENS = 16, 70  # a text's start says what it is, in words that no statement need share
_TRUST_IN_FOREIGN = 0.25  # the rest is spread evenly, so that nothing scores over a half


class Reading(NamedTuple):
    """The network's findings on one statement, before calibration."""

    numbers: list[int]  # of the sentences that it read
    log_odds: np.ndarray  # [sentences, 2]: of yes and of no in the sentence's window, against "not stated"
    log_shares: np.ndarray  # [sentences]: of being the evidence within that window
    windows: int

    def verdict_scores(self, calibration: Calibration) -> np.ndarray:
        """`[sentences, 2]`, on a scale where "not stated" scores 0."""
        return calibration.applied(self.log_odds, self.windows) + self.log_shares[:, None]

    def category_scores(self, calibration: Calibration) -> np.ndarray:
        """`[sentences]`: of yes, on a scale where the other two together score 0."""
        yes, no = self.log_odds.T
        return calibration.applied(yes - np.logaddexp(no, 0), self.windows) + self.log_shares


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

    def judge_spans(self, statement: str, document: Readable, spans: Sequence[tuple[int, int]]) -> list[Judgement]:
        """Each stretch of the document is judged as if there were no more to it than that and its lead-ins."""
        text = self._text_of(document)
        [ranked] = self._ranked([statement], text)
        within = [
            [number for number in ranked if text.sentences[number].start < end and start < text.sentences[number].end]
            for start, end in spans
        ]
        readings = iter(self._read([(statement, numbers) for numbers in within if numbers], text, windows=1))
        trust = self._trust(statement, text)
        return [self._judgement(next(readings), text, trust) if numbers else Judgement() for numbers in within]

    def rank(self, statement: str, document: Readable) -> list[tuple[int, int, float]]:
        """The first stage alone: each sentence's start, end and log-probability of being the evidence, best first."""
        text = self._text_of(document)
        [scores] = self._first_scores([statement], text)
        shares = zip(text.sentences, (scores - np.logaddexp.reduce(scores)).tolist(), strict=True)
        return sorted(((each.start, each.end, share) for each, share in shares), key=lambda each: -each[2])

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
        ranked = self._ranked(statements, text, _TITLE_TOKENS)
        return self._read(list(zip(statements, ranked, strict=True)), text, self.config.windows)

    def read_categories(self, question: str, categories: Mapping[str, str | None], text: Text) -> list[Reading]:
        statements = [category_statement(question, *category) for category in categories.items()]
        ranked = self._ranked(statements, text, _OPENING_TOKENS)
        return self._read(list(zip(statements, ranked, strict=True)), text, windows=1)

    def _text_of(self, document: Readable) -> Text:
        passages = whole_parts(document) if isinstance(document, Document) else document
        return Text.of(sentences_of(passages), self.tokenizer)

    def _trust(self, statement: str, text: Text) -> float:
        is_known = is_english(text.words, self.tokenizer) and is_english(statement, self.tokenizer)
        return 1.0 if is_known else _TRUST_IN_FOREIGN

    def _first_scores(self, statements: Sequence[str], text: Text) -> list[np.ndarray]:
        if not text.sentences:
            return [np.empty(0) for _ in statements]
        indexed = self.shortlist.index(text)
        topics = self.shortlist.topics(indexed)
        return [self.shortlist.scores(statement_tokens(self.tokenizer, each), indexed, topics) for each in statements]

    def _ranked(self, statements: Sequence[str], text: Text, opening_tokens: int = 0) -> list[list[int]]:
        ends = accumulate(map(len, text.tokens[:opening_tokens]))
        opening = [number for number, end in enumerate(ends) if end <= opening_tokens]
        orders = (np.argsort(-scores, kind="stable").tolist() for scores in self._first_scores(statements, text))
        return [order[:1] + opening + order[1:] for order in orders]

    def _read(self, asked: Sequence[tuple[str, list[int]]], text: Text, windows: int) -> list[Reading]:
        """Each statement comes with the sentences to read for it, best first."""
        by_statement = []
        for statement, ranked in asked:
            tokens = statement_tokens(self.tokenizer, statement)
            groups = islice(text.groups(ranked, self.config.window_tokens), windows)
            by_statement.append([text.window(group, tokens) for group in groups])
        batches = [partial(dict, token_ids=window.token_ids[None]) for own in by_statement for window in own]
        outputs = iter(self.network.run_all(batches))
        return [_reading(own, list(islice(outputs, len(own)))) for own in by_statement]

    def _judgement(self, reading: Reading, text: Text, trust: float) -> Judgement:
        scores = reading.verdict_scores(self.config.verdicts)
        totals = np.logaddexp.reduce(scores, axis=0)
        *verdicts, not_stated = _softmax_with_silence(totals, trust)
        shares = zip(reading.numbers, (np.exp(scores - totals) * verdicts).tolist(), strict=True)
        evidence = (Evidence(text.sentences[number].start, text.sentences[number].end, *own) for number, own in shares)
        return Judgement(tuple(sorted(evidence, key=lambda each: -each.yes - each.no)), not_stated)


def _reading(windows: Sequence[Window], outputs: Sequence[Sequence[np.ndarray]]) -> Reading:
    log_odds, log_shares = [], []
    for window, ([verdicts], [by_token]) in zip(windows, outputs, strict=True):
        by_sentence = (window.shares @ by_token).astype(float)
        log_shares.append(by_sentence - np.logaddexp.reduce(by_sentence))
        log_odds.append(np.tile(verdicts[:2] - verdicts[2], (len(by_sentence), 1)))
    numbers = [number for window in windows for number in window.numbers]
    return Reading(numbers, np.concatenate(log_odds), np.concatenate(log_shares), len(windows))


def _softmax_with_silence(scores: np.ndarray, trust: float) -> list[float]:
    """The last is the probability that the text does not say."""
    scores = np.append(scores, 0.0)
    return (trust * np.exp(scores - np.logaddexp.reduce(scores)) + (1 - trust) / len(scores)).tolist()
