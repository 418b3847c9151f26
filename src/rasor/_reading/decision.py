"""The decision: one softmax and one exact ranking over the spans of all that was read, and whether to abstain."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasor._reading.candidates import Candidates, Evidence, Scorer, Search
from rasor._reading.config import ModelConfig
from rasor._text.views import View, view_of

POOLED_SPANS = 100  # the rest hold next to none of the probability


class Span(NamedTuple):
    document: int  # which of the question's texts it is in
    start: int
    end: int
    log_odds: float  # with its passage's prior
    probability: float


def likeness(places: np.ndarray) -> np.ndarray:
    """The F1 in characters of each span with the first. Rows are document, start and end."""
    documents, starts, ends = places.T
    shared = np.minimum(ends, ends[0]) - np.maximum(starts, starts[0])
    return (documents == documents[0]) * 2 * shared.clip(min=0) / (ends - starts + ends[0] - starts[0]).clip(min=1)


class Decision:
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
        self._log_mass = -math.inf  # of all spans, at the model's temperature
        self.windows = 0.0  # each counts by its prior

    def add(self, candidates: Candidates, log_prior: float = 0.0) -> None:
        self.windows += math.exp(log_prior)
        if not len(candidates.log_odds):
            return
        scores = candidates.log_odds + log_prior * self._config.temperature
        tempered = scores / self._config.temperature
        peak = tempered.max()
        self._log_mass = float(np.logaddexp(self._log_mass, peak + np.log(np.exp(tempered - peak).sum())))

        needed = self._needed
        good = scores >= (self._scores[-1] if len(self._scores) == needed else -math.inf)
        if len(scores) > needed:
            good &= scores >= np.partition(scores, -needed)[-needed]
        starts, ends = candidates.starts[good], candidates.ends[good]
        places = np.concatenate([self._places, np.stack([np.full_like(starts, candidates.view), starts, ends], axis=1)])
        scores = np.concatenate([self._scores, scores[good]])
        best = np.argsort(-scores, kind="stable")[:needed]
        self._scores, self._places = scores[best], places[best]

    @property
    def abstains(self) -> bool:
        rule = self._config.abstention
        return bool(rule and len(self._scores) and self._scores[0] < rule.least_log_odds(max(self.windows, 1.0)))

    @property
    def _log_total(self) -> float:
        """The no-answer candidate has log-odds 0."""
        return float(np.logaddexp(self._log_mass, 0.0)) if self._config.abstention else self._log_mass

    @property
    def no_answer_probability(self) -> float:
        return math.exp(-self._log_total) if self._config.abstention else 0.0

    def best(self, allow_no_answer: bool) -> list[Span]:
        if allow_no_answer and self.abstains:
            return []
        probabilities = np.exp(self._scores / self._config.temperature - self._log_total)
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


def decide(scorer: Scorer, asked: Iterable[tuple[str, Sequence[Evidence | str]]], search: Search) -> Iterator[Decision]:
    """A decision for each (question, texts): lazy, and in order. A bare string is read as it is, with no structure."""
    priors: deque[list[float]] = deque()

    def views() -> Iterator[tuple[str, list[View]]]:
        for question, texts in asked:
            priors.append([0.0 if isinstance(text, str) else text.log_prior for text in texts])
            yield question, [View.plain(text) if isinstance(text, str) else view_of(text.passage) for text in texts]

    decision = Decision(scorer.config, search)
    for candidates in scorer.score(views(), search):
        if candidates is not None:
            decision.add(candidates, priors[0][candidates.view])
            continue
        priors.popleft()
        yield decision
        decision = Decision(scorer.config, search)
