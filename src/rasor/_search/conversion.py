"""The program that turns a BERT-like checkpoint into an embedder's folder, with no torch."""

from pathlib import Path

from rasor._runtime import bert_checkpoints
from rasor._runtime.checkpoints import CheckpointFiles
from rasor._runtime.config import FolderConfig, SubwordInputs
from rasor._runtime.conversions import Job, serve_job
from rasor._runtime.folder import write_folder
from rasor._runtime.graphs import bert
from rasor._runtime.graphs.graph import FLOAT, NamedGraph
from rasor._runtime.tokens import SubwordSplitter


def convert(job: Job) -> None:
    """The graph is int8, so it takes one text at a time, and has no padding to leave out of the mean."""
    files = CheckpointFiles(job.name, Path(job.source), Path(job.source))
    stored, tokenizer = bert_checkpoints.read_checkpoint(files)
    encoder, weights = bert_checkpoints.converted_encoder(bert_checkpoints.read_config(files), stored)
    graph = NamedGraph({f"encoder.{name}": values for name, values in weights.items()}, "int8")
    shape = bert.LayerShape(encoder["heads"], encoder["epsilon"], encoder["activation"])
    states = bert.emit_unpadded(graph, encoder["layers"], shape)
    network = graph.serialize({"embedding": (graph.op("ReduceMean", states, [1], keepdims=0), FLOAT, 2)})
    config = FolderConfig(format_version=1, inputs=SubwordInputs(encoder["positions"]), precision="int8")
    write_folder(Path(job.out), config, network, SubwordSplitter(tokenizer), job.card)


if __name__ == "__main__":
    serve_job(convert)
