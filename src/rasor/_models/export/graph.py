"""The ONNX writer for PyTorch modules, and the way back."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from rasor._runtime.config import Precision
from rasor._runtime.graphs.graph import NamedGraph, stored_weights


class Graph(NamedGraph):
    """It takes a module or a tensor wherever a name would do."""

    def __init__(self, model: nn.Module, precision: Precision) -> None:
        tensors = model.state_dict(keep_vars=True)
        super().__init__({name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}, precision)
        parts = [*tensors.items(), *model.named_modules(remove_duplicate=False)]
        self._names = {id(part): name for name, part in parts}

    def name_of(self, part: Any) -> str:
        return part if isinstance(part, str) else self._names[id(part)]


def load_weights(model: nn.Module, path: Path) -> None:
    weights = stored_weights(path, model.state_dict())
    model.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
