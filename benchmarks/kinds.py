"""A model's accuracy on each of several data sets, with and without abstention, from one reading of each.

python benchmarks/kinds.py dev-v2.0.json receipts.json.gz --model accurate
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
from machine import describe_cpu

from rasor._data.labelled import read_examples
from rasor._evaluation.metrics import score_questions
from rasor._evaluation.predictions import predict_with_guesses
from rasor._progress import track
from rasor._reading.locate import load_scorer

COLUMNS = ("data", "questions", "EM always", "F1 always", "F1 abstaining", "withheld", "ECE", "questions/s")


def measure(scorer, examples):
    """Withheld is a share of the answerable questions. An answer to any other is wrong."""
    began = time.perf_counter()
    pairs = list(track(predict_with_guesses(scorer, examples, True, None), "questions", len(examples)))
    rate = len(examples) / (time.perf_counter() - began)
    given, guessed = (
        score_questions(examples, {row.id: row.answer for row in rows}) for rows in zip(*pairs, strict=True)
    )
    answerable = np.array([bool(example.references) for example in examples])
    withheld = np.array([not row.answer for row, _ in pairs])[answerable].mean()
    scores = np.array([guess.score or 0.0 for _, guess in pairs])
    bins = np.minimum((scores * 10).astype(int), 9)
    error = np.abs(np.bincount(bins, scores - guessed[:, 0] * answerable)).sum() / len(scores)
    means = (*guessed.mean(axis=0), given[:, 1].mean())
    return [*(f"{100 * mean:.1f}" for mean in means), f"{withheld:.1%}", f"{error:.3f}", f"{rate:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--questions", type=int, help="the size of a fixed random sample of each; by default all")
    parser.add_argument("--read-all", action="store_true", help="do not skim long texts")
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.model, read_all=arguments.read_all)
    print(describe_cpu(), f"| {' | '.join(COLUMNS)} |", "| --- " * len(COLUMNS) + "|", sep="\n")
    for path in arguments.data:
        examples = read_examples(path)
        random.Random(0).shuffle(examples)
        examples = examples[: arguments.questions]
        print("|", " | ".join([path.name, str(len(examples)), *measure(scorer, examples)]), "|", flush=True)


if __name__ == "__main__":
    main()
