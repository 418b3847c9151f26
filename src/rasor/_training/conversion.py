"""The program that turns a Hugging Face checkpoint, or a float model, into a folder that answers questions."""

from pathlib import Path

import msgspec
import torch

from rasor._cores import usable_cores
from rasor._errors import RasorError
from rasor._models.heads.endpoints import EndpointsConfig
from rasor._models.pretrained import load_checkpoint, model_from_checkpoint
from rasor._models.span_model import TorchNetwork
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import decide
from rasor._reading.folder import ModelFolder
from rasor._reading.scorer import ModelScorer
from rasor._runtime.checkpoints import CheckpointFiles
from rasor._runtime.config import SubwordInputs
from rasor._runtime.conversions import Job, serve_job
from rasor._runtime.folder import write_folder
from rasor._runtime.tokens import SubwordSplitter
from rasor._training.setup import Trainable, load_trainable

# A checkpoint does not record whether it learned to abstain, so it is asked.
_PASSAGE = (
    "The town library opened in 1921 on Mill Street. It holds forty thousand books, and lends maps and sheet music "
    "as well. A reading room for children was added after the war."
)
_UNANSWERABLE = (
    "Who designed the bridge?",
    "When did the museum close?",
    "How many employees does the bank have?",
    "Which river flows through the capital?",
    "Why was the match cancelled?",
    "What year was the swimming pool built?",
)


def convert(job: Job) -> None:
    if job.tokenizer is None:
        loaded = load_trainable(ModelFolder.open(Path(job.source)))
    else:
        loaded = _from_checkpoint(CheckpointFiles(job.name, Path(job.source), Path(job.tokenizer)))
    config = msgspec.structs.replace(loaded.config, precision=job.precision)
    card = f"# {job.name}\n\nA {job.precision} copy made by rasor. The original's licence and model card apply.\n"
    write_folder(Path(job.out), config, loaded.model.to_onnx(job.precision), loaded.splitter, card)


def _from_checkpoint(files: CheckpointFiles) -> Trainable:
    checkpoint, tokenizer, whole = load_checkpoint(files, "AutoModelForQuestionAnswering")
    if not whole or not hasattr(checkpoint, "qa_outputs"):
        raise RasorError(f"{files.name} was not trained to extract answers; name a question-answering checkpoint")
    model = model_from_checkpoint(checkpoint, EndpointsConfig())
    model.objective.get_submodule("score").load_state_dict(checkpoint.qa_outputs.state_dict())
    splitter, longest = SubwordSplitter(tokenizer), model.encoder.longest
    window = min(384, longest)
    config = ModelConfig(
        format_version=1,  # it needs nothing newer, and earlier releases share the cache
        inputs=SubwordInputs(longest, whole_words=False),
        network=msgspec.to_builtins(model.config),
        window_tokens=window,
        overlap_tokens=min(128, window // 2),
        max_question_tokens=min(64, window // 2),
        max_answer_words=30,
        abstention=Abstention(),
    )
    pairs = [(question, [_PASSAGE]) for question in _UNANSWERABLE]
    decisions = decide(ModelScorer(config, splitter, TorchNetwork(model)), pairs, Search(1, config.max_answer_words))
    if sum(decision.abstains for decision in decisions) < len(_UNANSWERABLE) - 1:
        config = msgspec.structs.replace(config, abstention=None)
    return Trainable(model, config, splitter)


if __name__ == "__main__":
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    serve_job(convert)
