"""One step of a plain LSTM, for recurrences whose input depends on their own state. Gates are in PyTorch's order."""

import torch
from torch import Tensor

from rasor._models.export.graph import Graph


def lstm_step(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The next state and cell, from the four gates' pre-activations."""
    opened, kept, candidate, shown = gates.chunk(4, dim=-1)
    cell = torch.addcmul(kept.sigmoid() * cell, opened.sigmoid(), candidate.tanh())
    return shown.sigmoid() * cell.tanh(), cell


def emit_lstm_step(graph: Graph, gates: str, cell: str) -> tuple[str, str]:
    op = graph.op
    opened, kept, candidate, shown = graph.ops("Split", 4, gates, axis=-1, num_outputs=4)
    cell = op("Add", op("Mul", op("Sigmoid", kept), cell), op("Mul", op("Sigmoid", opened), op("Tanh", candidate)))
    return op("Mul", op("Sigmoid", shown), op("Tanh", cell)), cell
