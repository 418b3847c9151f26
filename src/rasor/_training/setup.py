"""The model that a run starts from: new, as the recipe describes it, or loaded from a model folder."""

from dataclasses import dataclass

import msgspec
from tokenizers import Tokenizer

from rasor._errors import RasorError, warn_user
from rasor._models.baselines.linear import CandidatesConfig, FeaturesConfig
from rasor._models.baselines.match_lstm import MatchLstmConfig
from rasor._models.encoders.recurrent import RecurrentConfig
from rasor._models.encoders.transformer import TransformerConfig, TransformerEncoder
from rasor._models.export.graph import load_weights
from rasor._models.heads.span import SpanConfig
from rasor._models.parts import EncoderConfig, ObjectiveConfig
from rasor._models.pretrained import load_encoder, model_from_checkpoint
from rasor._models.registry import new_objective
from rasor._models.span_model import NetworkConfig, SpanModel
from rasor._reading.baselines.parsing import ParseSplitter
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.folder import ModelFolder
from rasor._reading.locate import find_model
from rasor._runtime.config import Inputs, SubwordInputs
from rasor._runtime.folder import NETWORK
from rasor._runtime.tokens import Splitter, SubwordSplitter, WordSplitter
from rasor._runtime.vector_tables import open_table, pin_vectors
from rasor._runtime.word_vectors import WordVectors
from rasor._training.settings import ModelSettings, Recipe, RecurrentSettings

_NATIVE = "a BERT, DistilBERT, RoBERTa, XLM-R or ELECTRA encoder"


@dataclass(frozen=True)
class Trainable:
    model: SpanModel
    config: ModelConfig
    splitter: Splitter


def load_trainable(folder: ModelFolder) -> Trainable:
    model = SpanModel(NetworkConfig.from_stored(folder.config.network))
    load_weights(model, folder.path / NETWORK)
    return Trainable(model, folder.config, folder.splitter())


def set_up(recipe: Recipe) -> Trainable:
    text, no_answer = recipe.text, recipe.no_answer
    if no_answer.negatives and not no_answer.abstain:
        raise RasorError("negatives need a no-answer candidate; set abstain=true or negatives=0")
    make = _continued if recipe.model.start_from else _NEW_ENCODERS.get(recipe.model.encoder, _new_transformer)
    model, inputs, splitter = make(recipe)
    if no_answer.abstain and not model.config.objective.can_abstain:
        raise RasorError("this model's objective has no no-answer candidate; set abstain=false")
    if any(source.near_misses for source in recipe.mix.sources):
        model = _with_near_misses(model)
    if getattr(model.config.encoder, "matching_units", 0) and recipe.optimizer.weight_decay:
        warn_user("weight decay shrinks the fixed weights of matching_units; set weight_decay=0 to keep them")
    is_native = isinstance(model.config.encoder, TransformerConfig)
    if recipe.transformer.prune and not is_native:
        raise RasorError(f"only {_NATIVE} can be pruned; set prune=0")
    if recipe.transformer.layout and not is_native:
        raise RasorError(f"only {_NATIVE} can have layout; leave the key out")
    if recipe.transformer.frozen_layers:
        _freeze(model, recipe)
    if recipe.distillation.mentor_noise and not recipe.distillation.mentor:
        raise RasorError("mentor_noise needs a mentor; give one with --set mentor=FOLDER")
    if text.window_tokens < text.max_question_tokens + splitter.special_tokens + 8:
        raise RasorError("window_tokens leaves no room for a passage; raise it or lower max_question_tokens")
    if text.window_tokens > model.encoder.longest:
        raise RasorError(f"this encoder reads at most {model.encoder.longest} tokens; lower window_tokens")
    config = ModelConfig(
        inputs=inputs,
        network=msgspec.to_builtins(model.config),
        precision=recipe.output.precision,
        abstention=Abstention() if no_answer.abstain else None,
        **msgspec.structs.asdict(text),
    )
    return Trainable(model, config, splitter)


def _freeze(model: SpanModel, recipe: Recipe) -> None:
    if not isinstance(model.encoder, TransformerEncoder):
        raise RasorError(f"only {_NATIVE} can have frozen_layers; leave the key out")
    if recipe.transformer.prune:
        raise RasorError("pruning changes every layer; set frozen_layers=0 or prune=0")
    model.encoder.freeze(recipe.transformer.frozen_layers)


def _with_near_misses(earlier: SpanModel) -> SpanModel:
    """A new near-miss score starts as a copy of the no-answer score."""
    objective = earlier.config.objective
    if not isinstance(objective, SpanConfig):
        raise RasorError("only the objective span can learn near misses; leave near_misses out")
    model = SpanModel(NetworkConfig(earlier.config.encoder, msgspec.structs.replace(objective, near_misses=True)))
    weights = earlier.state_dict()
    copies = {name.replace(".no_answer.", ".near_miss."): weight for name, weight in weights.items()}
    model.load_state_dict(copies | weights)
    return model


def _objective(settings: ModelSettings) -> ObjectiveConfig:
    return new_objective(settings.objective, settings.span_units, settings.ffnn_dropout)


def _new_linear(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    if (objective := recipe.model.objective) != "span":
        raise RasorError(f"the parse's features describe spans, which {objective} cannot use; set objective=span")
    splitter = ParseSplitter(recipe.parse.parser)
    model = SpanModel(NetworkConfig(FeaturesConfig(recipe.parse.feature_buckets), CandidatesConfig()))
    return model, splitter.pinned, splitter


def _new_recurrent(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    settings = recipe.recurrent
    inputs = pin_vectors(settings.vectors)
    vectors = WordVectors(open_table(inputs))
    sizes = (settings.lstm_units, settings.lstm_layers, settings.ffnn_units)
    rates = (settings.input_dropout, settings.state_dropout, recipe.model.ffnn_dropout)
    encoder = (
        MatchLstmConfig(vectors.width, settings.lstm_units, settings.input_dropout)
        if recipe.model.encoder == "match-lstm"
        else RecurrentConfig(vectors.width, *sizes, *rates, settings.question_parts, _matching_units(settings))
    )
    return SpanModel(NetworkConfig(encoder, _objective(recipe.model))), inputs, WordSplitter(vectors)


def _matching_units(settings: RecurrentSettings) -> int:
    if settings.matching_units and (settings.lstm_layers != 2 or settings.question_parts == "aligned"):
        warn_user("matching_units is left out: it needs lstm_layers=2 and the passage-independent question part")
        return 0
    return min(settings.matching_units, settings.lstm_units)


def _new_transformer(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    settings, objective = recipe.transformer, _objective(recipe.model)
    checkpoint, tokenizer = load_encoder(recipe.model.encoder.removeprefix("hf:"))
    model = model_from_checkpoint(
        checkpoint, objective, settings.keep_tokens, settings.transformer_dropout, settings.keep_merit or 0.0
    )
    if settings.layout:
        model = _changed(model, recipe)
    return model, *_subwords(model, tokenizer)


def _subwords(model: SpanModel, tokenizer: Tokenizer) -> tuple[Inputs, Splitter]:
    layout = isinstance(model.config.encoder, TransformerConfig) and model.config.encoder.layout
    return SubwordInputs(model.encoder.longest, layout=layout), SubwordSplitter(tokenizer, layout)


# By a recipe's `encoder`. Any other name is a Hugging Face model's.
_NEW_ENCODERS = {"recurrent": _new_recurrent, "match-lstm": _new_recurrent, "parse": _new_linear}


def _continued(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    """The folder gives the sizes and the weights; the recipe, what may change between stages."""
    start = load_trainable(find_model(recipe.model.start_from))
    model = _changed(start.model, recipe)
    if isinstance(start.splitter, SubwordSplitter):
        return model, *_subwords(model, start.splitter.tokenizer)
    return model, start.config.inputs, start.splitter


def _changed(earlier: SpanModel, recipe: Recipe) -> SpanModel:
    objective = earlier.config.objective.with_dropout(recipe.model.ffnn_dropout)
    model = SpanModel(NetworkConfig(_for_next_stage(earlier.config.encoder, recipe), objective))
    model.load_state_dict(earlier.state_dict(), strict=False)  # selectors and layout may have come or gone
    if isinstance(model.encoder, TransformerEncoder) and isinstance(earlier.encoder, TransformerEncoder):
        model.encoder.borrow_selectors(earlier.encoder)
    return model


def _for_next_stage(encoder: EncoderConfig, recipe: Recipe) -> EncoderConfig:
    recurrent, transformer = recipe.recurrent, recipe.transformer
    match encoder:
        case RecurrentConfig():
            return msgspec.structs.replace(
                encoder,
                input_dropout=recurrent.input_dropout,
                state_dropout=recurrent.state_dropout,
                ffnn_dropout=recipe.model.ffnn_dropout,
            )
        case MatchLstmConfig():
            return msgspec.structs.replace(encoder, input_dropout=recurrent.input_dropout)
        case TransformerConfig():
            return msgspec.structs.replace(
                encoder,
                dropout=transformer.transformer_dropout,
                keep_tokens=transformer.keep_tokens,
                keep_merit=encoder.keep_merit if transformer.keep_merit is None else transformer.keep_merit,
                layout=encoder.layout if transformer.layout is None else transformer.layout,
            )
    return encoder
