"""Scores on held-out questions before and after a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasor._data.examples import Example
from rasor._evaluation.metrics import score_predictions
from rasor._evaluation.predictions import predict_texts
from rasor._reading.scorer import ModelScorer


@dataclass(frozen=True)
class Comparison:
    before: dict[str, float]
    after: dict[str, float]
    held_out_as: str
    chose_the_weights: bool

    def lines(self) -> list[str]:
        lines = [f"{self.after['questions']} questions {self.held_out_as}, read whole by the saved models:"]
        for name, scores in (("before", self.before), ("after", self.after)):
            lines.append(f"  {name:6}  EM {scores['exact_match']:5.1f}  F1 {scores['f1']:5.1f}")
        if self.chose_the_weights:
            lines.append(
                "The held-out questions also chose the step to keep, which flatters the second score a little."
            )
        if self.after["f1"] <= self.before["f1"]:
            lines.append("Fine-tuning did not help here; keep the first model, or label more questions.")
        return lines


def may_abstain(scorer: ModelScorer, examples: Sequence[Example]) -> bool:
    return bool(scorer.config.abstention) and any(not example.references for example in examples)


def scores_of(scorer: ModelScorer, examples: Sequence[Example]) -> dict[str, float]:
    return score_predictions(examples, predict_texts(scorer, examples, may_abstain(scorer, examples)))
