"""What passes from an encoder to an objective, and from the data to a loss."""

from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

Tensors = dict[str, Tensor]


@dataclass
class Encoded:
    """An encoder may drop passage tokens, so row r stands for the token at `positions[:, r]`, in rising order."""

    states: Tensor  # [batch, rows, width]
    positions: Tensor  # [batch, rows]
    mask: Tensor  # [batch, rows]
    summary: Tensor  # [batch, width], from which "no answer" is scored
    loss: Tensor | float = 0.0  # the encoder's own, if it learns what to drop or has a mentor


@dataclass
class Targets:
    """A distribution over a few spans and "no answer": the labelled span alone, or mixed with a teacher's best."""

    starts: Tensor  # [batch, spans], in passage tokens
    ends: Tensor  # [batch, spans]
    weights: Tensor  # [batch, spans]; what they leave of 1 is the weight of "no answer"
    allowed: Tensor  # [batch, passage, width]: the spans of whole words within the length limit
    near_miss: Tensor | None = None  # [batch]: the window seems to answer the question, and does not
    states: dict[int, Tensor] = field(default_factory=dict)  # a mentor's, for every token, after some layers

    def to(self, device: torch.device) -> "Targets":
        starts, ends, weights, allowed = (
            each.to(device) for each in (self.starts, self.ends, self.weights, self.allowed)
        )
        near_miss = None if self.near_miss is None else self.near_miss.to(device)
        return Targets(starts, ends, weights, allowed, near_miss, self.states)

    @property
    def no_answer(self) -> Tensor:
        return (1 - self.weights.sum(dim=1)).clamp(min=0)

    @property
    def elsewhere(self) -> Tensor:
        """`[batch]`: the part of `no_answer` in which the question is about something else, and is no near miss."""
        return self.no_answer if self.near_miss is None else self.no_answer * ~self.near_miss

    @property
    def widest(self) -> int:
        return int((self.ends - self.starts).max())

    def places(self, width: int) -> Tensor:
        """Where the spans lie in a flattened table of this width."""
        return self.starts * width + self.ends - 1 - self.starts

    def expected(self, table: Tensor) -> Tensor:
        """`[batch]`: the weighted sum of the spans' scores."""
        return (table.flatten(1).gather(1, self.places(table.shape[2])) * self.weights).sum(dim=1)

    def cross_entropy(self, scores: Tensor, no_answer: Tensor, chosen: Tensor, abstains: bool) -> Tensor:
        """The mean loss of one softmax over `scores`, joined by `no_answer` if the model learns to abstain.

        `chosen` `[batch, spans]` says where in `scores` each of the spans lies. `no_answer` is `[batch]`, or
        `[batch, 2]` with a near miss as the second.
        """
        if not abstains:
            return -(scores.log_softmax(dim=1).gather(1, chosen) * self.weights).sum(dim=1).mean()
        log_probabilities = torch.column_stack([scores, no_answer]).log_softmax(dim=1)
        of_spans = (log_probabilities.gather(1, chosen) * self.weights).sum(dim=1)
        of_elsewhere, of_near_miss = log_probabilities[:, scores.shape[1]], log_probabilities[:, -1]
        return -(of_spans + of_elsewhere * self.elsewhere + of_near_miss * (self.no_answer - self.elsewhere)).mean()


def length_mask(lengths: Tensor, longest: int) -> Tensor:
    return torch.arange(longest, device=lengths.device) < lengths[:, None]


def by_width(values: Tensor, width: int, padding: float = 0) -> Tensor:
    """`[batch, rows]` to `[batch, rows, width]`: the value at each span's last row."""
    return functional.pad(values, (0, width - 1), value=padding).unfold(1, width, 1)


def unbroken(encoded: Encoded, width: int) -> Tensor:
    """`[batch, rows, width]`: True for the spans of real tokens from which the encoder dropped none."""
    last_positions = by_width(encoded.positions.masked_fill(~encoded.mask, -1), width, padding=-1)
    extras = torch.arange(width, device=last_positions.device)
    return (last_positions == encoded.positions[..., None] + extras) & encoded.mask[..., None]
