"""The network that judges a statement by a window of sentences."""

import torch
from torch import nn
from torch.nn import functional as F

from rasor._models.encoders.relative import WIDTH, RelativeEncoder
from rasor._models.export.graph import Graph
from rasor._runtime.graphs.graph import FLOAT, INT64

_EVIDENCE_GAIN = 10.0  # the one part that starts untrained must learn faster than the rest


class JudgeModel(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.encoder = RelativeEncoder(vocabulary)
        self.pool, self.verdicts, self.evidence = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 3), nn.Linear(WIDTH, 1)

    def forward(self, token_ids: torch.Tensor, real: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """`[batch, 3]`: scores of yes, no and "not stated". `[batch, tokens]`: each token's score as evidence."""
        states = self.encoder(token_ids, real)
        return self.verdicts(F.gelu(self.pool(states[:, 0]))), _EVIDENCE_GAIN * self.evidence(states)[..., 0]

    def to_onnx(self) -> bytes:
        graph = Graph(self, "int8")
        states = self.encoder.emit(graph, graph.input("token_ids", INT64, ["batch", "tokens"]))
        pooled = graph.op("com.microsoft.Gelu", graph.linear(graph.op("Gather", states, 0, axis=1), self.pool))
        evidence = graph.op("Mul", graph.op("Squeeze", graph.linear(states, self.evidence), [2]), _EVIDENCE_GAIN)
        verdicts = graph.linear(pooled, self.verdicts)
        return graph.serialize({"verdicts": (verdicts, FLOAT, 2), "evidence": (evidence, FLOAT, 2)})
