"""Two models as one scorer: each text goes to the one that reads its language."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

import msgspec

from rasor._document.views import View
from rasor._reading.candidates import Candidates, Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.scorer import ModelScorer
from rasor._text.language import language_of

_CHARACTERS_A_WINDOW = 450  # that the window before it does not hold


class _Share(NamedTuple):
    """Those of a question's views that one model reads."""

    is_foreign: bool
    question: str
    views: dict[int, View]  # by their numbers among all the question's
    is_last: bool


@dataclass(frozen=True)
class ByLanguage:
    """`first` reads every text that is not plainly in one of `languages`. The other model is opened when one is."""

    first: ModelScorer
    languages: tuple[str, ...]
    open_other: Callable[[], ModelScorer]

    @cached_property
    def config(self) -> ModelConfig:
        return msgspec.structs.replace(self.first.config, language=("en", *self.languages))

    def with_first(self, first: ModelScorer) -> Self:
        return replace(self, first=first)

    def score(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[Candidates | None]:
        shares = (share for question, views in asked for share in self._shares(question, views))
        for is_foreign, run in groupby(shares, attrgetter("is_foreign")):
            other = is_foreign and replace(self.open_other(), on_windows_read=self.first.on_windows_read)
            yield from self._read(other or self.first, run, search)

    def _shares(self, question: str, views: Sequence[View]) -> list[_Share]:
        by_model: dict[bool, dict[int, View]] = {}
        for number, view in enumerate(views):
            by_model.setdefault(self._is_foreign(question, view.source or view.text), {})[number] = view
        parts = list(by_model.items()) or [(False, {})]
        return [_Share(is_foreign, question, own, own is parts[-1][1]) for is_foreign, own in parts]

    def _is_foreign(self, question: str, text: str) -> bool:
        """A sentence or two may say too little of their language without the question."""
        language = language_of(text)
        if language is None and len(text) < _CHARACTERS_A_WINDOW:
            language = language_of(f"{question} {text}")
        return language in self.languages

    def _read(self, scorer: ModelScorer, shares: Iterable[_Share], search: Search) -> Iterator[Candidates | None]:
        waiting: deque[tuple[_Share, list[int]]] = deque()

        def remembered() -> Iterator[tuple[str, Sequence[View]]]:
            for share in shares:
                waiting.append((share, list(share.views)))
                yield share.question, list(share.views.values())

        for candidates in scorer.score(remembered(), search):
            share, numbers = waiting[0] if candidates else waiting.popleft()
            if candidates and share.is_foreign:
                windows = max(1.0, len(share.views[numbers[candidates.view]].text) / _CHARACTERS_A_WINDOW)
                candidates = converted(candidates, scorer.config, self.config, windows)
            if candidates:
                yield candidates._replace(view=numbers[candidates.view])
            elif share.is_last:
                yield None


def converted(candidates: Candidates, own: ModelConfig, other: ModelConfig, windows: float) -> Candidates:
    """Log-odds to which `other`'s calibration gives the probabilities that `own` gives to these."""
    own_rule, other_rule = own.abstention or Abstention(), other.abstention or Abstention()
    scale = other.temperature / own.temperature
    shift = other_rule.least_log_odds(windows) - scale * own_rule.least_log_odds(windows)
    near_miss = scale * (candidates.near_miss + own_rule.near_miss) + shift - other_rule.near_miss
    spare = candidates.spare and converted(candidates.spare, own, other, windows)
    return candidates._replace(log_odds=scale * candidates.log_odds + shift, near_miss=near_miss, spare=spare)
