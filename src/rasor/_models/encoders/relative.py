"""DeBERTa's encoder (He et al. 2021), whose attention scores a pair of tokens by their contents and their distance."""

import math

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from rasor._judging.windows import LONGEST_WINDOW
from rasor._models.export.graph import Graph

WIDTH, HEADS, LAYERS, FEED_FORWARD, EPSILON = 384, 6, 12, 1536, 1e-7  # of DeBERTa-v3-xsmall
_BUCKETS, _FARTHEST = 256, 511
_SCALE = 1 / math.sqrt(3 * WIDTH / HEADS)  # a score is a sum of three products

# This module's name for each part of a Hugging Face checkpoint's layer.
_CHECKPOINT_NAMES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def _distance_rows(longest: int) -> np.ndarray:
    """The row of the table for each distance from `-longest` to `longest`. Far distances share rows."""
    distances, near = np.arange(-longest, longest + 1), _BUCKETS // 2
    far = np.ceil(np.log(np.abs(distances).clip(min=near) / near) / np.log(_FARTHEST / near) * (near - 1)) + near
    return np.where(np.abs(distances) <= near, distances, far * np.sign(distances)).astype(np.int64) + _BUCKETS


def _by_head(values: torch.Tensor) -> torch.Tensor:
    """`[..., tokens, width]` to `[..., heads, tokens, width of a head]`."""
    return values.unflatten(-1, (HEADS, -1)).transpose(-2, -3)


def _skewed(scores: torch.Tensor) -> torch.Tensor:
    """`[..., n, 2n + 1]` to `[..., n, n]`: entry `i, j` is column `n + j - i` of row `i`."""
    n = scores.shape[-2]
    return scores.flatten(-2)[..., n:].unflatten(-1, (n, 2 * n))[..., :n]


class RelativeLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.expand, self.contract = nn.Linear(WIDTH, FEED_FORWARD), nn.Linear(FEED_FORWARD, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: torch.Tensor, distances: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        """`states` is `[batch, n, width]`, and `distances` `[2n + 1, width]`. `padding` is added to the scores."""
        queries, keys, values = (_by_head(layer(states)) for layer in (self.query, self.key, self.value))
        with torch.no_grad():  # their small part of the gradient would cost a tenth of the time
            distance_keys, distance_queries = _by_head(self.key(distances.flip(0))), _by_head(self.query(distances))
        scores = queries @ keys.mT + _skewed(queries @ distance_keys.mT) + _skewed(keys @ distance_queries.mT).mT
        attended = (torch.add(padding, scores, alpha=_SCALE).softmax(-1) @ values).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.mix(attended))
        return self.output_norm(states + self.contract(F.gelu(self.expand(states))))

    def emit(self, graph: Graph, states: str, distances: tuple[str, str], near: tuple[str, str]) -> str:
        """`distances` are the table and its reverse, which ONNX Runtime projects once. `near` bounds the rows used."""
        op = graph.op

        def by_head(values: str, order: list[int]) -> str:
            return op("Transpose", op("Reshape", values, [-1, HEADS, WIDTH // HEADS]), perm=order)

        def by_distance(tokens: str, table: str, layer: nn.Linear) -> str:
            projected = op("Mul", by_head(graph.linear(table, layer, of_constant=True), [1, 2, 0]), _SCALE)
            scores = op("MatMul", by_head(tokens, [1, 0, 2]), op("Slice", projected, *near, [2]))
            n = op("Shape", tokens, start=1, end=2)
            flat = op("Slice", op("Reshape", scores, [HEADS, -1]), n, [2**31], [1])
            return op("Slice", op("Reshape", flat, op("Concat", [1, HEADS], n, [-1], axis=0)), [0], n, [3])

        queries, keys, values = (graph.linear(states, layer) for layer in (self.query, self.key, self.value))
        of_keys = op("Transpose", by_distance(keys, distances[0], self.query), perm=[0, 1, 3, 2])
        bias = op("Add", by_distance(queries, distances[1], self.key), of_keys)
        attention = "com.microsoft.MultiHeadAttention"
        attended = op(attention, queries, keys, values, "", "", bias, num_heads=HEADS, scale=_SCALE)
        states = _emit_norm(graph, op("Sum", states, graph.linear(attended, self.mix)), self.attention_norm)
        hidden = op("com.microsoft.FastGelu", graph.linear(states, self.expand))
        return _emit_norm(graph, op("Sum", states, graph.linear(hidden, self.contract)), self.output_norm)


class RelativeEncoder(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.tokens, self.norm = nn.Embedding(vocabulary, WIDTH), nn.LayerNorm(WIDTH, EPSILON)
        self.distances = nn.Parameter(torch.zeros(2 * LONGEST_WINDOW + 1, WIDTH), requires_grad=False)
        self.layers = nn.ModuleList(RelativeLayer() for _ in range(LAYERS))

    def load_checkpoint(self, weights: dict[str, torch.Tensor]) -> None:
        """From a Hugging Face `DebertaV2Model`'s weights."""
        gain, bias = (weights[f"encoder.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        table = F.layer_norm(weights["encoder.rel_embeddings.weight"], [WIDTH], gain, bias, EPSILON)
        own = {"tokens.weight": weights["embeddings.word_embeddings.weight"]}
        own["distances"] = table[_distance_rows(LONGEST_WINDOW)]
        for kind in ("weight", "bias"):
            own[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
            for depth in range(LAYERS):
                for name, theirs in _CHECKPOINT_NAMES.items():
                    own[f"layers.{depth}.{name}.{kind}"] = weights[f"encoder.layer.{depth}.{theirs}.{kind}"]
        self.load_state_dict(own)

    def forward(self, token_ids: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """`[batch, tokens]` to `[batch, tokens, width]`."""
        n = token_ids.shape[1]
        states, distances = (
            self.norm(self.tokens(token_ids)),
            self.distances[LONGEST_WINDOW - n : LONGEST_WINDOW + n + 1],
        )
        padding = torch.where(real, 0.0, -1e4)[:, None, None, :]
        for layer in self.layers:
            states = layer(states, distances, padding)
        return states

    def emit(self, graph: Graph, token_ids: str) -> str:
        """For one row of tokens, with no padding."""
        op, n = graph.op, graph.op("Shape", token_ids, start=1)
        table = graph.weight(self.distances)
        distances = table, op("Gather", table, np.arange(2 * LONGEST_WINDOW, -1, -1))
        near = op("Sub", [LONGEST_WINDOW], n), op("Add", [LONGEST_WINDOW + 1], n)
        states = _emit_norm(graph, graph.embed(token_ids, self.tokens), self.norm)
        for layer in self.layers.children():
            assert isinstance(layer, RelativeLayer)
            states = layer.emit(graph, states, distances, near)
        return states


def _emit_norm(graph: Graph, states: str, norm: nn.LayerNorm) -> str:
    return graph.op("LayerNormalization", states, graph.weight(norm.weight), graph.weight(norm.bias), epsilon=EPSILON)
