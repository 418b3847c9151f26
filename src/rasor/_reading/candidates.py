"""What passes from a retriever through a scorer to the decision."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from rasor._document.document import Document, Origin
from rasor._document.passages import Passage, whole_parts
from rasor._document.views import View
from rasor._reading.config import ModelConfig


class Evidence(NamedTuple):
    """A passage to read. Its log-prior is at most 0, and lowers every span in it."""

    passage: Passage
    origin: Origin
    log_prior: float = 0.0


def all_evidence(documents: Iterable[Document]) -> list[Evidence]:
    return [
        Evidence(part, document._origin(number))
        for number, document in enumerate(documents)
        for part in whole_parts(document)
    ]


def as_evidence(texts: Iterable[Evidence | str]) -> list[Evidence]:
    """A bare string is read as it is, with no structure. The strings are parts of one document."""
    return [Evidence(Passage(text), Origin(0)) if isinstance(text, str) else text for text in texts]


class Search(NamedTuple):
    """Which spans the caller wants."""

    top_k: int
    max_words: int
    overlap: bool = False
    max_tokens: int | None = None
    across_paragraphs: bool = False
    min_score: float | None = None  # None: the model's own rule, where it may abstain
    skims: bool = True  # False: every window is read, though the model has a skimmer


class Candidates(NamedTuple):
    """The spans of one window of the view with this number, by their offsets in the document."""

    view: int
    starts: np.ndarray
    ends: np.ndarray
    log_odds: np.ndarray  # against no answer; raw scores if the model was not trained to abstain
    near_miss: float = -math.inf  # the log-odds that the window is on the question's subject, and yet does not answer

    @classmethod
    def of_unread(cls, view: int) -> Self:
        """A window that was only skimmed still counts towards the text's length."""
        return cls(view, np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def shifted(self, by: float) -> Self:
        return self._replace(log_odds=self.log_odds + by, near_miss=self.near_miss + by)


class Scorer(Protocol):
    @property
    def config(self) -> ModelConfig:
        """It holds the temperature and the threshold that suit this scorer's log-odds."""

    def score(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[Candidates | None]:
        """For each (question, views) in turn: the candidates of its windows in text order, and then None."""
