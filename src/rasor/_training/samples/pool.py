"""From labelled questions to training windows, with a count of the questions that cannot be used."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rasor._data.examples import Example, Reference
from rasor._document.passages import whole_parts
from rasor._document.views import View, view_of
from rasor._progress import track
from rasor._reading.config import ModelConfig
from rasor._reading.span_table import passage_room, whole_word_spans, widest_span
from rasor._runtime.tokens import Splitter, Tokens
from rasor._runtime.windows import Window, cut_windows

_OTHER_ARTICLE_SHARE = 0.15
_DRAWS = 8
_RIVALS = 12
_STANDARD_SHARE = 0.2
_BY_LABEL = 45  # of a hundred questions that name a label on a page, so many are learned from that label's view


@dataclass(frozen=True, slots=True)
class Sample:
    example: Example
    question: Tokens
    passage: Tokens
    span: tuple[int, int] | None  # in the passage's tokens; None: the answer is not here
    context: str  # the example's text as a model reads it, to which the passage's offsets refer
    is_near_miss: bool = False

    @property
    def text(self) -> str:
        return self.context[self.passage.starts[0] : self.passage.ends[-1]]


def covering_span(tokens: Tokens, start: int, end: int) -> tuple[int, int] | None:
    """The tokens of the whole words that these characters touch."""
    opens = np.flatnonzero(tokens.opens & (tokens.ends > start))
    closes = np.flatnonzero(tokens.closes & (tokens.starts < end))
    return (int(opens[0]), int(closes[-1]) + 1) if len(opens) and len(closes) and opens[0] <= closes[-1] else None


def span_in(window: Window, start: int, end: int) -> tuple[int, int] | None:
    """The tokens of these characters, if this is the window that may answer with them."""
    if start < window.tokens.starts[0] or end > window.tokens.ends[-1]:
        return None
    span = covering_span(window.tokens, start, end)
    return span if span and window.owns(*span) else None


def _quotes_part_of(view: View, answer: Reference) -> bool:
    start = answer.start or 0
    return any(origin < start + len(answer.text) and start < origin + len(text) for text, origin in view.quotable())


def _quotes_all_of(view: View, answer: Reference) -> bool:
    return view.place_of(answer.start or 0, (answer.start or 0) + len(answer.text)) is not None


@dataclass
class Unused:
    """Why questions were left out, with the first id of each kind."""

    counts: Counter[str] = field(default_factory=Counter)
    first_ids: dict[str, str] = field(default_factory=dict)

    def add(self, reason: str, example: Example) -> None:
        self.counts[reason] += 1
        self.first_ids.setdefault(reason, example.id)

    def describe(self) -> list[str]:
        return [f"{count} {reason} (first: question {self.first_ids[reason]})" for reason, count in self.counts.items()]


def _answers_to_standard_questions(examples: Sequence[Example]) -> dict[tuple[str, str], list[str]]:
    """By question and context, for data that asks the same questions of many texts, as of contracts or invoices.

    There another text is no negative just because it lacks this text's answer.
    """
    answers: dict[tuple[str, str], list[str]] = {}
    if len({example.question for example in examples}) < (1 - _STANDARD_SHARE) * len(examples):
        for example in examples:
            known = answers.setdefault((example.question, example.context), [])
            known += [span.text.strip().lower() for span in example.spans]
    return answers


class SamplePool:
    """One sample for each usable question, and a supply of windows that do not answer a question."""

    def __init__(
        self, examples: Sequence[Example], config: ModelConfig, splitter: Splitter, near_misses: bool = False
    ) -> None:
        self._config, self._splitter, self._near_misses = config, splitter, near_misses
        self._tokens: dict[str, Tokens] = {}
        self._views: dict[str, View] = {}
        self.samples: list[Sample] = []
        self.unused = Unused()
        for example in track(examples, "tokenising", len(examples)):
            sample = self._sample(example)
            if isinstance(sample, str):
                self.unused.add(sample, example)
            else:
                self.samples.append(sample)
        # An unanswerable question on a short text has no other window that is known to lack an answer.
        self.with_negatives = [each for each in self.samples if each.span or len(each.text) < len(each.context) / 2]
        articles: dict[int, dict[str, None]] = {}
        for sample in self.samples:
            articles.setdefault(sample.example.article, {})[sample.context] = None
        self._articles = {article: list(contexts) for article, contexts in articles.items()}
        standard = _answers_to_standard_questions(examples)
        self._answers = {(asked, self._views[text].text): known for (asked, text), known in standard.items()}

    def negative(self, sample: Sample, random: np.random.Generator) -> Sample | None:
        """The sample's question with a window that lacks its answer, most often from its own article."""
        example = sample.example
        if not example.references:  # any window of its own text will do
            windows = self._windows(sample.question, sample.context)
            return replace(sample, passage=windows[random.integers(len(windows))].tokens)
        answers = [reference.text.strip().lower() for reference in (*example.references, *example.marked)]
        for draw in range(_DRAWS):
            near = draw < _DRAWS / 2 and random.random() >= _OTHER_ARTICLE_SHARE
            source = sample if near else self.samples[random.integers(len(self.samples))]
            contexts = self._articles[source.example.article]
            context = contexts[random.integers(len(contexts))]
            windows = self._windows(sample.question, context)
            other = Sample(example, sample.question, windows[random.integers(len(windows))].tokens, None, context)
            text = other.text.lower()
            if not any(answer in text for answer in (*answers, *self._answers.get((example.question, context), ()))):
                return other
        return None

    def hard_negative(self, sample: Sample, random: np.random.Generator) -> Sample | None:
        """Of several negatives, the one most like the question. A token counts for less the more of them hold it."""
        rivals = [rival for _ in range(_RIVALS) if (rival := self.negative(sample, random))]
        asked = list(dict.fromkeys(sample.question.values.tolist()))
        held = [set(rival.passage.values.tolist()) for rival in rivals]
        matches = np.array([[token in tokens for token in asked] for tokens in held])
        return rivals[(matches / matches.sum(axis=0).clip(min=1)).sum(axis=1).argmax()] if rivals else None

    def _windows(self, question: Tokens, context: str) -> list[Window]:
        if context not in self._tokens:
            self._tokens[context] = self._splitter.split(context)
        room = passage_room(self._config, self._splitter, question, self._config.max_answer_words)
        return list(cut_windows(iter([(0, self._tokens[context])]), room))

    def _sample(self, example: Example) -> Sample | str:
        """The window that holds the first usable answer, or the reason why there is none."""
        question = self._splitter.split(example.question.strip())[: self._config.max_question_tokens]
        if example.context not in self._views:
            [passage] = whole_parts(example.document)
            self._views[example.context] = view_of(passage).as_printed(passage)
        view = self._views[example.context]
        if zlib.crc32(example.id.encode()) % 100 < _BY_LABEL and (label := view.of_label(example.question)):
            if not any(_quotes_part_of(label, answer) for answer in example.spans):
                view, example = label, replace(example, references=(), marked=())  # the value lies elsewhere
            elif any(_quotes_all_of(label, answer) for answer in example.spans):
                view = label
        windows = self._windows(question, view.text)
        if not question.opens.any() or not windows:
            return "with an empty question or passage"
        if not example.references:
            if not self._config.abstention:
                return "with no answer, which this recipe does not learn (abstain = false)"
            window = windows[zlib.crc32(example.question.encode()) % len(windows)]
            return Sample(example, question, window.tokens, None, view.text, self._near_misses)
        places = [self._place(answer, view, windows) for answer in example.spans]
        places = places or ["whose answer is not in its passage"]
        place = next((place for place in places if not isinstance(place, str)), places[0])
        return place if isinstance(place, str) else Sample(example, question, *place, view.text)

    def _place(self, answer: Reference, view: View, windows: list[Window]) -> tuple[Tokens, tuple[int, int]] | str:
        assert answer.start is not None
        start = answer.start + len(answer.text) - len(answer.text.lstrip())
        if not (place := view.place_of(start, start + len(answer.text.strip()))):
            return "whose answer crosses a table's cell or a form's line"
        max_words = self._config.max_answer_words
        for window in windows:
            if not (span := span_in(window, *place)):
                continue
            tokens, width = window.tokens, span[1] - span[0]
            fits = width <= widest_span(tokens, max_words)
            if not fits or not whole_word_spans(tokens, np.array(span[:1]), width, max_words)[0, -1]:
                return f"whose answer is longer than {max_words} words"
            return tokens, span
        return "whose answer fits in no window"
