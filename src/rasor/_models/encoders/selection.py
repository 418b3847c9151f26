"""Dropping unpromising passage tokens between layers, so that the upper layers read only a few neighbourhoods."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rasor._models.encoded import Targets
from rasor._models.export.graph import Graph
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs.bert import RowValues
from rasor._runtime.graphs.graph import FLOAT, INT64

_REACH = 4.0  # a likely answer token's merit falls by e over this many tokens
_RESCUE_MARGIN = 12
_PADDING, _RESCUED, _QUESTION = -1.0, 2.0, 4.0  # priorities beside merits, which lie between 0 and 1


@dataclass
class Rows:
    """The tokens that are still read."""

    states: Tensor  # [batch, rows, width]
    positions: Tensor  # [batch, rows], counted from the passage's first token
    real: Tensor  # [batch, rows]
    in_passage: Tensor  # [batch, rows]


class TokenSelector(nn.Module):
    """Guesses which tokens belong to the answer, and keeps the question and the `keep` tokens nearest to those.

    With a `least_merit` it keeps fewer where its guess is sure, so that the time goes to the hard questions.
    """

    def __init__(self, width: int, keep: int, least_merit: float = 0.0) -> None:
        super().__init__()
        self.keep, self.least_merit = keep, min(least_merit, 1.0)
        self.score = nn.Linear(width, 1)
        nn.init.normal_(self.score.weight, std=0.01)

    def forward(self, rows: Rows, targets: Targets | None) -> tuple[Rows, Tensor | float]:
        with torch.autocast(rows.states.device.type, enabled=False):
            scores = self.score(rows.states.float())[..., 0].masked_fill(~rows.in_passage, IMPOSSIBLE)
            distances = (rows.positions[:, :, None] - rows.positions[:, None]).abs()
            merit = (torch.exp(distances / -_REACH) @ scores.detach().softmax(dim=1)[..., None])[..., 0]
        priority = torch.where(rows.in_passage, merit, torch.where(rows.real, _QUESTION, _PADDING))
        floor = self.least_merit * (merit * rows.in_passage).amax(dim=1, keepdim=True)
        others = (rows.real & ~rows.in_passage).sum(dim=1, keepdim=True)
        wanted = others + (rows.in_passage & (merit >= floor)).sum(dim=1, keepdim=True).clamp(max=self.keep)
        loss: Tensor | float = 0.0
        if targets is not None:
            positions = rows.positions[:, None]
            inside = (positions >= targets.starts[..., None]) & (positions < targets.ends[..., None])
            inside &= rows.in_passage[:, None] & (targets.weights[..., None] > 0)
            expected = (inside * (targets.weights / inside.sum(dim=2).clamp(min=1))[..., None]).sum(dim=1)
            expected = expected / expected.sum(dim=1, keepdim=True).clamp(min=1e-9)  # a best guess, however unlikely
            loss = -(expected * scores.log_softmax(dim=1)).sum(dim=1).mean()
            priority, wanted = self._rescue(rows, targets, inside[:, 0], priority, wanted)

        count = priority.shape[1]
        chosen = priority.topk(min(count, int(wanted.max())), dim=1).indices
        real = rows.real.gather(1, chosen) & (torch.arange(chosen.shape[1], device=chosen.device) < wanted)
        order = torch.where(real, chosen, chosen + count).sort(dim=1).values  # text order, padding last
        chosen, real = order % count, order < count
        states = rows.states.gather(1, chosen[..., None].expand(-1, -1, rows.states.shape[2]))
        return Rows(states, rows.positions.gather(1, chosen), real, rows.in_passage.gather(1, chosen) & real), loss

    def _rescue(
        self, rows: Rows, targets: Targets, answer: Tensor, priority: Tensor, wanted: Tensor
    ) -> tuple[Tensor, Tensor]:
        """In training, keep a labelled answer that would be dropped. Random margins hide where it lies."""
        ranks = priority.argsort(dim=1, descending=True).argsort(dim=1)
        lost = (answer & (ranks >= wanted)).any(dim=1, keepdim=True)
        left, right = torch.randint(_RESCUE_MARGIN + 1, (2, len(priority), 1), device=priority.device)
        near = (rows.positions >= targets.starts[:, :1] - left) & (rows.positions < targets.ends[:, :1] + right)
        priority = torch.where(lost & near & rows.in_passage, _RESCUED + answer.float(), priority)
        return priority, wanted.maximum((priority > _RESCUED).sum(dim=1, keepdim=True))

    def emit(self, graph: Graph, rows: RowValues) -> RowValues:
        op = graph.op
        scores = op("Squeeze", graph.linear(rows.states, self.score), [2])
        shares = op("Unsqueeze", op("Softmax", op("Where", rows.in_passage, scores, IMPOSSIBLE)), [2])
        places = op("Div", op("Cast", rows.positions, to=FLOAT), _REACH)
        distances = op("Abs", op("Sub", op("Unsqueeze", places, [2]), op("Unsqueeze", places, [1])))
        merit = op("Squeeze", op("MatMul", op("Exp", op("Neg", distances)), shares), [2])
        priority = op("Where", rows.in_passage, merit, op("Where", rows.real, _QUESTION, _PADDING))
        others = op("Cast", op("Xor", rows.real, rows.in_passage), to=INT64)
        keep = graph.constant(self.keep)
        if self.least_merit:
            floor = op("Mul", op("ReduceMax", op("Where", rows.in_passage, merit, 0.0), [1]), self.least_merit)
            worthy = op("Cast", op("And", rows.in_passage, op("GreaterOrEqual", merit, floor)), to=INT64)
            keep = op("Min", op("ReduceSum", worthy, [1]), keep)
        wanted = op("Add", op("ReduceSum", others, [1]), keep)

        count = graph.size(priority, 1)
        kept = op("Min", op("Reshape", op("ReduceMax", wanted), [1]), count)
        chosen = graph.ops("TopK", 2, priority, kept)[1]
        real = op("And", op("GatherElements", rows.real, chosen, axis=1), op("Less", graph.steps(chosen), wanted))
        order = graph.ops("TopK", 2, op("Where", real, chosen, op("Add", chosen, count)), kept, largest=0)[0]
        chosen, real = op("Mod", order, count), op("Less", order, count)
        return RowValues(
            op("GatherND", rows.states, op("Unsqueeze", chosen, [2]), batch_dims=1),
            op("GatherElements", rows.positions, chosen, axis=1),
            real,
            op("And", op("GatherElements", rows.in_passage, chosen, axis=1), real),
        )
