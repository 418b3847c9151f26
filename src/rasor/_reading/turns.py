"""The order in which one text's windows are read. The first answer comes from the turns up to the first to find one."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rasor._document.views import View
from rasor._reading.skimming import ALWAYS_READ, LEAST_SKIMMED
from rasor._runtime.windows import Window

SPARE = -1  # in place of a turn: the window is read only for answers after the first
_RIVAL, _SLIGHT = 0.1, 0.01  # of a window's promise
_TERM = re.compile(r"\w+")
_SHORTEST_WORD = 3


def turns_of(
    question: str, promises: Sequence[float], view: View, windows: Iterable[Window], count: int
) -> Iterator[int]:
    """Of the best of a text's `count` windows, best first. Turns count from 1, and each is twice the one before."""
    if count <= ALWAYS_READ:
        yield from (1 if promise >= _SLIGHT else 2 for promise in promises)
        return
    asked, seen = frozenset(_TERM.findall(question.casefold())), set[object]()
    for rank, (promise, window) in enumerate(zip(promises, windows, strict=True)):
        says = _wording(view.text[slice(*window.own_characters)], asked) if promise >= _SLIGHT else set()
        edges = int(window.tokens.starts[0]), int(window.tokens.ends[-1])
        # A repeated header says nothing new, and nor do more rows of a table that did not answer.
        if rank < ALWAYS_READ or count < LEAST_SKIMMED or (says - seen and view.may_answer(*edges)):
            yield 1 if rank == 1 and promise >= _RIVAL else 1 + rank.bit_length()
            seen |= says
        else:
            yield SPARE


def _wording(text: str, asked: frozenset[str]) -> set[object]:
    """Its words, and the terms of the question that each line has together: those may single out a row."""
    lines = [set(_TERM.findall(line)) for line in text.casefold().splitlines()]
    words = (term for term in set[str]().union(*lines) if len(term) >= _SHORTEST_WORD and term.isalpha())
    return {*words, *(asked & line for line in lines)}
