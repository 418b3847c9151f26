"""`rasor train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from rasor._cli.options import Columns
from rasor._errors import require_extra


def train(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A built-in recipe, such as finetune, or a TOML file.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for checkpoints, logs and the model.")],
    train: Annotated[
        Path | None,
        Option(
            metavar="DATA", help="Labelled questions, in any format that check reads; or the folder of a mix's files."
        ),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="DATA", help="Questions to validate on. Default: a few training documents.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="M", help="Start from a bundled model, a model folder or a Hugging Face OWNER/NAME.")
    ] = None,
    columns: Columns = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a recipe key, as in epochs=2 or batches.epochs=2."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint in DIR.")] = False,
) -> None:
    """Train a model, or tune one to your data with the recipe finetune."""
    from rasor._training.recipe import load_recipe, start_from

    settings = load_recipe(recipe, [*start_from(model), *(overrides or ())])
    require_extra("train", "torch", "onnx", "tensorboard")
    from rasor._training import run

    if comparison := run.train(settings, train, dev, out, resume, columns):
        echo("\n".join(comparison.lines()))
