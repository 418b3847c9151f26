"""Pruning a transformer as it trains: the heads and units that matter least for their cost go first."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rasor._models.encoders.transformer import TransformerConfig
from rasor._models.span_model import SpanModel
from rasor._training.distillation.pruning import living
from rasor._training.settings import TextSettings

_FIRST_SHARE, _LAST_SHARE = 0.04, 0.5  # of the steps; the rest of the run recovers
_STEPS_A_ROUND = 20
_MEMORY = 0.98
_UNITS_AT_A_TIME = 16  # the int8 kernels work on this many columns
_QUESTION_TOKENS = 17
_ATTENTION_COST = 1.5  # a head's measured time, over that of its four projections alone


@dataclass
class _Block:
    """One layer's heads, or its feed-forward units."""

    name: str
    weights: nn.Parameter  # outgoing
    columns: int  # of each part
    group: int  # parts that go together
    part_cost: float
    whole_cost: float  # before any pruning
    alive: Tensor


class Pruner:
    """It has no state of its own to save: the weights show what is pruned, and the optimizer holds the importances."""

    def __init__(
        self, model: SpanModel, average: SpanModel, optimizer: torch.optim.Optimizer, share: float, text: TextSettings
    ) -> None:
        config = model.config.encoder
        assert isinstance(config, TransformerConfig)
        self._models, self._optimizer, self._share = dict.fromkeys([model, average]), optimizer, share
        self._blocks = []
        for depth in range(config.layers):
            kept = [keep + _QUESTION_TOKENS for after, keep in config.keep_tokens if after <= depth]
            tokens = min([text.cut_tokens or text.window_tokens, *kept])
            head_cost = 4 * config.head_width * _ATTENTION_COST * tokens
            for part, columns, group, cost, count in (
                ("mix", config.head_width, 1, head_cost, config.heads),
                ("contract", 1, _UNITS_AT_A_TIME, 2 * tokens, config.feed_forward),
            ):
                name = f"encoder.layers.{depth}.{part}.weight"
                weights = model.get_parameter(name)
                self._blocks.append(_Block(name, weights, columns, group, cost, cost * count, living(weights, columns)))

    @staticmethod
    def last_step(steps: int) -> int:
        return max(1, round(_LAST_SHARE * steps))

    @torch.no_grad()
    def after_step(self, step: int, steps: int) -> None:
        """Call it while the step's gradients are still there."""
        first, last = int(_FIRST_SHARE * steps), self.last_step(steps)
        if step <= last:
            for block in self._blocks:
                self._weigh(block)
            if step == last or (step > first and step % _STEPS_A_ROUND == 0):
                self._cut(self._share * (1 - ((last - step) / (last - first)) ** 3))
        for model in self._models:
            for block in self._blocks:
                model.get_parameter(block.name).unflatten(1, (-1, block.columns)).mul_(block.alive[:, None])

    def _weigh(self, block: _Block) -> None:
        """A part's importance is the squared slope of the loss in its scale (Molchanov et al. 2019)."""
        assert block.weights.grad is not None
        slopes = (block.weights * block.weights.grad).unflatten(1, (-1, block.columns)).sum(dim=(0, 2))
        state = self._optimizer.state[block.weights]
        state["importance"] = slopes.square_().add_(state.get("importance", 0), alpha=_MEMORY)

    def _cut(self, share: float) -> None:
        groups = []
        excess = 0.0
        for block in self._blocks:
            parts = block.alive.nonzero()[:, 0]
            importances, order = self._optimizer.state[block.weights]["importance"][parts].sort(stable=True)
            values, weakest = importances.tolist(), parts[order].tolist()
            excess += len(parts) * block.part_cost - (1 - share) * block.whole_cost
            for start in range(0, len(parts) - block.group, block.group):  # the best group always stays
                worth = sum(values[start : start + block.group]) / (block.group * block.part_cost)
                groups.append((worth, block, weakest[start : start + block.group]))
        for _, block, members in sorted(groups, key=lambda group: group[0]):
            if excess <= 0:
                break
            block.alive[members] = False
            excess -= len(members) * block.part_cost
