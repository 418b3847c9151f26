"""Symmetric int8 weights, with one scale a row."""

import numpy as np


def quantise_rows(weights: np.ndarray, for_products: bool) -> tuple[np.ndarray, np.ndarray]:
    """int8 values and float scales, such that `values * scales[:, None]` is close to `weights`.

    A CPU without VNNI adds each two neighbouring uint8 x int8 products in 16 bits, and saturates. Scaling so that no
    two neighbours add up to more than 127 rules that out, and costs half a bit where 7-bit weights would cost one.
    """
    peaks = np.abs(weights).max(axis=1)
    if for_products and weights.shape[1] > 1:
        peaks = np.maximum(peaks, np.abs(weights[:, :-1:2] + weights[:, 1::2]).max(axis=1))
    scales = (np.maximum(peaks, 1e-12) / 127).astype(np.float32)
    return np.rint(weights / scales[:, None]).astype(np.int8), scales
