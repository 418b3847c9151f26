"""The program that turns a BERT-like or RoBERTa-like checkpoint into a folder that answers questions, with no torch."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from rasor._errors import RasorError
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import decide
from rasor._reading.folder import span_network
from rasor._reading.scorer import ModelScorer
from rasor._reading.span_graph import EncodedValues, emit_endpoints, with_span_table
from rasor._runtime import bert_checkpoints
from rasor._runtime.checkpoints import CheckpointFiles
from rasor._runtime.config import Precision, SubwordInputs
from rasor._runtime.conversions import Job, serve_job
from rasor._runtime.folder import write_folder
from rasor._runtime.graphs import bert
from rasor._runtime.graphs.graph import NamedGraph
from rasor._runtime.tokens import Splitter, SubwordSplitter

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
    files = CheckpointFiles(job.name, Path(job.source), Path(job.tokenizer or job.source))
    stored, tokenizer = bert_checkpoints.read_checkpoint(files)
    if len(stored.get("qa_outputs.bias", ())) != 2:
        raise not_a_reader(job.name)
    try:
        encoder, weights = bert_checkpoints.converted_encoder(bert_checkpoints.read_config(files), stored)
    except KeyError as error:
        raise bert_checkpoints.unreadable(job.name, error) from error
    bert_checkpoints.require_fitting(tokenizer, encoder["vocabulary"], job.name)
    weights = {f"encoder.{name}": values for name, values in weights.items()}
    weights |= {f"objective.score.{kind}": stored[f"qa_outputs.{kind}"] for kind in ("weight", "bias")}
    network = {"encoder": {"type": "transformer", **encoder}, "objective": {"type": "endpoints"}}
    graph = _graph(encoder, weights, job.precision)
    write_checkpoint_copy(job, network, encoder["positions"], graph, SubwordSplitter(tokenizer))


def _graph(encoder: dict[str, Any], weights: bert_checkpoints.Weights, precision: Precision) -> bytes:
    graph = NamedGraph(weights, precision)
    token_ids, segment_ids, rows = bert.emit_subword_inputs(graph)
    states = bert.emit_embeddings(graph, "encoder", token_ids, segment_ids, encoder["epsilon"])
    lengths = bert.emit_lengths(graph, rows)
    shape = bert.LayerShape(encoder["heads"], encoder["epsilon"], encoder["activation"])
    for depth in range(encoder["layers"]):
        states = bert.emit_layer(graph, f"encoder.layers.{depth}", states, lengths, shape)
    encoded = EncodedValues(states, rows.positions, rows.in_passage, graph.op("Gather", states, 0, axis=1))
    return with_span_table(graph, encoded, partial(emit_endpoints, graph, "objective.score", encoded))


def not_a_reader(name: str) -> RasorError:
    return RasorError(f"{name} was not trained to extract answers; name a question-answering checkpoint")


def write_checkpoint_copy(job: Job, network: dict[str, Any], longest: int, graph: bytes, splitter: Splitter) -> None:
    window = min(384, longest)
    config = ModelConfig(
        inputs=SubwordInputs(longest, whole_words=False),
        network=network,
        precision=job.precision,
        window_tokens=window,
        overlap_tokens=min(128, window // 2),
        max_question_tokens=min(64, window // 2),
        max_answer_words=30,
        abstention=Abstention(),
    )
    scorer = ModelScorer(config, splitter, span_network(graph, job.precision))
    decisions = decide(scorer, [(question, [_PASSAGE]) for question in _UNANSWERABLE], Search(1, 30))
    if sum(decision.abstains for decision in decisions) < len(_UNANSWERABLE) - 1:
        config = msgspec.structs.replace(config, abstention=None)
    write_copy(job, config, graph, splitter)


def write_copy(
    job: Job, config: ModelConfig, graph: bytes, splitter: Splitter, more_files: Mapping[str, bytes] = {}
) -> None:
    config = msgspec.structs.replace(config, precision=job.precision)
    write_folder(Path(job.out), config, graph, splitter, job.card, more_files)


if __name__ == "__main__":
    serve_job(convert)
