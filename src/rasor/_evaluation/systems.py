"""A model's or a predictions file's answers to a data set, scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from rasor._data.examples import Example
from rasor._evaluation.breakdowns import METRICS
from rasor._evaluation.metrics import score_predictions, score_questions
from rasor._evaluation.predictions import predict_with_guesses
from rasor._evaluation.thresholds import Threshold, at_each_threshold
from rasor._evaluation.uncertainty import PairedTest, paired_test
from rasor._progress import track
from rasor._reading.candidates import Scorer


class ScoredSpan(NamedTuple):
    start: int
    end: int
    probability: float


@dataclass(frozen=True, eq=False)
class System:
    name: str
    answers: Mapping[str, str]
    spans: Mapping[str, ScoredSpan]  # a predictions file has none, and nor has an abstention
    scores: np.ndarray  # as `score_questions` gives them
    totals: dict[str, float]  # as `score_predictions` gives them
    thresholds: list[Threshold] = field(default_factory=list)  # a predictions file has none

    @classmethod
    def of_answers(
        cls, name: str, examples: Sequence[Example], answers: Mapping[str, str], spans: Mapping[str, ScoredSpan] = {}
    ) -> Self:
        return cls(name, answers, spans, score_questions(examples, answers), score_predictions(examples, answers))

    @classmethod
    def of_model(
        cls,
        name: str,
        examples: Sequence[Example],
        scorer: Scorer,
        allow_no_answer: bool,
        min_score: float | None = None,
    ) -> Self:
        both = list(
            track(predict_with_guesses(scorer, examples, allow_no_answer, min_score), "questions", len(examples))
        )
        rows, guesses = [given for given, _ in both], [guess for _, guess in both]
        spans = {
            row.id: ScoredSpan(row.start, row.end, row.score)
            for row in rows
            if row.start is not None and row.end is not None and row.score is not None
        }
        rule = scorer.config.abstention
        in_use = rule.min_score if rule and min_score is None else min_score
        system = cls.of_answers(name, examples, {row.id: row.answer for row in rows}, spans)
        return replace(system, thresholds=at_each_threshold(examples, guesses, in_use))


def compare(first: np.ndarray, second: np.ndarray) -> dict[str, PairedTest]:
    """The first scores minus the second, in percent, for each of `METRICS`."""
    columns = zip(METRICS, 100 * first.T, 100 * second.T, strict=True)
    return {key: paired_test(ours, theirs) for key, ours, theirs in columns}
