"""Fitting the temperature and the abstention threshold on held-out questions."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from rasor._data.examples import Example
from rasor._evaluation.metrics import score_answer
from rasor._progress import console, track
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import POOLED_SPANS, Span, decide, likeness
from rasor._reading.scorer import ModelScorer
from rasor._training.samples.pool import Sample, SamplePool

_LEAST_QUESTIONS = 50
_MOST_QUESTIONS = 1000
_LONG_TEXTS, _LONG_TEXT_WINDOWS = 200, 16
_FALSE_ABSTENTION_COST = 2.0  # against 1 for a false answer, which at least comes with its score


def calibrate(scorer: ModelScorer, held_out: Sequence[Example]) -> ModelConfig:
    config, random = scorer.config, np.random.default_rng(0)
    pool = SamplePool(held_out, config, scorer.splitter)
    samples = [pool.samples[index] for index in random.permutation(len(pool.samples))[:_MOST_QUESTIONS]]
    answerable = [sample for sample in samples if sample.span]
    if len(answerable) < _LEAST_QUESTIONS:
        console.print(f"scores are left uncalibrated: that takes {_LEAST_QUESTIONS} held-out questions with answers")
        return config

    ranked = _best_spans(scorer, [[sample] for sample in answerable], POOLED_SPANS)
    found = [(sample, spans) for sample, spans in zip(answerable, ranked, strict=True) if spans]
    rights = np.array([_rightness(sample, spans) for sample, spans in found])
    log_odds, shares = np.full((len(found), POOLED_SPANS), -np.inf), np.zeros((len(found), POOLED_SPANS))
    for row, (_, spans) in enumerate(found):
        log_odds[row, : len(spans)] = [span.log_odds for span in spans]
        shares[row, : len(spans)] = likeness(np.array([span[:3] for span in spans]))
    temperature = fit_temperature(log_odds, shares, rights, bool(config.abstention))
    config = msgspec.structs.replace(config, temperature=temperature, pools_wordings=True)
    if not config.abstention:
        return config
    negatives = [
        negative for sample in samples if (negative := pool.negative(sample, random) if sample.span else sample)
    ]
    if len(negatives) < _LEAST_QUESTIONS:
        console.print("the no-answer threshold is left at 0: too few held-out passages lack an answer")
        return config
    short = _best_log_odds(scorer, [[negative] for negative in negatives])
    long = _best_log_odds(scorer, [_long_text(pool, negative, random) for negative in negatives[:_LONG_TEXTS]])
    return msgspec.structs.replace(config, abstention=fit_abstention(log_odds[:, 0], rights, short, long))


def _long_text(pool: SamplePool, negative: Sample, random: np.random.Generator) -> list[Sample]:
    """Negatives of one question. Some questions invite false answers, so mixing questions would overstate the risk."""
    others = (pool.negative(negative, random) for _ in range(_LONG_TEXT_WINDOWS - 1))
    return list({window.text: window for window in (negative, *others) if window}.values())


def _best_log_odds(scorer: ModelScorer, texts: Sequence[Sequence[Sample]]) -> np.ndarray:
    return np.array([spans[0].log_odds for spans in _best_spans(scorer, texts, 1) if spans])


def _best_spans(scorer: ModelScorer, texts: Sequence[Sequence[Sample]], count: int) -> list[list[Span]]:
    """A text is the windows that one question is asked of."""
    pairs = ((windows[0].example.question, [window.text for window in windows]) for windows in texts)
    decisions = decide(scorer, pairs, Search(count, scorer.config.max_answer_words, overlap=True))
    return [decision.best(allow_no_answer=False) for decision in track(decisions, "calibrating", len(texts))]


def _rightness(sample: Sample, spans: list[Span]) -> float:
    """A lone reference rejects wordings that a second one would accept, so there F1 stands in for exact match."""
    exact, f1 = score_answer(sample.text[spans[0].start : spans[0].end], sample.example)
    return exact if len(sample.example.references or ()) > 1 else f1


def fit_temperature(log_odds: np.ndarray, shares: np.ndarray, rights: np.ndarray, abstains: bool) -> float:
    """The temperature at which the best answer's score has the least squared error. It pools these shares of spans."""
    candidates = np.pad(log_odds, ((0, 0), (0, int(abstains))))

    def error(temperature: float) -> float:
        totals = np.logaddexp.reduce(candidates / temperature, axis=1, keepdims=True)
        return np.mean(((np.exp(log_odds / temperature - totals) * shares).sum(axis=1) - rights) ** 2)

    return round(float(min(np.geomspace(0.25, 4, 141), key=error)), 3)


def fit_abstention(true: np.ndarray, rights: np.ndarray, short: np.ndarray, long: np.ndarray) -> Abstention:
    """From the best log-odds of windows that hold the answer (`true`), and of `short` and `long` texts that lack it."""

    def cheapest_threshold(worth: np.ndarray, false: np.ndarray) -> float:
        thresholds = np.linspace(min(true.min(), false.min()), max(true.max(), false.max()), 400)
        costs = [
            _FALSE_ABSTENTION_COST * np.mean(worth * (true < each)) + np.mean(false >= each) for each in thresholds
        ]
        return float(np.median(thresholds[np.isclose(costs, min(costs))]))

    wins = (true[:, None] > long).mean(axis=1)  # only a span that beats the other windows can be lost
    threshold = cheapest_threshold(rights, short)
    rise = max(0.0, cheapest_threshold(rights * wins, long) - threshold)
    return Abstention(round(threshold, 3), round(rise / math.log(_LONG_TEXT_WINDOWS), 3))
