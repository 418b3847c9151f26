"""The logistic regression of Rajpurkar et al. (2016): one weight a feature, and one softmax over the candidates."""

import sys

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, Targets, Tensors
from rasor._models.encoders.word_inputs import every_word
from rasor._models.export.graph import Graph
from rasor._models.parts import Encoder, EncoderConfig, Objective, ObjectiveConfig
from rasor._reading.baselines.parse_features import WIDEST
from rasor._reading.span_graph import EncodedValues, SpanValues
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs.graph import FLOAT, INT64


class FeaturesConfig(EncoderConfig, tag="features", frozen=True):
    buckets: int

    def build(self) -> Encoder:
        return FeatureEncoder(self)


class CandidatesConfig(ObjectiveConfig, tag="candidates", frozen=True):
    can_abstain = False

    def build(self, state_width: int) -> Objective:
        return CandidateObjective()


class FeatureEncoder(Encoder):
    """A word's state is the scores of the spans that start at it, by width."""

    def __init__(self, config: FeaturesConfig) -> None:
        super().__init__()
        self.config, self.width, self.longest = config, WIDEST, sys.maxsize
        self.weights = nn.Parameter(torch.zeros(config.buckets, 1))

    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        def total(features: Tensor) -> Tensor:
            weights = self.weights.view(-1).gather(0, features.flatten() % self.config.buckets)
            return (weights.view_as(features) * (features != 0)).sum(dim=2)

        scores = total(inputs["span_features"]) + total(inputs["head_features"]).gather(1, inputs["heads"])
        candidates = inputs["candidates"]
        table = functional.pad(scores, (1, 0), value=IMPOSSIBLE).gather(1, candidates.flatten(1))
        return every_word(table.view_as(candidates), inputs["passage_lengths"])

    def emit(self, graph: Graph) -> EncodedValues:
        op, weights = graph.op, graph.op("Reshape", graph.weight(self.weights), [-1])

        def total(name: str, rows: str) -> str:
            features = graph.input(name, INT64, ["batch", rows, f"{name}_count"])
            present = op("Cast", op("Greater", features, 0), to=FLOAT)
            chosen = op("Gather", weights, op("Mod", features, self.config.buckets))
            return op("ReduceSum", op("Mul", chosen, present), [2], keepdims=0)

        heads = graph.input("heads", INT64, ["batch", "spans"])
        of_heads = op("GatherElements", total("head_features", "words"), heads, axis=1)
        scores = op("Pad", op("Add", total("span_features", "spans"), of_heads), [0, 1, 0, 0], IMPOSSIBLE)
        candidates = graph.input("candidates", INT64, ["batch", "words", WIDEST])
        table = op("Reshape", op("GatherElements", scores, op("Flatten", candidates), axis=1), op("Shape", candidates))
        positions = op("Expand", graph.steps(table), op("Shape", table, end=2))
        mask = graph.mask(table, graph.input("passage_lengths", INT64, ["batch"]))
        return EncodedValues(table, positions, mask, op("Gather", table, 0, axis=1))


class CandidateObjective(Objective):
    """An answer that is no candidate is learned as the shortest candidate that holds it, if there is one."""

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        table = functional.pad(encoded.states, (0, width - WIDEST), value=IMPOSSIBLE)
        return table, table.new_zeros(len(table))

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        table = encoded.states
        starts = torch.arange(table.shape[1], device=table.device)[:, None]
        lengths = torch.arange(1, WIDEST + 1, device=table.device)
        holds = (starts <= targets.starts[..., None, None]) & (starts + lengths >= targets.ends[..., None, None])
        shortest = torch.where(holds & (table[:, None] > IMPOSSIBLE / 2), lengths, WIDEST + 1).flatten(2).min(dim=2)
        chosen = table.flatten(1).log_softmax(dim=1).gather(1, shortest.indices)
        return -(chosen * targets.weights).where(shortest.values <= WIDEST, 0).sum(dim=1).mean()

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        padded = op("Pad", encoded.states, [0, 0, 0, 0, 0, 1], IMPOSSIBLE)
        return op("Gather", padded, op("Min", spans.extras, WIDEST), axis=2), graph.zero_for_each(padded)
