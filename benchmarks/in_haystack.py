"""Our reader and Haystack's own, each in the same pipeline, on the same sample of questions.

pip install transformers-haystack
python benchmarks/in_haystack.py dev-v1.1.json
"""

import argparse
import os
import random
import time
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"

from haystack import Document, Pipeline
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader
from machine import describe_cpu

from rasor._data.squad import read_squad
from rasor._evaluation.metrics import score_predictions
from rasor._progress import track
from rasor.integrations.haystack import RasorReader


def measure(reader, examples):
    pipeline = Pipeline()
    pipeline.add_component("reader", reader)

    def answer(example):
        given = {"query": example.question, "documents": [Document(content=example.context)]}
        return pipeline.run({"reader": given})["reader"]["answers"][0].data

    answer(examples[0])
    began = time.perf_counter()
    answers = {example.id: answer(example) for example in track(examples, "questions", len(examples))}
    return {"a_second": len(examples) / (time.perf_counter() - began)} | score_predictions(examples, answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--peer", help="a model for Haystack's reader; default: its own choice")
    arguments = parser.parse_args()
    examples = random.Random(0).sample(read_squad(arguments.data), arguments.questions)
    settings, peer = {"top_k": 1, "no_answer": False}, {"model": arguments.peer} if arguments.peer else {}
    readers = {f"`RasorReader`, `{name}`": RasorReader(name, **settings) for name in ("fast", "accurate")}
    readers["`TransformersExtractiveReader`"] = TransformersExtractiveReader(**peer, **settings)
    print(describe_cpu(), "| reader | EM | F1 | questions a second |", "| --- " * 4 + "|", sep="\n")
    for name, reader in readers.items():
        print("| {} | {exact_match:.1f} | {f1:.1f} | {a_second:.1f} |".format(name, **measure(reader, examples)))


if __name__ == "__main__":
    main()
