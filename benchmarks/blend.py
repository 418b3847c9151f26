"""Fits the blend of `accurate` on the questions that the training of `fast` held out.

python benchmarks/blend.py FOLDER     # the folder that the recipe fast-mix trains on

The second model has seen SQuAD's training set, so those questions flatter it. For that reason the two models' weights
keep a fixed ratio, and only their scale and the bias are fitted.
"""

import argparse
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize

from rasor._progress import track
from rasor._reading.candidates import Search
from rasor._reading.cascade import Reading, blended
from rasor._reading.decision import views_of
from rasor._reading.locate import BLEND, load_scorer
from rasor._training.calibration import best_min_score, outcomes
from rasor._training.recipe import load_recipe
from rasor._training.samples.held_out import read_split
from rasor._training.trials import _likeliest, short_trials

FIRST_SHARE = 0.4


def read_twice(cascade, trials):
    """The trials that the second model reads, each with both models' candidates."""
    search = Search(1, cascade.config.max_answer_words)
    asked = ((trial.example.question, views_of(trial.texts)) for trial in track(trials, "reading", len(trials)))
    readings = [each for each in cascade.first_readings(asked, search) if isinstance(each, Reading)]
    seconds = track(cascade.second_readings(readings, search), "reading again", len(readings))
    return [
        (trial, list(map(_likeliest, reading.windows)), list(map(_likeliest, second)))
        for trial, reading, second in zip(trials, readings, seconds, strict=True)
    ]


def judged(config, blend, rows):
    """The outcomes, and their scores."""
    trials = [trial._replace(windows=blended(blend, first, second)) for trial, first, second in rows]
    found, rule = outcomes(msgspec.structs.replace(config, abstention=None), trials), config.abstention
    return found, found.scores(rule.threshold / config.temperature, rule.per_log_window / config.temperature)


def blend_of(scale, bias):
    return BLEND._replace(
        first=round(scale * FIRST_SHARE, 3), second=round(scale * (1 - FIRST_SHARE), 3), bias=round(bias, 2)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    cascade = load_scorer("accurate")
    parts = read_split(parser.parse_args().data, None, None, load_recipe("fast-mix", [])).judged
    rows = read_twice(cascade, short_trials(cascade.first, parts))
    reread = [row for row in rows if row[2]]

    def brier(settings):
        found, scores = judged(cascade.config, blend_of(*settings), reread)
        return np.average((scores - found.right) ** 2, weights=found.weight)

    start = {"initial_simplex": [[1, 0], [0.7, 0], [1, 1]], "xatol": 0.01}
    best = blend_of(*minimize(brier, [1, 0], method="Nelder-Mead", options=start).x.tolist())
    print(f"{best}; it reads {len(reread)} of {len(rows)} again")
    for name, own in (("fast", [(trial, first, []) for trial, first, _ in rows]), ("accurate", rows)):
        found, scores = judged(cascade.config, best, own)
        f1 = np.where(scores < cascade.config.abstention.min_score, ~found.answerable, found.f1)
        sources = [f"{part.name} {100 * f1[found.source == number].mean():.1f}" for number, part in enumerate(parts)]
        print(f"{name}: {', '.join(sources)}; its best min_score would be {best_min_score(found, scores)}")


if __name__ == "__main__":
    main()
