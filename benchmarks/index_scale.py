"""Time and memory of building an index, and the latency of a warm question, as the index grows.

python benchmarks/index_scale.py train-v1.1.json.gz dev-v1.1.json.gz

The folder holds dev's articles, whose questions are asked, and training articles. Those run out at about 20,000
passages; further ones are training articles again, with their sentences shuffled.
"""

import argparse
import itertools
import multiprocessing
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from folders import articles_of, write_articles
from machine import describe_cpu, peak_megabytes

from rasor import Index, Reader
from rasor._data.squad import read_squad
from rasor._document.document import Document
from rasor._document.passages import cut_passages
from rasor._evaluation.metrics import score_answer


def shuffled(paragraphs, rng):
    parts = [paragraph.removesuffix(".").split(". ") for paragraph in paragraphs]
    sentences = iter(rng.sample(flat := list(itertools.chain(*parts)), len(flat)))
    return [". ".join(itertools.islice(sentences, len(part))) + "." for part in parts]


def enough_articles(dev, train, passages):
    rng = random.Random(0)
    for paragraphs in itertools.chain(dev, train, (shuffled(each, rng) for each in itertools.cycle(train))):
        yield paragraphs
        passages -= len(list(cut_passages(Document("\n\n".join(paragraphs)))))
        if passages <= 0:
            return


def build(folder, out):
    began = time.perf_counter()
    passages = Index.build(folder, out)._store.passages
    return passages, time.perf_counter() - began, peak_megabytes()


def ask(out, examples):
    index, reader = Index.open(out), Reader.load()
    index.ask(examples[0].question, reader, passages=32)
    milliseconds, f1 = [], []
    for example in examples:
        began = time.perf_counter()
        [answer] = index.ask(example.question, reader)
        milliseconds.append(1000 * (time.perf_counter() - began))
        f1.append(100 * score_answer(answer.text, example)[1])
    slow = statistics.quantiles(milliseconds, n=20)[-1]
    return statistics.median(milliseconds), slow, peak_megabytes(), statistics.fmean(f1)


def in_a_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--passages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--questions", type=int, default=300)
    arguments = parser.parse_args()
    dev, train = read_squad(arguments.dev), articles_of(read_squad(arguments.train))
    asked = random.Random(0).sample(dev, arguments.questions)

    print(describe_cpu())
    print(
        "| passages | build, s | its peak, MB | on disk, MB | median question, ms | 95th percentile | peak, MB | F1 |"
    )
    print("| --- " * 8 + "|")
    for wanted in arguments.passages:
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_articles(enough_articles(articles_of(dev), train, wanted), Path(scratch) / "articles")
            out = Path(scratch) / "index"
            passages, seconds, peak = in_a_new_process(build, folder, out)
            size = sum(file.stat().st_size for file in out.iterdir()) / 1e6
            figures = (seconds, peak, size, *in_a_new_process(ask, out, asked))
        print(f"| {passages:,} |", *(f"{figure:.1f} |" for figure in figures))


if __name__ == "__main__":
    main()
