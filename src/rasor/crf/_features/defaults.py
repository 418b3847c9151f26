"""The default attributes of a token. Model files name this set "default-1" and rely on it: never change it in place."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from rasor.crf._features.templates import Columns, shifted

_WORD_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]
_COLUMN_WINDOWS = [tuple(range(first, first + size)) for size in (1, 2, 3) for first in range(-2, 4 - size)]
_STEM_LENGTH, _STEMS_BEFORE = 4, 8


def default_attributes(columns: Columns) -> list[list[str]]:
    words, shapes = [word.lower() for word in columns[0]], [_shape(word) for word in columns[0]]
    features = [["bias"] * len(words)]

    def add(*parts: tuple[str, Sequence[str], int]) -> None:
        prefix = "|".join(f"{name}[{offset}]" for name, _, offset in parts) + "="
        features.append(
            [prefix + "|".join(values) for values in zip(*(shifted(*part[1:]) for part in parts), strict=True)]
        )

    for window in _WORD_WINDOWS:
        add(*(("word", words, offset) for offset in window))
    for offset in (-1, 0, 1):
        add(("shape", shapes, offset))
    for offset in (-1, 1):
        add(("word", words, offset), ("shape", shapes, 0))
    features += [[f"prefix{size}={word[:size]}" for word in words] for size in (2, 3)]
    features += [[f"suffix{size}={word[-size:]}" for word in words] for size in (1, 2, 3, 4)]
    features.append([f"digits={len(word) if word.isdigit() else 0}" for word in words])
    for number, column in enumerate(columns[1:], 1):
        name = f"column{number}"
        for window in _COLUMN_WINDOWS:
            add(*((name, column, offset) for offset in window))
        for word_offset, offset in (0, 0), (-1, 0), (1, 0), (0, -1), (0, 1):
            add(("word", words, word_offset), (name, column, offset))
    tokens = [list(names) for names in zip(*features, strict=True)]
    if len(columns) == 1:  # far words tell a departure from an arrival; beside parts of speech they are only noise
        stems = [f"earlier={word[:_STEM_LENGTH]}" for word in words]
        for position, names in enumerate(tokens):
            names += dict.fromkeys(stems[max(position - _STEMS_BEFORE, 0) : position])
    return tokens


@lru_cache(maxsize=65536)
def _shape(word: str) -> str:
    """McDonald's is XxXx'x."""
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return "".join(kind for kind, _ in groupby(kinds))
