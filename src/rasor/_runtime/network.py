"""What runs a model, whether on ONNX Runtime or in PyTorch."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from rasor._runtime.tokens import Arrays

NetworkOutput = Sequence[np.ndarray]


class Network(Protocol):
    batch_size: int

    def run_all(self, batches: Sequence[Callable[[], Arrays]]) -> Iterable[NetworkOutput]:
        """The outputs in order. Inputs are built on demand, so that only the running batches take memory."""
