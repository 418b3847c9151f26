"""The judge on data that it was not trained on: whole contracts, new kinds of clause, BoolQ and everyday texts.

    python benchmarks/verdicts.py DATA agreements clauses queries everyday time

DATA holds yes-no/boolq.jsonl.gz as docs/training.md says, LegalBench's CUAD tasks in the same form as
yes-no/cuad-clauses.jsonl.gz, and contracts of ContractNLI's dev set as folders/nda-terms.tar.gz.
"""

import argparse
import json
import tarfile
import time
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from statistics import fmean

from rasor import Document, Reader
from rasor._fields.doubts import SURE
from rasor._judging.judge import Judge
from rasor._judging.judgements import Judgement
from rasor._text.files import read_lines

LABELS = {"yes": True, "no": False, "silent": None}
TEXT_QUESTIONS = [
    "Who discloses the information?",
    "Who receives the information?",
    "When does the agreement take effect?",
    "How long does the agreement last?",
    "Which law governs the agreement?",
    "Which courts hear disputes?",
    "What is the purpose of the disclosure?",
    "How long does confidentiality last?",
    "How much notice ends the agreement?",
    "Within what time must information be returned?",
    "Who signed for the recipient?",
    "What is the recipient's address?",
    "Where must notices be sent?",
    "How must information be marked?",
    "To whom may information be passed?",
    "What remedy is there for a breach?",
    "How long does the ban on hiring last?",
]


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in read_lines(path) if line.strip()]


def percent(flags: Iterable[bool]) -> float | None:
    flags = list(flags)
    return round(100 * fmean(flags), 1) if flags else None


def summary(results: list[tuple[Judgement, bool | None]]) -> dict:
    filled = [(found, label) for found, label in results if found.verdict is not None]
    return {
        "cells": len(results),
        "right": percent(found.verdict is label for found, label in results),
        **{
            f"right where {name}": percent(found.verdict is label for found, label in results if label is wanted)
            for name, wanted in LABELS.items()
        },
        f"filled cells over {SURE}": percent(found.probability >= SURE for found, _ in filled),
        "wrong among those": percent(
            found.verdict is not label for found, label in filled if found.probability >= SURE
        ),
    }


def contracts(data: Path) -> Iterator[tuple[Document, dict[str, bool | None]]]:
    with tarfile.open(data / "folders" / "nda-terms.tar.gz") as packed:
        files = {Path(each.name).name: packed.extractfile(each).read() for each in packed if each.isfile()}
    expected = json.loads(files["expected.json"])
    for name, labels in expected["documents"].items():
        yield Document(files[name].decode()), {expected["fields"][key]["question"]: labels[key] for key in labels}


def agreements(judge: Judge, data: Path, most: int | None) -> dict:
    results = []
    for document, labels in list(contracts(data))[:most]:
        results += zip(judge.judge(list(labels), document), labels.values(), strict=True)
    return summary(results)


def clauses(judge: Judge, data: Path, most: int | None) -> dict:
    """Balanced accuracy on every fourth of LegalBench's kinds. Its "no" means that a clause is of another kind."""
    by_kind: dict[str, list[dict]] = {}
    for row in rows(data / "yes-no" / "cuad-clauses.jsonl.gz"):
        by_kind.setdefault(row["id"].rsplit("-", 2)[0], []).append(row)
    scores = {}
    for kind in sorted(by_kind)[1::4]:
        halves = []
        for label in ("yes", "no"):
            own = [row for row in by_kind[kind] if row["label"] == label]
            own = Random(0).sample(own, len(own))[: most and most // 20]
            found = [judge.judge([row["statement"]], Document(row["context"]))[0] for row in own]
            halves.append(percent((each.verdict is True) == (label == "yes") for each in found))
        scores[kind] = halves
    return {"balanced accuracy": round(fmean(map(fmean, scores.values())), 1), "right on yes, on others": scores}


def queries(judge: Judge, data: Path, most: int | None) -> dict:
    dev = [row for row in rows(data / "yes-no" / "boolq.jsonl.gz") if row["split"] == "dev"][:most]
    results = [(judge.judge([row["statement"]], Document(row["context"]))[0], LABELS[row["label"]]) for row in dev]
    return summary(results) | {"right if it must answer": percent((a.yes > a.no) is label for a, label in results)}


def everyday(judge: Judge, data: Path, most: int | None) -> dict:
    results, choices = [], []
    for each in tomllib.loads(Path(__file__).with_name("everyday.toml").read_text(encoding="utf-8"))["texts"][:most]:
        document = Document(each["text"])
        for name, label in LABELS.items():
            results += [(found, label) for found in judge.judge(each.get(name, []), document)]
        for question, *names in each.get("categories", []):
            choices.append(judge.choose(question, dict.fromkeys(sorted(names)), document).category == names[0])
    return summary(results) | {"categories": len(choices), "right categories": percent(choices)}


def cpu_time(judge: Judge, data: Path, most: int | None) -> dict:
    """Seconds of one core for a contract's 17 statements, and for 17 questions that `fast` answers with a quote."""
    reader, judging, quoting = Reader.load(threads=1), [], []
    reader.answer("Who?", "Nobody.")
    for document, labels in list(contracts(data))[:most]:
        start = time.process_time()
        judge.judge(list(labels), document)
        judging.append((middle := time.process_time()) - start)
        list(reader.answer_many([(question, document) for question in TEXT_QUESTIONS], allow_no_answer=True))
        quoting.append(time.process_time() - middle)
    return {"yes or no": fmean(judging), "text": fmean(quoting), "ratio": sum(judging) / sum(quoting)}


def main() -> None:
    parts = {"agreements": agreements, "clauses": clauses, "queries": queries, "everyday": everyday, "time": cpu_time}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--most", type=int, help="documents of each part")
    arguments = parser.parse_args()
    judge = Judge.open(arguments.model, threads=1)
    for name in arguments.parts:
        print(name, json.dumps(parts[name](judge, arguments.data, arguments.most)), flush=True)


if __name__ == "__main__":
    main()
