"""How often the right paragraph is missing from the top five, with keywords alone and with embeddings too.

python benchmarks/semantic_search.py search-queries.json.gz dev-v1.1.json.gz
python benchmarks/semantic_search.py tydiqa-train.json train-v1.1.json --paragraphs 1500 --weights 6 9 12 15 20

The files' paragraphs are pooled in one index, each as a document. The second command is how the weight was chosen.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from machine import describe_cpu

from rasor import Document, Index
from rasor._data.squad import read_squad
from rasor._progress import track
from rasor._search import bm25, embedder, semantic
from rasor._search.retrieval import best_passages

TOP = 5


def on_first_paragraphs(examples, paragraphs):
    kept = set(list(dict.fromkeys(example.context for example in examples))[:paragraphs])
    return [example for example in examples if example.context in kept]


def built(documents, out, with_embeddings):
    began = time.perf_counter()
    index = Index.build(documents, out, semantic=with_embeddings)
    seconds, size = time.perf_counter() - began, sum(file.stat().st_size for file in out.iterdir())
    print(f"semantic={with_embeddings}: {index._store.passages:,} passages in {seconds:.1f} s, {size / 1e6:.1f} MB")
    return index


def misses(store, examples, numbers, weights):
    """For each weight, and last for embeddings alone."""
    missed = np.zeros(len(weights) + 1, dtype=int)
    for example in track(examples, "questions", len(examples)):
        words, meaning = bm25.bm25(store, example.question), semantic.similarities(store, example.question)
        for column, priors in enumerate([*(words + weight * meaning for weight in weights), meaning]):
            missed[column] += numbers[example.context] not in store.document_of[best_passages(priors, TOP)]
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--paragraphs", type=int, help="only the first of each file")
    parser.add_argument("--questions", type=int, help="a fixed sample of each file's; default: all")
    parser.add_argument("--weights", type=float, nargs="+", default=[semantic.WEIGHT])
    arguments = parser.parse_args()
    sets = {path.name: on_first_paragraphs(read_squad(path), arguments.paragraphs) for path in arguments.data}
    texts = list(dict.fromkeys(example.context for examples in sets.values() for example in examples))
    numbers, weights = {text: number for number, text in enumerate(texts)}, [0, *arguments.weights]
    embedder.open_embedder(embedder.MODEL)  # its download is not timed
    print(describe_cpu())
    with tempfile.TemporaryDirectory() as scratch:
        built(map(Document, texts), Path(scratch, "words"), False).close()
        with built(map(Document, texts), Path(scratch, "both"), True) as index:
            print("| misses | questions |", *(f"weight {weight:g} |" for weight in weights), "embeddings alone |")
            for name, examples in sets.items():
                asked = random.Random(0).sample(examples, min(arguments.questions or len(examples), len(examples)))
                print(f"| {name} | {len(asked)} |", *(f"{n} |" for n in misses(index._store, asked, numbers, weights)))


if __name__ == "__main__":
    main()
