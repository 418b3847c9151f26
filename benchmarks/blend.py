"""Scores settings of the blend of `accurate` on the questions that the training of `fast` held out.

python benchmarks/blend.py FOLDER     # the folder that the recipe fast-settle trains on

The second model has seen SQuAD's training set, so that source flatters it. A good setting gains there and loses
little on the others.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from rasor._progress import track
from rasor._reading.candidates import Search
from rasor._reading.cascade import Reading, blended
from rasor._reading.decision import views_of
from rasor._reading.locate import BLEND, load_scorer
from rasor._training.calibration import NoAnswer, outcomes
from rasor._training.recipe import load_recipe
from rasor._training.samples.held_out import read_split
from rasor._training.trials import _likeliest, short_trials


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
    return found, found.scores(NoAnswer.of(rule, config.temperature))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    cascade = load_scorer("accurate")
    parts = read_split(parser.parse_args().data, None, None, load_recipe("fast-settle", [])).judged
    rows = read_twice(replace(cascade, blend=BLEND._replace(sure=1.0)), short_trials(cascade.first, parts))
    _, alone = judged(cascade.config, BLEND, [(trial, first, []) for trial, first, _ in rows])
    for weight, forgiven, sure in [(0, 0, 0), *product((0.2, 0.3, 0.4), (0, 5, 9, 12), (0.65, 0.75, 0.9))]:
        blend = BLEND._replace(first=1 - weight, second=weight, forgiven=forgiven)
        own = [
            (trial, first, second * bool(score < sure))
            for (trial, first, second), score in zip(rows, alone, strict=True)
        ]
        found, scores = judged(cascade.config, blend, own)
        f1 = np.where(scores < cascade.config.abstention.min_score, ~found.answerable, found.f1)
        sources = [f"{part.name} {100 * f1[found.source == number].mean():.1f}" for number, part in enumerate(parts)]
        brier = np.average((scores - found.right) ** 2, weights=found.weight)
        print(f"second {weight}, forgiven {forgiven}, sure {sure}: Brier {brier:.3f};", ", ".join(sources))


if __name__ == "__main__":
    main()
