"""Looks up attribute names in compiled code: a Python loop over feature dicts costs more than all the decoding.

Numba cannot walk Python dicts, so msgspec first writes the tokens as MessagePack, which is read here.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasor._chain.compiled import Indices, kernel
from rasor._chain.sparse import Unsigned
from rasor.crf._features.sparse import Observations

Bytes = NDArray[np.uint8]

DEEPEST_NESTING = 32
DONE, UNREADABLE, FULL = range(3)
_TEXT, _MAP, _ARRAY, _NUMBER, _OTHER = range(5)
_COLON = ord(":")


class Names(NamedTuple):
    """A hash table. Name `n` is `text[starts[n] : starts[n + 1]]`; a bucket holds `n + 1`, or 0 if it is free."""

    text: Bytes
    starts: Indices
    buckets: Unsigned  # a power of two, at most half full
    used: Indices  # how many names; an array, so that a kernel can change it


@kernel
def _item(payload: Bytes, at: int) -> tuple[int, Any, float, Any]:
    """The kind, size and numeric value of the MessagePack item at `at`, and where its content begins."""
    tag = np.int64(payload[at])
    if 0xA0 <= tag <= 0xBF:
        return _TEXT, tag & 31, 0.0, at + 1
    if 0x80 <= tag <= 0x9F:
        return _MAP if tag < 0x90 else _ARRAY, tag & 15, 0.0, at + 1
    if tag <= 0x7F or tag >= 0xE0:
        return _NUMBER, 0, float(np.int8(tag)), at + 1
    if tag == 0xC2 or tag == 0xC3:
        return _NUMBER, 0, float(tag & 1), at + 1
    if 0xC4 <= tag <= 0xC6 or 0xD9 <= tag <= 0xDB:
        kind, width = _TEXT, 1 << (tag - (0xC4 if tag <= 0xC6 else 0xD9))
    elif 0xDC <= tag <= 0xDF:
        kind, width = _ARRAY if tag <= 0xDD else _MAP, 2 << (tag & 1)
    elif 0xCB <= tag <= 0xD3 and tag != 0xCF:
        kind, width = _NUMBER, 1 << (tag & 3)
    else:
        return _OTHER, 0, 0.0, at + 1
    bits = np.int64(np.int8(payload[at + 1])) if 0xD0 <= tag <= 0xD3 else np.int64(payload[at + 1])
    for byte in range(1, width):
        bits = bits << 8 | np.int64(payload[at + 1 + byte])
    return kind, bits, np.int64(bits).view(np.float64) if tag == 0xCB else float(bits), at + 1 + width


@kernel
def _bucket(text: Bytes, starts: Indices, buckets: Unsigned, name: Bytes, length: int) -> int:
    """The bucket that holds `name[:length]`, or the free one where it belongs."""
    code = 0
    for k in range(length):
        code = (code ^ name[k]) * 0x100000001B3  # FNV-1a's prime
    bucket = (code ^ code >> 29) * 0x2545F4914F6CDD1D >> 32
    while True:
        bucket = (bucket + 1) & (len(buckets) - 1)
        if not buckets[bucket]:
            return bucket
        first = starts[buckets[bucket] - 1]
        if starts[buckets[bucket]] - first == length:
            matched = 0
            while matched < length and text[first + matched] == name[matched]:
                matched += 1
            if matched == length:
                return bucket


@kernel
def fill_buckets(names: Names) -> None:
    text, starts, buckets, used = names
    for number in range(used[0]):
        length = starts[number + 1] - starts[number]
        buckets[_bucket(text, starts, buckets, text[starts[number] :], length)] = number + 1


@kernel
def scan(payload: Bytes, names: Names, grows: bool, found: Observations) -> int:
    """Fill `found` from a list of tokens. An attribute's name is the keys that lead to it, joined by colons."""
    text, starts, buckets, used = names
    token_starts, attributes, values = found
    name = np.empty(len(payload), np.uint8)
    # For each open container: the items still to read, whether they have keys, and the length of their prefix.
    stack = np.zeros((DEEPEST_NESTING + 1, 3), np.int64)
    _, stack[0, 0], _, at = _item(payload, 0)
    depth = token = entries = token_starts[0] = 0
    while depth or stack[0, 0]:
        if not stack[depth, 0]:
            depth -= 1
            if not depth:
                token += 1
                token_starts[token] = entries
            continue
        stack[depth, 0] -= 1
        keyed, length = stack[depth, 1], stack[depth, 2]
        kind, size, value = _OTHER, 0, 0.0
        for part in range(1 + keyed):
            kind, size, value, at = _item(payload, at)
            if kind == _TEXT:
                for k in range(size):
                    name[length + k] = payload[at + k]
                name[length + size] = _COLON
                at, length, value = at + size, length + size + 1, 1.0
            elif part < keyed:
                return UNREADABLE
        if kind in (_MAP, _ARRAY):
            if depth == DEEPEST_NESTING or (depth and not keyed):
                return UNREADABLE
            depth += 1
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = size, kind == _MAP, length
        elif kind == _OTHER or not depth or (kind == _NUMBER and not keyed) or not np.isfinite(value):
            return UNREADABLE
        elif value or grows:  # in training even a 0 makes a feature, as in CRFsuite
            length -= 1
            bucket = _bucket(text, starts, buckets, name, length)
            if grows and not buckets[bucket]:
                first = starts[used[0]]
                if used[0] + 1 == len(starts) or first + length > len(text):
                    return FULL
                for k in range(length):
                    text[first + k] = name[k]
                used[0] += 1
                starts[used[0]], buckets[bucket] = first + length, used[0]
            if buckets[bucket]:
                attributes[entries], values[entries] = buckets[bucket] - 1, value
                entries += 1
    return DONE
