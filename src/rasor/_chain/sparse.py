"""The product of two sparse matrices, and its gradient.

A matrix is `(starts, columns, values)`: row `r` has `columns[starts[r] : starts[r + 1]]`, each with its value.
Indices are unsigned because Numba tests a signed one for being negative, which stops vectorisation.
"""

import numpy as np
from numpy.typing import NDArray

from rasor._chain import uncompiled
from rasor._chain.compiled import Floats, Indices, kernel, kernel_or

Unsigned = NDArray[np.uint32]
Sparse = tuple[Unsigned, Unsigned, Floats]


@kernel_or(uncompiled.add_product)
def add_product(left: Sparse, right: Sparse, rows: Indices, out: Floats) -> None:
    """`out += left[rows] @ right`. If `left` has no values, all are 1. The columns of a row of `right` ascend."""
    starts, inner, values = left
    slots, columns, weights = right
    width = out.shape[1]
    for row in range(len(rows)):
        for entry in range(starts[rows[row]], starts[rows[row] + 1]):
            first, stop = slots[inner[entry]], slots[inner[entry] + 1]
            value = values[entry] if len(values) else 1.0
            if stop - first == width:
                for column in range(width):
                    out[row, column] += value * weights[first + column]
            else:
                for slot in range(first, stop):
                    out[row, columns[slot]] += value * weights[slot]


@kernel
def add_gradient(left: Sparse, right: Sparse, rows: Indices, slopes: Floats, scale: float, gradient: Floats) -> None:
    """From `slopes` for the product, add the slope for each value of `right`.

    Each term is multiplied by `scale` and rounded: whole numbers give the same sum in any order.
    """
    starts, inner, values = left
    slots, columns, _ = right
    width = slopes.shape[1]
    for row in range(len(rows)):
        for entry in range(starts[rows[row]], starts[rows[row] + 1]):
            first, stop = slots[inner[entry]], slots[inner[entry] + 1]
            value = values[entry] * scale if len(values) else scale
            if stop - first == width:
                for column in range(width):
                    gradient[first + column] += np.rint(value * slopes[row, column])
            else:
                for slot in range(first, stop):
                    gradient[slot] += np.rint(value * slopes[row, columns[slot]])
