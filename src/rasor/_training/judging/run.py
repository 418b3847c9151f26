"""Training a judge from start to end. A run that was stopped goes on from its last checkpoint."""

import tomllib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random

import msgspec

from rasor._judging.folder import JudgeConfig
from rasor._judging.judge import Judge
from rasor._progress import console
from rasor._training.judging.base import cut_base, token_vectors
from rasor._training.judging.calibration import fit_categories, fit_verdicts
from rasor._training.judging.public import cuad_articles
from rasor._training.judging.ranking import fit_shortlist
from rasor._training.judging.saving import UNCALIBRATED, write_judge
from rasor._training.judging.sources import Sources
from rasor._training.judging.stages import Stage, lessons_of, train_stage

RECIPE = Path(__file__).with_name("recipe.toml")
_VOCABULARY_SAMPLE = 20_000  # characters of every second contract


class JudgeRecipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The first two give the number of cases from each source."""

    shortlist: dict[str, int]
    calibration: dict[str, int]
    stages: list[Stage]


def read_recipe(path: Path = RECIPE) -> JudgeRecipe:
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), JudgeRecipe)


def train_judge(recipe: JudgeRecipe, data: Path, out: Path, left_out: Sequence[str]) -> None:
    console.print("preparing the base model and the first stage")
    sample = [each["paragraphs"][0]["context"][:_VOCABULARY_SAMPLE] for each in cuad_articles(data)[::2]]
    model, tokenizer = cut_base(sample)
    sources = Sources(data, tokenizer, False, left_out)
    shortlist = fit_shortlist(list(sources.cases(recipe.shortlist, "shortlist")), tokenizer, *token_vectors(tokenizer))
    for stage in recipe.stages:
        console.print(f"stage {stage.name}")
        lessons = []
        for name, share in stage.sources.items():
            lessons += lessons_of(sources.cases({name: share.cases}, stage.name), share, shortlist, tokenizer)
        (folder := out / "training" / stage.name).mkdir(parents=True, exist_ok=True)
        train_stage(model, stage, lessons, folder)
    network = model.to_onnx()
    write_judge(out, network, tokenizer, shortlist, UNCALIBRATED, "")
    console.print("calibrating")
    config = calibrated(Judge.open(out), Sources(data, tokenizer, True), recipe.calibration)
    write_judge(out, network, tokenizer, shortlist, config, "")


def calibrated(judge: Judge, held_out: Sources, counts: dict[str, int]) -> JudgeConfig:
    """The count named "sortings" is of texts with a set of categories."""
    cases = list(held_out.cases({name: count for name, count in counts.items() if name != "sortings"}, "calibration"))
    readings = [judge.read([case.statement], case.text)[0] for case in cases]
    sortings = list(islice(held_out.generated.sortings(Random("calibration")), counts["sortings"]))
    choices = [judge.read_categories(each.question, each.categories, each.text) for each in sortings]
    return msgspec.structs.replace(
        judge.config,
        verdicts=fit_verdicts(readings, [case.verdict for case in cases]),
        categories=fit_categories(choices, [[*each.categories, None].index(each.right) for each in sortings]),
    )
