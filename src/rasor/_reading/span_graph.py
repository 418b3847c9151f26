"""The end of every reader's ONNX graph: from an encoder's states to the span table."""

from collections.abc import Callable
from typing import NamedTuple

from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs.graph import FLOAT, INT64, NamedGraph


class EncodedValues(NamedTuple):
    """An encoder's outputs, as names in a graph."""

    states: str
    positions: str
    mask: str
    summary: str


class SpanValues(NamedTuple):
    """The layout of the span table, as names in a graph."""

    extras: str  # [width]: each span's length less one
    last_rows: str  # [rows, width]: the row in which each span ends
    unbroken: str  # [batch, rows, width]


def with_span_table(
    graph: NamedGraph, encoded: EncodedValues, score: Callable[[SpanValues], tuple[str, str]], near_misses: bool = False
) -> bytes:
    """The whole graph. `score` emits the table and the no-answer score, with a near miss's as a second column."""
    op = graph.op
    extras = op("Range", 0, graph.input("width", INT64, []), 1)
    rows = op("Unsqueeze", graph.steps(encoded.states), [1])
    last_rows = op("Min", op("Add", rows, extras), op("Sub", graph.size(encoded.states, 1), 1))
    last_positions = op("Gather", op("Where", encoded.mask, encoded.positions, -1), last_rows, axis=1)
    in_a_row = op("Equal", last_positions, op("Add", op("Unsqueeze", encoded.positions, [2]), extras))
    spans = SpanValues(extras, last_rows, op("And", in_a_row, op("Unsqueeze", encoded.mask, [2])))
    table, no_answer = score(spans)
    return graph.serialize(
        {
            "span_scores": (op("Where", spans.unbroken, table, IMPOSSIBLE), FLOAT, 3),
            "positions": (encoded.positions, INT64, 2),
            "no_answer": (no_answer, FLOAT, 1 + near_misses),
        }
    )


def emit_endpoints(graph: NamedGraph, layer: str, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
    op = graph.op
    starts, ends = graph.ops("Split", 2, graph.linear(encoded.states, layer), axis=2, num_outputs=2)
    table = op("Add", starts, op("Gather", op("Squeeze", ends, [2]), spans.last_rows, axis=1))
    return table, op("ReduceSum", graph.linear(encoded.summary, layer), [1], keepdims=0)
