"""The program for the conversions that need torch: a checkpoint of another architecture, or a float model to int8."""

from pathlib import Path

import msgspec
import torch

from rasor._cores import usable_cores
from rasor._models.heads.endpoints import EndpointsConfig
from rasor._models.pretrained import load_checkpoint, model_from_checkpoint
from rasor._reading.conversion import not_a_reader, write_checkpoint_copy, write_copy
from rasor._reading.folder import ModelFolder
from rasor._runtime.checkpoints import CheckpointFiles
from rasor._runtime.conversions import Job, serve_job
from rasor._runtime.tokens import SubwordSplitter
from rasor._training.setup import load_trainable


def convert(job: Job) -> None:
    if job.tokenizer is None:
        folder = ModelFolder.open(Path(job.source))
        loaded = load_trainable(folder)
        more_files = {name: (folder.path / name).read_bytes() for name in folder.more_files()}
        write_copy(job, loaded.config, loaded.model.to_onnx(job.precision), loaded.splitter, more_files)
        return
    files = CheckpointFiles(job.name, Path(job.source), Path(job.tokenizer))
    checkpoint, tokenizer, whole = load_checkpoint(files, "AutoModelForQuestionAnswering")
    if not whole or not hasattr(checkpoint, "qa_outputs"):
        raise not_a_reader(job.name)
    model = model_from_checkpoint(checkpoint, EndpointsConfig())
    model.objective.get_submodule("score").load_state_dict(checkpoint.qa_outputs.state_dict())
    network, graph = msgspec.to_builtins(model.config), model.to_onnx(job.precision)
    write_checkpoint_copy(job, network, model.encoder.longest, graph, SubwordSplitter(tokenizer))


if __name__ == "__main__":
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    serve_job(convert)
