"""The loops of the paper's model as kernels. On a CPU, PyTorch spends more on its many small steps than on products."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Narrow = NDArray[np.float32]


def suits_kernels(values: Tensor) -> bool:
    return values.device.type == "cpu" and values.dtype == torch.float32
