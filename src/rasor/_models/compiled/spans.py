"""The span FFNN, with no hidden layer ever stored."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rasor._chain.compiled import kernel
from rasor._models.compiled import Narrow

_ZERO = np.float32(0)


class CompiledSpanFfnn(torch.autograd.Function):
    """`SpanFfnn`, for float32 on a CPU. Its innermost loops run along a passage, since the units are few."""

    @staticmethod
    def forward(ctx: Any, starts: Tensor, ends: Tensor, weight: Tensor, width: int) -> Tensor:
        batch, rows, _ = starts.shape
        # With the batch flattened, a span may run into the next passage; such spans are masked later.
        starts = starts.detach().flatten(0, 1).T.contiguous()
        ends = functional.pad(ends.detach().flatten(0, 1).T, (0, width - 1)).contiguous()
        scores = starts.new_zeros(width, batch * rows)
        _forward(starts.numpy(), ends.numpy(), weight.detach().numpy(), scores.numpy())
        ctx.save_for_backward(starts, ends, weight)
        return scores.T.reshape(batch, rows, width)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        starts, ends, weight = ctx.saved_tensors
        of_starts, of_ends = torch.zeros_like(starts), torch.zeros_like(ends)
        operands = starts, ends, incoming.flatten(0, 1).T.contiguous(), of_starts, of_ends
        _backward(*(each.numpy() for each in operands))
        # relu(x) = x [x > 0], so the weight's gradient follows from the other two.
        of_weight = torch.linalg.vecdot(of_starts, starts) + torch.linalg.vecdot(of_ends, ends)
        of_starts, of_ends = (each[:, : starts.shape[1]].mul_(weight[:, None]).T for each in (of_starts, of_ends))
        return of_starts.unflatten(0, incoming.shape[:2]), of_ends.unflatten(0, incoming.shape[:2]), of_weight, None


@kernel
def _forward(starts: Narrow, ends: Narrow, weight: Narrow, scores: Narrow) -> None:
    for unit in range(len(starts)):
        for extra in range(len(scores)):
            first, last, column, share = starts[unit], ends[unit, extra:], scores[extra], weight[unit]
            for k in range(len(first)):
                hidden = first[k] + last[k]
                column[k] += share * (hidden if hidden > _ZERO else _ZERO)


@kernel
def _backward(starts: Narrow, ends: Narrow, incoming: Narrow, of_starts: Narrow, of_ends: Narrow) -> None:
    for unit in range(len(starts)):
        for extra in range(len(incoming)):
            first, last, column = starts[unit], ends[unit, extra:], incoming[extra]
            of_first, of_last = of_starts[unit], of_ends[unit, extra:]
            for k in range(len(first)):
                slope = column[k]
                slope = slope if first[k] + last[k] > _ZERO else _ZERO
                of_first[k] += slope
                of_last[k] += slope
