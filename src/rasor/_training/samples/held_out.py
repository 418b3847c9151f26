"""The questions that a run learns from, and those that it is judged by."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rasor._data.columns import ColumnNames
from rasor._data.examples import Example, hold_out_articles
from rasor._data.labelled import Flaw, LabelledData, load
from rasor._data.sources import Source
from rasor._errors import RasorError, printable
from rasor._evaluation.metrics import require_labels
from rasor._progress import console
from rasor._training.settings import ValidationSettings

_EXCERPT_CHARACTERS = 2000
_MOST_COMPARED_CHARACTERS, _LEAST_COMPARED = 3_000_000, 50
_SMALLER_PARTS: dict[str, Callable[[Example], str]] = {
    "passages": lambda example: example.context,
    "questions": lambda example: example.question,
}


@dataclass(frozen=True)
class Split:
    data: LabelledData
    training: list[Example]
    held_out: list[Example]
    held_out_as: str  # completes "N questions ..."


def read_split(train: Source, dev: Source | None, columns: ColumnNames, settings: ValidationSettings) -> Split:
    data = _read_labelled(train, columns)
    examples = data.usable()
    if dev is not None:
        judged = _read_labelled(dev, columns)
        report_unused(judged)
        return Split(data, examples, judged.usable(), "of the dev data")
    training, held_out = hold_out_articles(examples, settings.held_out_questions)
    split = Split(data, training, held_out, f"of {len({example.article for example in held_out})} held-out documents")
    if len({example.article for example in examples}) == 1:
        split = replace(split, held_out_as="of held-out passages")
    # A comparison needs held-out questions even where the data is one or two large documents.
    for parts, key in _SMALLER_PARTS.items() if settings.compare else ():
        if len(split.held_out) < min(settings.held_out_questions, len(examples) / 5) / 2:
            split = Split(
                data, *_hold_out_by(key, examples, settings), f"held out as {parts} of the training documents"
            )
    return split


def _hold_out_by(
    key: Callable[[Example], str], examples: list[Example], settings: ValidationSettings
) -> tuple[list[Example], list[Example]]:
    regrouped = [replace(example, context=key(example), article=0, title="") for example in examples]
    ids = {example.id for example in hold_out_articles(regrouped, settings.held_out_questions)[1]}
    return [row for row in examples if row.id not in ids], [row for row in examples if row.id in ids]


def _read_labelled(source: Source, columns: ColumnNames) -> LabelledData:
    data = load(source, columns)
    require_labels(data.usable(), data.name)
    if not any(example.references for example in data.usable()):
        reasons = "; ".join(data.describe(*Flaw)) or "all its answers are empty"
        raise RasorError(f"{data.name} has no question with a usable answer: {reasons}")
    if data.repairs:
        repairs = "; ".join(f"{count} {how}" for how, count in data.repairs.most_common())
        console.print(printable(f"{data.name}: repaired {data.repairs.total()} answers: {repairs}"))
    return data


def report_unused(data: LabelledData, more: int = 0, more_reasons: Sequence[str] = ()) -> None:
    if reasons := "; ".join([*data.describe(*Flaw), *more_reasons]):
        console.print(printable(f"{data.name}: cannot use {len(data.unusable) + more} questions: {reasons}"))


def validation_sample(held_out: list[Example], questions: int) -> list[Example]:
    """At most this many questions, each on an excerpt around its answer; or, for 0, all as they are."""
    if not questions:
        return held_out
    chance = random.Random(0)
    return [_excerpt(example, chance) for example in chance.sample(held_out, min(questions, len(held_out)))]


def _excerpt(example: Example, chance: random.Random) -> Example:
    start, length = next(((span.start or 0, len(span.text)) for span in example.spans), (0, 0))
    size = max(_EXCERPT_CHARACTERS, length)
    left = max(0, min(start - chance.randint(0, size - length), len(example.context) - size))
    return replace(example, context=example.context[left : left + size])


def comparison_sample(held_out: list[Example]) -> list[Example]:
    """Questions on their whole texts, as many as a few minutes of reading allow."""
    shuffled = random.Random(0).sample(held_out, len(held_out))
    sizes = accumulate(len(example.context) for example in shuffled)
    return shuffled[: max(sum(size <= _MOST_COMPARED_CHARACTERS for size in sizes), _LEAST_COMPARED)]
