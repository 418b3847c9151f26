"""Choosing the windows of a long text that are worth reading, with a network far smaller than the reader."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, islice
from typing import TypeVar

import numpy as np

from rasor._runtime.network import Network
from rasor._runtime.tokens import Arrays, Tokens, padded

SCORES = "scores"  # the network's output
STRETCH = 16  # the skimmer looks for the question's words in stretches of this many tokens
WINDOWS_TOGETHER = 128  # a longer text is skimmed in parts, so that memory does not grow with it
ALWAYS_READ = 4
_MOST_READ = 128  # bounds the time of a question that all of a long text matches equally well
LEAST_SKIMMED = 2 * ALWAYS_READ

Job = TypeVar("Job")


def skimmer_inputs(questions: Sequence[Tokens], windows: Sequence[Tokens], places: Sequence[int]) -> Arrays:
    """Every question is asked of every window. `places` count each window from the start of its own text."""
    length = -(-max(map(len, windows)) // STRETCH) * STRETCH
    ids, layout = np.full((len(windows), length), -1), np.zeros((len(windows), length, 2), dtype=np.int64)
    for row, window in enumerate(windows):
        ids[row, : len(window)] = window.values
        layout[row, : len(window), : window.layout.shape[1]] = window.layout
    asked = padded([question.values + 1 for question in questions]) - 1
    earliness = 1 / (1 + np.array(places, dtype=np.float32))
    return {"question_ids": asked, "token_ids": ids, "layout_ids": layout, "earliness": earliness}


@dataclass(frozen=True)
class Skimmer:
    """A window's lift is how many times likelier it is to hold the answer than one picked at random.

    So the less the network can tell the windows apart, the more of them are read.
    """

    network: Network
    least_lift: float

    def sifted(
        self, question: Tokens, windows: Iterable[tuple[Tokens, int, Job]], answers: int = 1, least: int = LEAST_SKIMMED
    ) -> Iterator[tuple[Job, float | None]]:
        """Each window comes with its place in its text. Its job comes back with its promise, or None to pass it over.

        The promise is its chance over that of the best window, or 0 if it is wanted only for the sake of `answers`.
        The best come last, in order, since each is judged against the whole text. Fewer than `least` are all alike.
        """
        windows, held, scores = iter(windows), list[tuple[Tokens, int, Job]](), np.empty(0)
        count, log_total = 0, -math.inf
        while part := list(islice(windows, WINDOWS_TOGETHER)):
            if not count and len(part) < least:
                yield from ((job, 1.0) for *_, job in part)
                return
            # A score depends on the windows beside it, so the best so far join each part, and set its scale.
            anchors = _ranks(scores) < ALWAYS_READ
            tokens, places, _ = zip(*compress(held, anchors), *part, strict=True)
            [[together]] = self.network.run_all([partial(skimmer_inputs, [question], tokens, places)])
            again, new = np.split(together.astype(float), [anchors.sum()])
            if count:
                new += (scores[anchors] - again).mean()
            count, log_total = count + len(part), float(np.logaddexp.reduce(new, initial=log_total))
            held, scores = [*held, *part], np.concatenate([scores, new])
            kept = _ranks(scores) < max(_MOST_READ, answers)
            yield from ((job, None) for *_, job in compress(held, ~kept))
            held, scores = list(compress(held, kept)), scores[kept]
        if held:
            # Against the mean of all windows, more hopeless text would lower the bar, and be read for that.
            log_mean = min(log_total - math.log(min(count, WINDOWS_TOGETHER)), scores.max())
            lifted = int(np.count_nonzero(np.exp(scores - log_mean) >= self.least_lift))
            wanted = max(lifted, count if count < LEAST_SKIMMED else ALWAYS_READ)
            order, read = np.argsort(_ranks(scores)), max(wanted, answers)
            jobs, promises = [held[index][2] for index in order], np.exp(scores[order] - scores.max())
            promises[wanted:] = 0.0
            yield from ((job, None) for job in jobs[read:])
            yield from zip(jobs[:read], promises[:read].tolist(), strict=True)

    def worth_reading(self, question: Tokens, windows: Sequence[Tokens], places: Sequence[int]) -> np.ndarray:
        promises = dict(self.sifted(question, zip(windows, places, range(len(windows)), strict=True)))
        return np.array([promises[number] is not None for number in range(len(windows))])


def _ranks(scores: np.ndarray) -> np.ndarray:
    """0 for the best."""
    return np.argsort(np.argsort(-scores, kind="stable"))
