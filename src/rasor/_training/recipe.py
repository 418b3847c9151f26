"""Recipes: every setting of a training run, from a built-in name or a TOML file, with overrides."""

import difflib
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from rasor._errors import RasorError, first_line
from rasor._runtime.config import Count, Precision
from rasor._text.files import read_text

_BUILT_IN = Path(__file__).with_name("recipes")

Whole = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
Objective = Literal[
    "span", "span-logistic", "endpoints", "membership", "bio-crf", "sequence-pointer", "boundary-pointer"
]

AutoKey = Literal[
    "max_answer_words",
    "window_tokens",
    "cut_tokens",
    "overlap_tokens",
    "max_question_tokens",
    "keep_tokens",
    "abstain",
    "negatives",
    "epochs",
    "learning_rate",
    "validate_steps",
]


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """The defaults are the paper's settings. docs/training.md describes each key."""

    start_from: str = ""
    auto: tuple[AutoKey, ...] = ()
    encoder: str = "recurrent"
    objective: Objective = "span"
    span_units: Count = 100

    vectors: str = "hf:sentence-transformers/all-MiniLM-L6-v2"
    question_parts: Literal["both", "aligned", "independent"] = "both"
    lstm_units: Count = 50
    lstm_layers: Count = 2
    ffnn_units: Count = 100
    input_dropout: Rate = 0.1
    state_dropout: Rate = 0.1
    ffnn_dropout: Rate = 0.1

    parser: str = "en_core_web_sm"
    feature_buckets: Annotated[int, Meta(ge=1, le=2**28)] = 2**22

    keep_tokens: tuple[tuple[Count, Count], ...] = ()
    keep_merit: Rate | None = None
    prune: Rate = 0.0
    transformer_dropout: Rate = 0.0
    bf16: bool = True

    max_answer_words: Count = 30
    window_tokens: Annotated[int, Meta(ge=16)] = 448
    cut_tokens: Whole = 0
    overlap_tokens: Whole = 128
    max_question_tokens: Count = 64
    abstain: bool = False
    negatives: Annotated[float, Meta(ge=0, le=100)] = 0.0
    hard_negatives: Annotated[float, Meta(ge=0, le=1)] = 0.0

    teacher: str = ""
    teacher_int8: bool = False
    teacher_weight: Rate = 0.7
    teacher_temperature: Positive = 1.0
    mentor: str = ""
    mentor_noise: Annotated[float, Meta(ge=0, le=0.5)] = 0.0

    epochs: Positive = 10.0
    skip_epochs: Amount = 0.0
    batch_size: Count = 32
    learning_rate: Positive = 1e-3
    schedule: Literal["step", "linear"] = "step"
    warmup: Rate = 0.0
    decay: Annotated[float, Meta(gt=0, le=1)] = 0.95
    decay_steps: Count = 10_000
    weight_decay: Amount = 0.0
    clip_norm: Positive = 10.0
    weight_average: Rate = 0.0
    seed: Whole = 0
    workers: Annotated[int, Meta(ge=0, le=64)] = 0

    held_out_questions: Whole = 2000
    validate_steps: Count = 2000
    validate_questions: Whole = 0
    patience: Whole = 0
    checkpoint_seconds: Amount = 120.0
    compare: bool = False
    calibrate: bool = False
    precision: Precision = "float16"


# These do not change the weights, so they may differ when a run is resumed.
FREE_KEYS = frozenset({"checkpoint_seconds", "calibrate", "precision", "workers"})


def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    settings = _read_settings(name)
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise RasorError(f"--set {override} has no value; write KEY=VALUE")
        settings = _changed(settings, {key.strip(): _parse_value(key.strip(), value.strip())})
    for key in settings.keys() - set(Recipe.__struct_fields__):
        close = difflib.get_close_matches(key.lower(), Recipe.__struct_fields__, n=1)
        cure = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(Recipe.__struct_fields__)}"
        raise RasorError(f"a recipe has no key {key}; {cure}")
    try:
        return msgspec.convert(settings, Recipe, strict=False)
    except msgspec.ValidationError as error:
        raise RasorError(f"bad value in the recipe: {first_line(error)}") from error


def start_from(model: str | os.PathLike[str] | None) -> list[str]:
    """The override that names this model. A `Path` is never taken for a bundled model or a Hub name."""
    return [] if model is None else [f"start_from={model if isinstance(model, str) else Path(model).absolute()}"]


def _changed(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A key that is given a value is no longer automatic."""
    if isinstance(settings.get("auto"), list):
        settings = settings | {"auto": [key for key in settings["auto"] if key not in list(changes)]}
    return settings | changes


def _parse_value(key: str, value: str) -> Any:
    if Recipe.__annotations__.get(key) is str:
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return value


def _read_settings(name: str) -> dict[str, Any]:
    path = _BUILT_IN / f"{name}.toml" if name in built_in_recipes() else Path(name)
    if not path.is_file():
        raise RasorError(f"there is no recipe {name}; give a TOML file or one of: {', '.join(built_in_recipes())}")
    try:
        settings = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RasorError(f"{path} is not valid TOML: {first_line(error)}") from error
    base = settings.pop("extends", None)
    if base is not None and base not in built_in_recipes():
        raise RasorError(f"{path} extends {base}; name one of: {', '.join(built_in_recipes())}")
    return _changed(_read_settings(base) if base else {}, settings)
