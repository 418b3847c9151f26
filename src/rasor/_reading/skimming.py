"""Choosing the windows of a long text that are worth reading, with a network far smaller than the reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasor._runtime.network import Network
from rasor._runtime.tokens import Arrays, Tokens, padded

SCORES = "scores"  # the network's output
STRETCH = 16  # the skimmer looks for the question's words in stretches of this many tokens
WINDOWS_TOGETHER = 128  # a longer text is skimmed in parts, so that memory does not grow with it
_ALWAYS_READ = 4
LEAST_SKIMMED = 2 * _ALWAYS_READ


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

    def worth_reading(
        self, question: Tokens, windows: Sequence[Tokens], places: Sequence[int], answers: int = 1
    ) -> np.ndarray:
        if len(windows) < LEAST_SKIMMED:
            return np.ones(len(windows), dtype=bool)
        [[scores]] = self.network.run_all([lambda: skimmer_inputs([question], windows, places)])
        shares = np.exp(scores - scores.max())
        wanted = shares >= self.least_lift * shares.mean()
        wanted[np.argsort(-scores, kind="stable")[: max(_ALWAYS_READ, answers)]] = True
        return wanted
