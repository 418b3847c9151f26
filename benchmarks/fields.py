"""Typed fields, list answers, and the speed and memory of `rasor extract`.

python benchmarks/fields.py typed receipts.json.gz
python benchmarks/fields.py lists lists.json.gz
python benchmarks/fields.py single dev-v1.1.json
python benchmarks/fields.py folder
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from machine import describe_cpu

from rasor import Document, Reader, extract
from rasor._data.labelled import read_examples
from rasor._evaluation.metrics import _normal_words, score_answer
from rasor._progress import track
from rasor._training.mix.generated.kinds import generate
from rasor._values.types import FINDERS

TYPES = {"total": "money", "date": "date", "How long": "duration"}  # by a word of the question
EIGHT_FIELDS = {
    "number": {"question": "What is the invoice number?"},
    "seller": {"question": "Who issued the invoice?"},
    "buyer": {"question": "Who is the customer?"},
    "issued": {"question": "What is the invoice date?", "type": "date"},
    "due": {"question": "When is payment due?", "type": "date"},
    "total": {"question": "What is the total?", "type": "money"},
    "tax": {"question": "How much is the tax?", "type": "money"},
    "phone": {"question": "What is the phone number?", "type": "phone"},
}


def values_in(text, kind):
    return {value for mention in FINDERS[kind](text) for value in mention.readings.values()}


def is_right(answer, example, kind):
    """Its text is a reference, or it states exactly the one value that a reference states."""
    if answer is None:
        return False
    stated = values_in(answer.text, kind)
    same_value = stated and any(stated == values_in(each.text, kind) for each in example.references)
    return bool(same_value or score_answer(answer.text, example)[0])


def typed(reader, examples):
    rows = {}
    for example in track(examples, "questions", len(examples)):
        if kind := next((kind for word, kind in TYPES.items() if word in example.question), None):
            fields = {"typed": {"question": example.question, "type": kind}, "untyped": example.question}
            [record] = extract(fields, Document(example.context), reader)
            f1 = [score_answer(each.text, example)[1] if each else 0 for each in record.values()]
            flagged = bool(record["typed"] and record["typed"].flag)
            row = [*(is_right(each, example, kind) for each in record.values()), *f1, flagged]
            for name in (kind, "all"):
                rows.setdefault(name, []).append(row)
    for name, own in rows.items():
        figures = "right {:.1f} typed, {:.1f} untyped; F1 {:.1f} typed, {:.1f} untyped; flagged {:.1f}"
        print(f"{name} ({len(own)}):", figures.format(*100 * np.mean(own, axis=0)))


def lists(reader, examples):
    """MultiSpanQA's exact-match F1: whole items, counted over all questions."""
    right = given = expected = 0
    for example in track(examples, "questions", len(examples)):
        ours, theirs = (
            {" ".join(_normal_words(each.text)) for each in items}
            for items in (reader.answer_all(example.question, example.context), example.references)
        )
        right, given, expected = right + len(ours & theirs), given + len(ours), expected + len(theirs)
    print(f"precision {right / given:.1%}, recall {right / expected:.1%}, F1 {200 * right / (given + expected):.1f}")


def single(reader, examples):
    """On questions none of whose references may be a list."""
    examples = [
        each for each in examples if not any(re.search(r"[,;] | and | or ", one.text) for one in each.references)
    ]
    examples = random.Random(0).sample(examples, min(1000, len(examples)))
    found = (reader.answer_all(each.question, each.context) for each in track(examples, "questions", len(examples)))
    counts = Counter(min(len(items), 2) for items in found)
    print(*(f"{name} {counts[size] / len(examples):.1%}" for size, name in enumerate(["none", "one", "several"])))


def run_extract(fields, folder, scratch, *flags):
    """Seconds and peak megabytes of the command."""
    lines = [
        f"[{name}]\n" + "".join(f"{key} = {json.dumps(each)}\n" for key, each in fields[name].items())
        for name in fields
    ]
    (scratch / "fields.toml").write_text("".join(lines))
    command = ["-m", "rasor", "extract", scratch / "fields.toml", folder, "--out", scratch / "out.xlsx"]
    (scratch / "out.xlsx").unlink(missing_ok=True)  # or the run would go on from the last one
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *command, *flags]) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def write_invoices(scratch, count):
    texts = dict.fromkeys(example.context for example in generate("invoices", 5 * count, "benchmark"))
    (documents := scratch / str(count)).mkdir()
    for number, text in enumerate(list(texts)[:count]):
        (documents / f"{number}.txt").write_text(text, encoding="utf-8")
    assert number + 1 == count
    return documents


def folder():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for count in (100, 1000):
            documents = write_invoices(scratch, count)
            seconds, megabytes = run_extract(EIGHT_FIELDS, documents, scratch)
            print(f"{count} documents, eight fields: {seconds:.1f} s, peak {megabytes:.0f} MB", flush=True)
        apart = sum(run_extract({name: field}, documents, scratch)[0] for name, field in EIGHT_FIELDS.items())
        print(f"eight runs of one field: {apart:.1f} s, {apart / seconds:.2f} times as long")


def main():
    parts = {"typed": typed, "lists": lists, "single": single}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*parts, "folder"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    print(describe_cpu())
    if arguments.part == "folder":
        folder()
    else:
        parts[arguments.part](Reader.load(arguments.model), read_examples(arguments.data))


if __name__ == "__main__":
    main()
