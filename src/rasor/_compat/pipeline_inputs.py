"""The many shapes in which transformers 4's pipeline took questions and contexts."""

import sys
from collections.abc import Iterable, Mapping
from types import GeneratorType
from typing import Any

from rasor._errors import RasorError

Pair = tuple[str, str]


def is_stream(inputs: tuple[Any, ...]) -> bool:
    """A generator or a torch dataset, which transformers answered lazily."""
    datasets = sys.modules.get("torch.utils.data")  # whoever has one has imported it
    return len(inputs) == 1 and isinstance(inputs[0], (GeneratorType, getattr(datasets, "Dataset", GeneratorType)))


def is_columns(inputs: tuple[Any, ...]) -> bool:
    """One dict of lists, as `datasets` gives a batch. Its results are a list even if it has one row."""
    return len(inputs) == 1 and isinstance(inputs[0], Mapping) and _is_several(inputs[0].get("question"))


def pairs_of(inputs: tuple[Any, ...], question: Any, context: Any) -> list[Pair]:
    if len(inputs) == 2 and not _is_row(inputs[0]):
        (question, context), inputs = inputs, ()
    elif len(inputs) == 1 and isinstance(inputs[0], str) and question is None:
        question, inputs = inputs[0], ()
    elif is_columns(inputs):
        question, context, inputs = inputs[0]["question"], inputs[0]["context"], ()
    if inputs:
        return [pair_of(row) for row in (inputs[0] if _is_several(inputs[0]) else inputs)]
    questions = list(question) if _is_several(question) else [question]
    contexts = list(context) if _is_several(question) and _is_several(context) else [context] * len(questions)
    if len(contexts) != len(questions):
        raise RasorError(f"there are {len(questions)} questions and {len(contexts)} contexts; give equally many")
    return [_checked(*pair) for pair in zip(questions, contexts, strict=True)]


def pair_of(row: Any) -> Pair:
    if not _is_row(row):
        raise RasorError(f'give each input as a dict with "question" and "context", not as {type(row).__name__}')
    if isinstance(row, Mapping):
        return _checked(row["question"], row["context"])
    return _checked(row.question_text, row.context_text)


def _is_row(value: object) -> bool:
    """A dict, or transformers' `SquadExample`."""
    return isinstance(value, Mapping) or hasattr(value, "question_text")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _checked(question: object, context: object) -> Pair:
    for name, text in (("question", question), ("context", context)):
        if text is not None and not isinstance(text, str):
            raise RasorError(f"`{name}` cannot be a {type(text).__name__}; give a string")
        if not text:
            raise RasorError(f"`{name}` cannot be empty or None; give a string")
    return str(question), str(context)  # NumPy's strings become plain ones
