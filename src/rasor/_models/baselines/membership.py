"""Table 2b's objective with a yes or no for each word: is it part of the answer?"""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasor._models.encoded import Encoded, Targets, by_width
from rasor._models.export.graph import Graph
from rasor._models.parts import Objective, ObjectiveConfig
from rasor._reading.span_graph import EncodedValues, SpanValues

PRIOR_LOG_ODDS = -3.5  # about one word in 35 is part of the answer
_BONUS = 1.0  # chosen on held-out articles


class MembershipConfig(ObjectiveConfig, tag="membership", frozen=True):
    bonus: float = 0.0  # for each word of a span; with none, an unsure model answers with a single word

    @classmethod
    def new(cls, units: int, dropout: float) -> Self:
        return cls(_BONUS)

    def build(self, state_width: int) -> Objective:
        return MembershipObjective(state_width, self.bonus)


class MembershipObjective(Objective):
    """A logistic loss for each word. The best span is the maximum contiguous sum of their log-odds."""

    def __init__(self, state_width: int, bonus: float) -> None:
        super().__init__()
        self._bonus = bonus
        self.score = nn.Linear(state_width, 1)
        nn.init.constant_(self.score.bias, PRIOR_LOG_ODDS)

    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        log_odds = self.score(encoded.states)[..., 0]
        return by_width(log_odds + self._bonus, width).cumsum(dim=2), log_odds.new_zeros(len(log_odds))

    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        log_odds = self.score(encoded.states)[..., 0]
        rows = torch.arange(log_odds.shape[1], device=log_odds.device)
        inside = (rows >= targets.starts[..., None]) & (rows < targets.ends[..., None])
        labels = (inside * targets.weights[..., None]).sum(dim=1)
        losses = functional.binary_cross_entropy_with_logits(log_odds, labels.to(log_odds.dtype), reduction="none")
        return (losses * encoded.mask).sum(dim=1).mean()

    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        log_odds = graph.op("Squeeze", graph.linear(encoded.states, self.score), [2])
        table = graph.op(
            "CumSum", graph.op("Gather", graph.op("Add", log_odds, self._bonus), spans.last_rows, axis=1), 2
        )
        return table, graph.zero_for_each(encoded.states)
