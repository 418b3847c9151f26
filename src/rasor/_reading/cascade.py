"""Two models as one scorer: where the first is unsure, the second reads the sentences around its best spans."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import msgspec
import numpy as np

from rasor._document.views import View
from rasor._reading.candidates import Candidates, Search
from rasor._reading.config import ModelConfig
from rasor._reading.scorer import ModelScorer
from rasor._reading.softmax import Softmax
from rasor._text.words import is_prose, sentence_around

_SPANS_REREAD = 3
_LEAST_RIVAL = 0.02  # of the best span's probability
_CROP_CHARACTERS = 650  # the best spans' own sentences are read even if they have more
_HELD_AT_A_TIME = 128


class Blend(NamedTuple):
    """When the second model reads, and how the two models' log-odds add up, in the first one's units."""

    first: float
    second: float
    forgiven: float  # the second model doubts any text unlike Wikipedia, so only doubt beyond this counts
    sure: float  # the first model's answer stands if its score is at least this
    hopeless: float  # or if it is under this
    floor: float  # a span that one model did not score has that model's best log-odds less this

    def of(self, first: Candidates, second: Candidates) -> Candidates:
        """The spans of both. They are in one view, and the first's include those that the second did not read."""
        forgiven = float(np.clip(-second.log_odds.max(), 0, self.forgiven))
        places = np.concatenate([np.column_stack([each.starts, each.ends]) for each in (first, second)])
        keys, rows = np.unique(places[:, 0] * (places[:, 1].max() + 1) + places[:, 1], return_inverse=True)
        spans, total = np.empty((len(keys), 2), dtype=np.int64), np.full(len(keys), self.second * forgiven)
        spans[rows] = places
        for weight, own, part in zip(self[:2], (first, second), np.split(rows, [len(first.starts)]), strict=True):
            odds = np.full(len(keys), -math.inf)
            odds[part] = own.log_odds
            total += weight * np.maximum(odds, own.log_odds.max() - self.floor)
        return Candidates(first.view, spans[:, 0], spans[:, 1], total, self.first * first.near_miss)


class Reading(NamedTuple):
    """One question's best windows by the first model, and the crops of them that the second is to read."""

    question: str
    windows: list[Candidates]
    crops: list[tuple[int, View]]  # each with the number of its window


@dataclass(frozen=True)
class Cascade:
    first: ModelScorer
    second: ModelScorer
    blend: Blend

    @property
    def config(self) -> ModelConfig:
        return self.first.config

    def with_first(self, first: ModelScorer) -> Self:
        return replace(self, first=first)

    def score(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[Candidates | None]:
        waiting: list[Candidates | Reading] = []
        for each in self.first_readings(asked, search):
            waiting.append(each)
            if len(waiting) >= _HELD_AT_A_TIME:
                yield from self._finished(waiting, search)
                waiting = []
        yield from self._finished(waiting, search)

    def first_readings(
        self, asked: Iterable[tuple[str, Sequence[View]]], search: Search
    ) -> Iterator[Candidates | Reading]:
        """For each question, the windows that are out of the running, and then its reading."""
        questions: deque[tuple[str, Sequence[View]]] = deque()

        def remembered() -> Iterator[tuple[str, Sequence[View]]]:
            for pair in asked:
                questions.append(pair)
                yield pair

        best: list[Candidates] = []
        windows = 0
        for candidates in self.first.score(remembered(), search):
            if candidates is None:
                question, views = questions.popleft()
                yield Reading(question, best, self._crops(best, views, windows))
                best, windows = [], 0
                continue
            best, windows = sorted([*best, candidates], key=lambda each: -_peak(each)), windows + 1
            if len(best) > _SPANS_REREAD:
                yield best.pop()

    def _crops(self, best: list[Candidates], views: Sequence[View], windows: int) -> list[tuple[int, View]]:
        config = msgspec.structs.replace(self.config, pools_copies=False)
        softmax = Softmax(config, Search(_SPANS_REREAD, config.max_answer_words), ())
        for number, candidates in enumerate(best):
            softmax.add(candidates._replace(view=number, spare=None))
        softmax.windows = windows
        spans = softmax.proposals()
        if not spans or not self.blend.hopeless <= spans[0].probability < self.blend.sure:
            return []
        sentences: dict[int, list[tuple[int, int]]] = {}
        for span in spans:
            view = views[best[span.document].view]
            place = view.place_of(span.start, span.end)
            sentence = place and sentence_around(view.text, *place)
            # The second model learned from prose alone, and reads a table or a form worse than the first.
            if not sentence or not view.is_quotable(*sentence) or not is_prose(view.text[slice(*sentence)]):
                if span is spans[0]:
                    return []
            elif span.probability >= _LEAST_RIVAL * spans[0].probability:
                sentences.setdefault(span.document, []).append(sentence)
        room = _CROP_CHARACTERS // len(sentences)
        return [(number, _crop(views[best[number].view], own, room)) for number, own in sentences.items()]

    def second_readings(self, readings: Sequence[Reading], search: Search) -> Iterator[list[Candidates]]:
        """For each reading, the second model's candidates, numbered by the reading's windows."""
        asked = [(each.question, [view for _, view in each.crops]) for each in readings if each.crops]
        scored = self.second.score(asked, search._replace(max_tokens=None))
        for reading in readings:
            found = iter(scored.__next__, None) if reading.crops else ()
            yield [each._replace(view=reading.crops[each.view][0]) for each in found]

    def _finished(self, waiting: list[Candidates | Reading], search: Search) -> Iterator[Candidates | None]:
        seconds = self.second_readings([each for each in waiting if isinstance(each, Reading)], search)
        for each in waiting:
            if isinstance(each, Reading):
                yield from blended(self.blend, each.windows, next(seconds))
                yield None
            else:
                yield each


def blended(blend: Blend, windows: list[Candidates], seconds: list[Candidates]) -> list[Candidates]:
    """A window that was not read again falls as far as the best one did, so that it cannot win by default."""
    result = list(windows)
    for number, window in enumerate(windows):
        if own := [each[1:4] for each in seconds if each.view == number and len(each.log_odds)]:
            starts, ends, log_odds = map(np.concatenate, zip(*own, strict=True))
            result[number] = blend.of(window, Candidates(number, starts, ends, log_odds))
    fall = min(0.0, _peak(result[0]) - _peak(windows[0])) if seconds else 0.0
    return [new.shifted(fall) if new is old else new for new, old in zip(result, windows, strict=True)]


def _peak(candidates: Candidates) -> float:
    return float(candidates.log_odds.max(initial=-math.inf))


def _crop(view: View, sentences: list[tuple[int, int]], room: int) -> View:
    """These sentences, and as many of those before and after the first as there is room for."""
    kept, (start, end) = set(sentences), sentences[0]
    for is_before in (True, False, True, True, False):
        text = view.text
        edge = len(text[max(0, start - 9) : start].rstrip()) + max(0, start - 9) - 1 if is_before else end + 2
        if 0 <= edge < len(text):
            near = sentence_around(text, edge, edge + 1)
            if sum(right - left for left, right in kept | {near}) <= room:
                kept.add(near)
                start, end = min(start, near[0]), max(end, near[1])
    edges = sorted(kept)
    gaps = zip([-1, *(right for _, right in edges)], [*(left for left, _ in edges), len(view.text)], strict=True)
    return view.without([(after + 1, before) for after, before in gaps if view.text[after + 1 : before].strip()])
