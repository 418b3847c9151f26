"""BERT-like and RoBERTa-like checkpoints, read with no torch, and their weights under our names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rasor._errors import RasorError, first_line
from rasor._runtime.checkpoint_tokenizers import can_read_tokenizer, read_tokenizer
from rasor._runtime.checkpoints import CheckpointFiles, no_tokenizer
from rasor._runtime.tokens import has_vocabulary
from rasor._text.files import read_json

Weights = dict[str, np.ndarray]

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
_ROBERTA_TYPES = ("camembert", "roberta", "xlm-roberta")
_NATIVE_TYPES = ("bert", "distilbert", "electra", *_ROBERTA_TYPES)
_TOKENS = "embeddings.word_embeddings.weight"


def is_native(config: Mapping[str, Any]) -> bool:
    """Whether our own transformer computes the same as a model with this `config.json`."""
    return (
        config.get("model_type") in _NATIVE_TYPES
        and _activation(config) in ("gelu", "relu")
        and (config.get("position_embedding_type") or "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def _activation(config: Mapping[str, Any]) -> str:
    return config.get("hidden_act") or config.get("activation") or "gelu"


def reads_without_torch(files: CheckpointFiles) -> bool:
    return is_native(read_config(files)) and can_read_tokenizer(files)


def read_config(files: CheckpointFiles) -> dict[str, Any]:
    return read_json(files.weights / "config.json", dict, "a model's config")


def unreadable(name: str, error: Exception) -> RasorError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)[:100]
    return RasorError(
        f"cannot load {name} as a Hugging Face model ({cause}); check that its files are whole, or name another model"
    )


def read_checkpoint(files: CheckpointFiles) -> tuple[Weights, Tokenizer]:
    import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16)
    from safetensors.numpy import load_file

    whole = files.weights / "model.safetensors"
    try:
        shards = [whole] if whole.is_file() else sorted(files.weights.glob("model*-of-*.safetensors"))
        weights = {name: values.astype(np.float32) for shard in shards for name, values in load_file(shard).items()}
        return weights, read_tokenizer(files)
    except Exception as error:  # safetensors and tokenizers raise plain exceptions
        raise unreadable(files.name, error) from error


def require_fitting(tokenizer: Tokenizer, rows: float, name: str) -> None:
    if not has_vocabulary(tokenizer):
        raise no_tokenizer(name)
    if (known := tokenizer.get_vocab_size(with_added_tokens=False)) > rows:
        raise RasorError(
            f"the tokenizer has {known} tokens and {name} only {rows}; give the one that it was trained with"
        )


def converted_encoder(config: Mapping[str, Any], stored: Weights) -> tuple[dict[str, Any], Weights]:
    """The settings of our transformer, and its weights. A weight that is missing raises a KeyError."""
    prefix = next((name.removesuffix(_TOKENS) for name in stored if name.endswith(_TOKENS)), "")
    theirs = {  # the first checkpoints have TensorFlow's names for a norm's weights
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): values
        for name, values in stored.items()
    }
    is_distilled = config["model_type"] == "distilbert"
    names, stack = (_DISTILBERT_LAYER, "transformer.layer") if is_distilled else (_BERT_LAYER, "encoder.layer")
    layers = config.get("n_layers", 6) if is_distilled else config.get("num_hidden_layers", 12)
    # RoBERTa's positions start after its padding index.
    skipped = config.get("pad_token_id", 1) + 1 if config["model_type"] in _ROBERTA_TYPES else 0
    weights = {
        "tokens.weight": theirs[_TOKENS],
        "positions.weight": theirs["embeddings.position_embeddings.weight"][skipped:],
    }
    if not is_distilled:
        weights["segments.weight"] = theirs["embeddings.token_type_embeddings.weight"]
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        if "embeddings_project.weight" in theirs:
            weights[f"widen.{kind}"] = theirs[f"embeddings_project.{kind}"]
        for depth in range(layers):
            parts = {ours: theirs[f"{stack}.{depth}.{name}.{kind}"] for ours, name in names.items()}
            parts["query_key_value"] = np.concatenate([parts.pop(part) for part in ("query", "key", "value")])
            weights |= {f"layers.{depth}.{part}.{kind}": values for part, values in parts.items()}
    usual_heads = 4 if config["model_type"] == "electra" else 12
    settings = {
        "vocabulary": len(weights["tokens.weight"]),
        "embedding_width": weights["tokens.weight"].shape[1],
        "width": len(weights["layers.0.mix.weight"]),
        "layers": layers,
        "heads": config.get("n_heads" if is_distilled else "num_attention_heads", usual_heads),
        "feed_forward": len(weights["layers.0.expand.weight"]),
        "positions": len(weights["positions.weight"]),
        "segments": len(weights.get("segments.weight", ())),
        "epsilon": 1e-12 if is_distilled else config.get("layer_norm_eps", 1e-12),
        "activation": _activation(config),
    }
    return settings, weights
