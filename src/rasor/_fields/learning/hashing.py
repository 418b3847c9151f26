"""Features are 64-bit numbers, so that whole columns of them are made at once. They are the same in every process."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np

_ODD = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=2**14)
def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def hashed(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_hash, texts), dtype=np.uint64)


def joined(name: str, *parts: np.ndarray) -> np.ndarray:
    """One number for each combination of a template's name and its parts, which are whole numbers or truth values."""
    result = np.array([_hash(name)], dtype=np.uint64)
    for part in parts:
        result = (result ^ part.astype(np.uint64)) * _ODD
        result ^= result >> np.uint64(29)
    return result


def of_stretches(items: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """One number for each `items[first : last + 1]`: equal wherever the same items stand in the same order."""
    powers = np.cumprod(np.full(len(items), _ODD))
    inverses = np.cumprod(np.full(len(items), np.uint64(pow(int(_ODD), -1, 2**64))))
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(items * powers)])
    return (sums[last + 1] - sums[first]) * inverses[first]
