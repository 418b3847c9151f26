"""Ready-made feature functions."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rasor._chain.labels import Label, as_list
from rasor._errors import RasorError
from rasor.crf._text import TextRules

FeatureFunction = Callable[[Sequence, int, Label, Label | None], float]


@dataclass(frozen=True)
class Indicator:
    """`value(x, i)` where the label is `label`. Knowing this form saves a call for every pair of labels."""

    name: str
    label: Label
    value: Callable[[Sequence, int], float]

    def __call__(self, x: Sequence, i: int, y_i: Label, y_prev: Label | None) -> float:
        return float(self.value(x, i)) if y_i == self.label else 0.0


@dataclass(frozen=True)
class Transition:
    previous: Label | None
    label: Label

    @property
    def name(self) -> str:
        return f"{'start' if self.previous is None else self.previous} -> {self.label}"

    def __call__(self, x: Sequence, i: int, y_i: Label, y_prev: Label | None) -> float:
        return float(y_prev == self.previous and y_i == self.label)


def name_of(function: Callable) -> str:
    if isinstance(function, Indicator | Transition):
        return function.name
    function = getattr(function, "func", function)  # functools.partial
    return getattr(function, "__name__", type(function).__name__)


@dataclass(frozen=True)
class _WordTest:
    test: str | re.Pattern[str] | Callable[[Any], float]
    offset: int

    def __call__(self, x: Sequence, i: int) -> float:
        if not 0 <= i + self.offset < len(x):
            return 0.0
        word = x[i + self.offset]
        if isinstance(self.test, re.Pattern):
            return self.test.fullmatch(word) is not None
        return word == self.test if isinstance(self.test, str) else self.test(word)


def word_feature(
    test: str | re.Pattern[str] | Callable[[Any], float], label: Label, *, offset: int = 0
) -> FeatureFunction:
    """[[x[i + offset] passes `test`] & [y_i is `label`]]. The test is a word, a compiled pattern or a function."""
    if not (isinstance(test, str | re.Pattern) or callable(test)):
        raise RasorError(f"{test!r:.40} is not a word, a compiled pattern or a function: for many words use a WordList")
    shown = (
        f"/{test.pattern}/" if isinstance(test, re.Pattern) else repr(test) if isinstance(test, str) else name_of(test)
    )
    return Indicator(f"word[{offset}] {shown} & {label}", label, _WordTest(test, offset))


def transition_feature(previous: Label | None, label: Label) -> FeatureFunction:
    """[[y_prev is `previous`] & [y_i is `label`]]. None is the start of the sequence."""
    return Transition(previous, label)


class WordList:
    """Names of one word or several. A name is a sequence of tokens, or a text to be cut into tokens."""

    def __init__(self, names: Iterable[str | Sequence[str]], *, ignore_case: bool = True) -> None:
        self._ignore_case = ignore_case
        self._names: set[tuple[str, ...]] = set()
        for name in names if isinstance(names, set | frozenset) else as_list(names, "a WordList's names"):
            if isinstance(name, str):
                # Both ways, so that "St. Louis" is found whether or not the full stop is a token.
                self._names |= {self._key(name.split()), self._key(name[a:b] for a, b in TextRules().tokens(name))}
            else:
                self._names.add(self._key(name))
        self._names.discard(())
        self._lengths = sorted({len(name) for name in self._names})

    def marks(self, x: Sequence[str]) -> list[str]:
        """For each token "B", "I" or "O": longest matches, from the left. Use them as features of a `CRF`."""
        marks: list[str] = []
        while len(marks) < len(x):
            length = max(self._matches(x, len(marks)), default=0)
            marks += ["B", *"I" * (length - 1)] if length else ["O"]
        return marks

    def feature(self, label: Label, *, part: Literal["any", "first", "rest"] = "any") -> FeatureFunction:
        """[[x[i] is that part of a name that stands whole in x] & [y_i is `label`]]."""
        tests = {"any": self._in_name, "first": self._starts_name, "rest": self._continues_name}
        if part not in tests:
            raise RasorError(f"part={part!r} is unknown: use 'any', 'first' or 'rest'")
        return Indicator(f"word list, {part} & {label}", label, tests[part])

    def _key(self, words: Iterable[str]) -> tuple[str, ...]:
        try:
            return tuple(map(str.casefold if self._ignore_case else str.__str__, words))
        except TypeError:
            raise RasorError(f"a WordList works on strings, not {words!r:.40}: give it the words alone") from None

    def _matches(self, x: Sequence[str], start: int) -> list[int]:
        """The lengths of the names that begin at `start`."""
        words = self._key(x[start : start + max(self._lengths, default=0)])
        return [length for length in self._lengths if length <= len(words) and words[:length] in self._names]

    def _starts_name(self, x: Sequence[str], i: int) -> bool:
        return bool(self._matches(x, i))

    def _continues_name(self, x: Sequence[str], i: int) -> bool:
        starts = range(max(i - max(self._lengths, default=0) + 1, 0), i)
        return any(start + length > i for start in starts for length in self._matches(x, start))

    def _in_name(self, x: Sequence[str], i: int) -> bool:
        return self._starts_name(x, i) or self._continues_name(x, i)
