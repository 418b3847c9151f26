"""The model that a run starts from: new, as the recipe describes it, or loaded from a model folder."""

from dataclasses import dataclass

import msgspec

from rasor._errors import RasorError
from rasor._models.baselines.linear import CandidatesConfig, FeaturesConfig
from rasor._models.baselines.match_lstm import MatchLstmConfig
from rasor._models.encoders.recurrent import RecurrentConfig
from rasor._models.encoders.transformer import TransformerConfig, TransformerEncoder
from rasor._models.export.graph import load_weights
from rasor._models.parts import ObjectiveConfig
from rasor._models.pretrained import load_encoder, model_from_checkpoint
from rasor._models.registry import new_objective
from rasor._models.span_model import NetworkConfig, SpanModel
from rasor._reading.baselines.parsing import ParseSplitter
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.folder import ModelFolder
from rasor._reading.locate import find_model
from rasor._runtime.config import Inputs, SubwordInputs, WordInputs
from rasor._runtime.folder import NETWORK
from rasor._runtime.tokens import Splitter, SubwordSplitter, WordSplitter
from rasor._runtime.vector_tables import open_table, pin_vectors
from rasor._runtime.word_vectors import WordVectors
from rasor._training.recipe import Recipe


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
    if recipe.negatives and not recipe.abstain:
        raise RasorError("negatives need a no-answer candidate; set abstain=true or negatives=0")
    model, inputs, splitter = (_continued if recipe.start_from else _new)(recipe)
    if recipe.abstain and not model.config.objective.can_abstain:
        raise RasorError("answer pointers and the logistic regression have no no-answer candidate; set abstain=false")
    if recipe.prune and not isinstance(model.config.encoder, TransformerConfig):
        raise RasorError("only a BERT, DistilBERT, RoBERTa, XLM-R or ELECTRA encoder can be pruned; set prune=0")
    if recipe.mentor_noise and not recipe.mentor:
        raise RasorError("mentor_noise needs a mentor; give one with --set mentor=FOLDER")
    if recipe.window_tokens < recipe.max_question_tokens + splitter.special_tokens + 8:
        raise RasorError("window_tokens leaves no room for a passage; raise it or lower max_question_tokens")
    if recipe.window_tokens > model.encoder.longest:
        raise RasorError(f"this encoder reads at most {model.encoder.longest} tokens; lower window_tokens")
    config = ModelConfig(
        inputs=inputs,
        network=msgspec.to_builtins(model.config),
        precision=recipe.precision,
        window_tokens=recipe.window_tokens,
        cut_tokens=recipe.cut_tokens,
        overlap_tokens=recipe.overlap_tokens,
        max_question_tokens=recipe.max_question_tokens,
        max_answer_words=recipe.max_answer_words,
        abstention=Abstention() if recipe.abstain else None,
    )
    return Trainable(model, config, splitter)


def _objective(recipe: Recipe) -> ObjectiveConfig:
    return new_objective(recipe.objective, recipe.span_units, recipe.ffnn_dropout)


def _new(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    if recipe.encoder == "parse":
        return _new_linear(recipe)
    return _new_recurrent(recipe) if recipe.encoder in ("recurrent", "match-lstm") else _new_transformer(recipe)


def _new_linear(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    if recipe.objective != "span":
        raise RasorError(
            f"the parse's features describe spans, which {recipe.objective} cannot use; set objective=span"
        )
    splitter = ParseSplitter(recipe.parser)
    model = SpanModel(NetworkConfig(FeaturesConfig(recipe.feature_buckets), CandidatesConfig()))
    return model, splitter.pinned, splitter


def _new_recurrent(recipe: Recipe) -> tuple[SpanModel, WordInputs, Splitter]:
    inputs = pin_vectors(recipe.vectors)
    vectors = WordVectors(open_table(inputs))
    sizes = (recipe.lstm_units, recipe.lstm_layers, recipe.ffnn_units)
    rates = (recipe.input_dropout, recipe.state_dropout, recipe.ffnn_dropout)
    encoder = (
        MatchLstmConfig(vectors.width, recipe.lstm_units, recipe.input_dropout)
        if recipe.encoder == "match-lstm"
        else RecurrentConfig(vectors.width, *sizes, *rates, recipe.question_parts)
    )
    return SpanModel(NetworkConfig(encoder, _objective(recipe))), inputs, WordSplitter(vectors)


def _new_transformer(recipe: Recipe) -> tuple[SpanModel, SubwordInputs, Splitter]:
    checkpoint, tokenizer = load_encoder(recipe.encoder.removeprefix("hf:"))
    model = model_from_checkpoint(
        checkpoint, _objective(recipe), recipe.keep_tokens, recipe.transformer_dropout, recipe.keep_merit or 0.0
    )
    return model, SubwordInputs(model.encoder.longest), SubwordSplitter(tokenizer)


def _continued(recipe: Recipe) -> tuple[SpanModel, Inputs, Splitter]:
    """The folder gives the sizes and the weights; the recipe, what may change between stages."""
    start = load_trainable(find_model(recipe.start_from))
    encoder, objective = start.model.config.encoder, start.model.config.objective
    if isinstance(encoder, RecurrentConfig):
        rates = {name: getattr(recipe, name) for name in ("input_dropout", "state_dropout", "ffnn_dropout")}
        encoder = msgspec.structs.replace(encoder, **rates)
    elif isinstance(encoder, MatchLstmConfig):
        encoder = msgspec.structs.replace(encoder, input_dropout=recipe.input_dropout)
    elif isinstance(encoder, TransformerConfig):
        merit = encoder.keep_merit if recipe.keep_merit is None else recipe.keep_merit
        encoder = msgspec.structs.replace(
            encoder, dropout=recipe.transformer_dropout, keep_tokens=recipe.keep_tokens, keep_merit=merit
        )
    model = SpanModel(NetworkConfig(encoder, objective.with_dropout(recipe.ffnn_dropout)))
    model.load_state_dict(start.model.state_dict(), strict=False)  # token selectors may have come or gone
    if isinstance(model.encoder, TransformerEncoder) and isinstance(start.model.encoder, TransformerEncoder):
        model.encoder.borrow_selectors(start.model.encoder)
    inputs = start.config.inputs
    return model, SubwordInputs(inputs.longest) if isinstance(inputs, SubwordInputs) else inputs, start.splitter
