"""What the server holds for each browser, in memory only. A browser sends again whatever has been dropped."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rasor._fields.learning.study import Study
from rasor._fields.reading import Reading
from rasor._fields.verdicts import Verdict
from rasor._formats.file import File
from rasor._server.learning import Course

Kept = TypeVar("Kept")

_MOST_BYTES = 2**30
_BYTES_A_CHARACTER, _MOST_STUDIED = 400, 100_000  # with all that the ranker needs of it
_MOST_VERDICTS, _MOST_COURSES = 100_000, 8


class Missing(Exception):
    def __init__(self, documents: Sequence[str]) -> None:
        self.documents = documents


@dataclass
class Studied(Reading):
    """A document with the reader's answers to some fields, and what the ranker needs of it."""

    fields: str = ""
    study: Study | None = None


@dataclass
class Held:
    file: File
    opened: Reading
    studied: Studied | None = None  # for the latest fields

    @property
    def size(self) -> int:
        characters = len(self.opened.document.text)
        return len(self.file.content) + _BYTES_A_CHARACTER * min(characters, _MOST_STUDIED) + 50 * characters


class Recent(Generic[Kept]):
    """By a desk and a name. What was used least recently goes first."""

    def __init__(self, most: int, size: Callable[[Kept], int] = lambda _: 1) -> None:
        self._kept: OrderedDict[tuple[str, str], Kept] = OrderedDict()
        self._most, self._size, self._total, self._lock = most, size, 0, threading.Lock()

    def get(self, desk: str, name: str) -> Kept | None:
        with self._lock:
            if (desk, name) in self._kept:
                self._kept.move_to_end((desk, name))
            return self._kept.get((desk, name))

    def put(self, desk: str, name: str, value: Kept) -> None:
        with self._lock:
            self._drop((desk, name))
            self._kept[desk, name] = value
            self._total += self._size(value)
            while self._total > self._most and len(self._kept) > 1:
                self._drop(next(iter(self._kept)))

    def forget(self, desk: str, is_meant: Callable[[str], bool] = lambda _: True) -> None:
        with self._lock:
            for key in [key for key in self._kept if key[0] == desk and is_meant(key[1])]:
                self._drop(key)

    def _drop(self, key: tuple[str, str]) -> None:
        if key in self._kept:
            self._total -= self._size(self._kept.pop(key))


class Desks:
    """A desk's name is a secret that its browser made up."""

    def __init__(self) -> None:
        self.files = Recent[Held](_MOST_BYTES, lambda held: held.size)
        self.verdicts = Recent[Verdict](_MOST_VERDICTS)  # they outlast their files, being small and slow to make
        self.courses = Recent[tuple[str, Course]](_MOST_COURSES)  # each desk's latest, with a digest of its examples

    def held(self, desk: str, documents: Sequence[str]) -> list[Held]:
        found = [self.files.get(desk, each) for each in documents]
        if missing := [name for name, held in zip(documents, found, strict=True) if held is None]:
            raise Missing(missing)
        return [held for held in found if held]

    def forget(self, desk: str, documents: Sequence[str] | None = None) -> None:
        named = frozenset(documents or ())
        self.files.forget(desk, lambda name: documents is None or name in named)
        self.verdicts.forget(desk, lambda name: documents is None or name.partition(" ")[2] in named)
        self.courses.forget(desk)
