"""A run that gives a trained model a skimmer, and leaves its reader as it is."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch

from rasor._data.columns import ColumnNames
from rasor._data.sources import Source
from rasor._errors import RasorError, printable
from rasor._models.encoders.transformer import TransformerEncoder
from rasor._models.skimmer import SkimmerModel
from rasor._models.span_model import to_tensors
from rasor._progress import console
from rasor._reading.folder import SKIMMER
from rasor._reading.locate import find_model
from rasor._reading.skimming import LEAST_SKIMMED, SCORES, Skimmer
from rasor._runtime.folder import CARD, NETWORK, write_folder
from rasor._runtime.session import OnnxNetwork
from rasor._training.arithmetic import tuned_torch
from rasor._training.card import SKIMMER_HEADING, skimmer_section
from rasor._training.loop import Trainer
from rasor._training.mix.sources import data_places
from rasor._training.out_folder import OutFolder, data_digest
from rasor._training.samples.documents import CutDocument, Shelves, cut_documents
from rasor._training.samples.held_out import read_split
from rasor._training.settings import Recipe
from rasor._training.setup import load_trainable
from rasor._training.team import lone_team


def train_skimmer(
    recipe: Recipe, data: Source | None, dev: Source | None, out: Path, resume: bool, columns: ColumnNames
) -> None:
    if not recipe.model.start_from:
        raise RasorError("a skimmer is added to a trained model; name one with --model")
    folder = OutFolder(out, resume, data_places(recipe, data, dev))
    start, team = find_model(recipe.model.start_from), lone_team()
    reader = load_trainable(start)
    if not isinstance(reader.model.encoder, TransformerEncoder):
        raise RasorError("a skimmer needs the token embeddings of a BERT-like encoder; name a model that has them")
    split = read_split(data, dev, columns, recipe)
    cut = [
        (cut_documents(each.name, each.training, start.config, reader.splitter), each.weight) for each in split.parts
    ]
    if not any(documents for documents, _ in cut):
        raise RasorError("no answer was found in its text, so a skimmer has nothing to learn; check the data")
    shelves = Shelves([source for source in cut if source[0]])
    torch.manual_seed(recipe.batches.seed)
    model = SkimmerModel(reader.model.encoder.tokens.weight.detach()).to(team.device)

    def loss_at(step: int) -> torch.Tensor:
        inputs, labels = shelves.batch(recipe.batches.batch_size, np.random.default_rng([recipe.batches.seed, step]))
        shares = model(to_tensors(inputs, team.device)).log_softmax(dim=1)
        return -shares.where(torch.from_numpy(labels).to(team.device), -math.inf).logsumexp(dim=1).mean()

    steps = math.ceil(recipe.batches.epochs * shelves.questions / recipe.batches.batch_size)
    with tuned_torch(), folder.claim(recipe, data_digest(split.training, split.held_out)):
        console.print(f"training a skimmer on {shelves.questions} questions for {steps} steps on {team.device.type}")
        Trainer(model, recipe, folder.training, loss_at, None, team).run(steps)
        graph, least = model.to_onnx(), recipe.skimming.least_lift
        skimmer, results = Skimmer(OnnxNetwork(graph, [SCORES], "int8"), least), {}
        for part in split.judged:
            if found := list(_trials(skimmer, cut_documents(part.name, part.held_out, start.config, reader.splitter))):
                kept, read = np.mean(found, axis=0)
                results[Path(part.name).name] = len(found), kept, read
        earlier = (start.path / CARD).read_text(encoding="utf-8") if (start.path / CARD).is_file() else ""
        section = skimmer_section(recipe, results)
        card = f"{earlier.partition(SKIMMER_HEADING)[0].rstrip()}\n\n{section}"
        config, network = msgspec.structs.replace(start.config, least_lift=least), (start.path / NETWORK).read_bytes()
        write_folder(out, config, network, reader.splitter, card, {SKIMMER: graph})
    for name, (questions, kept, read) in results.items():
        console.print(printable(f"{name}: it keeps {kept:.1%} of {questions} answers, and reads {read:.1%} of a text"))
    console.print(f"wrote the model to {printable(str(out))}")


def _trials(skimmer: Skimmer, documents: Sequence[CutDocument]) -> Iterator[tuple[bool, float]]:
    """For each question on a text that is long enough to skim: whether its answer is read, and what share is."""
    for document in documents:
        for asked in document.asked if len(document.windows) >= LEAST_SKIMMED else ():
            read = skimmer.worth_reading(asked.question, document.windows, document.places)
            yield bool(read[asked.windows].any()), read.mean()
