"""Wang and Jiang's answer pointer (2016), which points at each word of the answer or at its two ends."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.baselines.cells import emit_lstm_step, lstm_step
from rasor._models.encoded import Encoded, Targets, unbroken
from rasor._models.export.graph import Graph
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_graph import EncodedValues, SpanValues
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.graphs.graph import FLOAT

_GREEDY_LEAD = 1e-3
_STOPPED = 1e6  # more than any width


class PointerConfig(ObjectiveConfig, tag="pointer", frozen=True):
    units: int
    every_word: bool  # the sequence model; otherwise the boundary model

    can_abstain = False

    @classmethod
    def sequence(cls, units: int, dropout: float) -> Self:
        return cls(units, every_word=True)

    @classmethod
    def boundary(cls, units: int, dropout: float) -> Self:
        return cls(units, every_word=False)

    def build(self, state_width: int) -> Objective:
        return PointerObjective(self, state_width)


class PointerObjective(Objective):
    """The table holds each span's log-probability. Decoding is greedy, so none may outrank the greedy span."""

    def __init__(self, config: PointerConfig, state_width: int) -> None:
        super().__init__()
        self._config = config
        self.keys = nn.Linear(state_width, config.units)
        self.query = nn.Linear(config.units, config.units, bias=False)
        self.score = nn.Linear(config.units, 1, bias=False)
        self.gates = nn.Linear(state_width + config.units, 4 * config.units)

    def point(self, encoded: Encoded, steps: int) -> Tensor:
        """Log-probabilities `[batch, steps, rows + 1]`. The last place is a zero vector that means "stop"."""
        places = functional.pad(encoded.states, (0, 0, 0, 1))
        mask, keys = functional.pad(encoded.mask, (0, 1), value=self._config.every_word), self.keys(places)
        state = cell = places.new_zeros(len(places), self._config.units)
        pointed = []
        for _ in range(steps):
            scores = self.score((keys + self.query(state)[:, None]).tanh())[..., 0]
            pointed.append(scores.masked_fill(~mask, IMPOSSIBLE).log_softmax(dim=1))
            read = (pointed[-1].exp()[:, None] @ places)[:, 0]
            state, cell = lstm_step(self.gates(torch.cat([read, state], dim=1)), cell)
        return torch.stack(pointed, dim=1)

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        table, pointed = self._table(encoded, width)
        extras = torch.arange(width, device=table.device)
        preference = table
        if self._config.every_word:  # the first stop, or else as far as the span can go
            stops = pointed[:, 1:, -1] >= pointed[:, 1:].amax(dim=2)
            preference = torch.where(stops, _STOPPED - extras, extras)[:, None]
        is_start = torch.arange(table.shape[1], device=table.device) == pointed[:, 0, :-1].argmax(dim=1, keepdim=True)
        greedy = torch.where(unbroken(encoded, width) & is_start[..., None], preference, IMPOSSIBLE).flatten(1)
        greedy, scores = greedy.argmax(dim=1, keepdim=True), table.flatten(1)
        best = scores.gather(1, greedy)
        return scores.minimum(best - _GREEDY_LEAD).scatter(1, greedy, best).view_as(table), table.new_zeros(len(table))

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        return -targets.expected(self._table(encoded, targets.widest)[0]).mean()

    def _table(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        rows, device = encoded.states.shape[1], encoded.states.device
        extras = torch.arange(width, device=device)
        last_rows = (torch.arange(rows, device=device)[:, None] + extras).clamp(max=rows - 1)
        if not self._config.every_word:
            pointed = self.point(encoded, 2)
            return pointed[:, 0, :-1, None] + pointed[:, 1, last_rows], pointed
        pointed = self.point(encoded, width + 1)
        return pointed[:, extras, last_rows].cumsum(dim=2) + pointed[:, None, 1:, -1], pointed

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        op = graph.op
        steps = op("Add", graph.size(spans.extras, 0), 1) if self._config.every_word else graph.constant(2)
        pointed = self._emit_point(graph, encoded, steps)
        starts = op("Slice", op("Gather", pointed, 0, axis=1), [0], [-1], [1])
        if self._config.every_word:
            places = op("Add", op("Mul", spans.extras, graph.size(pointed, 2)), spans.last_rows)
            later = op("Slice", pointed, [1], [2**31], [1])
            of_stop = op("Transpose", op("Gather", later, [-1], axis=2), perm=[0, 2, 1])
            table = op("Add", op("CumSum", op("Gather", op("Flatten", pointed), places, axis=1), 2), of_stop)
            stops = op("GreaterOrEqual", of_stop, op("Transpose", op("ReduceMax", later, [2]), perm=[0, 2, 1]))
            extras = op("Cast", spans.extras, to=FLOAT)
            preference = op("Where", stops, op("Sub", _STOPPED, extras), extras)
        else:
            ends = op("Gather", op("Gather", pointed, 1, axis=1), spans.last_rows, axis=1)
            preference = table = op("Add", op("Unsqueeze", starts, [2]), ends)
        is_start = op("Unsqueeze", op("Equal", graph.steps(starts), op("ArgMax", starts, axis=1)), [2])
        greedy = op("Flatten", op("Where", op("And", spans.unbroken, is_start), preference, IMPOSSIBLE))
        greedy, scores = op("ArgMax", greedy, axis=1), op("Flatten", table)
        best = op("GatherElements", scores, greedy, axis=1)
        scores = op("ScatterElements", op("Min", scores, op("Sub", best, _GREEDY_LEAD)), greedy, best, axis=1)
        return op("Reshape", scores, op("Shape", table)), graph.zero_for_each(encoded.states)

    def _emit_point(self, graph: Graph, encoded: EncodedValues, steps: str) -> str:
        op = graph.op
        places = op("Pad", encoded.states, [0, 0, 0, 0, 1, 0])
        mask = op("Pad", op("Cast", encoded.mask, to=FLOAT), [0, 0, 0, 1], float(self._config.every_word))
        mask, keys = op("Unsqueeze", op("Greater", mask, 0.0), [1]), graph.linear(places, self.keys)

        def step(state: str, cell: str, _: str) -> tuple[str, str, str]:
            scores = graph.linear(op("Tanh", op("Add", keys, graph.linear(state, self.query))), self.score)
            pointed = op("LogSoftmax", op("Where", mask, op("Transpose", scores, perm=[0, 2, 1]), IMPOSSIBLE))
            read = op("Concat", op("MatMul", op("Exp", pointed), places), state, axis=2)
            return *emit_lstm_step(graph, graph.linear(read, self.gates), cell), op("Squeeze", pointed, [1])

        zeros = op("ConstantOfShape", op("Concat", op("Shape", places, end=1), [1, self._config.units], axis=0))
        counter = op("Cast", op("Range", 0, steps, 1), to=FLOAT)
        return op("Transpose", graph.scan(step, [zeros, zeros], [counter]), perm=[1, 0, 2])
