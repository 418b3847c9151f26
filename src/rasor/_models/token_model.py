"""An encoder under a CRF: it gives the emissions of the lattice that features give them to otherwise."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rasor._chain.compiled import Indices, Mask
from rasor._chain.lattice import Lattice
from rasor._models.encoders.transformer import TransformerConfig, TransformerEncoder
from rasor._models.export.graph import Graph
from rasor._runtime.config import Precision
from rasor._runtime.graphs import bert
from rasor._runtime.graphs.graph import FLOAT
from rasor._tagging.encoder import OUTPUT
from rasor._tagging.subwords import Window

TRANSITION_GAIN = 30.0  # they start at zero, and must grow at a learning rate meant for trained weights


class TokenModel(nn.Module):
    def __init__(self, config: TransformerConfig, labels: int) -> None:
        super().__init__()
        self.config, self.encoder = config, TransformerEncoder(config)
        self.dropout, self.emit = nn.Dropout(config.dropout), nn.Linear(config.width, labels)
        self.pairs = nn.Parameter(torch.zeros(labels, labels))

    @property
    def transitions(self) -> Tensor:
        """[previous, label]"""
        return TRANSITION_GAIN * self.pairs

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """The emissions, [words, labels], of all the windows' words end to end."""
        device = self.pairs.device
        token_ids = pad_sequence([torch.tensor(each.token_ids) for each in windows], batch_first=True).to(device)
        lengths = torch.tensor([len(each.token_ids) for each in windows], device=device)
        inputs = {"token_ids": token_ids, "segment_ids": torch.zeros_like(token_ids), "lengths": lengths}
        states = self.encoder(inputs | {"passage_starts": torch.zeros_like(lengths), "passage_lengths": lengths}).states
        rows = [row * token_ids.shape[1] + place for row, each in enumerate(windows) for place in each.labelled]
        return self.emit(self.dropout(states.flatten(0, 1)[rows]))

    def to_onnx(self, precision: Precision) -> bytes:
        """It takes one window at a time."""
        graph, config = Graph(self, precision), self.config
        shape = bert.LayerShape(config.heads, config.epsilon, config.activation)
        return graph.serialize(
            {OUTPUT: (graph.linear(bert.emit_unpadded(graph, config.layers, shape), "emit"), FLOAT, 3)}
        )


def chain_loss(emissions: Tensor, transitions: Tensor, bounds: Indices, allowed: Mask) -> Tensor:
    """-log P of the labels in `allowed`, [words, labels]. The lattice gives the gradient, as it does for features."""
    scores, pairs = (each.detach().cpu().numpy() for each in (emissions, transitions))
    every = Lattice(scores, pairs, bounds).expectations()
    right = Lattice(np.where(allowed, scores, -np.inf), pairs, bounds).expectations()
    linear = (emissions * emissions.new_tensor(every.emissions - right.emissions)).sum()
    linear = linear + (transitions * transitions.new_tensor(every.transitions - right.transitions)).sum()
    return linear - linear.detach() + (every.log_partition - right.log_partition)
