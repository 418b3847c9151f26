"""From CRFsuite's per-token dicts and lists to numbered attributes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from rasor._errors import RasorError
from rasor.crf._features.scanner import DEEPEST_NESTING, FULL, UNREADABLE, Names, fill_buckets, scan
from rasor.crf._features.sparse import Observations

_NAMES_AT_A_TIME = 10_000


class _BadFeature(Exception):
    pass


class Vocabulary:
    """Numbers attribute names in the order in which they come."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = Names(
            np.zeros(1024, np.uint8), np.zeros(65, np.intp), np.zeros(128, np.uint32), np.zeros(1, np.intp)
        )
        if listed := list(names):
            self.encode([[listed]], 0, grow=True)

    def __len__(self) -> int:
        return int(self._names.used[0])

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return Vocabulary, (self.names(),)

    def names(self, numbers: Iterable[int] | None = None) -> list[str]:
        text, starts = self._names.text.data, self._names.starts.data
        numbers = range(len(self)) if numbers is None else numbers
        return [str(text[starts[number] : starts[number + 1]], "utf-8", "surrogateescape") for number in numbers]

    def only(self, numbers: np.ndarray) -> "Vocabulary":
        """A few at a time, since names take many times more memory as strings."""
        kept = Vocabulary()
        for first in range(0, len(numbers), _NAMES_AT_A_TIME):
            kept.encode([[self.names(numbers[first : first + _NAMES_AT_A_TIME].tolist())]], 0, grow=True)
        return kept

    def encode(self, sequences: list[Sequence[Any]], first: int, grow: bool) -> Observations:
        """New names are numbered if `grow`, and passed over if not. Errors call the first sequence `first`."""
        tokens = sequences[0] if len(sequences) == 1 else [token for sequence in sequences for token in sequence]
        try:
            return self._scan(tokens, grow)
        except (_BadFeature, TypeError, ValueError, OverflowError, RecursionError):
            tokens = []  # an unusual form, or a mistake: go through them in Python
        for number, sequence in enumerate(sequences, first):
            for position, token in enumerate(sequence):
                try:
                    tokens.append(_plain_token(token))
                except _BadFeature as error:
                    raise RasorError(f"sequence {number}, token {position}: {error}") from None
        return self._scan(tokens, grow)

    def _scan(self, tokens: Sequence[Any], grow: bool) -> Observations:
        payload = np.frombuffer(_ENCODER.encode(tokens), np.uint8)
        most = len(payload)  # every attribute takes at least one byte
        found = Observations(np.empty(len(tokens) + 1, np.uint32), np.empty(most, np.uint32), np.empty(most))
        while (status := scan(payload, self._names, grow, found)) == FULL:
            self._enlarge()
        if status == UNREADABLE:
            raise _BadFeature
        entries = found.starts.item(-1)
        return Observations(found.starts, found.attributes[:entries], found.values[:entries])

    def _enlarge(self) -> None:
        text, starts, buckets, used = self._names
        if len(self) + 1 < len(starts):
            self._names = Names(np.pad(text, (0, len(text))), starts, buckets, used)
        else:
            self._names = Names(text, np.pad(starts, (0, len(self))), np.zeros(2 * len(buckets), np.uint32), used)
            fill_buckets(self._names)


def _plain_token(token: Any) -> Any:
    if not isinstance(token, Mapping | list | tuple | set | frozenset | np.ndarray) or getattr(token, "ndim", 1) == 0:
        raise _BadFeature(
            f"its features are the {type(token).__name__} {token!r:.40}; give a dict or a list for each token, "
            "or set features='default' to work on words"
        )
    return _plain(token)


def _plain(value: Any, keys: tuple[str, ...] = ()) -> Any:
    """The same features as dicts, lists of bytes and floats, which is all that the scanner has to know."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | bytes):
        return _utf8(value, keys)
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return _number(value, keys)
    if len(keys) >= DEEPEST_NESTING:
        raise _BadFeature(f"the key {keys[0]!r} is nested more than {DEEPEST_NESTING} deep; flatten it")
    if isinstance(value, Mapping):
        return {_utf8(key, keys): _plain(inner, (*keys, key)) for key, inner in value.items()}
    if isinstance(value, set | frozenset) or any(isinstance(member, str | bytes) for member in value):
        return [_utf8(member, keys) for member in value]
    return {str(index): _number(member, (*keys, str(index))) for index, member in enumerate(value)}


def _utf8(name: Any, keys: tuple[str, ...]) -> bytes:
    if isinstance(name, bytes):
        return bytes(name)
    with suppress(UnicodeEncodeError):
        if isinstance(name, str):
            return name.encode(errors="surrogateescape")
    where = f" under the key {_joined(keys)}" if keys else ""
    raise _BadFeature(f"{name!r:.40}{where} is not text; name features with strings")


def _number(value: Any, keys: tuple[str, ...]) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    raise _BadFeature(
        f"the key {_joined(keys)} has the value {value!r:.40}; give a string or a finite number, or omit it"
    )


def _joined(keys: tuple[str, ...]) -> str:
    return repr(":".join(map(str, keys)))


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_plain, decimal_format="number")
