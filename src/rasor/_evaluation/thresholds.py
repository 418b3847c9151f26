"""What each choice of `min_score` would keep of a model's answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasor._data.examples import Example
from rasor._data.prediction_files import Prediction
from rasor._evaluation.metrics import score_questions

_STEPS = 10


class Threshold(NamedTuple):
    min_score: float
    kept: int
    right: int  # exact matches among those kept
    f1: float  # over all questions, in percent, with the other answers withheld


def at_each_threshold(examples: Sequence[Example], guesses: Sequence[Prediction], own: float | None) -> list[Threshold]:
    """At each tenth, and at the threshold in use."""
    exact, f1 = score_questions(examples, {guess.id: guess.answer for guess in guesses}).T
    f1_withheld = score_questions(examples, {guess.id: "" for guess in guesses})[:, 1]
    scores = np.array([-1.0 if guess.score is None else guess.score for guess in guesses])

    def row(least: float) -> Threshold:
        kept = scores >= least
        return Threshold(
            least, int(kept.sum()), int(exact[kept].sum()), 100 * float(np.where(kept, f1, f1_withheld).mean())
        )

    return [row(least) for least in sorted({step / _STEPS for step in range(_STEPS)} | {own or 0.0})]


def table_lines(rows: Sequence[Threshold]) -> Iterator[str]:
    yield f"{'min score':>9}  {'kept':>7}  {'right':>7}  {'of kept':>7}  {'F1':>5}"
    for row in rows:
        share = f"{row.right / row.kept:.1%}" if row.kept else "-"
        yield f"{row.min_score:9g}  {row.kept:7}  {row.right:7}  {share:>7}  {row.f1:5.1f}"
