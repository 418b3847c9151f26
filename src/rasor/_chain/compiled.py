"""How every kernel is compiled, and the exponential that they share."""

import math
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rasor._chain import uncompiled

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable)

HAS_COMPILER = find_spec("numba") is not None

_TAYLOR = tuple(1 / math.factorial(power) for power in range(14, -1, -1))
# Numba drops a cached kernel when its own file changes, but not when a kernel that it calls in another file does.
# So the cache's names carry a checksum of the files whose kernels others call.
_CALLED = "compiled.py", "paths.py", "sparse.py", "steps.py", "sums.py"
_SHARED = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in _CALLED))


def kernel(function: Function) -> Function:
    """Compile on first use and release the GIL. Sums may be reordered, but infinities keep their meaning."""
    if not HAS_COMPILER:
        return np.errstate(all="ignore")(function)
    import numba

    function.__qualname__ += f"_{_SHARED:08x}"
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})(function)
    with suppress(RuntimeError):  # no writable folder: compile in each process instead
        compiled.enable_caching()
    return cast(Function, compiled)


def kernel_or(plain: Callable) -> Callable[[Function], Function]:
    """For a kernel whose loops would be too slow as Python. With no Numba, `plain` takes its place."""
    return kernel if HAS_COMPILER else lambda function: cast(Any, plain)


@kernel_or(max)
def larger(a: float, b: float) -> float:
    """Numba's own `max` minds NaN, which makes it several times as slow."""
    return a if a > b else b


@kernel_or(uncompiled.exponentiate)
def exponentiate(values: Floats) -> None:
    """In place, for values of at most 0, to a relative 1e-12; below -500 the result is 0, which avoids subnormals.

    exp(x) = exp(x / 1024) ** 1024 is plain arithmetic, so it is vectorised, which a call to libm is not.
    """
    for k in range(len(values)):
        small = larger(values[k], -500.0) * (1 / 1024)
        result = 0.0
        for coefficient in _TAYLOR:
            result = result * small + coefficient
        for _ in range(10):
            result *= result
        values[k] = result if values[k] > -500.0 else 0.0
