"""The paper's tables and Figure 2, from the results that paper.py stores."""

import itertools
import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from paper_figure import draw_by_length

from rasor._evaluation.breakdowns import LENGTHS, by_predicted_length
from rasor._evaluation.systems import compare
from rasor._evaluation.uncertainty import bootstrap_interval

RASOR, ENDPOINTS = "span-softmax", "endpoints"
LIMITED = "endpoints-limited"
GUIDE = Path(__file__).resolve().parent / "paper-results" / "method.md"
# Each system's dev EM and F1 in Lee et al. 2016.
TABLES = {
    "Table 1: systems": {
        "logistic-regression": (39.8, 51.0),
        "match-lstm-sequence": (54.5, 67.7),
        "match-lstm-boundary": (60.5, 70.7),
        RASOR: (66.4, 74.9),
        "human": (81.4, 91.0),
    },
    "Table 2a: question representations": {"independent-only": (48.7, 56.6), "aligned-only": (63.1, 71.3)},
    "Table 2b: objectives": {
        "membership": (57.9, 69.7),
        "bio-crf": (63.9, 73.0),
        ENDPOINTS: (65.3, 75.1),
        LIMITED: ("", ""),
        "span-logistic": (65.2, 73.6),
    },
}
SYSTEMS = [row for rows in reversed(TABLES.values()) for row in rows if row != "human"]
RECIPES = [row for row in SYSTEMS if row != LIMITED]
WITH_SEEDS = RASOR, ENDPOINTS, "span-logistic"
PREFACE = """# The paper's tables

`benchmarks/paper.py` writes this page; [the method]({guide}) explains it.
Scores are on SQuAD 1.1 dev. Brackets hold 95% bootstrap intervals over questions, so they leave out the variation
between seeds. A system that was run with several seeds has the mean of its runs.
"""


class Result(NamedTuple):
    runs: np.ndarray  # [seeds, questions, columns]
    about: dict

    @property
    def scores(self):
        return self.runs.mean(axis=0)


def path_of(folder, row, seed=0):
    return folder / (f"{row}+seed={seed}.npz" if seed else f"{row}.npz")


def load(folder, row):
    paths = itertools.takewhile(Path.exists, (path_of(folder, row, seed) for seed in itertools.count()))
    stored = [dict(np.load(path)) for path in paths]
    return Result(np.array([each["scores"] for each in stored], float), json.loads(str(stored[0]["about"])))


def table(header, rows):
    return ["", *(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))]


def score_row(name, published, result):
    ours = ["not run", "", ""]
    if result:
        ours = [bootstrap_interval(100 * column).describe() for column in result.scores.T[:2]]
        ours.append(f"{result.about['epochs']:g}" if result.about else "")
    return [name if name == "human" else f"`{name}`", *map(str, published), *ours]


def difference_row(name, result, rasor):
    tests = compare(result.scores[:, :2], rasor.scores[:, :2]).values()
    return [f"`{name}`", *(f"{test.difference.describe('+.1f')}, {test.describe_p_value()}" for test in tests)]


def seeds_row(name, result):
    means = 100 * result.runs.mean(axis=1).T[:2]
    cells = [f"`{name}`"]
    for scores in means:
        cells += [", ".join(f"{score:.1f}" for score in scores), f"{scores.std(ddof=1):.2f}"]
    return cells


def long_answers_row(name, result):
    """The last group of Figure 2, where the systems differ most."""
    answers = np.concatenate(result.runs)
    last = by_predicted_length(answers[:, 2], answers[:, :2])[-1]
    if last.label != LENGTHS[-1]:
        return [f"`{name}`", "none", "", ""]
    return [f"`{name}`", f"{last.questions / len(answers):.1%}", f"{last.exact_match.mean:.1f}", f"{last.f1.mean:.1f}"]


def write(folder):
    results = {row: load(folder, row) for row in (*SYSTEMS, "human") if path_of(folder, row).exists()}
    lines = [PREFACE.format(guide=Path(os.path.relpath(GUIDE, folder)).as_posix()).rstrip()]
    for title, rows in TABLES.items():
        lines += ["", f"## {title}"]
        header = ["system", "paper's EM", "paper's F1", "our EM", "our F1", "epochs"]
        lines += table(header, [score_row(name, published, results.get(name)) for name, published in rows.items()])
        for name in rows.keys() & results.keys():
            if share := results[name].about.get("coverage"):
                lines += ["", f"The candidates of `{name}` hold an exact match for {share:.1%} of the questions."]
    others = [name for name in SYSTEMS if name in results and name != RASOR]
    if RASOR in results and others:
        lines += ["", f"## Differences from `{RASOR}`", "", "The test is a paired permutation test."]
        lines += table(["system", "EM", "F1"], [difference_row(name, results[name], results[RASOR]) for name in others])
    if repeated := [name for name, result in results.items() if len(result.runs) > 1]:
        header = ["system", "EM of each run", "standard deviation", "F1 of each run", "standard deviation"]
        lines += ["", "## Seeds", *table(header, [seeds_row(name, results[name]) for name in repeated])]
    if {RASOR, ENDPOINTS} <= results.keys():
        draw_by_length({name: results[name].runs for name in (RASOR, ENDPOINTS)}, folder / "figure-2.png")
        lines += ["", "## Figure 2", "", "![EM and F1 by the length of the predicted answer](figure-2.png)"]
        rows = [long_answers_row(name, results[name]) for name in (RASOR, ENDPOINTS, LIMITED) if name in results]
        lines += table(["system", "answers of over 8 words", "their EM", "their F1"], rows)
    searched = [
        [f"`{name}`", f"`{settings}`", f"{f1:.1f}"]
        for name in RECIPES
        if name in results
        for settings, f1 in results[name].about["held_out_f1"].items()
    ]
    if searched:
        lines += ["", "## The grid", "", "The tables above show each system's best settings."]
        lines += table(["system", "settings", "held-out F1"], searched)
    (folder / "README.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
