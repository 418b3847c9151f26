"""The paper's encoder: question-focused passage word embeddings (section 3.3) under a BiLSTM (section 3.2)."""

import math
import sys
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, Targets, Tensors, length_mask
from rasor._models.encoders.lstm import BiLstm, drop_across_time, dropout_mask
from rasor._models.encoders.word_inputs import emit_word_inputs, every_word
from rasor._models.encoders.word_matching import match_words
from rasor._models.export.graph import Graph
from rasor._models.parts import Encoder, EncoderConfig
from rasor._reading.span_graph import EncodedValues
from rasor._reading.span_table import IMPOSSIBLE


class RecurrentConfig(EncoderConfig, tag="recurrent", frozen=True):
    vector_width: int
    lstm_units: int = 50
    lstm_layers: int = 2
    ffnn_units: int = 100
    input_dropout: float = 0.1
    state_dropout: float = 0.1
    ffnn_dropout: float = 0.1
    question_parts: Literal["both", "aligned", "independent"] = "both"
    matching_units: int = 0

    def build(self) -> Encoder:
        return RecurrentEncoder(self)


class RecurrentEncoder(Encoder):
    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__()
        self.config = config
        self.width, self.longest = 2 * config.lstm_units, sys.maxsize
        sizes = (config.lstm_units, config.lstm_layers, config.input_dropout, config.state_dropout)
        self._aligned, self._independent = config.question_parts != "independent", config.question_parts != "aligned"
        if self._aligned:
            self.align = nn.Linear(config.vector_width, config.ffnn_units)
            # Large enough that a word attends to its own copy in the question from the first step.
            nn.init.normal_(self.align.weight, std=12 / math.sqrt(config.vector_width * config.ffnn_units))
        if self._independent:
            self.question_lstm = BiLstm(config.vector_width, *sizes)
            self.question_ffnn = nn.Linear(self.width, config.ffnn_units)
            self.question_weight = nn.Linear(config.ffnn_units, 1, bias=False)
        of_question = config.vector_width if self._aligned else 0, self.width if self._independent else 0
        self._input_widths = [config.vector_width, *of_question]
        self.passage_lstm = BiLstm(sum(self._input_widths), *sizes)
        if config.matching_units:
            match_words(self.question_lstm, self.passage_lstm, config.matching_units, config.vector_width)

    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        question, passage = inputs["question"], inputs["passage"]
        question_mask = length_mask(inputs["question_lengths"], question.shape[1])

        # The first layer's projection of [p_i, q_align_i, q_indep], part by part. Equation 8 is linear, so the few
        # question words are projected before they are mixed, and q_indep is projected once for all passage words.
        lstm = self.passage_lstm
        of_word, of_aligned, of_independent = lstm.first_projection.weight.split(self._input_widths, dim=1)
        projected, shared = functional.linear(lstm.drop_inputs(passage), of_word), lstm.first_projection.bias[:]
        if self._independent:
            independent = lstm.drop_inputs(self.independent(question, question_mask))
            shared = functional.linear(independent, of_independent, shared)
        if self._aligned:
            # Alignment weights add up to 1, so a term added to every question word reaches every passage word once.
            from_question = functional.linear(lstm.drop_inputs(question), of_aligned) + shared
            projected = torch.baddbmm(projected, self.alignment(question, passage, question_mask), from_question)
        else:
            projected = projected + shared
        lengths = inputs["passage_lengths"]
        return every_word(lstm.from_projected(projected, length_mask(lengths, passage.shape[1])), lengths)  # equation 4

    def alignment(self, question: Tensor, passage: Tensor, question_mask: Tensor) -> Tensor:
        """Equations 6 and 7: `[batch, passage, question]`."""
        if rate := self._ffnn_dropout():
            kept = dropout_mask(question, (len(question), 1, question.shape[-1]), rate)
            question, passage = question * kept, passage * kept
        scores = self.align(passage).relu() @ self.align(question).relu().transpose(1, 2)
        return scores.masked_fill(~question_mask[:, None], IMPOSSIBLE).softmax(dim=-1)

    def independent(self, question: Tensor, question_mask: Tensor) -> Tensor:
        """Equations 9 to 12: `[batch, 1, width]`."""
        states = self.question_lstm(question, question_mask)
        hidden = self.question_ffnn(drop_across_time(states, self._ffnn_dropout())).relu()
        scores = self.question_weight(hidden).transpose(1, 2)
        return scores.masked_fill(~question_mask[:, None], IMPOSSIBLE).softmax(dim=-1) @ states

    def _ffnn_dropout(self) -> float:
        return self.config.ffnn_dropout if self.training else 0

    def emit(self, graph: Graph) -> EncodedValues:
        op = graph.op
        inputs = emit_word_inputs(graph, self.config.vector_width)
        question, passage = inputs.question, inputs.passage

        def transposed(values: str) -> str:
            return op("Transpose", values, perm=[0, 2, 1])

        parts = [passage]
        if self._aligned:
            keys = transposed(op("Relu", graph.linear(question, self.align)))
            alignment = inputs.attention(graph, op("MatMul", op("Relu", graph.linear(passage, self.align)), keys))
            graph.show("alignment", alignment, 3)
            parts.append(op("MatMul", alignment, question))
        if self._independent:
            question_states = self.question_lstm.emit(graph, question, inputs.question_lengths)
            hidden = op("Relu", graph.linear(question_states, self.question_ffnn))
            shares = inputs.attention(graph, transposed(graph.linear(hidden, self.question_weight)))
            graph.show("question_attention", op("Squeeze", shares, [1]), 2)
            for_every_word = op("Concat", op("Shape", passage, end=2), [1], axis=0)
            parts.append(op("Expand", op("MatMul", shares, question_states), for_every_word))
        states = self.passage_lstm.emit(graph, op("Concat", *parts, axis=2), inputs.passage_lengths)
        return inputs.every_word(graph, states)
