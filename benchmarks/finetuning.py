"""What fine-tuning with the defaults gains on held-out documents, and how long it takes.

python benchmarks/finetuning.py policyqa-dev.json [--test policyqa-test.json]
"""

import argparse
import tempfile
import time
from pathlib import Path

from machine import describe_cpu, peak_megabytes

from rasor._data.labelled import read_examples
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._training import run
from rasor._training.comparison import scores_of
from rasor._training.recipe import load_recipe


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", type=Path, help="other documents, which take no part in any choice")
    parser.add_argument("--out", type=Path, help="keep the model here")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as epochs=0.01")
    arguments = parser.parse_args()

    recipe = load_recipe("finetune", arguments.set)
    with tempfile.TemporaryDirectory() as scratch:
        out, started = arguments.out or Path(scratch), time.monotonic()
        comparison = run.train(recipe, arguments.data, None, out)
        print(describe_cpu(), *comparison.lines(), sep="\n")
        gain, minutes = comparison.after["f1"] - comparison.before["f1"], (time.monotonic() - started) / 60
        print(f"gain {gain:+.1f} F1 in {minutes:.1f} min ({time.process_time() / 60:.1f} min of CPU time)")
        print(f"peak memory {peak_megabytes():.0f} MB")
        if arguments.test:
            examples = read_examples(arguments.test)
            for name, model in (("before", recipe.model.start_from), ("after", out)):
                scores = scores_of(open_scorer(find_model(model)), examples)
                print(f"{arguments.test.name}, {name}: EM {scores['exact_match']:.1f}  F1 {scores['f1']:.1f}")


if __name__ == "__main__":
    main()
