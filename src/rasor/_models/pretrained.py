"""Hugging Face checkpoints, loaded into PyTorch."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import torch
from tokenizers import Tokenizer

from rasor._errors import RasorError, require_extra
from rasor._models.encoders.foreign import ForeignConfig
from rasor._models.encoders.transformer import TransformerConfig
from rasor._models.parts import ObjectiveConfig
from rasor._models.span_model import NetworkConfig, SpanModel
from rasor._runtime.bert_checkpoints import converted_encoder, is_native, require_fitting, unreadable
from rasor._runtime.checkpoint_tokenizers import with_right_segments
from rasor._runtime.checkpoints import Checkpoint, CheckpointFiles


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
        raise unreadable(files.name, error) from error
    require_fitting(tokenizer, getattr(model.config, "vocab_size", math.inf), files.name)
    return model.eval(), with_right_segments(tokenizer, files), not report["missing_keys"]


def native_encoder(checkpoint: Any) -> tuple[TransformerConfig, dict[str, torch.Tensor]] | None:
    """The sizes and weights with which our own transformer computes the same, if there are any."""
    if not is_native(config := checkpoint.config.to_dict()):
        return None
    theirs = {name: tensor.numpy() for name, tensor in checkpoint.base_model.state_dict().items()}
    sizes, arrays = converted_encoder(config, theirs)
    return TransformerConfig(**sizes), {name: torch.from_numpy(values) for name, values in arrays.items()}


def model_from_checkpoint(
    checkpoint: Any,
    objective: ObjectiveConfig,
    keep_tokens: tuple[tuple[int, int], ...] = (),
    dropout: float = 0.0,
    keep_merit: float = 0.0,
) -> SpanModel:
    """The checkpoint's encoder under a new objective."""
    if native := native_encoder(checkpoint):
        sizes, weights = native
        encoder = msgspec.structs.replace(sizes, keep_tokens=keep_tokens, keep_merit=keep_merit, dropout=dropout)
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
