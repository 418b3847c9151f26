"""Texts with entities at character offsets, whichever tool labelled them, and the notes made on reading them."""

from collections import defaultdict
from typing import Any, NamedTuple

from rasor._errors import warn_user
from rasor.crf._corpora.corpus import Mark


class Record(NamedTuple):
    number: int
    where: str  # for messages, such as "a.jsonl, line 3"
    text: str
    marks: list[Mark] | None  # None: nobody labelled it
    quotes: tuple[str | None, ...] = ()  # each mark's words, if the tool wrote them down
    id: Any = None


class Notes:
    """One warning for each kind of change, with its first place and its count."""

    def __init__(self) -> None:
        self._places: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, where: str, note: str) -> None:
        self._places[note].append(where)

    def warn(self) -> None:
        for note, places in self._places.items():
            warn_user(f"{places[0]}: {note} ({len(places)} in all)")
