"""Which documents a search may look at, by their metadata, id and path."""

import fnmatch
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from rasor._document.document import Origin
from rasor._document.folders import absolute
from rasor._errors import RasorError, printable

Where = Mapping[str, Any]

_PATH_KEYS = ("path", "source")
_MOST_KEYS, _MOST_PATTERNS, _LONGEST_PATTERN = 32, 100, 1000
_REMEMBERED = 64
_LISTS = (list, tuple, set, frozenset)


def require_where(where: object) -> Where:
    if not isinstance(where, Mapping) or len(where) > _MOST_KEYS or not all(isinstance(key, str) for key in where):
        raise RasorError(f'where is a dict of at most {_MOST_KEYS} keys, such as {{"client": "acme"}}')
    for key, wanted in where.items():
        values = _listed(wanted)
        if any(isinstance(each, Mapping) or not isinstance(each, Hashable) for each in values):
            raise RasorError(f"where compares {key[:60]} with a value, or a list of values; it has no operators")
        if key in _PATH_KEYS and (len(values) > _MOST_PATTERNS or any(len(str(v)) > _LONGEST_PATTERN for v in values)):
            raise RasorError(f"give at most {_MOST_PATTERNS} paths, of at most {_LONGEST_PATTERN:,} characters each")
    return where


class Filters:
    """A key's values are sorted out once, so that later searches do not look at every document."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._origins = origins
        self._by_value = lru_cache(_REMEMBERED)(self._sorted_by_value)
        self._by_path = lru_cache(_REMEMBERED)(self._with_path)

    def passing(self, where: Where, warn: Callable[[str], None]) -> np.ndarray:
        """For each document, whether it has one of the wanted values under every key."""
        passing = np.ones(len(self._origins), dtype=bool)
        for key, wanted in where.items():
            by_value, has = self._by_value(key), np.zeros_like(passing)
            if not by_value and key not in _PATH_KEYS:
                known = ", ".join(sorted(self._keys)[:20])
                warn(printable(f"no document has the key {key[:60]}, so none is searched; the keys are {known}"))
            for value in _listed(wanted):
                has[by_value.get(_comparable(value), [])] = True
                if key in _PATH_KEYS and isinstance(value, str | PurePath):
                    has |= self._by_path(PurePath(value).as_posix())
            passing &= has
        return passing

    @cached_property
    def _keys(self) -> set[str]:
        return {"id", "path"}.union(str(key) for origin in self._origins for key in origin.metadata or ())

    def _sorted_by_value(self, key: str) -> dict[Hashable, np.ndarray]:
        numbers = defaultdict(list)
        for origin in self._origins:
            for value in _values(origin, key):
                numbers[_comparable(value)].append(origin.number)
        return {value: np.array(each) for value, each in numbers.items()}

    def _with_path(self, pattern: str) -> np.ndarray:
        """The pattern matches whole names in a row, anywhere in a path. One from the root matches from the root."""
        if pattern.startswith("../"):
            pattern = Path(absolute(Path(pattern))).as_posix()
        is_rooted = PurePath(pattern).is_absolute()
        names = posixpath.normpath(pattern).strip("/").casefold()
        literal, lead = f"/{names}/", "" if is_rooted else "*"
        matches = re.compile(fnmatch.translate(f"{lead}{literal}*")).match
        holds = str.startswith if is_rooted else str.__contains__  # a name may have brackets
        paths = self._absolute_paths if is_rooted else self._paths
        return np.array([bool(path and (holds(path, literal) or matches(path))) for path in paths], dtype=bool)

    @cached_property
    def _paths(self) -> list[str]:
        return [_bounded(each.source) if each.source else "" for each in self._origins]

    @cached_property
    def _absolute_paths(self) -> list[str]:
        return [_bounded(absolute(Path(each.source))) if each.source else "" for each in self._origins]


def _bounded(path: str) -> str:
    return "/" + path.replace("\\", "/").strip("/").casefold() + "/"


def _values(origin: Origin, key: str) -> Iterator[Hashable]:
    if origin.metadata and key in origin.metadata:
        yield from (each for each in _listed(origin.metadata[key]) if isinstance(each, Hashable))
    if key == "id" and origin.id is not None:
        yield origin.id


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, _LISTS) else [value]


def _comparable(value: Hashable) -> Hashable:
    return isinstance(value, bool), value  # Python takes True for 1
