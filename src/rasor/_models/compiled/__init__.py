"""The loops of the paper's model as kernels. On a CPU, PyTorch spends more on its many small steps than on products."""

import torch
from torch import Tensor


def suits_kernels(values: Tensor) -> bool:
    return values.device.type == "cpu" and values.dtype == torch.float32
