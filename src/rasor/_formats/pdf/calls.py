"""PDFium tells of one character or object at a time, so reading a page is mostly calls. These make them cheap."""

import ctypes
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

_CHUNK = 1024
_results = (ctypes.c_double * 4 * _CHUNK)()  # shared, as PDFium serves one thread at a time


def unchecked(function: Any) -> Callable[..., Any]:
    """A PDFium function that takes its arguments as they come, which makes a call three times as fast."""
    return ctypes.PYFUNCTYPE(function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def fours(
    function: Callable[..., Any], kind: type, subjects: Sequence[Any], *, of: Any = None, is_struct: bool = False
) -> np.ndarray:
    """`[subjects, 4]`: the numbers that `function([of,] subject, ...)` writes. They are 0 where it fails."""
    size = np.dtype(kind).itemsize
    targets = _targets(size)[: 1 if is_struct else 4]
    written: np.ndarray = np.frombuffer(memoryview(_results), kind, 4 * _CHUNK).reshape(-1, 4)
    found = np.empty((len(subjects), 4))
    for start in range(0, len(subjects), _CHUNK):
        chunk = subjects[start : start + _CHUNK]
        written[: len(chunk)] = 0
        deque(map(function, *([] if of is None else [repeat(of)]), chunk, *targets), maxlen=0)
        found[start : start + _CHUNK] = written[: len(chunk)]
    found[~np.isfinite(found)] = 0
    return found


@cache
def _targets(size: int) -> list[list[Any]]:
    return [[ctypes.byref(_results, (4 * row + column) * size) for row in range(_CHUNK)] for column in range(4)]


def string(function: Callable[..., int], *arguments: Any) -> str:
    """On one line. PDFium gives the length first, and then the text."""
    length = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    function(*arguments, buffer, length)
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())
