"""Values for a recipe's `auto` keys, from the data and from the model that the run starts from."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import msgspec

from rasor._data.audit import fitting_answer_limit
from rasor._data.examples import Example
from rasor._errors import RasorError
from rasor._models.encoders.foreign import ForeignConfig
from rasor._models.encoders.transformer import TransformerConfig
from rasor._models.span_model import NetworkConfig
from rasor._progress import console
from rasor._reading.locate import find_model
from rasor._training.settings import Recipe

_MOST_WINDOWS, _MOST_EPOCHS = 4800, 8
_VALIDATIONS = 8
_LEAST_TO_STOP_BY = 50  # held-out questions; with fewer, the best score is mostly luck
_CHARACTERS_A_TOKEN, _TOKENS_A_WORD = 4, 1.25
_MARGIN_TOKENS = 8


def adapt(recipe: Recipe, examples: Sequence[Example], held_out: int) -> Recipe:
    if not recipe.auto:
        return recipe
    if not recipe.model.start_from:
        raise RasorError("auto keys need a model to start from; give --model, or --set auto=[]")
    config = find_model(recipe.model.start_from).config
    network = NetworkConfig.from_stored(config.network)

    def settled(**values: Any) -> Recipe:
        return recipe.changed({key: values[key] for key in values if key in recipe.auto})

    # Each set of keys depends on those before it, whether they were chosen here or by the user.
    recipe = settled(
        max_answer_words=fitting_answer_limit(examples),
        window_tokens=config.window_tokens,
        cut_tokens=config.cut_tokens,
        overlap_tokens=config.overlap_tokens,
        max_question_tokens=config.max_question_tokens,
        abstain=network.objective.can_abstain,
        learning_rate=_learning_rate(network),
    )
    # An answer is found only among the tokens that the encoder keeps.
    answer_tokens = math.ceil(_TOKENS_A_WORD * recipe.text.max_answer_words) + _MARGIN_TOKENS
    kept = network.encoder.keep_tokens if isinstance(network.encoder, TransformerConfig) else ()
    tokens = fmean(len(example.context) for example in examples) / _CHARACTERS_A_TOKEN
    windows = (
        1 if tokens <= recipe.text.window_tokens else tokens / (recipe.text.cut_tokens or recipe.text.window_tokens)
    )
    recipe = settled(
        keep_tokens=tuple((depth, max(keep, answer_tokens)) for depth, keep in kept),
        negatives=round(min(math.sqrt(windows) / 4, 1), 2) if recipe.no_answer.abstain else 0.0,
    )
    an_epoch = len(examples) * (1 + recipe.no_answer.negatives)
    recipe = settled(epochs=float(f"{min(_MOST_WINDOWS / an_epoch, _MOST_EPOCHS):.3g}"))
    steps = recipe.batches.epochs * math.ceil(an_epoch / recipe.batches.batch_size)
    recipe = settled(validate_steps=math.ceil(steps / (_VALIDATIONS if held_out >= _LEAST_TO_STOP_BY else 1)))

    chosen = (f"{key}={msgspec.json.encode(recipe.flat()[key]).decode()}" for key in recipe.auto)
    console.print(f"chose {' '.join(chosen)}")
    if "epochs" in recipe.auto and recipe.batches.epochs < 1:
        console.print(f"that reads {recipe.batches.epochs:.0%} of the questions; --set epochs=1 reads them all")
    return recipe


def _learning_rate(network: NetworkConfig) -> float:
    """Wider transformers take smaller steps: 1e-4 at 384 units, 3.5e-5 at 768."""
    match network.encoder:
        case TransformerConfig():
            width = network.encoder.width
        case ForeignConfig():
            width = network.encoder.settings.get("hidden_size", 768)
        case _:
            return 5e-4
    return float(f"{min(1e-4 * (384 / width) ** 1.5, 5e-4):.2g}")
