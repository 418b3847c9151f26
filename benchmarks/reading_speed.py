"""Speed and accuracy of our models and the peers, on the same sample of questions.

python benchmarks/reading_speed.py dev-v1.1.json.gz
python benchmarks/reading_speed.py contracts.json --questions 20 --no-batches --systems fast read-all:fast commit:HEAD~9
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import numpy as np
import onnxruntime
import peers
import torch
from machine import describe_cpu

from rasor._data.squad import read_squad
from rasor._evaluation.metrics import score_predictions
from rasor._models.span_model import TorchNetwork
from rasor._progress import track
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import READERS, find_model
from rasor._reading.scorer import ModelScorer
from rasor._runtime.graphs.graph import FLOAT, NamedGraph
from rasor._training.setup import load_trainable

MEASURES = ("a_second", "batched_a_second", "first_answer_seconds", "first_answer_megabytes")
COLUMNS = ("exact_match", "f1", *MEASURES)
PEERS = [peers.INT8_PEER, peers.PIPELINE, peers.ROBERTA]


def measure(systems, pairs, rounds, batched):
    """The median of rounds in which the systems take turns, since a shared machine's speed drifts."""
    for system in systems:
        peers.run(system, pairs[:1])  # downloads, and fills the disk cache
    runs = {system: [] for system in systems}
    for system in track(systems * rounds, "runs", len(systems) * rounds):
        runs[system].append(peers.run(system, pairs, batched))
    return {
        system: {key: statistics.median(run[key] for run in own) for key in MEASURES if key in own[0]}
        | {"answers": own[0]["answers"], "rounds": [run["a_second"] for run in own]}
        for system, own in runs.items()
    }


def int8_matrix_rate():
    """Operations a second in one large int8 product on all cores: the best of ten."""
    weights = np.random.default_rng(0).standard_normal((2048, 2048), dtype=np.float32)
    graph = NamedGraph({"layer.weight": weights, "layer.bias": weights[0]}, "int8")
    product = graph.linear(graph.input("x", FLOAT, [2048, 2048]), "layer")
    session = onnxruntime.InferenceSession(graph.serialize({"y": (product, FLOAT, 2)}))
    values, seconds = {"x": np.random.default_rng(0).random((2048, 2048), dtype=np.float32)}, []
    for _ in range(10):
        began = time.perf_counter()
        session.run(None, values)
        seconds.append(time.perf_counter() - began)
    return 2 * 2048**3 / min(seconds)


def int8_operations(folder, pairs):
    """Operations a question in the products of a transformer's layers, counted as PyTorch runs them."""
    loaded, counts = load_trainable(folder), []
    for layer in loaded.model.encoder.layers.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(lambda layer, _, rows: counts.append(2 * rows.numel() * layer.in_features))
    scorer = ModelScorer(loaded.config, loaded.splitter, TorchNetwork(loaded.model))
    list(decide(scorer, [(question, [context]) for question, context in pairs], Search(1, 1)))
    return sum(counts) / len(pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--systems", nargs="+", default=["fast", "accurate", "paper", *PEERS])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-batches", action="store_true", help="time only one question at a time")
    arguments = parser.parse_args()
    examples = random.Random(0).sample(read_squad(arguments.data), arguments.questions)
    pairs = [(example.question, example.context) for example in examples]

    print(describe_cpu())
    print(
        "| system | EM | F1 | questions/s | batched | first answer, s | peak then, MB |", "| --- " * 7 + "|", sep="\n"
    )
    results = measure(arguments.systems, pairs, arguments.rounds, not arguments.no_batches)
    for system, result in results.items():
        result |= score_predictions(examples, dict(zip((row.id for row in examples), result["answers"], strict=True)))
        print("|", " | ".join([system, *(f"{result[key]:.2f}" if key in result else "" for key in COLUMNS)]), "|")
    for system, result in results.items():
        print(f"{system}, questions/s in each round:", *(f"{rate:.1f}" for rate in result["rounds"]))
        is_one_model = "batched_a_second" in result and ":" not in system and not READERS.is_composite(system)
        if is_one_model and (folder := find_model(system)).config.precision == "int8":
            reached, peak = int8_operations(folder, pairs) * result["batched_a_second"], int8_matrix_rate()
            print(f"{system}, batched: {reached / peak:.0%} of the machine's {peak / 1e9:.0f} int8 GOP/s")


if __name__ == "__main__":
    main()
