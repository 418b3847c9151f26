"""The settings of a training run, in groups. The defaults are the paper's, and docs/training.md describes each key.

No two groups share a key, and no group is named like one, so a key also works without its group.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
from msgspec import Meta

from rasor._runtime.config import Count, Precision

Whole = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
ObjectiveName = Annotated[str, "one of the registry's"]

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


class ModelSettings(msgspec.Struct, frozen=True, kw_only=True):
    start_from: str = ""
    encoder: str = "recurrent"
    objective: ObjectiveName = "span"
    span_units: Count = 100
    ffnn_dropout: Rate = 0.1


class RecurrentSettings(msgspec.Struct, frozen=True, kw_only=True):
    vectors: str = "hf:sentence-transformers/all-MiniLM-L6-v2"
    question_parts: Literal["both", "aligned", "independent"] = "both"
    lstm_units: Count = 50
    lstm_layers: Count = 2
    matching_units: Whole = 0
    ffnn_units: Count = 100
    input_dropout: Rate = 0.1
    state_dropout: Rate = 0.1


class TransformerSettings(msgspec.Struct, frozen=True, kw_only=True):
    keep_tokens: tuple[tuple[Count, Count], ...] = ()
    keep_merit: Rate | None = None
    prune: Rate = 0.0
    layout: bool | None = None
    frozen_layers: Whole = 0
    transformer_dropout: Rate = 0.0
    bf16: bool = True


class SkimmingSettings(msgspec.Struct, frozen=True, kw_only=True):
    skimmer: bool = False
    least_lift: Rate = 0.1


class ParseSettings(msgspec.Struct, frozen=True, kw_only=True):
    parser: str = "en_core_web_sm"
    feature_buckets: Annotated[int, Meta(ge=1, le=2**28)] = 2**22


class TextSettings(msgspec.Struct, frozen=True, kw_only=True):
    max_answer_words: Count = 30
    window_tokens: Annotated[int, Meta(ge=16)] = 448
    cut_tokens: Whole = 0
    overlap_tokens: Whole = 128
    max_question_tokens: Count = 64


class NoAnswerSettings(msgspec.Struct, frozen=True, kw_only=True):
    abstain: bool = False
    negatives: Annotated[float, Meta(ge=0, le=100)] = 0.0
    hard_negatives: Annotated[float, Meta(ge=0, le=1)] = 0.0


FileKind = Literal["questions", "cuad", "tables"]
GeneratedKind = Literal[
    "forms",
    "invoices",
    "receipts",
    "statements",
    "letters",
    "emails",
    "notices",
    "agreements",
    "settings",
    "pages",
    "untidy",
]
SOURCE_KINDS = (*get_args(FileKind), *get_args(GeneratedKind))


class MixSource(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str = ""
    kind: Literal[FileKind, GeneratedKind] = "questions"
    data: str = ""
    id_prefix: str = ""
    english: bool = False
    weight: Positive = 1.0
    questions: Whole = 0
    unanswerable: Rate | None = None
    held_out: Whole | None = None
    restyle: bool = False
    near_misses: bool = False
    lists: bool = False


class MixSettings(msgspec.Struct, frozen=True, kw_only=True):
    sources: tuple[MixSource, ...] = ()


class DistillationSettings(msgspec.Struct, frozen=True, kw_only=True):
    teacher: str = ""
    teacher_int8: bool = False
    teacher_weight: Rate = 0.7
    teacher_temperature: Positive = 1.0
    mentor: str = ""
    mentor_noise: Annotated[float, Meta(ge=0, le=0.5)] = 0.0


class BatchSettings(msgspec.Struct, frozen=True, kw_only=True):
    epochs: Positive = 10.0
    skip_epochs: Amount = 0.0
    batch_size: Count = 32
    seed: Whole = 0
    workers: Annotated[int, Meta(ge=0, le=64)] = 0


class OptimizerSettings(msgspec.Struct, frozen=True, kw_only=True):
    learning_rate: Positive = 1e-3
    schedule: Literal["step", "linear"] = "step"
    warmup: Rate = 0.0
    decay: Annotated[float, Meta(gt=0, le=1)] = 0.95
    decay_steps: Count = 10_000
    weight_decay: Amount = 0.0
    clip_norm: Positive = 10.0
    weight_average: Rate = 0.0


class ValidationSettings(msgspec.Struct, frozen=True, kw_only=True):
    held_out_questions: Whole = 2000
    validate_steps: Count = 2000
    validate_questions: Whole = 0
    patience: Whole = 0
    compare: bool = False


class OutputSettings(msgspec.Struct, frozen=True, kw_only=True):
    checkpoint_seconds: Amount = 120.0
    calibrate: bool = False
    precision: Precision = "float16"
    languages: tuple[str, ...] = ()


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    auto: tuple[AutoKey, ...] = ()
    model: ModelSettings = ModelSettings()
    recurrent: RecurrentSettings = RecurrentSettings()
    transformer: TransformerSettings = TransformerSettings()
    skimming: SkimmingSettings = SkimmingSettings()
    parse: ParseSettings = ParseSettings()
    text: TextSettings = TextSettings()
    no_answer: NoAnswerSettings = NoAnswerSettings()
    mix: MixSettings = MixSettings()
    distillation: DistillationSettings = DistillationSettings()
    batches: BatchSettings = BatchSettings()
    optimizer: OptimizerSettings = OptimizerSettings()
    validation: ValidationSettings = ValidationSettings()
    output: OutputSettings = OutputSettings()

    def flat(self) -> dict[str, Any]:
        """Every key without its group, as a run's record stores it."""
        return {key: getattr(getattr(self, group) if group else self, key) for key, group in GROUP_OF.items()}

    def changed(self, flat: Mapping[str, Any]) -> Self:
        """With these values, which are not checked."""
        values, replace = self.flat() | dict(flat), msgspec.structs.replace
        groups = {
            group: replace(getattr(self, group), **{key: values[key] for key in GROUPS[group]}) for group in GROUPS
        }
        return replace(self, auto=values["auto"], **groups)


# Each group's keys with their types, and each key's group. `auto` is in none.
GROUPS = {
    group.name: {key.name: key.type for key in msgspec.structs.fields(group.type)}
    for group in msgspec.structs.fields(Recipe)
    if group.name != "auto"
}
GROUP_OF = {"auto": ""} | {key: group for group, keys in GROUPS.items() for key in keys}
TYPE_OF = {"auto": Recipe.__annotations__["auto"]} | {
    key: kind for keys in GROUPS.values() for key, kind in keys.items()
}

# These do not change the weights, so they may differ when a run is resumed.
FREE_KEYS = frozenset({"checkpoint_seconds", "calibrate", "precision", "languages", "workers", "least_lift"})
