"""The softmax for a typed question: only a stated value of that type may be the answer."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rasor._reading.candidates import Candidates, Evidence, Search
from rasor._reading.config import ModelConfig
from rasor._reading.softmax import Softmax, Span
from rasor._values.mentions import Mention

_LEAST_FILL = 1 / 3  # of a span's characters; "$950 a month" counts in full, and a long clause with a number less
_LEAST_SCORE = 0.1  # for a model with no min_score of its own


def shares(spans: np.ndarray, mentions: np.ndarray) -> np.ndarray:
    """`[spans, mentions]`: the part of each span's probability that goes to each mention. A row's sum is <= 1."""
    shared = np.minimum(spans[:, 1:], mentions[:, 1]) - np.maximum(spans[:, :1], mentions[:, 0])
    shared = shared.clip(min=0)
    return shared / np.maximum(shared.sum(axis=1, keepdims=True), _LEAST_FILL * (spans[:, 1:] - spans[:, :1]))


class MaskedSoftmax(Softmax):
    """Every span of every window counts, for the values that it quotes.

    Spans that quote none are masked, but stay in the softmax. So a value is never likelier than the model found it.
    """

    def __init__(
        self, config: ModelConfig, search: Search, texts: Sequence[Evidence], mentions: Sequence[list[Mention]]
    ) -> None:
        super().__init__(config, search, texts)
        self._mentions = mentions
        self._places: dict[int, np.ndarray] = {}  # by the text's number, once a window of it has spans
        self._log_masses: dict[int, np.ndarray] = {}

    def add(self, candidates: Candidates, log_prior: float = 0.0) -> None:
        super().add(candidates, log_prior)
        if not len(candidates.log_odds):
            return
        if candidates.view not in self._places:
            found = self._mentions[candidates.view]
            self._places[candidates.view] = np.array([each[:2] for each in found], dtype=np.int64).reshape(-1, 2)
            self._log_masses[candidates.view] = np.full(len(found), -math.inf)
        places, masses = self._places[candidates.view], self._log_masses[candidates.view]
        near = np.flatnonzero((places[:, 1] > candidates.starts.min()) & (places[:, 0] < candidates.ends.max()))
        tempered = candidates.log_odds / self._config.temperature + log_prior
        spans = np.column_stack([candidates.starts, candidates.ends])
        with np.errstate(divide="ignore"):
            gathered = np.log(np.exp(tempered - tempered.max()) @ shares(spans, places[near])) + tempered.max()
        masses[near] = np.logaddexp(masses[near], gathered)

    def _another(self) -> Softmax:
        return MaskedSoftmax(self._config, self._search, self.texts, self._mentions)

    @property
    def abstains(self) -> bool:
        rule, best = self._config.abstention, next(self._answers(), None)
        if best is None:
            return True
        if rule and rule.min_score is not None:
            return best.probability < rule.min_score
        return best.probability < _LEAST_SCORE or super().abstains

    def _answers(self) -> Iterator[Span]:
        """Mentions of one value pool, and the likeliest of them is quoted."""
        by_value: dict[object, list[Span]] = {}
        for document, masses in sorted(self._log_masses.items()):
            for index in np.flatnonzero(masses > -math.inf).tolist():
                mention, mass = self._mentions[document][index], float(masses[index])
                key = self.quote(document, *mention[:2]).casefold() if mention.value is None else mention.value
                odds, probability = mass * self._config.temperature, math.exp(mass - self.log_total)
                by_value.setdefault(key, []).append(Span(document, *mention[:2], odds, probability, mention))
        answers = [
            max(spans, key=lambda span: span.log_odds)._replace(probability=min(1.0, sum(s.probability for s in spans)))
            for spans in by_value.values()
        ]
        return iter(sorted(answers, key=lambda span: -span.probability))
