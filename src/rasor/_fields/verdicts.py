"""What the reader made of a field, as plain values. Examples do not change it, so a later run can use it again."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from rasor._reading.decision import Decision
from rasor._reading.softmax import Span


class Verdict(NamedTuple):
    spans: tuple[Span, ...]  # the best first; or every item of a list
    answers: bool = True  # whether the reader stands by them
    no_answer_probability: float = 0.0
    aside: Span | None = None

    @classmethod
    def of(cls, decision: Decision) -> Self:
        answers = bool(decision.best(allow_no_answer=True))
        return cls(tuple(decision.proposals()), answers, decision.no_answer_probability, decision.best_aside())

    def best(self, allow_no_answer: bool) -> list[Span]:
        return list(self.spans) if self.answers or not allow_no_answer else []

    def best_aside(self) -> Span | None:
        return self.aside

    def proposals(self) -> list[Span]:
        return list(self.spans)


Verdicts = Mapping[tuple[range | None, str], Verdict]  # of one file, by a document's pages and a field's `asked`


class Recalled(NamedTuple):
    """A file that the reader has seen before."""

    path: Path
    verdicts: Verdicts
