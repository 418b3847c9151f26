"""Table 2b's objective with a yes or no for each span."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, Targets
from rasor._models.export.graph import Graph
from rasor._models.heads.span import SpanConfig, SpanObjective
from rasor._models.parts import Objective
from rasor._reading.span_graph import EncodedValues, SpanValues

_PRIOR_LOG_ODDS = -8.0  # about one span in 3,000 is the answer


class SpanLogisticConfig(SpanConfig, tag="span-logistic", frozen=True):
    def build(self, state_width: int) -> Objective:
        return SpanLogisticObjective(self, state_width)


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
