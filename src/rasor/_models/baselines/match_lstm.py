"""Wang and Jiang's match-LSTM (2016): it reads the passage both ways, and attends to the question at every word."""

import sys

import torch
from torch import Tensor, nn

from rasor._models.baselines.cells import emit_lstm_step, lstm_step
from rasor._models.encoded import Encoded, Targets, Tensors, length_mask
from rasor._models.encoders.lstm import drop_across_time
from rasor._models.encoders.word_inputs import emit_word_inputs, every_word
from rasor._models.export.graph import Graph
from rasor._models.parts import Encoder, EncoderConfig
from rasor._reading.span_graph import EncodedValues
from rasor._reading.span_table import IMPOSSIBLE

_DIFFERENCE_GAIN, _ATTENTION_GAIN, _GATE_GAIN = 8.0, 30.0, 4.0


class MatchLstmConfig(EncoderConfig, tag="match-lstm", frozen=True):
    vector_width: int
    lstm_units: int = 150
    input_dropout: float = 0.0

    def build(self) -> Encoder:
        return MatchLstmEncoder(self)


class _MatchGates(nn.Module):
    """One direction's LSTM weights, by what they multiply: the word, the attended question, and the state."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.word = nn.Linear(units, 4 * units)
        self.question = nn.Linear(units, 4 * units, bias=False)
        self.state = nn.Linear(units, 4 * units, bias=False)


class MatchLstmEncoder(Encoder):
    def __init__(self, config: MatchLstmConfig) -> None:
        super().__init__()
        self.config, units = config, config.lstm_units
        self.width, self.longest = 2 * units, sys.maxsize
        self.preprocess = nn.LSTM(config.vector_width, units, batch_first=True)
        # Both directions share the attention.
        self.of_question, self.of_word = nn.Linear(units, units, bias=False), nn.Linear(units, units)
        self.of_state, self.attend = nn.Linear(units, units, bias=False), nn.Linear(units, 1, bias=False)
        self.forwards, self.backwards = _MatchGates(units), _MatchGates(units)
        self._start_by_matching_words()

    @torch.no_grad()
    def _start_by_matching_words(self) -> None:
        """From random weights, an epoch goes by before a word attends to its like in the question.

        `tanh(1 + d) + tanh(1 - d)` peaks at 0, so pairs of units with opposite weights score how near two states are.
        """
        units = self.config.lstm_units
        self.preprocess.get_parameter("bias_hh_l0")[units : 2 * units] -= 2  # a state is mostly its own word at first
        halves = nn.init.normal_(self.of_word.weight[: (units + 1) // 2], std=_DIFFERENCE_GAIN / units**0.5)
        self.of_word.weight[len(halves) :] = -halves[: units // 2]
        self.of_word.bias.fill_(1)
        self.of_question.weight.copy_(-self.of_word.weight)
        self.attend.weight.fill_(_ATTENTION_GAIN / units)
        for gates in (self.forwards, self.backwards):
            nn.init.normal_(gates.word.weight, std=_GATE_GAIN / units**0.5)
            gates.question.weight.copy_(-gates.word.weight)

    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        rate = self.config.input_dropout if self.training else 0
        question, passage = (self.preprocess(drop_across_time(inputs[key], rate))[0] for key in ("question", "passage"))
        lengths, words = inputs["passage_lengths"], passage.shape[1]
        real = length_mask(inputs["question_lengths"], question.shape[1])
        mirrored = ((lengths[:, None] - 1 - torch.arange(words, device=lengths.device)) % words)[..., None]

        def mirror(values: Tensor) -> Tensor:
            return values.gather(1, mirrored.expand_as(values))

        forwards = self._read(self.forwards, passage, question, real)
        backwards = mirror(self._read(self.backwards, mirror(passage), question, real))
        return every_word(torch.cat([forwards, backwards], dim=2), lengths)

    def _read(self, weights: _MatchGates, words: Tensor, question: Tensor, real: Tensor) -> Tensor:
        """One direction's states, `[batch, words, units]`. What does not depend on the state is computed beforehand."""
        keys, from_question = self.of_question(question), weights.question(question)
        state = cell = words.new_zeros(len(words), self.config.lstm_units)
        states = []
        for query, from_word in zip(self.of_word(words).unbind(1), weights.word(words).unbind(1), strict=True):
            hidden = (keys + (query + self.of_state(state))[:, None]).tanh()
            attention = self.attend(hidden).mT.masked_fill(~real[:, None], IMPOSSIBLE).softmax(dim=2)
            state, cell = lstm_step(from_word + (attention @ from_question)[:, 0] + weights.state(state), cell)
            states.append(state)
        return torch.stack(states, dim=1)

    def emit(self, graph: Graph) -> EncodedValues:
        op = graph.op
        inputs = emit_word_inputs(graph, self.config.vector_width)
        question = op("Transpose", self._emit_preprocess(graph, inputs.question), perm=[1, 0, 2])
        passage, keys = self._emit_preprocess(graph, inputs.passage), graph.linear(question, self.of_question)
        zeros = op("ConstantOfShape", op("Concat", op("Shape", question, end=1), [1, self.config.lstm_units], axis=0))

        def read(weights: _MatchGates, words: str) -> str:
            from_question = graph.linear(question, weights.question)

            def step(state: str, cell: str, query: str, from_word: str) -> tuple[str, str, str]:
                hidden = op("Tanh", op("Sum", keys, query, graph.linear(state, self.of_state)))
                attention = inputs.attention(graph, op("Transpose", graph.linear(hidden, self.attend), perm=[0, 2, 1]))
                gates = op("Sum", from_word, op("MatMul", attention, from_question), graph.linear(state, weights.state))
                state, cell = emit_lstm_step(graph, gates, cell)
                return state, cell, op("Squeeze", state, [1])

            words = op("Unsqueeze", words, [2])
            return graph.scan(
                step, [zeros, zeros], [graph.linear(words, each) for each in (self.of_word, weights.word)]
            )

        def mirror(values: str) -> str:
            return op("ReverseSequence", values, inputs.passage_lengths)

        states = op("Concat", read(self.forwards, passage), mirror(read(self.backwards, mirror(passage))), axis=2)
        return inputs.every_word(graph, op("Transpose", states, perm=[1, 0, 2]))

    def _emit_preprocess(self, graph: Graph, vectors: str) -> str:
        """`[batch, time, width]` to `[time, batch, units]`."""

        def in_onnx_order(name: str) -> str:
            weights = graph.op("Unsqueeze", graph.weight(self.preprocess.get_parameter(f"{name}_l0")), [0])
            opened, kept, candidate, shown = graph.ops("Split", 4, weights, axis=1, num_outputs=4)
            return graph.op("Concat", opened, shown, kept, candidate, axis=1)

        bias = graph.op("Concat", in_onnx_order("bias_ih"), in_onnx_order("bias_hh"), axis=1)
        steps, weights = graph.op("Transpose", vectors, perm=[1, 0, 2]), map(in_onnx_order, ("weight_ih", "weight_hh"))
        return graph.op("Squeeze", graph.op("LSTM", steps, *weights, bias, hidden_size=self.config.lstm_units), [1])
