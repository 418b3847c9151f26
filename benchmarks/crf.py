"""rasor.crf beside sklearn-crfsuite: the same feature dicts and settings, each run in a process of its own.

python benchmarks/crf.py TRAIN TEST

TRAIN and TEST are CoNLL column files, or folders with seq.in and seq.out. Needs the `dev` extra, and Linux or macOS.

Otherwise each has its defaults, so rasor trains on all cores and decodes under constraints, and CRFsuite does neither.
Memory is the process's peak, with the feature dicts. `fit` is timed once, after a small call that compiles. Tagging
uses one thread, and its time is the median of five passes. seqeval computes F1.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median

LIBRARIES = {"sklearn-crfsuite": "sklearn_crfsuite", "rasor": "rasor.crf"}
SETTINGS = {"algorithm": "lbfgs", "c1": 0.1, "c2": 0.1, "max_iterations": 100, "all_possible_transitions": True}


def read(path):
    """Sentences as lists of (word, ..., label). Not rasor's reader, whose imports would count as the peer's memory."""
    if path.is_dir():
        words, labels = ((path / name).read_text(encoding="utf-8").splitlines() for name in ("seq.in", "seq.out"))
        return [list(zip(w.split(), y.split(), strict=True)) for w, y in zip(words, labels, strict=True)]
    blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
    return [[tuple(line.split()) for line in block.split("\n")] for block in blocks]


def shape(word):
    return re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "9", re.sub("[a-z]", "x", re.sub("[A-Z]", "X", word))))


def features(sentence):
    """Word, bigram, suffix, shape and part-of-speech n-gram features in a window of five."""
    words = ["<s>", "<s>", *(row[0].lower() for row in sentence), "</s>", "</s>"]
    tags = ["<s>", "<s>", *(row[1] for row in sentence), "</s>", "</s>"] if len(sentence[0]) > 2 else None
    tokens = []
    for i, row in enumerate(sentence, start=2):
        token = {"bias": 1.0, "suffix2": words[i][-2:], "suffix3": words[i][-3:], "shape": shape(row[0])}
        token |= {sys.intern(f"w[{k}]"): words[i + k] for k in range(-2, 3)}
        token |= {sys.intern(f"ww[{k}]"): "|".join(words[i + k : i + k + 2]) for k in (-1, 0)}
        for size in (1, 2, 3) if tags else ():
            token |= {sys.intern(f"pos{size}[{k}]"): "|".join(tags[i + k : i + k + size]) for k in range(-2, 4 - size)}
        tokens.append(token)
    return tokens


def dataset(path):
    sentences = read(path)
    return [features(sentence) for sentence in sentences], [[row[-1] for row in sentence] for sentence in sentences]


def timed(call, *arguments):
    started = time.perf_counter()
    result = call(*arguments)
    return result, time.perf_counter() - started


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(library, train, test):
    CRF = import_module(LIBRARIES[library]).CRF
    (X, y), (X_test, y_test) = dataset(train), dataset(test)
    # A small first call, so that compiling or loading compiled code is timed apart: see crf_scaling.py.
    CRF(**SETTINGS).fit(X[:5], y[:5]).predict(X[:5])
    model, fit_seconds = timed(CRF(**SETTINGS).fit, X, y)
    passes = [timed(model.predict, X_test) for _ in range(5)]
    one_by_one = median(timed(lambda: [model.predict_single(x) for x in X_test])[1] for _ in range(5))
    peak = peak_megabytes()

    from seqeval.metrics import f1_score

    tokens = sum(map(len, X_test))
    return {
        "fit, s": fit_seconds,
        "predict, tokens/s": tokens / median(seconds for _, seconds in passes),
        "predict_single, tokens/s": tokens / one_by_one,
        "peak memory, MB": peak,
        "entity F1": 100 * f1_score(y_test, [list(labels) for labels in passes[0][0]]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--only", choices=LIBRARIES, help="measure one library in this process, and print JSON")
    options = parser.parse_args()
    if options.only:
        print(json.dumps(measure(options.only, options.train, options.test)))
        return
    command = [sys.executable, __file__, options.train, options.test, "--only"]
    peer, ours = (json.loads(subprocess.check_output([*command, library])) for library in LIBRARIES)
    print("| | sklearn-crfsuite | rasor | rasor / sklearn-crfsuite |\n| --- | --- | --- | --- |")
    for name in peer:
        print(f"| {name} | {peer[name]:,.2f} | {ours[name]:,.2f} | {ours[name] / peer[name]:.3f} |")


if __name__ == "__main__":
    main()
