"""What checked cells teach a judged field: which answers are common, and what the evidence for each looks like.

An answer's score is a weighted sum of the model's log-probability, its likeness to the checked cells with the same
answer, and a bias for that answer. The weights start where they change little, and the examples move them.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._fields.clauses import stems
from rasor._fields.fields import CATEGORY, CLAUSE, Field
from rasor._fields.judged import decided
from rasor._fields.learning.figures import Figures, judge
from rasor._fields.reading import Reading
from rasor._fields.verdicts import Verdict
from rasor._reading.softmax import Span
from rasor._values.mentions import Value

Terms = Mapping[str, int]
Checked = tuple[Reading, Sequence[Span]]  # with each answer that a person gave

_FOLDS, _STEPS = 10, 12
_LIKENESS_AT_FIRST = {CLAUSE: 8.0, CATEGORY: 4.0}
_SPREADS = (0.3, 4.0, 1.0)  # how far each kind of weight is expected to move
_OPENING = 3000  # characters of a document that show its category
_LEAST_CHANCE = 1e-6


class Precedents(NamedTuple):
    vocabulary: Mapping[str, int]
    rarities: np.ndarray  # [vocabulary + 1]; the last is that of a term that no example has
    vectors: np.ndarray  # [precedents, vocabulary]
    answers: np.ndarray  # [precedents]: the number of each one's answer
    weights: np.ndarray
    widens: bool = False  # people check whole clauses, where a sub-clause would answer

    def applied(self, reading: Reading, of: Field) -> Verdict:
        return _weighed(reading.decisions[of.name], self.features(reading, of), self.weights)

    def features(self, reading: Reading, of: Field, without: np.ndarray | None = None) -> np.ndarray:
        """`[options, weights]`. The last option is "not stated"."""
        verdict, known = reading.decisions[of.name], slice(None) if without is None else ~without
        answers, likeness = np.array(_answers(of, verdict.spans)), []
        for terms, answer in zip(_terms(reading, of), answers, strict=True):
            places, values = self.vector(terms)
            alike = (self.vectors[:, places] @ values)[known][self.answers[known] == answer]
            likeness.append(alike.max() ** 2 if len(alike) else math.nan)
        # An answer with no precedent is not to lose by the words that all the documents share.
        usual = 0.0 if of.judged_kind == CLAUSE else min((each for each in likeness if each >= 0), default=0.0)
        chances = [*(span.probability for span in verdict.spans), verdict.no_answer_probability]
        biases = np.eye(len(_values(of)) + 1)[answers]
        return np.column_stack([np.log(np.maximum(chances, _LEAST_CHANCE)), np.nan_to_num(likeness, nan=usual), biases])

    def vector(self, terms: Terms) -> tuple[np.ndarray, np.ndarray]:
        """The places of its known terms, and their values in its tf-idf vector of length 1."""
        places = np.array([self.vocabulary.get(term, -1) for term in terms], dtype=np.int64)
        values = (1 + np.log(np.array(list(terms.values()), dtype=float))) * self.rarities[places]
        return places[places >= 0], values[places >= 0] / (np.linalg.norm(values) or 1.0)


def learn_precedents(
    of: Field, checked: Sequence[Checked], max_error: float | None
) -> tuple[Precedents | None, Figures]:
    """There are none unless they fill more of the checked cells rightly, each left out, than the model does alone."""
    verdicts = [reading.decisions[of.name] for reading, _ in checked]
    rights = [_right_options(of, verdict, wanted) for verdict, (_, wanted) in zip(verdicts, checked, strict=True)]
    precedents, owners = _gathered(of, checked, rights)
    features = [precedents.features(reading, of, owners == number) for number, (reading, _) in enumerate(checked)]
    trials, folds = list(zip(features, rights, strict=True)), min(_FOLDS, len(checked))
    unseen = [_fitted(of, [each for at, each in enumerate(trials) if at % folds != fold]) for fold in range(folds)]
    taught = [_weighed(verdict, features[at], unseen[at % folds]) for at, verdict in enumerate(verdicts)]

    def figures(own: list[Verdict], widens: bool) -> Figures:
        cells = [decided(reading, of, each, None, widens) for (reading, _), each in zip(checked, own, strict=True)]
        scores = [min((span.probability for span in cell), default=None) for cell in cells]
        return judge(scores, [_is_right(cell, each[1]) for cell, each in zip(cells, checked, strict=True)], max_error)

    best, untaught = None, figures(verdicts, False)
    reached = untaught
    for widens in (False, True) if of.judged_kind == CLAUSE else (False,):
        if (own := figures(taught, widens)).right > reached.right + (len(checked) >= 2 * _FOLDS):
            best, reached = precedents._replace(weights=_fitted(of, trials), widens=widens), own
    return best, msgspec.structs.replace(reached, reader_right=untaught.right)


def _gathered(of: Field, checked: Sequence[Checked], rights: list[np.ndarray]) -> tuple[Precedents, np.ndarray]:
    """Without weights, and with the number of each one's example."""
    terms = [_terms(reading, of) for reading, _ in checked]
    texts = [each for own in terms for each in (own if of.judged_kind == CLAUSE else own[-1:])]
    having = Counter(term for each in texts for term in each)
    kept = [(number, at) for number, right in enumerate(rights) for at in np.flatnonzero(right).tolist()]
    vocabulary = {term: at for at, term in enumerate(dict.fromkeys(t for n, at in kept for t in terms[n][at]))}
    rarities = np.log((len(texts) + 2) / (np.array([*map(having.__getitem__, vocabulary), 0]) + 1))
    answers = np.array([_answers(of, checked[n][0].decisions[of.name].spans)[at] for n, at in kept])
    vectors = np.zeros((len(kept), len(vocabulary)), dtype=np.float32)
    precedents = Precedents(vocabulary, rarities, vectors, answers, np.empty(0))
    for row, (number, at) in zip(vectors, kept, strict=True):
        places, values = precedents.vector(terms[number][at])
        row[places] = values
    return precedents, np.array([number for number, _ in kept])


def _values(of: Field) -> list[Value | None]:
    return [None] if of.judged_kind == CLAUSE else [*of.categories] or [True, False]


def _value_of(span: Span) -> Value | None:
    return span.mention.value if span.mention else None


def _answers(of: Field, spans: Sequence[Span]) -> list[int]:
    values = _values(of)
    return [*(values.index(_value_of(span)) for span in spans), len(values)]


def _terms(reading: Reading, of: Field) -> list[Terms]:
    """What each option is compared by. For "not stated" that is the sentence which comes nearest to saying."""
    spans, text = reading.decisions[of.name].spans, reading.document.text
    if of.judged_kind == CLAUSE:
        return [*reading.clauses.terms, {}]
    best = max(spans, key=lambda span: span.probability, default=Span(0, 0, 0, 0.0, 0.0))
    words = text[best.start : best.end] + (f" {text[:_OPENING]}" if of.judged_kind == CATEGORY else "")
    return [Counter(stems(words))] * (len(spans) + 1)


def _right_options(of: Field, verdict: Verdict, wanted: Sequence[Span]) -> np.ndarray:
    if of.judged_kind == CLAUSE:
        right = [any(each.start <= span.start < each.end for each in wanted) for span in verdict.spans]
    else:
        right = [any(_value_of(each) == _value_of(span) for each in wanted) for span in verdict.spans]
    return np.array([*right, not wanted])


def _is_right(found: Sequence[Span], wanted: Sequence[Span]) -> bool:
    def same(own: Span, other: Span) -> bool:
        """A clause holds the checked one, and is at most twice as long."""
        if own.mention:
            return _value_of(own) == _value_of(other)
        return own.start <= other.start and other.end <= own.end <= own.start + 2 * (other.end - other.start)

    return len(found) == len(wanted) and all(any(same(own, other) for own in found) for other in wanted)


def _chances(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = features @ weights
    return np.exp(scores - np.logaddexp.reduce(scores))


def _weighed(verdict: Verdict, features: np.ndarray, weights: np.ndarray) -> Verdict:
    *chances, none = _chances(features, weights).tolist()
    spans = (span._replace(probability=own) for span, own in zip(verdict.spans, chances, strict=True))
    return verdict._replace(spans=tuple(spans), no_answer_probability=none)


def _fitted(of: Field, trials: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Newton's method on the likelihood of the right options, with a normal prior."""
    biases = len(_values(of)) + 1
    prior = np.array([1.0, _LIKENESS_AT_FIRST.get(of.judged_kind, 0.0), *[0.0] * biases])
    weights, precision = prior.copy(), np.diag(np.repeat(_SPREADS, [1, 1, biases]) ** -2.0)
    for _ in range(_STEPS):
        gradient, curvature = precision @ (prior - weights), precision.copy()
        for features, right in (trial for trial in trials if trial[1].any()):
            chances = _chances(features, weights)
            centred = features - chances @ features
            gradient += _chances(features[right], weights) @ centred[right]
            curvature += centred.T * chances @ centred
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(1.0, float(np.sqrt(step @ precision @ step)))  # a full step may overshoot
    return weights
