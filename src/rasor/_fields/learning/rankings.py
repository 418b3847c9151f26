"""A field's likeliest values in one document: by the ranker alone, by the ranker and the reader, or by the reader."""

from typing import NamedTuple

import numpy as np

from rasor._fields.learning.mixing import Shortlist
from rasor._fields.learning.resemblance import is_known
from rasor._fields.learning.study import Study
from rasor._reading.softmax import Span

_LEAST_ANSWER = 0.05  # a less likely value is not worth a person's time to delete
_RANKER_IS_SURE, _READER_IS_SURE = 0.9, 0.7


class Ranking(NamedTuple):
    answer: Span | None
    spans: list[Span]  # the few best values, best first
    absent: float
    taught: bool = True  # False: the examples are no help with this document, so this is the reader's word
    is_measured: bool = True  # False: its layout is new, and every example had another like it

    @property
    def score(self) -> float:
        return self.answer.probability if self.answer else self.absent


def by_reader(name: str, study: Study) -> Ranking:
    spans, answers, absent = study.options[name].opinion
    return Ranking(spans[0] if answers else None, list(spans), absent, taught=False)


def unaided(name: str, study: Study, listed: Shortlist, weights: np.ndarray, has_gaps: bool) -> Ranking | None:
    """If the ranker is so sure that the reader need not be asked. `has_gaps`: some example has no such value."""
    if not (is_known(listed.familiarity) and study.is_whole):
        return None
    ranking = _weighed(name, study, listed, weights)
    return ranking if ranking.score >= _RANKER_IS_SURE and (ranking.answer or has_gaps) else None


def mixed(name: str, study: Study, listed: Shortlist, weights: np.ndarray, has_gaps: bool) -> Ranking:
    ranking = _weighed(name, study, listed, weights)
    if ranking.answer or has_gaps or not study.options[name].opinion.answers:
        return ranking
    # Either this document is the first to lack the value, or it has it in a new place. Nothing says which.
    elsewhere = _weighed(name, study, listed._replace(familiarity=0.0), weights)
    spans = [span._replace(probability=span.probability / 2) for span in elsewhere.spans]
    return Ranking(spans[0], spans, (1 + elsewhere.absent) / 2)


def deferring(name: str, study: Study, ranking: Ranking) -> Ranking:
    """With the reader's value if the reader is sure of it, at the score that the ranking gives that value."""
    read = by_reader(name, study).answer
    if read is None or read.probability < _READER_IS_SURE:
        return ranking
    value = study.value_of(name, read)
    return ranking._replace(answer=next(span for span in ranking.spans if study.value_of(name, span) == value))


def _weighed(name: str, study: Study, listed: Shortlist, weights: np.ndarray) -> Ranking:
    *chances, absent, _ = listed.chances(weights).tolist()
    best = sorted(zip(chances, listed.options[:-1].tolist(), strict=True), key=lambda each: -each[0])
    spans = [study.span(name, option, chance) for chance, option in best]
    return Ranking(spans[0] if spans and spans[0].probability > max(absent, _LEAST_ANSWER) else None, spans, absent)
