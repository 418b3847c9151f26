"""Exact decoding: one softmax and one ranking over the spans of all windows of all documents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._reading.config import ModelConfig
from rasor._reading.windows import Window, whole_word_spans

IMPOSSIBLE = -1e30  # a network's score for a span that it does not consider
POOLED_SPANS = 100  # the rest hold next to none of the probability


class SpanTable(NamedTuple):
    """A network's output for one window. Row r holds the spans that start at token `positions[r]`, by width - 1."""

    scores: np.ndarray
    positions: np.ndarray
    no_answer: float


class Search(NamedTuple):
    """Which spans the caller wants."""

    top_k: int
    max_words: int
    overlap: bool = False
    max_tokens: int | None = None
    across_paragraphs: bool = False


class Span(NamedTuple):
    document: int
    start: int
    end: int
    log_odds: float  # the raw score if the model was not trained to abstain
    probability: float


def likeness(places: np.ndarray) -> np.ndarray:
    """The F1 in characters of each span with the first. Rows are document, start and end."""
    documents, starts, ends = places.T
    shared = np.minimum(ends, ends[0]) - np.maximum(starts, starts[0])
    return (documents == documents[0]) * 2 * shared.clip(min=0) / (ends - starts + ends[0] - starts[0]).clip(min=1)


class Ranking:
    """Takes one window at a time, and keeps only the candidates that can still reach the top `top_k`."""

    def __init__(self, config: ModelConfig, search: Search) -> None:
        self._config, self._search = config, search
        # A chosen span of at most w words overlaps fewer than 2 w^2 others.
        widest = min(search.max_words, config.window_tokens)
        self._needed = search.top_k if search.overlap else 1 + (search.top_k - 1) * 2 * widest**2
        self._pools = config.pools_wordings and not search.overlap
        self._needed = max(self._needed, POOLED_SPANS * self._pools)
        self._scores = np.empty(0)
        self._places = np.empty((0, 3), dtype=np.int64)  # document, start, end
        self.log_mass = -math.inf  # of all spans, at the model's temperature
        self.windows = 0

    def add(self, document: int, window: Window, table: SpanTable, fences: Sequence[int] = ()) -> None:
        """No span may cross one of the sorted character offsets in `fences`."""
        self.windows += 1
        width = table.scores.shape[1]
        positions = np.clip(table.positions, 0, len(window.tokens) - 1)
        allowed = whole_word_spans(window.tokens, positions, width, self._search.max_words)
        allowed &= (table.scores > IMPOSSIBLE / 2) & (positions == table.positions)[:, None]
        rows, widths = np.nonzero(allowed)
        first, last, scores = positions[rows], positions[rows] + widths, table.scores[allowed].astype(np.float64)
        owned = window.owns(first, last + 1)
        if fences:
            sections = np.searchsorted(fences, window.tokens.starts, side="right")
            owned &= sections[first] == sections[last]
        first, last, scores = first[owned], last[owned], scores[owned]
        if not len(scores):
            return
        if self._config.abstention:
            scores -= table.no_answer
        tempered = scores / self._config.temperature
        peak = tempered.max()
        self.log_mass = float(np.logaddexp(self.log_mass, peak + np.log(np.exp(tempered - peak).sum())))

        needed = self._needed
        good = scores >= (self._scores[-1] if len(self._scores) == needed else -math.inf)
        if len(scores) > needed:
            good &= scores >= np.partition(scores, -needed)[-needed]
        starts, ends = window.tokens.starts[first[good]], window.tokens.ends[last[good]]
        places = np.concatenate([self._places, np.stack([np.full_like(starts, document), starts, ends], axis=1)])
        scores = np.concatenate([self._scores, scores[good]])
        best = np.argsort(-scores, kind="stable")[:needed]
        self._scores, self._places = scores[best], places[best]

    @property
    def abstains(self) -> bool:
        rule = self._config.abstention
        return bool(rule and len(self._scores) and self._scores[0] < rule.least_log_odds(self.windows))

    @property
    def log_total(self) -> float:
        """The no-answer candidate has log-odds 0."""
        return float(np.logaddexp(self.log_mass, 0.0)) if self._config.abstention else self.log_mass

    @property
    def no_answer_probability(self) -> float:
        return math.exp(-self.log_total) if self._config.abstention else 0.0

    def best(self, allow_no_answer: bool) -> list[Span]:
        if allow_no_answer and self.abstains:
            return []
        probabilities = np.exp(self._scores / self._config.temperature - self.log_total)
        left = np.arange(len(probabilities))
        spans: list[Span] = []
        while len(left) and len(spans) < self._search.top_k:
            chosen, probability = left[0], probabilities[left[0]]
            if self._search.overlap:
                left = left[1:]
            else:
                shares = likeness(self._places[left])
                if self._pools and chosen < POOLED_SPANS:
                    probability = (probabilities[left] * shares)[left < POOLED_SPANS].sum()
                left = left[1:][shares[1:] == 0]
            document, start, end = self._places[chosen].tolist()
            most = spans[-1].probability if spans else 1.0  # scores fall in the order of the answers
            spans.append(Span(document, start, end, float(self._scores[chosen]), min(float(probability), most)))
        return spans
