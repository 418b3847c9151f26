"""Hugging Face checkpoints, converted in this one place."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import torch
from tokenizers import Tokenizer

from rasor._errors import RasorError, first_line, require_extra
from rasor._models.encoders.foreign import ForeignConfig
from rasor._models.encoders.transformer import TransformerConfig
from rasor._models.parts import ObjectiveConfig
from rasor._models.span_model import NetworkConfig, SpanModel
from rasor._runtime.checkpoints import Checkpoint, CheckpointFiles, no_tokenizer
from rasor._runtime.tokens import has_vocabulary

# Our name for each part of a layer, and its name in the two families of checkpoints.
_BERT_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "mix": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "expand": "ffn.lin1",
    "contract": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
_NATIVE_TYPES = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")


@contextmanager
def _quiet(transformers: Any) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    had_bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_bars:
            transformers.logging.enable_progress_bar()


def load_encoder(name: str) -> tuple[Any, Tokenizer]:
    """`name` is a folder, or `owner/name` with an optional `@revision`."""
    require_extra("train", "transformers")
    model, tokenizer, _ = load_checkpoint(Checkpoint.named(name).files(), "AutoModel")
    return model, tokenizer


def load_checkpoint(files: CheckpointFiles, auto_class: str) -> tuple[Any, Tokenizer, bool]:
    """The transformers model, its tokenizer, and whether the checkpoint held every weight of that class of model."""
    import transformers

    local = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _quiet(transformers):
            tokenizer = transformers.AutoTokenizer.from_pretrained(files.tokenizer, **local).backend_tokenizer
            model, report = getattr(transformers, auto_class).from_pretrained(
                files.weights, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **local
            )
    except Exception as error:  # transformers passes on whatever its loaders raise
        raise RasorError(
            f"cannot load {files.name} as a Hugging Face model ({first_line(error)[:100]}); "
            "check that its files are whole, or name another model"
        ) from error
    if not has_vocabulary(tokenizer):
        raise no_tokenizer(files.name)
    known, rows = tokenizer.get_vocab_size(with_added_tokens=False), getattr(model.config, "vocab_size", math.inf)
    if known > rows:
        raise RasorError(
            f"the tokenizer has {known} tokens and {files.name} only {rows}; give the one that it was trained with"
        )
    return model.eval(), tokenizer, not report["missing_keys"]


def model_from_checkpoint(
    checkpoint: Any,
    objective: ObjectiveConfig,
    keep_tokens: tuple[tuple[int, int], ...] = (),
    dropout: float = 0.0,
    keep_merit: float = 0.0,
) -> SpanModel:
    """The checkpoint's encoder under a new objective."""
    if _is_native(checkpoint):
        encoder, weights = _convert_encoder(checkpoint)
        encoder = msgspec.structs.replace(encoder, keep_tokens=keep_tokens, keep_merit=keep_merit, dropout=dropout)
        model = SpanModel(NetworkConfig(encoder, objective))
    else:
        if keep_tokens or checkpoint.config.is_encoder_decoder:
            raise RasorError(
                f"a {checkpoint.config.model_type} model cannot be used here; name a BERT-like encoder"
                + (", or set keep_tokens=[]" if keep_tokens else "")
            )
        settings = json.loads(checkpoint.config.to_json_string(use_diff=False))
        settings.pop("_name_or_path", None)
        model = SpanModel(NetworkConfig(ForeignConfig(settings), objective))
        stored = checkpoint.base_model.state_dict()
        weights = {name: stored[name.removeprefix("states.inner.")] for name in model.encoder.state_dict()}
    model.encoder.load_state_dict(model.encoder.state_dict() | weights)
    return model


def _is_native(model: Any) -> bool:
    """Whether our own transformer computes the same as this model."""
    config = model.config
    return (
        config.model_type in _NATIVE_TYPES
        and (getattr(config, "hidden_act", None) or config.activation) in ("gelu", "relu")
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


def _convert_encoder(model: Any) -> tuple[TransformerConfig, dict[str, torch.Tensor]]:
    encoder, config = model.base_model, model.config
    embeddings = encoder.embeddings
    distilled = config.model_type == "distilbert"
    names, layers = (
        (_DISTILBERT_LAYER, encoder.transformer.layer) if distilled else (_BERT_LAYER, encoder.encoder.layer)
    )
    # RoBERTa's positions start after its padding index.
    skipped = embeddings.position_embeddings.padding_idx
    weights = {
        "tokens.weight": embeddings.word_embeddings.weight,
        "positions.weight": embeddings.position_embeddings.weight[0 if skipped is None else skipped + 1 :],
    }
    if not distilled:
        weights["segments.weight"] = embeddings.token_type_embeddings.weight
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = getattr(embeddings.LayerNorm, kind)
        if hasattr(encoder, "embeddings_project"):
            weights[f"widen.{kind}"] = getattr(encoder.embeddings_project, kind)
        for depth, layer in enumerate(layers):
            parts = {ours: layer.get_parameter(f"{theirs}.{kind}") for ours, theirs in names.items()}
            parts["query_key_value"] = torch.cat([parts.pop(part) for part in ("query", "key", "value")])
            weights |= {f"layers.{depth}.{part}.{kind}": value for part, value in parts.items()}
    converted = TransformerConfig(
        vocabulary=len(weights["tokens.weight"]),
        embedding_width=weights["tokens.weight"].shape[1],
        width=config.hidden_size,
        layers=len(layers),
        heads=config.num_attention_heads,
        feed_forward=len(weights["layers.0.expand.weight"]),
        positions=len(weights["positions.weight"]),
        segments=0 if distilled else len(weights["segments.weight"]),
        epsilon=embeddings.LayerNorm.eps,
        activation=config.activation if distilled else config.hidden_act,
    )
    return converted, weights
