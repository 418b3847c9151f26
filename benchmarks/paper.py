"""Trains and scores the systems of the RaSoR paper, then writes its tables and Figure 2. Run it again to resume.

python benchmarks/paper.py --train train-v1.1.json.gz --dev dev-v1.1.json.gz
python benchmarks/paper.py    # only the tables, from the stored results
"""

import argparse
import itertools
import json
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import paper_tables

from rasor import RasorError
from rasor._cli.main import run
from rasor._data.examples import hold_out_articles
from rasor._data.squad import read_squad
from rasor._evaluation.breakdowns import predicted_lengths
from rasor._evaluation.metrics import _normal_words, human_scores, score_questions
from rasor._evaluation.predictions import predict_texts
from rasor._files import replacing
from rasor._progress import track
from rasor._reading.baselines.parse_features import Tree
from rasor._reading.folder import ModelFolder
from rasor._reading.scorer import open_scorer
from rasor._runtime.config import ParseInputs
from rasor._runtime.folder import CONFIG
from rasor._training.recipe import load_recipe


def combinations(grid):
    """`["a=1,2", "b=3"]` gives `["a=1", "b=3"]` and `["a=2", "b=3"]`."""
    axes = [
        [f"{key}={value}" for value in values.split(",")] for key, _, values in (axis.partition("=") for axis in grid)
    ]
    return [list(settings) for settings in itertools.product(*axes)]


def trained(row, settings, arguments):
    out = arguments.runs / "+".join([row, *settings]).replace("/", "_")
    if not (out / CONFIG).exists():
        flags = [part for setting in settings for part in ("--set", setting)]
        if status := run(["train", row, "--train", str(arguments.train), "--out", str(out), "--resume", *flags]):
            sys.exit(status)
    return ModelFolder.open(out)


def scored(folder, examples, **other_settings):
    """`[questions, 3]`: exact match, F1 and the predicted length."""
    scorer = replace(open_scorer(folder), config=msgspec.structs.replace(folder.config, **other_settings))
    predictions = predict_texts(scorer, examples, allow_no_answer=False)
    return np.column_stack([score_questions(examples, predictions), predicted_lengths(examples, predictions)])


def coverage(splitter, examples):
    """The share of questions for which some candidate is an exact match."""
    covered = []
    for context, group in itertools.groupby(track(examples, "coverage", len(examples)), lambda row: row.context):
        tokens = splitter.split(context)
        spans = Tree(tokens.values).candidates()
        found = [_normal_words(context[tokens.starts[start] : tokens.ends[end - 1]]) for start, end, _ in spans]
        covered += [any(_normal_words(answer.text) in found for answer in row.references) for row in group]
    return float(np.mean(covered))


def measure(row, arguments, dev):
    """The grid's best settings are chosen on held-out training articles. Only they are scored on dev."""
    grid, path = combinations(arguments.grid), paper_tables.path_of(arguments.out, row)
    if not path.exists():
        store_run(row, 0, *best_of(row, grid, arguments, dev), arguments.out, dev)
    about = paper_tables.load(arguments.out, row).about
    if about["grid"] != arguments.grid:
        sys.exit(f"{path} was made with another grid; choose another --out")
    best = grid[int(np.argmax(list(about["held_out_f1"].values()) or [0]))]
    for seed in range(1, arguments.seeds if row in paper_tables.WITH_SEEDS else 1):
        if not paper_tables.path_of(arguments.out, row, seed).exists():
            store_run(row, seed, trained(row, [*best, f"seed={seed}"], arguments), about, arguments.out, dev)
    paper_tables.write(arguments.out)


def best_of(row, grid, arguments, dev):
    """The best model, and what the tables say about it."""
    recipes = [load_recipe(row, settings) for settings in grid]  # a bad key is refused before any training
    folders, held_out_f1 = [trained(row, settings, arguments) for settings in grid], {}
    if len(grid) > 1:
        questions = min(recipe.validation.held_out_questions for recipe in recipes)
        held_out = hold_out_articles(read_squad(arguments.train), questions)[1]
        for settings, folder in zip(grid, folders, strict=True):
            held_out_f1[" ".join(settings)] = 100 * scored(folder, held_out)[:, 1].mean()
    best = int(np.argmax(list(held_out_f1.values()) or [0]))
    about = {"grid": arguments.grid, "held_out_f1": held_out_f1, "epochs": recipes[best].batches.epochs}
    if isinstance(folders[best].config.inputs, ParseInputs):
        about["coverage"] = coverage(folders[best].splitter(), dev)
    return folders[best], about


def store_run(row, seed, folder, about, out, dev):
    if row == paper_tables.ENDPOINTS:  # the same weights, so that only the limit differs
        limit = load_recipe(paper_tables.RASOR).text.max_answer_words
        store(paper_tables.path_of(out, paper_tables.LIMITED, seed), scored(folder, dev, max_answer_words=limit), about)
    store(paper_tables.path_of(out, row, seed), scored(folder, dev), about)


def store(path, scores, about):
    with replacing(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, scores=scores.astype(np.float32), about=json.dumps(about))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--train", type=Path)
    parser.add_argument("--dev", type=Path)
    parser.add_argument(
        "--rows", nargs="+", choices=paper_tables.RECIPES, default=paper_tables.RECIPES, metavar="RECIPE"
    )
    parser.add_argument("--grid", action="append", default=[], metavar="KEY=VALUE,VALUE", help="may be repeated")
    parser.add_argument("--seeds", type=int, default=1, help="runs of each system that the central claim compares")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="for checkpoints and models")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("paper-results"))
    arguments = parser.parse_args()
    if bool(arguments.train) != bool(arguments.dev):
        parser.error("give both --train and --dev, or neither")
    arguments.out.mkdir(parents=True, exist_ok=True)
    if arguments.train:
        dev = read_squad(arguments.dev)
        if len(human := human_scores(dev)):
            store(arguments.out / "human.npz", human, {})
        for row in arguments.rows:
            measure(row, arguments, dev)
    paper_tables.write(arguments.out)
    print(f"wrote {arguments.out / 'README.md'}")


if __name__ == "__main__":
    try:
        main()
    except RasorError as error:
        sys.exit(str(error))
