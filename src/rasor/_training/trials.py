"""Held-out questions that a model reads once, so that calibration can decide them again under many settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from rasor._data.examples import Example
from rasor._progress import track
from rasor._reading.candidates import Candidates, Evidence, Search, all_evidence, as_evidence
from rasor._reading.decision import views_of
from rasor._reading.scorer import ModelScorer
from rasor._reading.softmax import POOLED_SPANS
from rasor._training.mix.sources import Part
from rasor._training.samples.held_out import EXCERPT_CHARACTERS, validation_samples
from rasor._training.samples.pool import SamplePool

_QUESTIONS_A_SOURCE, _MOST_QUESTIONS = 1000, 3000
_NEGATIVE_SHARE = 0.25
_LONG_TEXTS, _LONG_TEXT_WINDOWS = 100, 32
_WHOLE_CHARACTERS = 3_000_000  # a few minutes of reading


class Trial(NamedTuple):
    example: Example  # with no references if the texts lack the answer
    texts: Sequence[Evidence]
    source: int
    weight: float = 1.0
    windows: Sequence[Candidates] = ()


def short_trials(scorer: ModelScorer, parts: Sequence[Part]) -> list[Trial]:
    """Excerpts around the answers and, for a model that abstains, other passages that lack them."""
    trials, random = [], np.random.default_rng(0)
    for source, part in enumerate(validation_samples(parts, min(_QUESTIONS_A_SOURCE * len(parts), _MOST_QUESTIONS))):
        own = [_on_its_text(example, source) for example in part.held_out]
        if scorer.config.abstention and part.takes_negatives:
            pool = SamplePool(parts[source].held_out, scorer.config, scorer.splitter)
            for index in random.permutation(len(pool.with_negatives))[: round(_NEGATIVE_SHARE * len(own))]:
                if negative := pool.negative(pool.with_negatives[index], random):
                    own.append(Trial(replace(negative.example, references=()), as_evidence([negative.text]), source))
        trials += [trial._replace(weight=part.weight / len(own)) for trial in own]
    return _read(scorer, trials)


def long_trials(scorer: ModelScorer, parts: Sequence[Part]) -> list[Trial]:
    """Whole documents where the data has them, and many passages together, with the answer among them and without."""
    whole = [
        _on_its_text(example, source)
        for source, part in enumerate(parts)
        for example in part.held_out
        if len(example.context) > 4 * EXCERPT_CHARACTERS
    ]
    Random(0).shuffle(whole)
    sizes = accumulate(len(trial.example.context) for trial in whole)
    trials = _read(scorer, whole[: sum(size <= _WHOLE_CHARACTERS for size in sizes)])
    for trial in _read(scorer, list(_among_negatives(scorer, parts))):
        others = [candidates for candidates in trial.windows if candidates.view]
        trials += [trial, trial._replace(example=replace(trial.example, references=()), windows=others)]
    return trials


def _on_its_text(example: Example, source: int) -> Trial:
    return Trial(example, all_evidence([example.document]), source)


def _among_negatives(scorer: ModelScorer, parts: Sequence[Part]) -> Iterator[Trial]:
    """The answer's window comes first. Some questions invite false answers, so the others keep its question."""
    random, total = np.random.default_rng(1), sum(part.weight for part in parts if part.takes_negatives)
    for source, part in enumerate(parts):
        if not part.takes_negatives:
            continue
        pool = SamplePool(part.held_out, scorer.config, scorer.splitter)
        answerable = [sample for sample in pool.samples if sample.span]
        for index in random.permutation(len(answerable))[: round(_LONG_TEXTS * part.weight / total)]:
            sample = answerable[index]
            others = (pool.negative(sample, random) for _ in range(_LONG_TEXT_WINDOWS - 1))
            texts = [sample.text, *dict.fromkeys(each.text for each in others if each)]
            yield Trial(sample.example, as_evidence(texts), source)


def _read(scorer: ModelScorer, trials: Sequence[Trial]) -> list[Trial]:
    asked = ((trial.example.question, views_of(trial.texts)) for trial in trials)
    stream = scorer.score(asked, Search(1, scorer.config.max_answer_words))
    return [
        trial._replace(windows=[_likeliest(candidates) for candidates in iter(stream.__next__, None)])
        for trial in track(trials, "calibrating", len(trials))
    ]


def _likeliest(candidates: Candidates) -> Candidates:
    best = np.argsort(-candidates.log_odds, kind="stable")[:POOLED_SPANS]
    return candidates._replace(
        starts=candidates.starts[best], ends=candidates.ends[best], log_odds=candidates.log_odds[best]
    )
