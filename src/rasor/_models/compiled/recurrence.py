"""The coupled-gate LSTM's steps. Each gate's `[batch, units]` is one flat row, which is long enough to vectorise."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rasor._chain.compiled import kernel
from rasor._models.compiled import Narrow

CANDIDATE, INPUT, OUTPUT, _CELL = range(4)  # what is kept of each step: three gates, and the cell before it
SHUT = -1e4  # an input gate with this pre-activation lets nothing in
_HALF, _ONE, _TWO, _FLAT = map(np.float32, (0.5, 1, 2, 10))
_ODD, _EVEN = tuple(map(np.float32, (1 / 9, 1 / 945))), tuple(map(np.float32, (4 / 9, 1 / 63)))


class CompiledRecurrence(torch.autograd.Function):
    """`Recurrence`, for float32 on a CPU."""

    @staticmethod
    def forward(ctx: Any, projected: Tensor, weights: Tensor, real: Tensor, state_mask: Tensor) -> Tensor:
        batch, steps, _, _ = projected.shape
        units = weights.shape[1]
        by_gate = weights.detach().unflatten(2, (3, units)).transpose(1, 2).contiguous()
        kept = projected.new_empty(2, steps, 4, batch * units)
        outputs, states = (projected.new_empty(batch, steps, 2, units) for _ in range(2))
        operands = projected.detach().contiguous(), by_gate, real.contiguous(), state_mask.flatten(1)
        _forward(*(each.numpy() for each in (*operands, kept, outputs, states)))
        ctx.save_for_backward(by_gate, state_mask, kept, states)
        return outputs

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, Tensor, None, None]:
        by_gate, state_mask, kept, states = ctx.saved_tensors
        slopes = incoming.new_empty(*incoming.shape[:3], 3 * incoming.shape[3])
        operands = incoming.contiguous(), by_gate.transpose(2, 3).contiguous(), state_mask.flatten(1), kept, slopes
        _backward(*(each.numpy() for each in operands))
        states, flat = states.flatten(0, 1), slopes.flatten(0, 1)
        return slopes, torch.stack([states[:, way].T @ flat[:, way] for way in (0, 1)]), None, None


@kernel
def _tanh(x: np.float32) -> np.float32:
    """To float32's precision, in plain arithmetic: Lambert's continued fraction for x / 4, doubled twice."""
    x = (_FLAT if x > _FLAT else -_FLAT if x < -_FLAT else x) * _HALF * _HALF
    square = x * x
    above = x * (_ONE + square * (_ODD[0] + square * _ODD[1]))
    below = _ONE + square * (_EVEN[0] + square * _EVEN[1])
    for _ in range(2):
        above, below = _TWO * above * below, below * below + above * above
    return above / below


@kernel
def _copy(source: Narrow, start: int, target: Narrow, place: int, count: int) -> None:
    for k in range(np.uintp(count)):  # unsigned, or each index would be checked for counting from the end
        target[np.uintp(place) + k] = source[np.uintp(start) + k]


@kernel
def _forward(
    projected: Narrow, weights: Narrow, real: NDArray, state_mask: Narrow, kept: Narrow, outputs: Narrow, states: Narrow
) -> None:
    batch, steps, _, units = outputs.shape
    projected, outputs, states = projected.ravel(), outputs.ravel(), states.ravel()
    for way in range(2):
        cell, state, output, recalled = [np.zeros(batch * units, np.float32) for _ in range(4)]
        mask = state_mask[way]
        for step in range(steps):
            time, now = steps - 1 - step if way else step, kept[way, step]
            for gate in range(3):
                values = now[gate]
                for row in range(batch):
                    start = (((row * steps + time) * 2 + way) * 3 + gate) * units
                    _copy(projected, start, values, row * units, units)
                    if gate == INPUT and not real[row, time]:  # the backward direction meets the padding first
                        values[row * units : (row + 1) * units] = SHUT
                np.dot(state.reshape(batch, units), weights[way, gate], recalled.reshape(batch, units))
                if gate == CANDIDATE:
                    for k in range(len(values)):
                        values[k] = _tanh(values[k] + recalled[k])
                else:
                    for k in range(len(values)):
                        values[k] = _HALF + _HALF * _tanh(_HALF * (values[k] + recalled[k]))
            candidate, opened, shown = now[CANDIDATE], now[INPUT], now[OUTPUT]
            _copy(cell, 0, now[_CELL], 0, len(cell))
            for k in range(len(cell)):
                cell[k] += opened[k] * (candidate[k] - cell[k])
                output[k] = shown[k] * _tanh(cell[k])
            for row in range(batch):
                place = ((row * steps + time) * 2 + way) * units
                _copy(state, row * units, states, place, units)
                _copy(output, row * units, outputs, place, units)
            for k in range(len(cell)):
                state[k] = output[k] * mask[k]


@kernel
def _backward(incoming: Narrow, transposed: Narrow, state_mask: Narrow, kept: Narrow, slopes: Narrow) -> None:
    batch, steps, _, units = incoming.shape
    incoming, slopes = incoming.ravel(), slopes.ravel()
    of_gates, recalled = np.empty((3, batch * units), np.float32), np.zeros((3, batch * units), np.float32)
    of_candidate, of_input, of_output = of_gates[CANDIDATE], of_gates[INPUT], of_gates[OUTPUT]
    for way in range(2):
        of_cell, of_hidden = [np.zeros(batch * units, np.float32) for _ in range(2)]
        mask = state_mask[way]
        recalled[:] = 0
        for step in range(steps - 1, -1, -1):
            time, now = steps - 1 - step if way else step, kept[way, step]
            candidate, opened, shown, before = now[CANDIDATE], now[INPUT], now[OUTPUT], now[_CELL]
            for row in range(batch):
                _copy(incoming, ((row * steps + time) * 2 + way) * units, of_hidden, row * units, units)
            for k in range(len(mask)):
                of_hidden[k] += (recalled[0, k] + recalled[1, k] + recalled[2, k]) * mask[k]
            for k in range(len(mask)):
                squashed = _tanh(before[k] + opened[k] * (candidate[k] - before[k]))
                of_output[k] = of_hidden[k] * squashed * shown[k] * (_ONE - shown[k])
                of_cell[k] += of_hidden[k] * shown[k] * (_ONE - squashed * squashed)
            for k in range(len(mask)):
                entered = of_cell[k] * opened[k]
                of_candidate[k] = entered * (_ONE - candidate[k] * candidate[k])
                of_input[k] = entered * (candidate[k] - before[k]) * (_ONE - opened[k])
                of_cell[k] -= entered
            for gate in range(3):
                values = of_gates[gate]
                np.dot(values.reshape(batch, units), transposed[way, gate], recalled[gate].reshape(batch, units))
                for row in range(batch):
                    _copy(values, row * units, slopes, (((row * steps + time) * 2 + way) * 3 + gate) * units, units)
