"""One model as a scorer: it cuts views into windows, runs them in batches of like length, and masks their tables."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import msgspec
import numpy as np

from rasor._cores import pause_hook
from rasor._document.views import View
from rasor._errors import RasorError, RasorWarning
from rasor._reading.blank_fields import doubts
from rasor._reading.candidates import Candidates, Search
from rasor._reading.config import ModelConfig
from rasor._reading.folder import ModelFolder
from rasor._reading.skimming import LEAST_SKIMMED, Skimmer
from rasor._reading.softmax import Softmax
from rasor._reading.span_table import IMPOSSIBLE, SpanTable, passage_room, whole_word_spans, widest_span
from rasor._reading.turns import SPARE, turns_of
from rasor._reading.wholes import whole_values
from rasor._runtime.network import Network
from rasor._runtime.tokens import Arrays, Splitter, Tokens
from rasor._runtime.windows import Window, cut_windows, split_blocks
from rasor._text.words import encodable, paragraph_breaks

_WINDOWS_AT_A_TIME, _JOBS_AT_A_TIME = 128, 1024
_QUESTION_CHARACTERS = 20_000


class _Job(NamedTuple):
    question: Tokens
    number: int
    view: View
    window: Window
    question_text: str
    place: int  # among its view's windows
    turn: int | None = 0  # 0: it is always read. None: never

    @property
    def asked(self) -> tuple[int, int]:
        """The same for all windows of one view and one question."""
        return id(self.question), self.number


@dataclass(frozen=True)
class ModelScorer:
    config: ModelConfig
    splitter: Splitter
    network: Network
    on_windows_read: Callable[[int], None] | None = None
    skimmer: Skimmer | None = None

    @property
    def first(self) -> Self:
        """The model that reads first, as in a cascade."""
        return self

    def with_first(self, first: Self) -> Self:
        return first

    def score(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[Candidates | None]:
        waiting: list[_Job | None] = []
        windows = 0
        for job in self._jobs(asked, search):
            waiting.append(job)
            if job and job.turn in (0, 1):
                windows += 1
            if job and job.turn:
                continue  # a text's turns stay together
            if windows >= _WINDOWS_AT_A_TIME or len(waiting) >= _JOBS_AT_A_TIME:
                yield from self._read(waiting, search)
                waiting, windows = [], 0
        yield from self._read(waiting, search)

    def _question_tokens(self, text: str) -> Tokens:
        tokens = self.splitter.split(encodable(text.strip()[:_QUESTION_CHARACTERS]))
        if not tokens.opens.any():
            raise RasorError("the question is empty; give at least one word")
        limit = self.config.max_question_tokens
        if len(tokens) > limit:
            warnings.warn(f"a question was shortened to its first {limit} tokens", RasorWarning, stacklevel=2)
        return tokens[:limit]

    def _jobs(self, asked: Iterable[tuple[str, Sequence[View]]], search: Search) -> Iterator[_Job | None]:
        for text, views in asked:
            question = self._question_tokens(text)
            for is_aside in {view.is_aside for view in views}:  # or a comment could keep its document from being read
                own = [(number, view) for number, view in enumerate(views) if view.is_aside == is_aside]
                jobs = self._windows(question, text[:_QUESTION_CHARACTERS], own, search)
                if self.skimmer and search.skims:
                    in_turns = len(own) == 1 and self.config.abstention is not None and not search.overlap
                    windows = ((job.window.tokens, job.place, job) for job in jobs)
                    sifted = self.skimmer.sifted(question, windows, search.top_k, 2 if in_turns else LEAST_SKIMMED)
                    jobs = _with_turns(sifted, in_turns)
                yield from jobs
                labels = [(number, label) for number, view in own if (label := view.of_label(text))]
                yield from self._windows(question, text[:_QUESTION_CHARACTERS], labels, search)
            yield None

    def _windows(self, question: Tokens, text: str, views: list[tuple[int, View]], search: Search) -> Iterator[_Job]:
        room = passage_room(self.config, self.splitter, question, search.max_words)
        for number, view in views:
            for place, window in enumerate(cut_windows(self._blocks(view), room)):
                yield _Job(question, number, view, window, text, place)

    def _blocks(self, view: View) -> Iterator[tuple[int, Tokens]]:
        if view.tokens is None:
            return split_blocks(view.text, self.splitter)
        if id(self.splitter) not in view.tokens:
            view.tokens[id(self.splitter)] = list(split_blocks(view.text, self.splitter))
        return iter(view.tokens[id(self.splitter)])

    def _read(self, waiting: list[_Job | None], search: Search) -> Iterator[Candidates | None]:
        jobs = {index: job for index, job in enumerate(waiting) if job and job.turn is not None}
        due = {index: job for index, job in jobs.items() if job.turn != SPARE}
        read: dict[int, Candidates] = {}
        for_one = search._replace(top_k=1)
        so_far = defaultdict[tuple[int, int], Softmax](partial(Softmax, self._without_copies, for_one, ()))
        turn = 1
        while due:
            now = {index: job for index, job in due.items() if job.turn in (0, turn)}
            read.update(self._run(now, search))
            undecided = {job.asked for index, job in due.items() if index not in now}
            for index, job in now.items():
                if job.asked in undecided:
                    so_far[job.asked].add(read[index])
            undecided = {asked for asked in undecided if so_far[asked].is_empty or so_far[asked].abstains}
            due = {index: job for index, job in due.items() if index not in now and job.asked in undecided}
            turn += 1
        if search.top_k > 1:
            for index, spare in self._run({index: job for index, job in jobs.items() if index not in read}, search):
                read[index] = Candidates.of_unread(spare.view)._replace(spare=spare)
        if self.on_windows_read:
            self.on_windows_read(sum(job is not None for job in waiting))
        for index, waited in enumerate(waiting):
            yield waited and (read.get(index) or Candidates.of_unread(waited.number))

    def _run(self, jobs: dict[int, _Job], search: Search) -> Iterator[tuple[int, Candidates]]:
        order = sorted(jobs, key=lambda index: -len(jobs[index].window.tokens))
        size = self.network.batch_size
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        outputs = self.network.run_all([self._inputs([jobs[index] for index in batch], search) for batch in batches])
        for batch, (scores, positions, no_answer) in zip(batches, outputs, strict=True):
            for row, index in enumerate(batch):
                table = SpanTable(scores[row], positions[row], *no_answer[row].ravel().tolist())
                yield index, self._candidates(jobs[index], table, search)

    @cached_property
    def _without_copies(self) -> ModelConfig:
        """To pool copies takes the document's text, which a scorer does not have."""
        return msgspec.structs.replace(self.config, pools_copies=False)

    def _inputs(self, jobs: list[_Job], search: Search) -> Callable[[], Arrays]:
        pause = pause_hook.get()  # the network may call `build` on a thread of its own

        def build() -> Arrays:
            pause()
            width = max(widest_span(job.window.tokens, search.max_words) for job in jobs)
            width = min(width, search.max_tokens or width)
            inputs = self.splitter.inputs([(job.question, job.window.tokens) for job in jobs])
            return inputs | {"width": np.array(width, dtype=np.int64)}

        return build

    def _candidates(self, job: _Job, table: SpanTable, search: Search) -> Candidates:
        tokens = job.window.tokens
        positions = np.clip(table.positions, 0, len(tokens) - 1)
        allowed = whole_word_spans(tokens, positions, table.scores.shape[1], search.max_words)
        allowed &= (table.scores > IMPOSSIBLE / 2) & (positions == table.positions)[:, None]
        rows, widths = np.nonzero(allowed)
        first, last = positions[rows], positions[rows] + widths
        kept, is_moved = job.window.owns(first, last + 1), False
        if not search.across_paragraphs:
            opens, closes, is_whole = whole_values(job.view.text, tokens.starts, tokens.ends, first, last)
            is_moved = (opens != first).any() or (closes != last).any()
            first, last, kept = opens, closes, kept & is_whole
        token_ends = job.view.without_closing_marks(tokens.starts, tokens.ends)
        stretches = job.view.stretches_of(tokens.starts, token_ends)
        kept &= (stretches[first] == stretches[last]) & (stretches[first] >= 0)
        if job.view.note_marks:
            in_a_mark = np.searchsorted(job.view.note_marks, tokens.starts, side="right") % 2 == 1
            kept &= ~in_a_mark[first] & ~in_a_mark[last]
        # Tokenizers drop line ends, so a model would take a heading for the first words of its text.
        edges = int(tokens.starts[0]), int(tokens.ends[-1])
        if not search.across_paragraphs and (fences := paragraph_breaks(job.view.text, *edges)):
            paragraphs = np.searchsorted(fences, tokens.starts, side="right")
            kept &= paragraphs[first] == paragraphs[last]
        scores = table.scores[allowed].astype(np.float64)
        no_answer = 0.0
        if self.config.abstention:
            # To quote a blank field's stand-in is to say that there is no answer.
            is_blank = np.isin(tokens.starts, job.view.blanks)[first] & (first == last) if job.view.blanks else []
            no_answer = float(np.logaddexp.reduce(scores[is_blank], initial=table.no_answer))
            if np.any(is_blank):
                scores -= doubts(job.question_text, job.view, edges, tokens.starts[first])
        shifts = job.view.shifts_of(stretches)
        starts, ends = (tokens.starts + shifts)[first[kept]], (token_ends + shifts)[last[kept]]
        found = Candidates(job.number, starts, ends, scores[kept] - no_answer, table.near_miss - no_answer)
        return found.each_once(self.config.temperature) if is_moved else found


def _with_turns(sifted: Iterable[tuple[_Job, float | None]], in_turns: bool) -> Iterator[_Job]:
    jobs, promises, count = [], [], 0
    for job, promise in sifted:
        count += 1
        if in_turns and promise is not None:
            jobs.append(job)
            promises.append(promise)
        else:
            yield job._replace(turn=None if promise is None else 0)
    if jobs:
        turns = turns_of(jobs[0].question_text, promises, jobs[0].view, (job.window for job in jobs), count)
        yield from (job._replace(turn=turn) for job, turn in zip(jobs, turns, strict=True))


def open_scorer(
    folder: ModelFolder, threads: int | None = None, use_cuda: bool = True, read_all: bool = False
) -> ModelScorer:
    skimmer = None if read_all else folder.skimmer(threads)
    return ModelScorer(folder.config, folder.splitter(), folder.network(threads, use_cuda), skimmer=skimmer)
