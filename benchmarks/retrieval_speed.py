"""The time to retrieve from a large index, beside the time to read what is retrieved.

python benchmarks/retrieval_speed.py train-v1.1.json.gz dev-v1.1.json.gz

Each paragraph is a document with a path and metadata, which is the most work for a filter. Dev's paragraphs are there
once. To save embedding time, some training paragraphs fill the rest in copies, which are embedded once.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

from machine import describe_cpu, peak_megabytes

from rasor import Document, Index, Reader
from rasor._data.squad import read_squad
from rasor._search.collection import Options

CLIENTS = 20
FILTERS = {
    "no filter": lambda client: None,
    "metadata": lambda client: {"client": client},
    "path": lambda client: {"path": f"client{client}/*.txt"},
}


def documents(texts):
    for number, text in enumerate(texts):
        yield Document(text, f"client{number % CLIENTS}/n{number}.txt", metadata={"client": number % CLIENTS})


def medians(index, reader, asked, where_for):
    """Milliseconds to retrieve, with the spelling and the filter; to read; and the slowest retrieval."""
    collection, search, rows = index._collection(), reader._search(1, None, overlap=False), []
    for question, client in asked:
        began = time.perf_counter()
        question = collection.as_read(question, Options(), lambda _: None)
        evidence = collection._evidence(question, None, collection._allowed(where_for(client), print))
        retrieved = time.perf_counter()
        next(reader._find([(question, evidence)], search, False))
        rows.append((1000 * (retrieved - began), 1000 * (time.perf_counter() - retrieved)))
    retrieving, reading = zip(*rows, strict=True)
    return statistics.median(retrieving), statistics.median(reading), max(retrieving)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--distinct", type=int, default=3000, help="training paragraphs")
    parser.add_argument("--questions", type=int, default=100)
    arguments = parser.parse_args()
    dev, reader = read_squad(arguments.dev), Reader.load()
    own, others = (list(dict.fromkeys(each.context for each in data)) for data in (dev, read_squad(arguments.train)))
    others = random.Random(0).sample(others, arguments.distinct)
    texts = own + list(itertools.islice(itertools.cycle(others), arguments.documents - len(own)))
    sample = random.Random(0).sample(dev, arguments.questions)
    asked = [(each.question, own.index(each.context) % CLIENTS) for each in sample]
    print(describe_cpu())
    with tempfile.TemporaryDirectory() as out:
        Index.build(documents(own + others), out, semantic=True).close()
        with Index.build(documents(texts), out, semantic=True) as index:
            size, model = sum(file.stat().st_size for file in Path(out).iterdir()), index._store.embedder
            print(f"{index._store.passages:,} passages, {size / 1e6:.0f} MB")
            print("| search | filter | retrieving, median ms | reading, median ms | slowest retrieval, ms |")
            for index._store.embedder in (None, model):
                for name, where_for in FILTERS.items():
                    figures = (f"{each:.1f} |" for each in medians(index, reader, asked, where_for))
                    print(f"| {'with embeddings' if index._store.embedder else 'keywords'} | {name} |", *figures)
    print(f"peak memory, with the build: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
