"""One softmax and one exact ranking over the spans of a document, and whether it has no answer."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from rasor._reading.candidates import Candidates, Evidence, Search
from rasor._reading.config import ModelConfig
from rasor._reading.pooling import pooled_answers, wording_of
from rasor._values.mentions import Mention

POOLED_SPANS = 100  # the rest hold next to none of the probability
# Where copies pool, every window offers its own best spans, so that a thousand copies count as fully as one.
POOLED_A_WINDOW = 20
_POOLED_REACH = 12.0  # in log-probability, below the best span of all


class Span(NamedTuple):
    document: int  # which of the question's texts it is in
    start: int
    end: int
    log_odds: float  # with its passage's prior
    probability: float
    mention: Mention | None = None  # the value that it states, if the question has a type


class Softmax:
    """Takes one window at a time, and keeps only the candidates that can still reach the top `top_k`, or support it."""

    def __init__(self, config: ModelConfig, search: Search, texts: Sequence[Evidence]) -> None:
        self._config, self._search, self.texts = config, search, texts
        # A chosen span of at most w words overlaps fewer than 2 w^2 others.
        widest = min(search.max_words, config.window_tokens)
        self._needed = search.top_k if search.overlap else 1 + (search.top_k - 1) * 2 * widest**2
        self._pooled_in_all = POOLED_SPANS if config.pools_wordings and not config.pools_copies else 0
        self._needed = max(self._needed, self._pooled_in_all)
        # Rows are a score, a document, a start, an end, and 1 if the span is among its window's best.
        self._ranked = np.empty((0, 5))
        self._supporters: list[np.ndarray] = []
        self._spares: Softmax | None = None
        self.log_mass = -math.inf  # of all spans, at the model's temperature
        self.log_near_miss = -math.inf  # of all windows, likewise
        self.windows = 0.0  # each counts by its prior
        self.log_prior = -math.inf  # of its most promising window

    def add(self, candidates: Candidates, log_prior: float = 0.0) -> None:
        if candidates.spare:
            self._spares = self._spares or self._another()
            self._spares.add(candidates.spare._replace(view=candidates.view), log_prior)
        self.windows += math.exp(log_prior)
        self.log_prior = max(self.log_prior, log_prior)
        near_miss = candidates.near_miss / self._config.temperature + log_prior
        self.log_near_miss = float(np.logaddexp(self.log_near_miss, near_miss))
        if not len(candidates.log_odds):
            return
        scores = candidates.log_odds + log_prior * self._config.temperature
        tempered = scores / self._config.temperature
        peak = tempered.max()
        self.log_mass = float(np.logaddexp(self.log_mass, peak + np.log(np.exp(tempered - peak).sum())))

        supporting = POOLED_A_WINDOW if self._config.pools_copies else 0
        wanted = min(max(self._needed, supporting), len(scores))
        best = np.flatnonzero(scores >= np.partition(scores, -wanted)[-wanted])
        best = best[np.argsort(-scores[best], kind="stable")]
        place = np.full(len(best), candidates.view), candidates.starts[best], candidates.ends[best]
        rows = np.column_stack([scores[best], *place, np.arange(len(best)) < supporting])
        self._ranked = _best_first(self._ranked, rows)[: self._needed]
        if len(supporters := self._within_reach(rows[:supporting])):
            self._supporters.append(supporters)

    def _another(self) -> "Softmax":
        return Softmax(self._config, self._search, self.texts)

    def _within_reach(self, rows: np.ndarray) -> np.ndarray:
        return rows[rows[:, 0] >= self._ranked[0, 0] - _POOLED_REACH * self._config.temperature]

    @property
    def is_empty(self) -> bool:
        return not len(self._ranked)

    @property
    def best_text(self) -> int:
        """The number of the text with the best span."""
        return 0 if self.is_empty else int(self._ranked[0, 1])

    @property
    def abstains(self) -> bool:
        rule = self._config.abstention
        if not rule or self.is_empty:
            return False
        if rule.min_score is None:
            least = rule.least_log_odds(max(self.windows, 1.0))
            return bool(self._ranked[0, 0] < np.logaddexp(least, self.log_near_miss * self._config.temperature))
        return next(self._answers()).probability < rule.min_score

    @property
    def _log_no_answer(self) -> float:
        rule = self._config.abstention
        if not rule:
            return -math.inf
        temperature = self._config.temperature
        elsewhere = 0.0 if rule.min_score is None else rule.least_log_odds(max(self.windows, 1.0)) / temperature
        return float(np.logaddexp(elsewhere, self.log_near_miss + rule.near_miss / temperature))

    @property
    def log_total(self) -> float:
        return float(np.logaddexp(self.log_mass, self._log_no_answer))

    @property
    def log_best_answer(self) -> float:
        """Its mass before the softmax, which can be compared across documents."""
        best = next(self._answers(), None)
        return math.log(best.probability) + self.log_total if best and best.probability else -math.inf

    @property
    def no_answer_probability(self) -> float:
        return math.exp(self._log_no_answer - self.log_total) if self._config.abstention else 0.0

    def best(self, allow_no_answer: bool) -> list[Span]:
        """The search's own `min_score` takes the place of the model's, and holds for every answer."""
        least = self._search.min_score
        if self.is_empty or (least is None and allow_no_answer and self.abstains):
            return []
        spans = self._raw_ranking() if self._search.overlap else self._with_spares(self._answers())
        return [span for span in islice(spans, self._search.top_k) if span.probability >= (least or 0.0)]

    def proposals(self) -> list[Span]:
        """The best answers, however unlikely."""
        return [] if self.is_empty else list(islice(self._with_spares(self._answers()), self._search.top_k))

    def _with_spares(self, answers: Iterator[Span]) -> Iterator[Span]:
        """The first answer does not depend on how many are wanted. Spare windows share what it leaves."""
        if not self._spares or not (first := next(answers, None)):
            yield from answers
            return
        yield first
        given, share = [first], min(first.probability, 1 - first.probability)
        spares = (span._replace(probability=share * span.probability) for span in self._spares.proposals())
        texts, left = {wording_of(self.quote(*first[:3]))}, 1 - first.probability
        for span in heapq.merge(answers, spares, key=lambda span: -span.probability):
            text = wording_of(self.quote(*span[:3]))
            if text not in texts and not any(span.start < each.end and each.start < span.end for each in given):
                given.append(span._replace(probability=min(span.probability, left)))
                texts.add(text)
                left -= given[-1].probability
                yield given[-1]

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(rows[:, 0] / self._config.temperature - self.log_total).clip(max=1.0)

    def _raw_ranking(self) -> Iterator[Span]:
        return map(_span, self._ranked, self._probabilities(self._ranked).tolist())

    def _answers(self) -> Iterator[Span]:
        rows, pools = self._ranked, np.arange(len(self._ranked)) < self._pooled_in_all
        if self._config.pools_copies:
            supporters = self._within_reach(np.concatenate(self._supporters))
            others = rows[(rows[:, 4] == 0) | (rows[:, 0] < supporters[:, 0].min())] * [1, 1, 1, 1, 0]
            rows = _best_first(supporters, others)
            pools = rows[:, 4] == 1
        quote = self.quote if self._config.pools_copies else None
        for row, score in pooled_answers(rows[:, 1:4].astype(np.int64), self._probabilities(rows), pools, quote):
            yield _span(rows[row], score)

    def quote(self, document: int, start: int, end: int) -> str:
        return self.texts[document].quote(start, end)


def _best_first(*rows: np.ndarray) -> np.ndarray:
    """Of two equal spans the earlier wins."""
    together = np.concatenate(rows)
    return together[np.lexsort((together[:, 2], together[:, 1], -together[:, 0]))]


def _span(row: np.ndarray, probability: float) -> Span:
    return Span(int(row[1]), int(row[2]), int(row[3]), float(row[0]), probability)
