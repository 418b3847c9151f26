"""Stacked BiLSTMs with coupled input and forget gates, and one dropout mask across time."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rasor._models.export.graph import Graph
from rasor._runtime.graphs.graph import INT32

CANDIDATE, INPUT, OUTPUT = range(3)  # the order of the gates
_SHUT = -1e4  # an input gate with this pre-activation lets nothing in


def drop_across_time(values: Tensor, rate: float) -> Tensor:
    """Dropout on `[batch, time, width]`, with the same mask at every step."""
    return values * dropout_mask(values, (len(values), 1, values.shape[-1]), rate) if rate else values


def dropout_mask(like: Tensor, shape: tuple[int, ...], rate: float) -> Tensor:
    return like.new_empty(shape).bernoulli_(1 - rate).div_(1 - rate) if rate else like.new_ones(shape)


class Recurrence(torch.autograd.Function):
    """Steps both directions at once, and keeps autograd out of the loop.

    `projected` is `[batch, time, direction, 3 * units]`: the input's share of candidate, input gate and output gate.
    PyTorch's fused LSTM has four gates, cannot mask the state, and would need the inputs unprojected.
    """

    @staticmethod
    def forward(ctx: Any, projected: Tensor, weights: Tensor, real: Tensor, state_mask: Tensor) -> Tensor:
        batch, steps, _, _ = projected.shape
        units = weights.shape[1]
        gates = _to_steps(projected)
        # The backward direction meets the padding first; with its input gate shut, its state stays zero.
        gates[:, 1, :, units : 2 * units].masked_fill_(~real.T.flip(0)[..., None], _SHUT)
        cells = gates.new_zeros(steps + 1, 2, batch, units)
        squashed, outputs = gates.new_empty(2, steps, 2, batch, units)
        state = gates.new_zeros(2, batch, units)
        candidates, input_gates, output_gates = (part.unbind() for part in gates.split(units, dim=-1))
        each_cell = cells.unbind()
        for step, (gate, squash, output) in enumerate(zip(gates, squashed, outputs, strict=True)):
            gate.baddbmm_(state, weights)
            candidates[step].mul_(2)  # tanh(x) = 2 sigmoid(2x) - 1: one dense sigmoid beats two strided calls
            gate.sigmoid_()
            candidates[step].mul_(2).sub_(1)
            torch.lerp(each_cell[step], candidates[step], input_gates[step], out=each_cell[step + 1])
            torch.tanh(each_cell[step + 1], out=squash)
            torch.mul(output_gates[step], squash, out=output)
            torch.mul(output, state_mask, out=state)
        ctx.save_for_backward(gates, cells, squashed, outputs, weights, state_mask)
        return _from_steps(outputs)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, Tensor, None, None]:
        gates, cells, squashed, outputs, weights, state_mask = ctx.saved_tensors
        units = weights.shape[1]
        candidate, input_gate, output_gate = gates.split(units, dim=-1)
        aten = torch.ops.aten
        # Local derivatives for all steps at once; the loop then scales them in place into the gates' gradients.
        slopes = torch.empty_like(gates)
        of_candidate, of_input, of_output = slopes.split(units, dim=-1)
        aten.tanh_backward.grad_input(input_gate, candidate, grad_input=of_candidate)
        aten.sigmoid_backward.grad_input(candidate - cells[:-1], input_gate, grad_input=of_input)
        aten.sigmoid_backward.grad_input(squashed, output_gate, grad_input=of_output)
        through_output = aten.tanh_backward(output_gate, squashed)

        transposed = weights.transpose(1, 2).contiguous()
        of_state, of_cell = gates.new_zeros(2, *cells.shape[1:])
        parts = (_to_steps(incoming), slopes, of_candidate, of_input, of_output, through_output, input_gate)
        for of_hidden, slope, by_candidate, by_input, by_output, through, opened in reversed(
            list(zip(*parts, strict=True))
        ):
            of_hidden.addcmul_(of_state, state_mask)
            of_cell.addcmul_(of_hidden, through)
            by_candidate.mul_(of_cell)
            by_input.mul_(of_cell)
            by_output.mul_(of_hidden)
            of_cell.addcmul_(of_cell, opened, value=-1)
            torch.bmm(slope, transposed, out=of_state)

        of_projected = _from_steps(slopes)
        states = torch.zeros_like(outputs)
        torch.mul(outputs[:-1], state_mask, out=states[1:])
        states, flat = _from_steps(states).flatten(0, 1), of_projected.flatten(0, 1)
        return of_projected, torch.stack([states[:, way].T @ flat[:, way] for way in (0, 1)]), None, None


def _to_steps(values: Tensor) -> Tensor:
    """`[batch, time, direction, width]` to `[step, direction, batch, width]`: the second direction runs backwards."""
    batch, steps, _, width = values.shape
    rows = torch.arange(batch * steps * 2, device=values.device).view(batch, steps, 2)
    order = torch.stack([rows[..., 0].T, rows[..., 1].T.flip(0)], dim=1)
    return values.reshape(-1, width).index_select(0, order.flatten()).view(steps, 2, batch, width)


def _from_steps(values: Tensor) -> Tensor:
    steps, _, batch, width = values.shape
    rows = torch.arange(steps * 2 * batch, device=values.device).view(steps, 2, batch)
    order = torch.stack([rows[:, 0].T, rows[:, 1].flip(0).T], dim=2)
    return values.view(-1, width).index_select(0, order.flatten()).view(batch, steps, 2, width)


class BiLstmLayer(nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.units = units
        self.project = nn.Linear(inputs, 2 * 3 * units)
        self.recurrent = nn.Parameter(torch.empty(2, units, 3 * units))
        nn.init.uniform_(self.recurrent, -1 / math.sqrt(units), 1 / math.sqrt(units))
        with torch.no_grad():
            self.project.bias.zero_().view(2, 3, units)[:, 1] = -1  # start out remembering

    def recur(self, projected: Tensor, real: Tensor, state_dropout: float) -> Tensor:
        state_mask = dropout_mask(projected, (2, len(projected), self.units), state_dropout)
        projected = projected.unflatten(-1, (2, -1)).to(self.recurrent.dtype)
        return Recurrence.apply(projected, self.recurrent, real, state_mask.to(projected.dtype)).flatten(2)

    def emit(self, graph: Graph, inputs: str, lengths: str) -> str:
        """`inputs` and the result are `[time, batch, width]`, the only layout that ONNX Runtime's LSTM takes."""

        def four_gates(weights: str) -> str:
            # ONNX orders them input, output, forget, candidate; 1 - sigmoid(z) = sigmoid(-z) couples the third.
            candidate, input_gate, output_gate = graph.ops("Split", 3, weights, axis=1, num_outputs=3)
            return graph.op("Concat", input_gate, output_gate, graph.op("Neg", input_gate), candidate, axis=1)

        bias = four_gates(graph.op("Reshape", graph.weight(self.project.bias), [2, -1]))
        outputs = graph.op(
            "LSTM",
            inputs,
            four_gates(graph.op("Reshape", graph.weight(self.project.weight), [2, 3 * self.units, -1])),
            four_gates(graph.op("Transpose", graph.weight(self.recurrent), perm=[0, 2, 1])),
            graph.op("Pad", bias, [0, 0, 0, 4 * self.units]),
            graph.op("Cast", lengths, to=INT32),
            direction="bidirectional",
            hidden_size=self.units,
        )
        return graph.op("Reshape", graph.op("Transpose", outputs, perm=[0, 2, 1, 3]), [0, 0, -1])


class BiLstm(nn.ModuleList):
    def __init__(self, inputs: int, units: int, layers: int, input_dropout: float, state_dropout: float) -> None:
        super().__init__(BiLstmLayer(2 * units if depth else inputs, units) for depth in range(layers))
        self._input_dropout, self._state_dropout = input_dropout, state_dropout

    def drop_inputs(self, inputs: Tensor) -> Tensor:
        return drop_across_time(inputs, self._input_dropout if self.training else 0)

    @property
    def first_projection(self) -> nn.Linear:
        return next(iter(self)).get_submodule("project")  # type: ignore[return-value]

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        """`[batch, time, inputs]` and its mask to `[batch, time, 2 * units]`."""
        return self.from_projected(self.first_projection(self.drop_inputs(inputs)), real)

    def from_projected(self, projected: Tensor, real: Tensor) -> Tensor:
        """The same, for a caller that has a cheaper way to apply `first_projection`."""
        values = projected
        for depth, layer in enumerate(self.layers()):
            if depth:
                values = layer.project(self.drop_inputs(values))
            values = layer.recur(values, real, self._state_dropout if self.training else 0)
        return values

    def emit(self, graph: Graph, inputs: str, lengths: str) -> str:
        values = graph.op("Transpose", inputs, perm=[1, 0, 2])
        for layer in self.layers():
            values = layer.emit(graph, values, lengths)
        return graph.op("Transpose", values, perm=[1, 0, 2])

    def layers(self) -> list[BiLstmLayer]:
        return list(self)  # type: ignore[arg-type]
