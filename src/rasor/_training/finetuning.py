"""`rasor train finetune` as one call."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rasor._data.sources import Source
from rasor._errors import require_extra
from rasor._progress import console
from rasor._reading.reader import Reader
from rasor._training.recipe import as_overrides, load_recipe, start_from


def finetune(
    train: Source,
    out: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    dev: Source | None = None,
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
) -> Reader:
    """Tune the default model, or `model`, to labelled questions; write it to the folder `out`, and open it.

    `train` and `dev` are data files, lists of records, Datasets or DataFrames. `columns` names their fields, as in
    `{"question": "Frage"}`. `settings` changes recipe keys, as in `{"epochs": 2}` or, by group,
    `{"batches": {"epochs": 2}}`.
    """
    recipe = load_recipe("finetune", [*start_from(model), *as_overrides(settings or {})])
    require_extra("train", "torch", "onnx", "tensorboard")
    from rasor._training import run

    if comparison := run.train(recipe, train, dev, Path(out), resume, columns):
        console.print("\n".join(comparison.lines()))
    return Reader.load(Path(out))
