"""One training run, from data to a model folder."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec
import torch

from rasor._data.columns import ColumnNames
from rasor._data.examples import Example
from rasor._data.sources import Source
from rasor._errors import RasorError, printable
from rasor._files import replacing
from rasor._models.span_model import SpanModel, TorchNetwork
from rasor._progress import console
from rasor._reading.config import ModelConfig
from rasor._reading.folder import span_network
from rasor._reading.locate import find_model
from rasor._reading.scorer import ModelScorer, open_scorer
from rasor._runtime.config import SubwordInputs
from rasor._runtime.folder import write_folder
from rasor._text.language import language_of
from rasor._training.adaptation import adapt
from rasor._training.arithmetic import has_bf16, tuned_torch
from rasor._training.calibration import calibrate
from rasor._training.card import model_card
from rasor._training.checkpoint import CHECKPOINT, Validation
from rasor._training.comparison import Comparison, scores_of
from rasor._training.distillation.mentor import Mentor
from rasor._training.distillation.pruning import compacted
from rasor._training.loop import Trainer
from rasor._training.mix.sources import Part, data_places
from rasor._training.out_folder import OutFolder, data_digest
from rasor._training.samples.batches import Plan, Supply
from rasor._training.samples.feed import Feed
from rasor._training.samples.held_out import Split, comparison_sample, read_split, report_unused, validation_samples
from rasor._training.samples.pool import SamplePool
from rasor._training.samples.teacher import Teacher
from rasor._training.settings import Recipe
from rasor._training.setup import Trainable, set_up
from rasor._training.skimming import train_skimmer
from rasor._training.team import Team, joined_team
from rasor._training.validation import validation, what_is_validated

_LANGUAGE_SAMPLE, _MOST_FOREIGN = 200, 0.05


def train(
    recipe: Recipe,
    data: Source | None,
    dev: Source | None,
    out: Path,
    resume: bool = False,
    columns: ColumnNames = None,
) -> Comparison | None:
    """The scores before and after, if the recipe asks for them and this process leads."""
    if recipe.skimming.skimmer:
        train_skimmer(recipe, data, dev, out, resume, columns)
        return None
    with tuned_torch(), joined_team() as team:
        with team.leader_first():
            folder = OutFolder(out, resume, data_places(recipe, data, dev)) if team.leads else None
            earlier = folder and folder.earlier_settings(recipe)
        stored = team.share(msgspec.json.encode(earlier) if earlier else b"")
        recipe = msgspec.json.decode(stored, type=Recipe) if stored else recipe
        split = read_split(data, dev, columns, recipe)
        torch.manual_seed(recipe.batches.seed)
        with team.leader_first():
            recipe = recipe if stored else adapt(recipe, split.training, len(split.held_out))
            start = set_up(recipe)
            start.model.to(team.device)
            bf16 = recipe.transformer.bf16 and isinstance(start.config.inputs, SubwordInputs) and has_bf16(team.device)
            mentor = Mentor(recipe.distillation, start, bf16) if recipe.distillation.mentor else None
        supplies = [_supply(part, start) for part in split.parts]
        questions = sum(len(supply.pool.samples) for supply in supplies)
        with _workplace(folder, recipe, split, team) as workplace:
            validations = _fit(start, mentor, bf16, recipe, supplies, split.judged, workplace, team)
            with team.leader_first():
                return _finish(start, recipe, split, questions, validations, out) if team.leads else None


def _supply(part: Part, start: Trainable) -> Supply:
    pool = SamplePool(part.training, start.config, start.splitter, part.near_misses)
    if not pool.samples:
        raise RasorError(f"{part.name} has no question to train on: {'; '.join(pool.unused.describe())}")
    report_unused(part.name, part.data, pool.unused.counts.total(), pool.unused.describe())
    return Supply(pool, part.weight, part.takes_negatives)


@contextmanager
def _workplace(folder: OutFolder | None, recipe: Recipe, split: Split, team: Team) -> Iterator[Path]:
    """Where the checkpoint lies. The others get a copy of the leader's, so machines need share no folder."""
    digest = data_digest(split.training, split.held_out)
    if len(set(team.gather(msgspec.json.encode((recipe, digest))))) > 1:
        raise RasorError("the processes differ in their data or settings; give every machine the same")
    with ExitStack() as stack:
        with team.leader_first():
            if folder:
                stack.enter_context(folder.claim(recipe, digest))
        path = folder.training if folder else Path(stack.enter_context(tempfile.TemporaryDirectory()))
        checkpoint = path / CHECKPOINT
        stored = team.share(checkpoint.read_bytes() if team.size > 1 and checkpoint.exists() else b"")
        if stored and not team.leads:
            with replacing(checkpoint) as scratch:
                scratch.write_bytes(stored)
        del stored
        yield path


def _fit(
    start: Trainable,
    mentor: Mentor | None,
    bf16: bool,
    recipe: Recipe,
    supplies: list[Supply],
    held_out: list[Part],
    folder: Path,
    team: Team,
) -> list[Validation]:
    config, splitter, model = start.config, start.splitter, start.model
    plan = Plan(supplies, recipe.batches, recipe.no_answer)
    judged = validation_samples(held_out, recipe.validation.validate_questions)
    where = team.device.type + (f" in {team.size} processes" if team.size > 1 else "")
    learned, validated = sum(len(each.pool.samples) for each in supplies), sum(len(each.held_out) for each in judged)
    console.print(f"training on {learned} questions for {plan.steps} steps on {where}; validating on {validated}")
    if judged:
        console.print(what_is_validated(recipe))
    with team.leader_first():
        taught = recipe.distillation
        teacher = Teacher(taught, config.max_answer_words, plan.samples()) if taught.teacher else None
    feed = Feed(plan, splitter, teacher, config.max_answer_words, recipe.batches.workers, team)

    def loss_at(step: int) -> torch.Tensor:
        inputs, targets, weight = feed.take(step)
        if mentor:
            inputs, targets = mentor.teach(inputs, targets)
        return model.loss(inputs, targets, recipe.no_answer.abstain, bf16) * weight

    def validate(candidate: SpanModel, step: int) -> Validation:
        return validation(ModelScorer(config, splitter, TorchNetwork(candidate)), judged, step, team)

    with closing(feed):
        return Trainer(model, recipe, folder, loss_at, validate if judged else None, team).run(plan.steps)


def _finish(
    start: Trainable, recipe: Recipe, split: Split, questions: int, validations: list[Validation], out: Path
) -> Comparison | None:
    """Calibration and the last scores are those of the network as it is shipped, quantisation included."""
    model = compacted(start.model) if recipe.transformer.prune else start.model
    config = msgspec.structs.replace(start.config, network=msgspec.to_builtins(model.config))
    precision, first_model = recipe.output.precision, recipe.model.start_from
    graph, comparison = model.to_onnx(precision), None
    if recipe.output.calibrate:
        config = _calibrated(ModelScorer(config, start.splitter, span_network(graph, precision)), first_model, split)
    if recipe.validation.compare and first_model and split.held_out:
        compared = comparison_sample(split.held_out)
        console.print("scoring the model before and after")
        before = scores_of(open_scorer(find_model(first_model)), compared)
        after = scores_of(ModelScorer(config, start.splitter, span_network(graph, precision)), compared)
        comparison = Comparison(before, after, split.held_out_as, len(validations) > 1)
    if recipe.output.languages:
        config = msgspec.structs.replace(config, language=recipe.output.languages)
    elif _knows_only_english(first_model, split.training):
        config = msgspec.structs.replace(config, language="en")
    card = model_card(
        recipe, ", ".join(Path(part.name).name for part in split.parts), questions, validations, comparison
    )
    write_folder(out, config, graph, start.splitter, card)
    console.print(f"wrote the model to {printable(str(out))}")
    return comparison


def _calibrated(scorer: ModelScorer, start_from: str, split: Split) -> ModelConfig:
    config = calibrate(scorer, split.judged)
    if config != scorer.config or not start_from:
        return config
    console.print(f"keeping the temperature and threshold of {printable(start_from)}")
    earlier = find_model(start_from).config
    abstention = config.abstention and (earlier.abstention or config.abstention)
    kept = {name: getattr(earlier, name) for name in ("temperature", "pools_wordings", "pools_copies")}
    return msgspec.structs.replace(config, abstention=abstention, **kept)


def _knows_only_english(start_from: str, training: list[Example]) -> bool:
    if start_from and find_model(start_from).config.language != "en":
        return False
    some = training[:: math.ceil(len(training) / _LANGUAGE_SAMPLE)]
    return sum(language_of(example.context) not in ("en", None) for example in some) <= _MOST_FOREIGN * len(some)
