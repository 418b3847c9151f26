"""Collects WikiTableQuestions' training tables and questions into the one file that a `tables` source reads.

python scripts/collect_tables.py WikiTableQuestions --out wiki-tables.jsonl

The folder is a clone of https://github.com/ppasupat/WikiTableQuestions.
"""

import argparse
import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ESCAPES = {"n": "\n", "p": "|", "\\": "\\"}


def unescaped(text: str) -> str:
    return re.sub(r"\\([np\\])", lambda match: ESCAPES[match[1]], text)


def tables(folder: Path) -> Iterator[dict[str, Any]]:
    questions: dict[str, list[dict[str, Any]]] = {}
    with (folder / "data" / "training.tsv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            answers = [unescaped(answer) for answer in row["targetValue"].split("|")]
            questions.setdefault(row["context"], []).append(
                {"question": unescaped(row["utterance"]), "answers": answers}
            )
    for name, asked in questions.items():
        with (folder / name).open(encoding="utf-8", newline="") as lines:
            yield {"rows": list(csv.reader(lines, escapechar="\\", doublequote=False)), "questions": asked}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a new file")
    arguments = parser.parse_args()
    try:
        lines = [json.dumps(table) + "\n" for table in tables(arguments.folder)]
        with arguments.out.open("x", encoding="utf-8") as out:
            out.writelines(lines)
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}")


if __name__ == "__main__":
    main()
