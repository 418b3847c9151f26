"""From questions and texts to ranked spans, for any network: windows in, span tables out, batched by length."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rasor._data.words import paragraph_breaks
from rasor._errors import RasorError, RasorWarning
from rasor._reading.config import ModelConfig
from rasor._reading.decoding import Ranking, Search, SpanTable
from rasor._reading.tokens import Arrays, Splitter, Tokens
from rasor._reading.windows import Window, cut_windows, encodable, passage_room, split_blocks, widest_span

_WINDOWS_AT_A_TIME = 128
_QUESTION_CHARACTERS = 20_000

NetworkOutput = Sequence[np.ndarray]  # span_scores [batch, rows, width], positions [batch, rows], no_answer [batch]


class Network(Protocol):
    batch_size: int

    def run_all(self, batches: Sequence[Callable[[], Arrays]]) -> Iterable[NetworkOutput]:
        """The outputs in order. Inputs are built on demand, so that only the running batches take memory."""


@dataclass(frozen=True, slots=True)
class _Job:
    ranking: Ranking
    document: int
    question: Tokens
    window: Window
    fences: list[int]


@dataclass(frozen=True)
class Engine:
    config: ModelConfig
    splitter: Splitter
    network: Network
    on_windows_read: Callable[[int], None] | None = None

    def rank(self, pairs: Iterable[tuple[str, Sequence[str]]], search: Search) -> Iterator[Ranking]:
        """A complete ranking for each (question, documents), in order."""
        jobs: list[_Job] = []
        finished: list[Ranking] = []
        for question_text, documents in pairs:
            question = self._question(question_text)
            ranking = Ranking(self.config, search)
            room = passage_room(self.config, self.splitter, question, search.max_words)
            for number, text in enumerate(documents):
                for window in cut_windows(split_blocks(text, self.splitter), room):
                    # Tokenizers drop line ends, so a model would take a heading for the first words of its text.
                    edges = int(window.tokens.starts[0]), int(window.tokens.ends[-1])
                    fences = [] if search.across_paragraphs else paragraph_breaks(text, *edges)
                    jobs.append(_Job(ranking, number, question, window, fences))
                    if len(jobs) >= _WINDOWS_AT_A_TIME:
                        yield from self._flush(jobs, finished, search)
            finished.append(ranking)
            if len(finished) >= _WINDOWS_AT_A_TIME:
                yield from self._flush(jobs, finished, search)
        yield from self._flush(jobs, finished, search)

    def _question(self, text: str) -> Tokens:
        tokens = self.splitter.split(encodable(text.strip()[:_QUESTION_CHARACTERS]))
        if not tokens.opens.any():
            raise RasorError("the question is empty; give at least one word")
        limit = self.config.max_question_tokens
        if len(tokens) > limit:
            warnings.warn(f"a question was shortened to its first {limit} tokens", RasorWarning, stacklevel=2)
        return tokens[:limit]

    def _flush(self, jobs: list[_Job], finished: list[Ranking], search: Search) -> Iterator[Ranking]:
        order = sorted(range(len(jobs)), key=lambda index: -len(jobs[index].window.tokens))
        size = self.network.batch_size
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        outputs = self.network.run_all([self._inputs([jobs[index] for index in batch], search) for batch in batches])
        tables: dict[int, SpanTable] = {}
        for batch, (scores, positions, no_answer) in zip(batches, outputs, strict=True):
            for row, index in enumerate(batch):
                tables[index] = SpanTable(scores[row], positions[row], float(no_answer[row]))
        for index, job in enumerate(jobs):  # in text order, so that the earlier of two equal spans wins
            job.ranking.add(job.document, job.window, tables[index], job.fences)
        if self.on_windows_read:
            self.on_windows_read(len(jobs))
        jobs.clear()
        yield from finished
        finished.clear()

    def _inputs(self, jobs: list[_Job], search: Search) -> Callable[[], Arrays]:
        def build() -> Arrays:
            width = max(widest_span(job.window.tokens, search.max_words) for job in jobs)
            width = min(width, search.max_tokens or width)
            inputs = self.splitter.inputs([(job.question, job.window.tokens) for job in jobs])
            return inputs | {"width": np.array(width, dtype=np.int64)}

        return build
