"""F1 on the short contracts and bills of languages.toml, where the model is free to find no answer.

python benchmarks/languages.py [--model NAME] [--show]
"""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from rasor import Reader
from rasor._data.examples import Example, Reference
from rasor._evaluation.metrics import score_answer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--show", action="store_true", help="print each answer that is not right")
    arguments = parser.parse_args()
    reader, scores = Reader.load(arguments.model), defaultdict(list)
    for document in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["documents"]:
        for question, label in document["answers"].items():
            text = document["text"]
            given = next((answer.text for answer in reader.answer(question, text, allow_no_answer=True)), "")
            example = Example("", question, text, (Reference(label, text.index(label)),), 0)
            f1 = score_answer(given, example)[1] if label else float(not given)
            for group in ("all", document["language"], "with an answer" if label else "with none"):
                scores[group].append(f1)
            if arguments.show and f1 < 1:
                print(f"{document['language']}: {question} Expected {label!r}, got {given!r}")
    print(*(f"{group}: {100 * fmean(own):.1f} on {len(own)}" for group, own in sorted(scores.items())), sep="\n")


if __name__ == "__main__":
    main()
