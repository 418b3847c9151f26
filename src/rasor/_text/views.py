"""A passage as a model reads it: stretches of the document that it may quote, among context that it may not."""

from typing import NamedTuple, Self

import numpy as np

from rasor._text.passages import Passage


class View(NamedTuple):
    """Stretch i is `text[starts[i]:ends[i]]`, and stands at `origins[i]` in the document. An answer lies in one."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    origins: np.ndarray

    @classmethod
    def plain(cls, text: str, origin: int = 0) -> Self:
        return cls(text, np.array([0]), np.array([len(text)]), np.array([origin]))

    def stretches_of(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each piece of the view's text, the stretch that holds all of it, or -1."""
        stretches = np.searchsorted(self.starts, starts, side="right") - 1
        return np.where(ends <= self.ends[stretches], stretches, -1)

    def shifts_of(self, stretches: np.ndarray) -> np.ndarray:
        """What turns an offset in each of these stretches into the document's."""
        return self.origins[stretches] - self.starts[stretches]


def view_of(passage: Passage) -> View:
    return View.plain(passage.text, passage.start)
