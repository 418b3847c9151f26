"""All that the ranker needs of one document. It depends on no example, so it outlives every fit."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from rasor._document.document import Document
from rasor._document.passages import whole_parts
from rasor._fields.learning import features
from rasor._fields.learning.candidates import Candidates, text_candidates, text_values, typed_candidates
from rasor._fields.learning.hunches import hunches
from rasor._fields.learning.resemblance import sketch_of
from rasor._fields.learning.wording import most_like, with_its_marks
from rasor._fields.learning.words import Words, bare
from rasor._fields.verdicts import Verdict
from rasor._reading.softmax import Span
from rasor._values.document import DocumentValues, Typed
from rasor._values.mentions import Mention
from rasor._values.types import ValueType

PROPOSALS = 8  # of the reader's best answers
# Of a longer text, only these characters are ranked: its start, its end, and those around the reader's proposals.
_START, _END, _AROUND = 40_000, 10_000, 500
LONGEST_WHOLE = _START + _END


class Opinion(NamedTuple):
    """What the reader makes of one field of one document."""

    spans: tuple[Span, ...] = ()  # best first
    answers: bool = False  # whether it stands by the first
    absent: float = 0.0

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        answers = bool(verdict.best(allow_no_answer=True))
        return cls(tuple(verdict.proposals()), answers, verdict.no_answer_probability)


class Label(NamedTuple):
    """A checked cell, as marks on a field's options."""

    right: np.ndarray
    taught: np.ndarray  # those that are right, or failing that the ones most like the checked value


class Options(NamedTuple):
    """A field's candidates in one document. Arrays of options have one more row at their end, for "not there"."""

    candidates: Candidates
    mentions: list[Mention] | None
    groups: np.ndarray  # [options]: the number of each one's value
    hunches: np.ndarray  # [options, hunches]
    proposed: np.ndarray  # the option of each of the reader's spans
    opinion: Opinion


class Study:
    def __init__(
        self,
        document: Document,
        values: DocumentValues,
        types: Mapping[str, ValueType | None],
        opinions: Mapping[str, Opinion],
        questions: Mapping[str, str],
    ) -> None:
        self.document, self.types, self._values = document, dict(types), values
        self._part_starts = [part.start for part in whole_parts(document)]
        opinions = {name: opinions.get(name, Opinion()) for name in types}
        self.is_whole = len(document.text) <= LONGEST_WHOLE
        stretches = _stretches(document, [span for opinion in opinions.values() for span in opinion.spans])
        words = Words(document, stretches)
        self._starts, self._ends = words.starts, words.ends
        self.sketch = sketch_of(words)
        mentions = {of: _within(stretches, values.mentions(of)) for of in types.values() if of}
        found: dict[ValueType | None, Candidates] = {
            of: typed_candidates(words, each, *self._words_of(each)) for of, each in mentions.items()
        }
        if None in types.values():
            proposals = [span for name, of in types.items() if not of and words.count for span in opinions[name].spans]
            found[None] = text_candidates(words, *self._words_of(proposals))
        tables = [features.openings(document, words), features.closings(words), features.absence(self.sketch)]
        self.vocabulary, (self._openings, self._closings, self._absent, *own) = _numbered(
            [*tables, *(each.features for each in found.values())]
        )
        found = {of: each._replace(features=table) for (of, each), table in zip(found.items(), own, strict=True)}
        groups = {of: _groups(each) for of, each in found.items()}
        self.options: dict[str, Options] = {}
        for name, of in types.items():
            stated = mentions[of] if of else None
            opinion = opinions[name] if len(found[of].first) else Opinion(absent=1.0)
            proposed = self._options_of(found[of], stated, list(opinion.spans))
            guesses = np.pad(hunches(words, found[of], f"{name} {questions[name]}"), [(0, 1), (0, 0)])
            self.options[name] = Options(found[of], stated, groups[of], guesses, proposed, opinion)

    def _words_of(self, spans: list[Mention] | list[Span]) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last word of each. One that is all punctuation has the word after it."""
        count = len(self._starts) - 1
        first = np.searchsorted(self._ends, [span.start for span in spans], side="right").clip(max=max(count - 1, 0))
        last = np.searchsorted(self._starts[:count], [span.end for span in spans]) - 1
        return first, np.maximum(first, last)

    def _options_of(self, candidates: Candidates, mentions: list[Mention] | None, spans: list[Span]) -> np.ndarray:
        if mentions is not None:
            numbers = {(each.start, each.end): number for number, each in enumerate(mentions)}
            return np.array([numbers[each.start, each.end] for span in spans if (each := span.mention)], dtype=np.int64)
        first, last = self._words_of(spans)
        stride = len(self._starts)
        return np.searchsorted(candidates.first * stride + candidates.last, first * stride + last)

    def scores(self, name: str, weights: np.ndarray) -> np.ndarray:
        """`[options]`, without the hunches, from a weight for each feature of `vocabulary`."""
        first, last, _, own, _ = self.options[name].candidates
        if len(first) < len(self._openings):
            around = weights[self._openings[first]].sum(axis=1) + weights[self._closings[last]].sum(axis=1)
        else:
            around = weights[self._openings].sum(axis=1)[first] + weights[self._closings].sum(axis=1)[last]
        return np.append(around + weights[own].sum(axis=1), weights[self._absent].sum())

    def features(self, name: str, options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each feature that one of these options has: its place in `options`, and its place in `vocabulary`."""
        first, last, _, own, _ = self.options[name].candidates
        places, absent = np.flatnonzero(options < len(first)), np.flatnonzero(options == len(first))
        rows = options[places]
        table = np.hstack([self._openings[first[rows]], self._closings[last[rows]], own[rows]])
        owners = np.concatenate([np.repeat(places, table.shape[1]), np.repeat(absent, len(self._absent))])
        return owners, np.concatenate([table.ravel(), np.tile(self._absent, len(absent))])

    def span(self, name: str, option: int, probability: float) -> Span:
        options = self.options[name]
        for proposed, span in zip(options.proposed.tolist(), options.opinion.spans, strict=True):
            if proposed == option:
                return span._replace(probability=probability)
        mention = None if options.mentions is None else options.mentions[option]
        start, end = (
            int(self._starts[options.candidates.first[option]]),
            int(self._ends[options.candidates.last[option]]),
        )
        start, end = (mention.start, mention.end) if mention else with_its_marks(self.document.text, start, end)
        part = int(np.searchsorted(self._part_starts, start, side="right")) - 1
        return Span(part, start, end, 0.0, probability, mention)

    def value_of(self, name: str, span: Span | None) -> int:
        """Its number in `groups`."""
        options = self.options[name]
        option = -1 if span is None else self._options_of(options.candidates, options.mentions, [span])[0]
        return int(options.groups[option])

    def label(self, name: str, typed: Typed | None) -> Label:
        options, of = self.options[name], self.types[name]
        right = np.zeros(len(options.groups), dtype=bool)
        if typed is None:
            right[-1] = True
        elif of and options.mentions is not None:
            starts = {mention.start for mention in self._values.places(of, typed)}
            right[:-1] = [mention.start in starts for mention in options.mentions]
        else:
            right[:-1] = options.candidates.values == text_values([str(typed)])[0]
            if not right.any():
                text = self.document.text
                words = [text[start:end].casefold() for start, end in zip(self._starts, self._ends, strict=True)]
                return Label(right, np.append(most_like(words, options.candidates, bare(str(typed))), False))
        return Label(right, right)


def _stretches(document: Document, proposals: list[Span]) -> list[tuple[int, int]]:
    length = len(document.text)
    around = [(span.start - _AROUND, span.end + _AROUND) for span in proposals]
    stretches = [(0, min(length, _START))]
    for start, end in sorted([*around, (length - _END, length)]):
        if start <= stretches[-1][1]:
            stretches[-1] = stretches[-1][0], min(length, max(stretches[-1][1], end))
        else:
            stretches.append((start, min(length, end)))
    return stretches


def _groups(candidates: Candidates) -> np.ndarray:
    distinct, groups = np.unique(candidates.values, return_inverse=True)
    return np.append(groups, len(distinct))


def _within(stretches: list[tuple[int, int]], mentions: list[list[Mention]]) -> list[Mention]:
    kept = (each for found in mentions for each in found if any(start <= each.start < end for start, end in stretches))
    return sorted(kept, key=lambda each: each.start)


def _numbered(tables: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct features in order, and the tables with each feature's place among them."""
    vocabulary, places = np.unique(np.concatenate([table.ravel() for table in tables]), return_inverse=True)
    parts = np.split(places.astype(np.int32), np.cumsum([table.size for table in tables])[:-1])
    return vocabulary, [part.reshape(table.shape) for part, table in zip(parts, tables, strict=True)]
