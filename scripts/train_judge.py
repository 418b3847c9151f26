"""Train the model that answers yes-or-no questions and picks categories.

    python scripts/train_judge.py DATA OUT --leave-out test-contracts

docs/training.md says what DATA must hold.
"""

import argparse
from pathlib import Path

from rasor import read_document
from rasor._training.judging.run import RECIPE, read_recipe, train_judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--recipe", type=Path, default=RECIPE)
    parser.add_argument("--leave-out", type=Path, help="a folder of agreements that must not be trained on")
    arguments = parser.parse_args()
    left_out = [read_document(path).text for path in arguments.leave_out.iterdir()] if arguments.leave_out else []
    train_judge(read_recipe(arguments.recipe), arguments.data, arguments.out, left_out)


if __name__ == "__main__":
    main()
