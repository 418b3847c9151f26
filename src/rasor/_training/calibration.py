"""Fitting a model's scores to how often it is right on held-out questions, and choosing where it abstains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._evaluation.metrics import score_answer
from rasor._progress import console
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import Decision
from rasor._reading.scorer import ModelScorer
from rasor._training.mix.sources import Part
from rasor._training.trials import Trial, long_trials, short_trials

_LEAST_QUESTIONS = 50
_TEMPERATURES = np.geomspace(0.25, 4, 29)
_LOG_NO_ANSWER = np.linspace(-8, 8, 161)
_GROWTH = np.linspace(0, 1, 21)  # above 1, copies of an answer would lower its score
_MIN_SCORES = np.linspace(0.01, 0.6, 60)
_MOST_WITHHELD = 0.08  # of any source's answerable questions


class Outcomes(NamedTuple):
    """The best answer of each trial, before no answer takes its part of the probability."""

    share: np.ndarray  # of all the spans' mass
    log_mass: np.ndarray
    log_windows: np.ndarray
    right: np.ndarray
    f1: np.ndarray
    answerable: np.ndarray
    source: np.ndarray
    weight: np.ndarray

    def scores(self, log_no_answer: float, growth: float = 0.0) -> np.ndarray:
        against = log_no_answer + growth * self.log_windows
        return self.share * np.exp(self.log_mass - np.logaddexp(self.log_mass, against))

    def error(self, log_no_answer: float, growth: float = 0.0) -> float:
        return float(np.average((self.scores(log_no_answer, growth) - self.right) ** 2, weights=self.weight))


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
        against = min(_LOG_NO_ANSWER, key=found.error) if config.abstention else -math.inf
        fits.append((found.error(against), temperature, float(against), found))
    _, temperature, against, found = min(fits, key=lambda fit: fit[0])
    plain = msgspec.structs.replace(plain, temperature=temperature)
    if not config.abstention:
        return plain
    far = outcomes(plain, long) if long else found
    growth = float(min(_GROWTH, key=lambda each: far.error(against, each)))
    threshold, per_log_window = round(against * temperature, 3), round(growth * temperature, 3)
    least = best_min_score(found, found.scores(against, growth))
    return msgspec.structs.replace(plain, abstention=Abstention(threshold, per_log_window, least))


def outcomes(config: ModelConfig, trials: Sequence[Trial]) -> Outcomes:
    """`config` has no abstention, so that a score is a share of the spans' mass."""
    rows = []
    for trial in trials:
        decision = Decision(config, Search(1, config.max_answer_words), trial.texts)
        for candidates in trial.windows:
            decision.add(candidates)
        references = trial.example.references or ()
        for span in decision.best(allow_no_answer=False):
            exact, f1 = score_answer(decision.quote(*span[:3]), trial.example) if references else (0.0, 0.0)
            # A lone reference rejects wordings that a second one would accept, so there F1 stands in for exact match.
            right = exact if len(references) > 1 else f1
            read = span.probability, decision.log_mass, math.log(decision.windows)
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
