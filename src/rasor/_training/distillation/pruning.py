"""Removing attention heads and feed-forward units. One whose outgoing weights are all zero counts as removed."""

import msgspec
import torch
from torch import Tensor

from rasor._models.encoders.transformer import TransformerConfig
from rasor._models.span_model import NetworkConfig, SpanModel


def living(weights: Tensor, columns: int) -> Tensor:
    """For each run of this many columns of outgoing weights, whether it still has an effect."""
    return weights.detach().ne(0).any(dim=0).view(-1, columns).any(dim=1)


def compacted(model: SpanModel) -> SpanModel:
    """A smaller model that computes the same."""
    config, weights, sizes = model.config.encoder, model.state_dict(), []
    assert isinstance(config, TransformerConfig)
    for depth in range(config.layers):
        layer = f"encoder.layers.{depth}"
        heads = living(weights[f"{layer}.mix.weight"], config.head_width)
        units = living(weights[f"{layer}.contract.weight"], 1)
        of_heads = heads.repeat_interleave(config.head_width)
        for name, kept in (("mix", of_heads), ("contract", units)):
            weights[f"{layer}.{name}.weight"] = weights[f"{layer}.{name}.weight"][:, kept]
        for name, kept in (("query_key_value", torch.cat([of_heads] * 3)), ("expand", units)):
            for kind in ("weight", "bias"):
                weights[f"{layer}.{name}.{kind}"] = weights[f"{layer}.{name}.{kind}"][kept]
        sizes.append((int(heads.sum()), int(units.sum())))
    smaller = SpanModel(NetworkConfig(msgspec.structs.replace(config, pruned=tuple(sizes)), model.config.objective))
    smaller.load_state_dict(weights)
    return smaller
