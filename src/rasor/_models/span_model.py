"""An encoder and an objective, joined into the network that a model folder stores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import msgspec
import torch
from torch import Tensor, nn

from rasor._models.encoded import Encoded, Targets, Tensors, unbroken
from rasor._models.export.graph import Graph
from rasor._models.parts import EncoderConfig, ObjectiveConfig
from rasor._models.registry import stored_encoder, stored_objective
from rasor._reading.span_graph import with_span_table
from rasor._reading.span_table import IMPOSSIBLE
from rasor._runtime.config import Precision
from rasor._runtime.network import NetworkOutput
from rasor._runtime.tokens import Arrays


class NetworkConfig(msgspec.Struct, frozen=True):
    encoder: EncoderConfig
    objective: ObjectiveConfig

    @classmethod
    def from_stored(cls, network: dict[str, Any]) -> Self:
        """From the `network` of a model folder's config."""
        return cls(stored_encoder(network.get("encoder")), stored_objective(network.get("objective")))


class SpanModel(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = config.encoder.build()
        self.objective = config.objective.build(self.encoder.width)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, inputs: Tensors) -> tuple[Tensor, Tensor, Tensor]:
        """Span scores `[batch, rows, width]`, each row's passage token `[batch, rows]`, no-answer scores `[batch]`."""
        width = int(inputs["width"])
        encoded = self.encoder(inputs)
        table, no_answer = self.objective(encoded, width)
        return table.masked_fill(~unbroken(encoded, width), IMPOSSIBLE), encoded.positions, no_answer

    def encode(self, inputs: Tensors, targets: Targets | None, bf16: bool) -> Encoded:
        with torch.autocast(self.device.type, dtype=torch.bfloat16, enabled=bf16):
            encoded = self.encoder(inputs, targets)
        precise = next(self.parameters()).dtype  # the softmax over all spans is not left in bf16
        return replace(encoded, states=encoded.states.to(precise), summary=encoded.summary.to(precise))

    def loss(self, inputs: Tensors, targets: Targets, abstains: bool, bf16: bool = False) -> Tensor:
        encoded = self.encode(inputs, targets, bf16)
        return self.objective.loss(encoded, _in_rows(targets, encoded), abstains) + encoded.loss

    def to_onnx(self, precision: Precision) -> bytes:
        graph = Graph(self, precision)
        encoded = self.encoder.emit(graph)
        score = partial(self.objective.emit, graph, encoded)
        return with_span_table(graph, encoded, score, self.objective.near_miss is not None)


def _in_rows(targets: Targets, encoded: Encoded) -> Targets:
    """The targets counted in the encoder's rows. The weight of a span that it dropped goes to the others."""
    batch, passage, width = targets.allowed.shape
    every = torch.arange(batch, device=targets.allowed.device)[:, None]
    allowed = targets.allowed[every, encoded.positions.clamp(0, passage - 1)] & unbroken(encoded, width)
    is_start = (encoded.positions[:, None] == targets.starts[..., None]) & encoded.mask[:, None]
    starts, extras = is_start.int().argmax(dim=2), targets.ends - 1 - targets.starts
    kept = is_start.any(dim=2) & (extras < width) & allowed[every, starts, extras.clamp(max=width - 1)]
    weights = targets.weights * kept
    weights = weights * targets.weights.sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(min=1e-9)
    return Targets(starts, starts + extras * kept + 1, weights, allowed, targets.near_miss)


def to_tensors(arrays: Arrays, device: torch.device) -> Tensors:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


class TorchNetwork:
    """Lets the scorer read with a model that is still in training."""

    batch_size = 16

    def __init__(self, model: SpanModel) -> None:
        self._model = model

    def run_all(self, batches: Sequence[Callable[[], Arrays]]) -> Iterator[NetworkOutput]:
        self._model.eval()
        for build in batches:
            with torch.no_grad():
                outputs = self._model(to_tensors(build(), self._model.device))
            yield [output.cpu().numpy() for output in outputs]
