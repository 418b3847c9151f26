"""Whole documents as windows, with the windows that answer each question: what a skimmer learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rasor._data.examples import Example
from rasor._document.document import Document
from rasor._document.passages import whole_parts
from rasor._document.views import view_of
from rasor._progress import track
from rasor._reading.config import ModelConfig
from rasor._reading.skimming import WINDOWS_TOGETHER, skimmer_inputs
from rasor._reading.span_table import passage_room
from rasor._runtime.tokens import Arrays, Splitter, Tokens
from rasor._runtime.windows import cut_windows, split_blocks
from rasor._training.samples.pool import span_in

_BETWEEN = "\n\n"
_LEAST_WINDOWS = 24


class Asked(NamedTuple):
    question: Tokens
    windows: list[int]  # any of these answers it


@dataclass(frozen=True)
class CutDocument:
    windows: list[Tokens]
    places: range  # of the windows in the whole text, of which this may be a later part
    asked: list[Asked]


def cut_documents(name: str, examples: Sequence[Example], config: ModelConfig, splitter: Splitter) -> list[CutDocument]:
    """The passages of one article are joined into one text."""
    articles: dict[int, list[Example]] = {}
    for example in examples:
        if example.spans:
            articles.setdefault(example.article, []).append(example)
    each_article = track(articles.values(), f"cutting {name}", len(articles))
    return [part for own in each_article for part in _parts(own, config, splitter)]


def _parts(examples: list[Example], config: ModelConfig, splitter: Splitter) -> Iterator[CutDocument]:
    contexts = list(dict.fromkeys(example.context for example in examples))
    shifts = dict(zip(contexts, accumulate((len(each + _BETWEEN) for each in contexts), initial=0), strict=False))
    view = view_of(*whole_parts(Document(_BETWEEN.join(contexts))))
    questions = [splitter.split(example.question.strip())[: config.max_question_tokens] for example in examples]
    room = passage_room(config, splitter, questions[0], config.max_answer_words)
    windows = list(cut_windows(split_blocks(view.text, splitter), room))
    edges = np.array([(window.tokens.starts[0], window.tokens.ends[-1]) for window in windows])

    def answering(example: Example) -> Iterator[int]:
        for answer in example.spans:
            start = shifts[example.context] + (answer.start or 0)
            if place := view.place_of(start, start + len(answer.text)):
                around = np.flatnonzero((edges[:, 0] <= place[0]) & (place[1] <= edges[:, 1])).tolist()
                yield from (number for number in around if span_in(windows[number], *place))

    labels = [sorted(set(answering(example))) for example in examples]
    for first in range(0, len(windows), WINDOWS_TOGETHER):
        own = [[at - first for at in each if 0 <= at - first < WINDOWS_TOGETHER] for each in labels]
        if asked := [Asked(words, at) for words, at in zip(questions, own, strict=True) if len(words) and at]:
            places = range(len(windows))[first : first + WINDOWS_TOGETHER]
            yield CutDocument([windows[place].tokens for place in places], places, asked)


class Shelves:
    """Draws documents by their source's weight, and within a source by their number of questions."""

    def __init__(self, sources: Sequence[tuple[Sequence[CutDocument], float]]) -> None:
        self._documents = [document for documents, _ in sources for document in documents]
        counts = [np.array([len(each.asked) for each in documents]) for documents, _ in sources]
        shares = np.concatenate([own / own.sum() * weight for own, (_, weight) in zip(counts, sources, strict=True)])
        self._shares = shares / shares.sum()
        self.questions = int(sum(own.sum() for own in counts))

    def batch(self, questions: int, random: np.random.Generator) -> tuple[Arrays, np.ndarray]:
        """Inputs, and `[questions, windows]`, which is True where a window answers. Short documents share a batch."""
        windows: list[Tokens] = []
        places: list[int] = []
        asked: list[Asked] = []
        drawn = random.choice(len(self._documents), min(_LEAST_WINDOWS, len(self._documents)), False, self._shares)
        for document in (self._documents[number] for number in drawn):
            own = (document.asked[number] for number in random.permutation(len(document.asked))[:questions])
            asked += [Asked(each.question, [len(windows) + at for at in each.windows]) for each in own]
            places += document.places
            windows += document.windows
            if len(windows) >= _LEAST_WINDOWS:
                break
        asked = asked[:questions]
        labels = np.zeros((len(asked), len(windows)), dtype=bool)
        for row, each in zip(labels, asked, strict=True):
            row[each.windows] = True
        return skimmer_inputs([each.question for each in asked], windows, places), labels
