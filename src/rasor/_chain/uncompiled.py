"""The innermost kernels in NumPy, for an install with no Numba. The kernels around them then run as plain Python."""

import numpy as np
from numpy.typing import NDArray


def exponentiate(values: NDArray) -> None:
    np.exp(values, out=values)


def best_incoming(before: NDArray, pairs: NDArray, best: NDArray) -> None:
    (before[:, None] + pairs).max(axis=0, out=best)


def incoming(before: NDArray, pairs: NDArray, origins: NDArray, log_totals: NDArray) -> None:
    scores = before[:, None] + pairs
    with np.errstate(all="ignore"):
        np.logaddexp.reduce(scores, axis=0, out=log_totals)
        origins[:] = np.where(scores > -np.inf, np.exp(scores - log_totals), 0.0)


def add_product(left: tuple[NDArray, ...], right: tuple[NDArray, ...], rows: NDArray, out: NDArray) -> None:
    (starts, inner, values), (slots, columns, weights) = left, right
    entries, entry_rows = _members(starts, rows)
    used, of_entry = _members(slots, inner[entries])
    products = weights[used] * values[entries[of_entry]] if len(values) else weights[used]
    out += np.bincount(entry_rows[of_entry] * out.shape[1] + columns[used], products, out.size).reshape(out.shape)


def _members(starts: NDArray, groups: NDArray) -> tuple[NDArray, NDArray]:
    """All that lie between each group's start and the next one's, and which of `groups` each belongs to."""
    firsts = starts[groups].astype(np.intp)
    counts = starts[groups + 1] - firsts
    owners = np.repeat(np.arange(len(groups)), counts)
    return np.arange(len(owners)) + (firsts + counts - counts.cumsum())[owners], owners
