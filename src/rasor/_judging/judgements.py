"""What the judge finds. Each result's probabilities come from one softmax, so they add up to 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Evidence(NamedTuple):
    """A stretch of the document, and the probabilities that it decides for yes and for no."""

    start: int
    end: int
    yes: float
    no: float


@dataclass(frozen=True)
class Judgement:
    evidence: tuple[Evidence, ...] = ()  # the likeliest first
    not_stated: float = 1.0

    @property
    def yes(self) -> float:
        return sum(each.yes for each in self.evidence)

    @property
    def no(self) -> float:
        return sum(each.no for each in self.evidence)

    @property
    def verdict(self) -> bool | None:
        return None if self.not_stated >= max(self.yes, self.no) else self.yes > self.no

    @property
    def probability(self) -> float:
        """Of the verdict."""
        return max(self.yes, self.no, self.not_stated)

    @property
    def best(self) -> Evidence | None:
        """The likeliest evidence for the verdict."""
        if (verdict := self.verdict) is None:
            return None
        return max(self.evidence, key=lambda each: each.yes if verdict else each.no)


@dataclass(frozen=True)
class Choice:
    probabilities: Mapping[str, float]
    evidence: Mapping[str, Evidence]  # the best for each category
    none: float = 1.0

    @property
    def category(self) -> str | None:
        likeliest = max(self.probabilities, key=self.probabilities.__getitem__, default=None)
        return likeliest if likeliest is not None and self.probabilities[likeliest] > self.none else None

    @property
    def probability(self) -> float:
        return max([self.none, *self.probabilities.values()])

    @property
    def best(self) -> Evidence | None:
        return None if (category := self.category) is None else self.evidence[category]


def category_statement(question: str, name: str, description: str | None = None) -> str:
    """The wording that the model was trained on."""
    question = question.strip()
    mark = "" if question.endswith(("?", ":", ".")) else ":"
    described = f" ({description.strip().rstrip('.')})" if description else ""
    return f"{question}{mark} It is {name.replace('_', ' ')}{described}."
