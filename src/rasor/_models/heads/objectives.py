"""The objectives that score a span by its two ends."""

from typing import Any

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, EncodedValues, SpanValues, Targets, by_width
from rasor._models.encoders.lstm import drop_across_time
from rasor._models.export.graph import Graph
from rasor._reading.span_table import IMPOSSIBLE

_PRIOR_LOG_ODDS = -8.0  # about one span in 3,000 is the answer


class SpanConfig(msgspec.Struct, tag="span", frozen=True):
    ffnn_units: int = 100
    dropout: float = 0.1


class SpanLogisticConfig(SpanConfig, tag="span-logistic", frozen=True):
    pass


class EndpointsConfig(msgspec.Struct, tag="endpoints", frozen=True):
    pass


class _SpanFfnn(torch.autograd.Function):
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


class SpanObjective(nn.Module):
    """RaSoR's: an FFNN over the two ends of every span (equations 2 and 5), and one softmax (equation 3)."""

    def __init__(self, config: SpanConfig, state_width: int) -> None:
        super().__init__()
        self._dropout = config.dropout
        # The FFNN's matrix over [start, end], in its two halves.
        self.start = nn.Linear(state_width, config.ffnn_units)
        self.end = nn.Linear(state_width, config.ffnn_units, bias=False)
        self.score = nn.Linear(config.ffnn_units, 1, bias=False)
        self.no_answer = nn.Linear(state_width, 1)

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        states, rate = encoded.states, self._dropout if self.training else 0
        starts, ends = self.start(drop_across_time(states, rate)), self.end(drop_across_time(states, rate))
        return _SpanFfnn.apply(starts, ends, self.score.weight[0], width), self.no_answer(encoded.summary)[:, 0]

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        width = targets.allowed.shape[2]
        table, no_answer = self(encoded, width)
        scores = table.masked_fill(~targets.allowed, IMPOSSIBLE).flatten(1)
        return _cross_entropy(scores, no_answer, targets.places(width), targets, abstains)

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        starts = op("Unsqueeze", graph.linear(encoded.states, self.start), [2])
        ends = op("Gather", graph.linear(encoded.states, self.end), spans.last_rows, axis=1)
        table = graph.linear(op("Relu", op("Add", ends, starts)), self.score)
        return op("Squeeze", table, [3]), op("Squeeze", graph.linear(encoded.summary, self.no_answer), [1])


class SpanLogisticObjective(SpanObjective):
    """The same FFNN, with a logistic loss for each span in place of the softmax."""

    def __init__(self, config: SpanConfig, state_width: int) -> None:
        super().__init__(config, state_width)
        self.bias = nn.Parameter(torch.tensor([_PRIOR_LOG_ODDS]))

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        table = super().forward(encoded, width)[0] + self.bias
        return table, table.new_zeros(len(table))

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        table = self(encoded, targets.allowed.shape[2])[0]
        return ((functional.softplus(table) * targets.allowed).sum(dim=(1, 2)) - targets.expected(table)).mean()

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        table = graph.op("Add", super().emit(graph, encoded, spans)[0], graph.weight(self.bias))
        return table, graph.zero_for_each(encoded.states)


class EndpointsObjective(nn.Module):
    """Two softmaxes, over starts and over ends, as in Hugging Face's question-answering checkpoints."""

    def __init__(self, state_width: int) -> None:
        super().__init__()
        self.score = nn.Linear(state_width, 2)

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        starts, ends = self.score(encoded.states).unbind(dim=-1)
        return starts[..., None] + by_width(ends, width), self.score(encoded.summary).sum(dim=-1)

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        states = encoded.states
        rows = torch.arange(states.shape[1], device=states.device)
        last_rows = by_width(rows[None], targets.allowed.shape[2]).flatten(1).expand(len(states), -1)
        may_end = torch.zeros_like(states[..., 0]).scatter_add(
            1, last_rows, targets.allowed.flatten(1).to(states.dtype)
        )
        starts, ends = self.score(states).unbind(dim=-1)
        no_start, no_end = self.score(encoded.summary).unbind(dim=-1)
        starts, ends = (
            starts.masked_fill(~targets.allowed.any(dim=2), IMPOSSIBLE),
            ends.masked_fill(may_end == 0, IMPOSSIBLE),
        )
        of_start = _cross_entropy(starts, no_start, targets.starts, targets, abstains)
        return of_start + _cross_entropy(ends, no_end, targets.ends - 1, targets, abstains)

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        starts, ends = graph.ops("Split", 2, graph.linear(encoded.states, self.score), axis=2, num_outputs=2)
        table = op("Add", starts, op("Gather", op("Squeeze", ends, [2]), spans.last_rows, axis=1))
        return table, op("ReduceSum", graph.linear(encoded.summary, self.score), [1], keepdims=0)


def _cross_entropy(scores: Tensor, no_answer: Tensor, chosen: Tensor, targets: Targets, abstains: bool) -> Tensor:
    """The mean loss of one softmax over `scores`, joined by `no_answer` if the model learns to abstain."""
    if not abstains:
        return -(scores.log_softmax(dim=1).gather(1, chosen) * targets.weights).sum(dim=1).mean()
    log_probabilities = torch.cat([scores, no_answer[:, None]], dim=1).log_softmax(dim=1)
    of_spans = (log_probabilities.gather(1, chosen) * targets.weights).sum(dim=1)
    return -(of_spans + log_probabilities[:, -1] * targets.no_answer).mean()
