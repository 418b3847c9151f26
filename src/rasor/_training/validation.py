"""A model's score during training, source by source."""

from collections.abc import Sequence
from statistics import fmean

import msgspec

from rasor._evaluation.metrics import score_predictions
from rasor._evaluation.predictions import predict_texts
from rasor._reading.scorer import ModelScorer
from rasor._training.checkpoint import Validation
from rasor._training.comparison import may_abstain
from rasor._training.mix.sources import Part
from rasor._training.samples.held_out import EXCERPT_CHARACTERS
from rasor._training.settings import Recipe
from rasor._training.team import Team


def validation(scorer: ModelScorer, parts: Sequence[Part], step: int, team: Team) -> Validation:
    """The mean over the sources, each by its weight, so that a large source cannot hide a fall on a small one."""

    def scores_of(part: Part) -> dict[str, float]:
        own = predict_texts(scorer, team.own(part.held_out), may_abstain(scorer, part.held_out))
        shares = map(msgspec.json.decode, team.gather(msgspec.json.encode(own)))
        return score_predictions(part.held_out, {name: text for share in shares for name, text in share.items()})

    scores, weights = {part.name: scores_of(part) for part in parts}, [part.weight for part in parts]
    exact_match, f1 = (fmean([each[name] for each in scores.values()], weights) for name in ("exact_match", "f1"))
    return Validation(step, exact_match, f1, {name: each["f1"] for name, each in scores.items() if len(parts) > 1})


def what_is_validated(recipe: Recipe) -> str:
    """Why these scores differ from those of the saved model on the same questions."""
    texts = (
        f"{EXCERPT_CHARACTERS:,} characters around each answer"
        if recipe.validation.validate_questions
        else "whole texts"
    )
    later = f"stored in {recipe.output.precision}" + (" and calibrated" if recipe.output.calibrate else "")
    return f"Validation only chooses the step to keep. It reads {texts}, before the model is {later}."
