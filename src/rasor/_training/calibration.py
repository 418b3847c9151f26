"""Fitting a model's scores to how often it is right on held-out questions, and choosing where it abstains."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np

from rasor._evaluation.metrics import score_answer
from rasor._progress import console
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.scorer import ModelScorer
from rasor._reading.softmax import Softmax
from rasor._training.mix.sources import Part
from rasor._training.trials import Trial, long_trials, short_trials

_LEAST_QUESTIONS = 50
_TEMPERATURES = np.geomspace(0.25, 4, 29)
_LOG_NO_ANSWER = np.linspace(-8, 8, 161)
_NEAR_MISS = np.linspace(-4, 2, 61)
_GROWTH = np.linspace(0, 1, 21)  # above 1, copies of an answer would lower its score
_MIN_SCORES = np.linspace(0.01, 0.6, 60)
_MOST_WITHHELD = 0.08  # of any source's answerable questions


class NoAnswer(NamedTuple):
    """The log-weights of no answer, as in `Abstention` but with the temperature taken out."""

    elsewhere: float = -math.inf
    near_miss: float = 0.0
    growth: float = 0.0

    @classmethod
    def of(cls, rule: Abstention, temperature: float) -> Self:
        return cls(*(each / temperature for each in (rule.threshold, rule.near_miss, rule.per_log_window)))


class Outcomes(NamedTuple):
    """The best answer of each trial, before no answer takes its part of the probability."""

    share: np.ndarray  # of all the spans' mass
    log_mass: np.ndarray
    log_near_miss: np.ndarray
    log_windows: np.ndarray
    right: np.ndarray
    f1: np.ndarray
    answerable: np.ndarray
    source: np.ndarray
    weight: np.ndarray

    def scores(self, weights: NoAnswer) -> np.ndarray:
        elsewhere = weights.elsewhere + weights.growth * self.log_windows
        against = np.logaddexp(elsewhere, self.log_near_miss + weights.near_miss)
        return self.share * np.exp(self.log_mass - np.logaddexp(self.log_mass, against))

    def error(self, weights: NoAnswer) -> float:
        return float(np.average((self.scores(weights) - self.right) ** 2, weights=self.weight))

    def best(self, weights: NoAnswer, name: str, values: np.ndarray) -> NoAnswer:
        """With the one of these values for the named weight that errs least."""
        return min((weights._replace(**{name: value}) for value in values.tolist()), key=self.error)


def calibrate(scorer: ModelScorer, parts: Sequence[Part]) -> ModelConfig:
    """Each source counts by its weight."""
    if sum(bool(example.references) for part in parts for example in part.held_out) < _LEAST_QUESTIONS:
        console.print(f"scores are left uncalibrated: that takes {_LEAST_QUESTIONS} held-out questions with answers")
        return scorer.config
    short = short_trials(scorer, parts)
    return fitted(scorer.config, short, long_trials(scorer, parts) if scorer.config.abstention else [])


def fitted(config: ModelConfig, short: Sequence[Trial], long: Sequence[Trial]) -> ModelConfig:
    """Short texts give the temperature and the weight of no answer, and long ones how that weight grows."""
    plain = msgspec.structs.replace(config, abstention=None, pools_wordings=True, pools_copies=True)
    fits = []
    for temperature in _TEMPERATURES.round(3).tolist():
        found = outcomes(msgspec.structs.replace(plain, temperature=temperature), short)
        weights = _short_weights(found) if config.abstention else NoAnswer()
        fits.append((found.error(weights), temperature, weights, found))
    _, temperature, weights, found = min(fits, key=lambda fit: fit[0])
    plain = msgspec.structs.replace(plain, temperature=temperature)
    if not config.abstention:
        return plain
    far = outcomes(plain, long) if long else found
    weights = far.best(weights, "growth", _GROWTH)
    threshold, near_miss, per_log_window = (round(each * temperature, 3) for each in weights)
    least = best_min_score(found, found.scores(weights))
    return msgspec.structs.replace(plain, abstention=Abstention(threshold, per_log_window, least, near_miss))


def _short_weights(found: Outcomes) -> NoAnswer:
    """The two kinds of no answer occur in different trials, so fitting them in turn settles at once."""
    weights = found.best(NoAnswer(), "elsewhere", _LOG_NO_ANSWER)
    if np.isfinite(found.log_near_miss).any():
        weights = found.best(found.best(weights, "near_miss", _NEAR_MISS), "elsewhere", _LOG_NO_ANSWER)
    return weights


def outcomes(config: ModelConfig, trials: Sequence[Trial]) -> Outcomes:
    """`config` has no abstention, so that a score is a share of the spans' mass."""
    rows = []
    for trial in trials:
        softmax = Softmax(config, Search(1, config.max_answer_words), trial.texts)
        for candidates in trial.windows:
            softmax.add(candidates)
        references = trial.example.references or ()
        for span in softmax.best(allow_no_answer=False):
            exact, f1 = score_answer(softmax.quote(*span[:3]), trial.example) if references else (0.0, 0.0)
            # A lone reference rejects wordings that a second one would accept, so there F1 stands in for exact match.
            right = exact if len(references) > 1 else f1
            read = span.probability, softmax.log_mass, softmax.log_near_miss, math.log(softmax.windows)
            rows.append((*read, right, f1, bool(references), trial.source, trial.weight))
    return Outcomes(*map(np.array, zip(*rows, strict=True)))


def best_min_score(found: Outcomes, scores: np.ndarray) -> float:
    """The one with the best F1, of those that withhold few answers from any source."""

    def withholds_few(least: float) -> bool:
        for source in np.unique(found.source[found.answerable]):
            own = scores[found.answerable & (found.source == source)]
            luck = math.sqrt(_MOST_WITHHELD * (1 - _MOST_WITHHELD) / len(own))  # one standard error
            if np.mean(own < least) > _MOST_WITHHELD + luck:
                return False
        return True

    allowed = np.array([_MIN_SCORES[0], *filter(withholds_few, _MIN_SCORES[1:])])
    f1 = np.array(
        [np.average(np.where(scores < least, ~found.answerable, found.f1), weights=found.weight) for least in allowed]
    )
    return round(float(np.median(allowed[np.isclose(f1, f1.max())])), 2)
