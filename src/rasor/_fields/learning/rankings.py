"""A field's likeliest values in one document: by the ranker alone, by the ranker and the reader, or by the reader."""

from typing import NamedTuple

import numpy as np

from rasor._fields.learning.mixing import Shortlist
from rasor._fields.learning.study import Study
from rasor._reading.softmax import Span

_LEAST_ANSWER = 0.05  # a less likely value is not worth a person's time to delete
_SURE = 0.9  # where the ranker alone scores so high, the reader is not asked


class Ranking(NamedTuple):
    answer: Span | None
    spans: list[Span]  # the few best values, best first
    absent: float
    taught: bool = True  # False: the examples are no help with this document, so this is the reader's word
    is_measured: bool = True  # False: its layout is new, and every example had another like it

    @property
    def score(self) -> float:
        return self.answer.probability if self.answer else self.absent

    @property
    def is_sure(self) -> bool:
        return self.score >= _SURE


def by_reader(name: str, study: Study) -> Ranking:
    spans, answers, absent = study.options[name].opinion
    return Ranking(spans[0] if answers else None, list(spans), absent, taught=False)


def by_weights(name: str, study: Study, listed: Shortlist, weights: np.ndarray) -> Ranking:
    *chances, absent, _ = listed.chances(weights).tolist()
    best = sorted(zip(chances, listed.options[:-1].tolist(), strict=True), key=lambda each: -each[0])
    spans = [study.span(name, option, chance) for chance, option in best]
    return Ranking(spans[0] if spans and spans[0].probability > max(absent, _LEAST_ANSWER) else None, spans, absent)
