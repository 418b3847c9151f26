"""The model card that a training run writes."""

from collections.abc import Mapping, Sequence

from rasor._training.checkpoint import Validation
from rasor._training.comparison import Comparison
from rasor._training.recipe import as_toml
from rasor._training.settings import Recipe
from rasor._training.validation import what_is_validated

SKIMMER_HEADING = "## The skimmer"


def model_card(
    recipe: Recipe, data: str, questions: int, validations: Sequence[Validation], comparison: Comparison | None
) -> str:
    length = f"{'at most ' if recipe.validation.patience else ''}{recipe.batches.epochs:g} epochs"
    lines = [
        "# An extractive question-answering model",
        "",
        f"Trained with rasor for {length} of {questions} questions from `{data}`.",
        "Use it with `rasor ask --model FOLDER`.",
        "",
        "## Recipe",
        "",
        "Other keys have their default values.",
        "",
        "```toml",
        as_toml(recipe),
        "```",
    ]
    if comparison:
        lines += ["", "## Before and after", "", "```", *comparison.lines(), "```"]
    if validations:
        lines += ["", "## Validation", "", f"{what_is_validated(recipe)} The best F1 wins.", ""]
        rows = [["step", "EM", "F1", *validations[0].by_source]]
        rows += [
            [str(row.step), *(f"{score:.2f}" for score in (row.exact_match, row.f1, *row.by_source.values()))]
            for row in validations
        ]
        lines += [f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    return "\n".join(lines) + "\n"


def skimmer_section(recipe: Recipe, results: Mapping[str, tuple[int, float, float]]) -> str:
    """`results` has the number of each source's held-out questions, and the shares of answers kept and windows read."""
    lines = [SKIMMER_HEADING, "", "It was trained afterwards, by this recipe.", "", "```toml", as_toml(recipe), "```"]
    if results:
        lines += ["", "| long held-out texts | questions | answers kept | windows read |", "| --- " * 4 + "|"]
        lines += [f"| {name} | {count} | {kept:.1%} | {read:.1%} |" for name, (count, kept, read) in results.items()]
    return "\n".join(lines) + "\n"
