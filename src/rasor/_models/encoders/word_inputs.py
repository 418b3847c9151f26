"""What the encoders of word vectors share: their inputs, and a state for every passage word."""

from typing import NamedTuple

import torch
from torch import Tensor

from rasor._models.encoded import Encoded, length_mask
from rasor._models.export.graph import Graph
from rasor._reading.span_graph import EncodedValues
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs.graph import FLOAT, INT64


def every_word(states: Tensor, lengths: Tensor) -> Encoded:
    positions = torch.arange(states.shape[1], device=states.device).expand(len(states), -1)
    return Encoded(states, positions, length_mask(lengths, states.shape[1]), states[:, 0])


class WordValues(NamedTuple):
    """The inputs, as names in an ONNX graph."""

    question: str
    passage: str
    question_lengths: str
    passage_lengths: str
    question_mask: str  # [batch, 1, question]

    def attention(self, graph: Graph, scores: str) -> str:
        return graph.op("Softmax", graph.op("Where", self.question_mask, scores, IMPOSSIBLE))

    def every_word(self, graph: Graph, states: str) -> EncodedValues:
        positions = graph.op("Expand", graph.steps(self.passage), graph.op("Shape", self.passage, end=2))
        mask = graph.mask(self.passage, self.passage_lengths)
        return EncodedValues(states, positions, mask, graph.op("Gather", states, 0, axis=1))


def emit_word_inputs(graph: Graph, width: int) -> WordValues:
    question, passage = (graph.input(key, FLOAT, ["batch", f"{key}_words", width]) for key in ("question", "passage"))
    asked, lengths = (graph.input(f"{key}_lengths", INT64, ["batch"]) for key in ("question", "passage"))
    return WordValues(question, passage, asked, lengths, graph.op("Unsqueeze", graph.mask(question, asked), [1]))
