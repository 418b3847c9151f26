"""The match-LSTM's loop over the passage, with its gradient written out, which is faster than autograd's."""

from typing import Any

import torch
from torch import Tensor

aten = torch.ops.aten


class MatchRecurrence(torch.autograd.Function):
    """Steps both directions as one batch, the forward one first. Gates are in PyTorch's order.

    Every tanh is computed as `2 sigmoid(2x) - 1`, which is faster. For the attention the caller doubles `keys`,
    `queries`, `of_state` and `attend`, and the softmax cancels the 1.
    """

    @staticmethod
    def forward(
        ctx: Any,
        queries: Tensor,  # [words, batch, units]
        from_words: Tensor,  # [words, batch, 4 * units]
        keys: Tensor,  # [batch, question, units]
        from_question: Tensor,  # [batch, question, 4 * units]
        recurrent: Tensor,  # [2, units, 4 * units]
        of_state: Tensor,  # [units, units]
        attend: Tensor,  # [units]
        padding: Tensor,  # [batch, question], added to the scores
    ) -> Tensor:
        words, batch, units = queries.shape
        gates, hidden = from_words.clone(memory_format=torch.contiguous_format), keys.new_empty(words, *keys.shape)
        attention, squashed = keys.new_empty(words, *padding.shape), keys.new_empty(words, batch, units)
        states, cells = keys.new_zeros(2, words + 1, batch, units)
        for step, (gate, state) in enumerate(zip(gates, states, strict=False)):
            torch.add(keys, torch.addmm(queries[step], state, of_state)[:, None], out=hidden[step]).sigmoid_()
            attention[step] = (hidden[step] @ attend).add_(padding).softmax(dim=1)
            gate[:, None].baddbmm_(attention[step, :, None], from_question)
            gate.view(2, batch // 2, -1).baddbmm_(state.view(2, -1, units), recurrent)
            opened, kept, candidate, shown = gate.chunk(4, dim=1)
            candidate.mul_(2)
            gate.sigmoid_()
            torch.mul(kept, cells[step], out=cells[step + 1]).addcmul_(opened, candidate.mul_(2).sub_(1))
            torch.mul(cells[step + 1], 2, out=squashed[step]).sigmoid_().mul_(2).sub_(1)
            torch.mul(shown, squashed[step], out=states[step + 1])
        weights = from_question, recurrent, of_state, attend
        ctx.save_for_backward(gates, hidden, attention, states, cells, squashed, *weights)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor | None, ...]:
        gates, hidden, attention, states, cells, squashed, from_question, recurrent, of_state, attend = (
            ctx.saved_tensors
        )
        words, batch, units = incoming.shape
        by_gates, by_queries = torch.empty_like(gates), torch.empty_like(squashed)
        by_keys, by_attend = torch.zeros_like(hidden[0]), torch.zeros_like(attend)
        by_state, by_cell = gates.new_zeros(2, batch, units)
        transposed = recurrent.mT.contiguous()
        for step in reversed(range(words)):
            opened, kept, candidate, shown = gates[step].chunk(4, dim=1)
            by_opened, by_kept, by_candidate, by_shown = by_gates[step].chunk(4, dim=1)
            by_state += incoming[step]
            by_cell += aten.tanh_backward(by_state * shown, squashed[step])
            aten.sigmoid_backward.grad_input(by_state * squashed[step], shown, grad_input=by_shown)
            aten.sigmoid_backward.grad_input(by_cell * candidate, opened, grad_input=by_opened)
            aten.sigmoid_backward.grad_input(by_cell * cells[step], kept, grad_input=by_kept)
            aten.tanh_backward.grad_input(by_cell * opened, candidate, grad_input=by_candidate)
            by_cell *= kept

            by_scores = torch.bmm(by_gates[step, :, None], from_question.mT)[:, 0] * attention[step]
            by_scores.addcmul_(attention[step], by_scores.sum(dim=1, keepdim=True), value=-1)
            by_attend.addmv_(hidden[step].view(-1, units).T, by_scores.flatten())
            by_hidden = aten.sigmoid_backward(by_scores[..., None].expand_as(by_keys), hidden[step])
            by_keys += by_hidden
            torch.mul(by_hidden.sum(dim=1), attend, out=by_queries[step])
            by_state = torch.bmm(by_gates[step].view(2, batch // 2, -1), transposed).view(batch, units)
            by_state.addmm_(by_queries[step], of_state.T)

        # What the loop only adds up is one large product each.
        halves = zip(states[:-1].chunk(2, dim=1), by_gates.chunk(2, dim=1), strict=True)
        by_recurrent = torch.stack([state.flatten(0, 1).T @ by_gate.flatten(0, 1) for state, by_gate in halves])
        by_of_state = states[:-1].flatten(0, 1).T @ by_queries.flatten(0, 1)
        by_from_question = attention.permute(1, 2, 0) @ by_gates.transpose(0, 1)
        return by_queries, by_gates, by_keys * attend, by_from_question, by_recurrent, by_of_state, by_attend, None
