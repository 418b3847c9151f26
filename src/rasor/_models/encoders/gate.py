"""Judging from the first layers whether a window holds the answer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Targets
from rasor._models.encoders.selection import Rows

_UNITS = 64


class WindowGate(nn.Module):
    """Reads what the question's tokens found on average, and the most that any token of the passage offers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.features = nn.Linear(width, _UNITS)
        self.score = nn.Linear(2 * _UNITS, 1)

    def forward(self, rows: Rows) -> Tensor:
        """`[batch]`: the log-odds that the answer is here, or a near miss."""
        features = self.features(rows.states).relu()
        in_question = (rows.real & ~rows.in_passage)[..., None]
        question = (features * in_question).sum(dim=1) / in_question.sum(dim=1)
        passage = (features * rows.in_passage[..., None]).amax(dim=1)
        return self.score(torch.cat([question, passage], dim=1))[:, 0]

    def loss(self, rows: Rows, targets: Targets) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(rows).float(), 1 - targets.elsewhere)
