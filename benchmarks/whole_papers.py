"""Questions on COVID-QA's whole papers: `rasor ask` beside the transformers 4 DistilBERT pipeline.

python benchmarks/whole_papers.py covid-qa.json.gz

The peer takes long, so its answers are kept in rasor's cache folder, and a stopped run goes on where it was.
Both systems are timed afresh in each run, on the first `--timed` questions of the sample.
"""

import argparse
import hashlib
import json
import random
import tempfile
import time
from pathlib import Path

import peers
from machine import describe_cpu

from rasor import Reader, read_document
from rasor._data.squad import read_squad
from rasor._evaluation.metrics import score_predictions
from rasor._files import replacing
from rasor._progress import track
from rasor._search.collection import Collection, Options

SAMPLE = 200
KEPT = peers.HOME / "whole-papers-pipeline.json"
WARM_UP = ("Who wrote the manual?", "Mara wrote the manual in May.")


def key(example):
    return hashlib.sha256(json.dumps([example.question.strip(), example.context]).encode()).hexdigest()


def ask_peer(examples):
    """Its answers and the seconds that they took, without loading the model."""
    result = peers.run(peers.PIPELINE, [WARM_UP] + [(example.question, example.context) for example in examples])
    return result["answers"][1:], (len(examples) + 1) / result["a_second"]


def kept_peer_answers(examples):
    kept = json.loads(KEPT.read_text()) if KEPT.exists() else {}
    missing = [example for example in examples if key(example) not in kept]
    groups = [missing[start : start + 20] for start in range(0, len(missing), 20)]
    for group in track(groups, "the peer's groups of 20", len(groups)):
        kept |= zip(map(key, group), ask_peer(group)[0], strict=True)
        with replacing(KEPT) as scratch:
            scratch.write_text(json.dumps(kept))
    return [kept[key(example)] for example in examples]


def ask_ours(examples, model, whole):
    """As `rasor ask` does it: the file is read, cut and indexed anew for each question, and that is timed too."""
    reader = Reader.load(model)

    def answer(question, path):
        document = read_document(path)
        if whole:
            return reader.answer(question, document)[0].text
        return Collection([document]).find(question, reader, Options())[0].answer.text

    answers, seconds = [], []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "paper.txt"
        for example in track([examples[0], *examples], "questions", 1 + len(examples)):  # the first warms up
            path.write_text(example.context, encoding="utf-8")
            began = time.perf_counter()
            answers.append(answer(example.question, path))
            seconds.append(time.perf_counter() - began)
    return answers[1:], seconds[1:]


def report(system, examples, answers, note=""):
    scores = score_predictions(examples, dict(zip((example.id for example in examples), answers, strict=True)))
    print(f"{system}: EM {scores['exact_match']:.1f}, F1 {scores['f1']:.1f} on {len(examples)} questions{note}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=SAMPLE, help="score the first so many of the sample")
    parser.add_argument("--timed", type=int, default=20)
    parser.add_argument("--model", default="fast")
    parser.add_argument(
        "--whole", action="store_true", help="also score Reader.answer, which skims and does not search"
    )
    arguments = parser.parse_args()
    examples = random.Random(0).sample(read_squad(arguments.data), SAMPLE)[: arguments.questions]
    timed = examples[: arguments.timed]

    print(describe_cpu())
    report(peers.PIPELINE, examples, kept_peer_answers(examples))
    peer_seconds = ask_peer(timed)[1] if timed else 0
    for system, whole in [("rasor ask", False)] + [("Reader.answer", True)] * arguments.whole:
        answers, seconds = ask_ours(examples, arguments.model, whole)
        ours = sum(seconds[: len(timed)])
        speed = f"; the first {len(timed)} took {ours:.1f} s, and the peer {peer_seconds:.1f} s"
        report(system, examples, answers, f"{speed}: {peer_seconds / ours:.1f} times as long" if timed else "")


if __name__ == "__main__":
    main()
