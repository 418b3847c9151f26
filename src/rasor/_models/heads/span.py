"""RaSoR's objective, which scores a span by its two ends together."""

from typing import Any, Self

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, Targets
from rasor._models.encoders.lstm import drop_across_time
from rasor._models.export.graph import Graph
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_graph import EncodedValues, SpanValues
from rasor._reading.span_table import IMPOSSIBLE


class SpanConfig(ObjectiveConfig, tag="span", frozen=True):
    ffnn_units: int = 100
    dropout: float = 0.1
    near_misses: bool = False  # it tells a near miss from a window about something else

    @classmethod
    def new(cls, units: int, dropout: float) -> Self:
        return cls(units, dropout)

    def with_dropout(self, dropout: float) -> Self:
        return msgspec.structs.replace(self, dropout=dropout)

    def build(self, state_width: int) -> Objective:
        return SpanObjective(self, state_width)


class SpanFfnn(torch.autograd.Function):
    """`weight . relu(starts[i] + ends[i + w])`, one width at a time, so that no `[rows, width, units]` is ever held."""

    @staticmethod
    def forward(ctx: Any, starts: Tensor, ends: Tensor, weight: Tensor, width: int) -> Tensor:
        batch, rows, units = starts.shape
        # With the batch flattened, a span may run into the next passage; such spans are masked later.
        starts, ends = starts.reshape(-1, units), functional.pad(ends.reshape(-1, units), (0, 0, 0, width - 1))
        scores, hidden = starts.new_empty(width, len(starts)), torch.empty_like(starts)
        for extra, column in enumerate(scores):
            torch.mv(torch.add(starts, ends[extra : extra + len(starts)], out=hidden).relu_(), weight, out=column)
        ctx.save_for_backward(starts, ends, weight)
        return scores.T.reshape(batch, rows, width)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        starts, ends, weight = ctx.saved_tensors
        shape, count = (*incoming.shape[:2], -1), len(starts)
        of_starts, of_ends, active, negated = torch.zeros_like(starts), torch.zeros_like(ends), starts.clone(), -ends
        for extra, column in enumerate(incoming.flatten(0, 1).T.contiguous()[..., None]):
            torch.gt(starts, negated[extra : extra + count], out=active)
            of_starts.addcmul_(active, column)
            of_ends[extra : extra + count].addcmul_(active, column)
        # relu(x) = x [x > 0], so the weight's gradient follows from the other two.
        of_weight = (of_starts * starts).sum(dim=0) + (of_ends * ends).sum(dim=0)
        return (of_starts * weight).view(shape), (of_ends[:count] * weight).view(shape), of_weight, None


class SpanObjective(Objective):
    """RaSoR's: an FFNN over the two ends of every span (equations 2 and 5), and one softmax (equation 3)."""

    def __init__(self, config: SpanConfig, state_width: int) -> None:
        super().__init__()
        self._dropout = config.dropout
        # The FFNN's matrix over [start, end], in its two halves.
        self.start = nn.Linear(state_width, config.ffnn_units)
        self.end = nn.Linear(state_width, config.ffnn_units, bias=False)
        self.score = nn.Linear(config.ffnn_units, 1, bias=False)
        self.no_answer = nn.Linear(state_width, 1)
        self.near_miss = nn.Linear(state_width, 1) if config.near_misses else None

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        states, rate = encoded.states, self._dropout if self.training else 0
        starts, ends = self.start(drop_across_time(states, rate)), self.end(drop_across_time(states, rate))
        no_answer = self.no_answer(encoded.summary)[:, 0]
        if self.near_miss:
            no_answer = torch.column_stack([no_answer, self.near_miss(encoded.summary)])
        return SpanFfnn.apply(starts, ends, self.score.weight[0], width), no_answer

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        width = targets.allowed.shape[2]
        table, no_answer = self(encoded, width)
        scores = table.masked_fill(~targets.allowed, IMPOSSIBLE).flatten(1)
        return targets.cross_entropy(scores, no_answer, targets.places(width), abstains)

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        starts = op("Unsqueeze", graph.linear(encoded.states, self.start), [2])
        ends = op("Gather", graph.linear(encoded.states, self.end), spans.last_rows, axis=1)
        table = graph.linear(op("Relu", op("Add", ends, starts)), self.score)
        table, no_answer = op("Squeeze", table, [3]), graph.linear(encoded.summary, self.no_answer)
        if self.near_miss:
            return table, op("Concat", no_answer, graph.linear(encoded.summary, self.near_miss), axis=1)
        return table, op("Squeeze", no_answer, [1])
