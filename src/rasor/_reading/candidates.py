"""What passes from a retriever through a scorer to the decision."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol, Self

import numpy as np

from rasor._document.document import Document, Origin
from rasor._document.passages import Passage, whole_parts
from rasor._document.views import View, view_of
from rasor._reading.config import ModelConfig


class Evidence(NamedTuple):
    """A passage to read. Its log-prior is at most 0, and lowers every span in it."""

    passage: Passage
    origin: Origin
    log_prior: float = 0.0
    is_aside: bool = False  # True: only its comments and quoted mail are read. False: only the rest is

    @property
    def document(self) -> tuple[int, int | None]:
        """The same for all passages of one document, or of one record of a collection."""
        return self.origin.number, self.passage.record

    def view(self) -> View:
        view, cuts = view_of(self.passage)._replace(source=self.passage.text), []
        for is_aside, run in groupby(self.passage.blocks, key=lambda block: bool(block.aside)):
            if is_aside != self.is_aside:
                blocks = list(run)
                cuts += _place_in(view, blocks[0].start, blocks[-1].end)
        return (view.without(cuts) if cuts else view)._replace(is_aside=self.is_aside).as_printed(self.passage)

    def quote(self, start: int, end: int) -> str:
        return self.passage.text[start - self.passage.start : end - self.passage.start]


def _place_in(view: View, start: int, end: int) -> list[tuple[int, int]]:
    """The one piece of the view that holds all it quotes of these characters of the document, if it quotes any."""
    shifts = view.starts - view.origins
    starts, ends = np.maximum(view.starts, start + shifts), np.minimum(view.ends, end + shifts)
    quoted = starts < ends
    return [(int(starts[quoted].min()), int(ends[quoted].max()))] if quoted.any() else []


def evidence_in(passage: Passage, origin: Origin, log_prior: float = 0.0) -> list[Evidence]:
    """Asides are read apart, so that they cannot sway the model's view of the document's own text."""
    kinds = {bool(block.aside) for block in passage.blocks} or {False}
    return [Evidence(passage, origin, log_prior, is_aside) for is_aside in sorted(kinds)]


def all_evidence(documents: Iterable[Document]) -> list[Evidence]:
    return [
        evidence
        for number, document in enumerate(documents)
        for part in whole_parts(document)
        for evidence in evidence_in(part, document._origin(number))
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
    across_paragraphs: bool = False  # as transformers reads: with no rules on paragraphs, identifiers or names
    min_score: float | None = None  # None: the model's own rule, where it may abstain
    skims: bool = True  # False: every window is read, though the model has a skimmer
    records_apart: bool = False  # each record of a collection counts as a document


class Candidates(NamedTuple):
    """The spans of one window of the view with this number, by their offsets in the document."""

    view: int
    starts: np.ndarray
    ends: np.ndarray
    log_odds: np.ndarray  # against no answer; raw scores if the model was not trained to abstain
    near_miss: float = -math.inf  # the log-odds that the window is on the question's subject, and yet does not answer
    spare: "Candidates | None" = None  # of a window that was read only for answers after the first

    @classmethod
    def of_unread(cls, view: int) -> Self:
        """A window that was only skimmed still counts towards the text's length."""
        return cls(view, np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def each_once(self, temperature: float) -> Self:
        """A span that stands several times gets the sum of their probabilities."""
        keys = self.starts * (self.ends.max(initial=0) + 1) + self.ends
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.full(len(firsts), -math.inf)
        np.logaddexp.at(totals, places, self.log_odds / temperature)
        return self._replace(starts=self.starts[firsts], ends=self.ends[firsts], log_odds=totals * temperature)

    def shifted(self, by: float) -> Self:
        return self._replace(log_odds=self.log_odds + by, near_miss=self.near_miss + by)


class Scorer(Protocol):
    @property
    def config(self) -> ModelConfig:
        """It holds the temperature and the threshold that suit this scorer's log-odds."""

    def score(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[Candidates | None]:
        """For each (question, views) in turn: the candidates of its windows, and then None."""
