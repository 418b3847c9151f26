"""The online algorithms beside CRFsuite's, on the same feature dicts and with the same number of passes.

python benchmarks/crf_online.py TRAIN TEST
"""

import argparse
from pathlib import Path

import sklearn_crfsuite
from crf import dataset, timed
from machine import describe_cpu

from rasor.crf import CRF, metrics


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--passes", type=int, default=10)
    arguments = parser.parse_args()
    (X, y), (X_test, y_test) = dataset(arguments.train), dataset(arguments.test)
    print(
        describe_cpu(), "| algorithm | CRFsuite's F1 | seconds | rasor's F1 | seconds |", "| --- " * 5 + "|", sep="\n"
    )
    for algorithm in "l2sgd", "ap", "pa", "arow":
        settings, cells = {"algorithm": algorithm, "max_iterations": arguments.passes}, []
        for model in sklearn_crfsuite.CRF(**settings), CRF(**settings, constraints=None):
            model.fit(X[:5], y[:5])  # so that compiling is not timed
            _, seconds = timed(model.fit, X, y)
            cells.append(f"{100 * metrics.entity_f1_score(y_test, model.predict(X_test)):.2f} | {seconds:.1f} |")
        print(f"| `{algorithm}` |", *cells, flush=True)


if __name__ == "__main__":
    main()
