"""A BERT-like encoder as ONNX. Each function finds its weights under the name that it is given."""

from dataclasses import dataclass
from typing import NamedTuple

from rasor._runtime.graphs.graph import INT32, INT64, NamedGraph


@dataclass
class RowValues:
    """The tokens that are still read, as names in a graph."""

    states: str
    positions: str  # counted from the passage's first token
    real: str
    in_passage: str


class LayerShape(NamedTuple):
    heads: int
    epsilon: float
    activation: str
    is_pruned: bool = False


def emit_subword_inputs(graph: NamedGraph) -> tuple[str, str, RowValues]:
    """Token ids, segment ids, and rows whose states are still to be filled in."""
    op = graph.op
    token_ids, segment_ids = (graph.input(name, INT64, ["batch", "tokens"]) for name in ("token_ids", "segment_ids"))
    lengths, starts, passage_lengths = (
        graph.input(name, INT64, ["batch"]) for name in ("lengths", "passage_starts", "passage_lengths")
    )
    positions = op("Sub", graph.steps(token_ids), op("Unsqueeze", starts, [1]))
    in_passage = op("And", op("Greater", positions, -1), op("Less", positions, op("Unsqueeze", passage_lengths, [1])))
    return token_ids, segment_ids, RowValues("", positions, graph.mask(token_ids, lengths), in_passage)


def emit_lengths(graph: NamedGraph, rows: RowValues) -> str:
    return graph.op("ReduceSum", graph.op("Cast", rows.real, to=INT32), [1], keepdims=0)


def emit_embeddings(
    graph: NamedGraph, name: str, token_ids: str, segment_ids: str, epsilon: float, added: str | None = None
) -> str:
    op = graph.op
    positions = graph.embed(graph.steps(token_ids), f"{name}.positions")
    states = op("Add", graph.embed(token_ids, f"{name}.tokens"), positions)
    if added:
        states = op("Add", states, added)
    if graph.has(f"{name}.segments.weight"):
        states = op("Add", states, graph.embed(segment_ids, f"{name}.segments"))
    states = _normalised(graph, f"{name}.norm", states, epsilon)
    return graph.linear(states, f"{name}.widen") if graph.has(f"{name}.widen.weight") else states


def emit_unpadded(graph: NamedGraph, layers: int, shape: LayerShape) -> str:
    """The last states of the encoder named "encoder", for the input `token_ids`, which has no padding."""
    token_ids = graph.input("token_ids", INT64, ["batch", "tokens"])
    states = emit_embeddings(graph, "encoder", token_ids, graph.op("Mul", token_ids, 0), shape.epsilon)
    for depth in range(layers):
        states = emit_layer(graph, f"encoder.layers.{depth}", states, "", shape)
    return states


def emit_layer(graph: NamedGraph, name: str, states: str, lengths: str, shape: LayerShape) -> str:
    def add_and_norm(update: str, residual: str, norm: str) -> str:
        # Sum, because ONNX Runtime would fuse an Add into SkipLayerNormalization, which is far slower on a CPU.
        return _normalised(graph, f"{name}.{norm}", graph.op("Sum", update, residual), shape.epsilon)

    def linear(values: str, layer: str) -> str:
        return graph.linear(values, f"{name}.{layer}", even_small=shape.is_pruned)  # many small ones add up

    attended = graph.attention(linear(states, "query_key_value"), lengths, shape.heads)
    states = add_and_norm(linear(attended, "mix"), states, "attention_norm")
    gelu = "FastGelu" if graph.precision == "int8" else "Gelu"  # int8 rounds more than the approximation errs
    hidden = graph.op(f"com.microsoft.{gelu}" if shape.activation == "gelu" else "Relu", linear(states, "expand"))
    return add_and_norm(linear(hidden, "contract"), states, "output_norm")


def _normalised(graph: NamedGraph, name: str, states: str, epsilon: float) -> str:
    weights = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    return graph.op("LayerNormalization", states, *weights, epsilon=epsilon)
