"""The objective that scores a span's two ends apart."""

import torch
from torch import Tensor, nn

from rasor._models.encoded import Encoded, Targets, by_width
from rasor._models.export.graph import Graph
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_graph import EncodedValues, SpanValues, emit_endpoints
from rasor._reading.span_table import IMPOSSIBLE


class EndpointsConfig(ObjectiveConfig, tag="endpoints", frozen=True):
    def build(self, state_width: int) -> Objective:
        return EndpointsObjective(state_width)


class EndpointsObjective(Objective):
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
        of_start = targets.cross_entropy(starts, no_start, targets.starts, abstains)
        return of_start + targets.cross_entropy(ends, no_end, targets.ends - 1, abstains)

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        return emit_endpoints(graph, graph.name_of(self.score), encoded, spans)
