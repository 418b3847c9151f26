"""Trains a pretrained encoder as a tagger."""

import hashlib
import math
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from tokenizers import Tokenizer

from rasor._chain.labels import check_trainable, collect_labels, encode_targets
from rasor._chain.schemes import obeyed_scheme, split_label
from rasor._errors import RasorError
from rasor._models.pretrained import load_encoder, native_encoder
from rasor._models.token_model import TokenModel, chain_loss
from rasor._progress import console
from rasor._runtime.config import Precision
from rasor._tagging.encoder import EncoderLabeller, Header, words_of
from rasor._tagging.labeller import Examples
from rasor._tagging.subwords import WordWindows
from rasor._training.arithmetic import has_bf16, tuned_torch
from rasor._training.loop import Trainer
from rasor._training.out_folder import OutFolder
from rasor._training.recipe_keys import checked
from rasor._training.settings import Recipe
from rasor._training.team import lone_team
from rasor.crf._features.sparse import offsets

_EPOCHS, _LEAST_STEPS, _MOST_EPOCHS = 3, 300, 30
_RATE_TIMES_WIDTH = 0.04  # 5e-5 for BERT-base; a narrower encoder needs more
_DROPOUT = 0.1
_MOST_WORDS, _WORDS_A_BATCH = 128, 384
_FIXED = {"schedule": "linear", "warmup": 0.1, "weight_decay": 0.01, "clip_norm": 1.0}

Sample = tuple[list[str], list[str | None]]


class Trained(NamedTuple):
    model: TokenModel
    tokenizer: Tokenizer
    encoder: str
    labels: list[str]
    examples: Examples

    def exported(self, precision: Precision = "int8") -> EncoderLabeller:
        scheme, form = obeyed_scheme(self.examples.y, self.labels), (self.examples.columns, self.examples.rules)
        header = Header(self.encoder, self.model.config.positions, precision, self.labels, scheme, *form)
        transitions = self.model.transitions.detach().cpu().double().numpy()
        return EncoderLabeller(header, self.model.to_onnx(precision), self.tokenizer, transitions)


def train_encoder(
    examples: Examples,
    encoder: str,
    epochs: float | None = None,
    learning_rate: float | None = None,
    checkpoints: Path | None = None,
    resume: bool = False,
) -> Trained:
    if len(examples.columns.inputs) > 1:
        raise RasorError("an encoder reads words alone: give one input column")
    check_trainable(examples.y)
    labels, samples = collect_labels(examples.y), list(_samples(examples))
    with tuned_torch(), ExitStack() as stack:
        place = checkpoints or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = OutFolder(place, resume, [examples.source])
        torch.manual_seed(0)
        checkpoint, tokenizer = load_encoder(encoder.removeprefix("hf:"))
        if not (native := native_encoder(checkpoint)):
            raise RasorError(f"{encoder} is a {checkpoint.config.model_type} model; name one like BERT or RoBERTa")
        config, weights = native
        model, team = TokenModel(msgspec.structs.replace(config, dropout=_DROPOUT), len(labels)), lone_team()
        model.encoder.load_state_dict(weights)
        model.to(team.device)
        recipe = _recipe(
            samples, encoder, epochs, _RATE_TIMES_WIDTH / config.width if learning_rate is None else learning_rate
        )
        size, windows = recipe.batches.batch_size, WordWindows(tokenizer, config.positions)
        a_pass = math.ceil(len(samples) / size)
        order = lru_cache(1)(lambda epoch: np.random.default_rng(epoch).permutation(len(samples)))

        def loss_at(step: int) -> torch.Tensor:
            batch = [samples[number] for number in order(step // a_pass)[step % a_pass :: a_pass]]
            with torch.autocast(team.device.type, torch.bfloat16, enabled=has_bf16(team.device)):
                emissions = model([window for words, _ in batch for window in windows(words)])
            targets, bounds = encode_targets([y for _, y in batch], labels), offsets([len(y) for _, y in batch])
            return chain_loss(emissions.float(), model.transitions, bounds, targets.masks[targets.choices]) / size

        steps = math.ceil(recipe.batches.epochs * a_pass)
        with folder.claim(recipe, hashlib.sha256(ascii(samples).encode()).hexdigest()):
            console.print(f"training on {len(samples):,} sequences for {steps:,} steps on {team.device.type}")
            Trainer(model, recipe, folder.training, loss_at, None, team).run(steps)
    return Trained(model.eval(), tokenizer, Path(encoder).name if Path(encoder).is_dir() else encoder, labels, examples)


def _samples(examples: Examples) -> Iterator[Sample]:
    """A long text is learned in parts, each of which ends outside an entity if it can."""
    for number, (x, y) in enumerate(zip(examples.X, examples.y, strict=True)):
        words, first = words_of(x, number), 0
        while first < len(y):
            stop = min(first + _MOST_WORDS, len(y))
            breaks = (at for at in range(stop, len(y)) if split_label(y[at])[0] not in ("I", "E"))
            stop = min(next(breaks, len(y)), first + 4 * _MOST_WORDS)
            yield words[first:stop], y[first:stop]
            first = stop


def _recipe(samples: list[Sample], encoder: str, epochs: float | None, learning_rate: float) -> Recipe:
    """A small set is seen more often, since the new layer needs a few hundred steps whatever the data."""
    size = min(max(round(_WORDS_A_BATCH * len(samples) / sum(len(y) for _, y in samples)), 2), 16)
    usual = min(max(_EPOCHS, _LEAST_STEPS / math.ceil(len(samples) / size)), _MOST_EPOCHS)
    chosen = {"epochs": usual if epochs is None else epochs, "learning_rate": learning_rate, "batch_size": size}
    return Recipe().changed(checked(_FIXED | chosen | {"encoder": encoder}))
