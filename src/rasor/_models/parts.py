"""What every encoder and every objective offers. `registry.py` lists them."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import msgspec
from torch import Tensor, nn

from rasor._models.encoded import Encoded, Targets, Tensors
from rasor._models.export.graph import Graph
from rasor._reading.span_graph import EncodedValues, SpanValues


class Encoder(nn.Module, ABC):
    width: int  # of a token's state
    longest: int  # the most tokens that it can read

    @abstractmethod
    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        """`targets` are given in training, for an encoder that has a loss of its own."""

    @abstractmethod
    def emit(self, graph: Graph) -> EncodedValues:
        """`forward` as ONNX, with its inputs declared."""


class Objective(nn.Module, ABC):
    near_miss: nn.Module | None  # if it has one, its no-answer scores are `[batch, 2]`, with a near miss's second

    def __init__(self) -> None:
        super().__init__()
        self.near_miss = None

    @abstractmethod
    def forward(self, encoded: Encoded, width: int) -> tuple[Tensor, Tensor]:
        """Span scores `[batch, rows, width]`, by first row and length less one, and no-answer scores `[batch]`."""

    @abstractmethod
    def loss(self, encoded: Encoded, targets: Targets, abstains: bool) -> Tensor:
        """The mean over the batch. `abstains`: "no answer" is one of the candidates."""

    @abstractmethod
    def emit(self, graph: Graph, encoded: EncodedValues, spans: SpanValues) -> tuple[str, str]:
        """`forward` as ONNX."""


class EncoderConfig(msgspec.Struct, frozen=True):
    """What a model folder stores of its encoder. A subclass's `tag` names it there, and so can never change."""

    def build(self) -> Encoder:
        raise NotImplementedError


class ObjectiveConfig(msgspec.Struct, frozen=True):
    """What a model folder stores of its objective. A subclass's `tag` names it there, and so can never change."""

    can_abstain: ClassVar[bool] = True

    @classmethod
    def new(cls, units: int, dropout: float) -> Self:
        """From a recipe's `span_units` and `ffnn_dropout`."""
        return cls()

    def with_dropout(self, dropout: float) -> Self:
        """For a later stage of training, which keeps the sizes."""
        return self

    def build(self, state_width: int) -> Objective:
        raise NotImplementedError
