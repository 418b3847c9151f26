"""The questions that a run learns from, and those that it is judged by."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import msgspec

from rasor._data.columns import ColumnNames
from rasor._data.examples import Example, hold_out_articles
from rasor._data.labelled import Flaw, LabelledData, load
from rasor._data.sources import Source
from rasor._errors import RasorError, printable
from rasor._evaluation.metrics import require_labels
from rasor._progress import console
from rasor._training.mix.sources import Part, read_parts
from rasor._training.settings import Recipe, ValidationSettings

EXCERPT_CHARACTERS = 2000
_LEAST_VALIDATED = 40  # questions of a source
_MOST_COMPARED_CHARACTERS, _LEAST_COMPARED = 3_000_000, 50
_SMALLER_PARTS: dict[str, Callable[[Example], str]] = {
    "passages": lambda example: example.context,
    "questions": lambda example: example.question,
}


@dataclass(frozen=True)
class Split:
    parts: list[Part]  # one for each source
    judged: list[Part]  # the same, or the dev data
    held_out_as: str  # completes "N questions ..."

    @property
    def training(self) -> list[Example]:
        return [example for part in self.parts for example in part.training]

    @property
    def held_out(self) -> list[Example]:
        return [example for part in self.judged for example in part.held_out]


def read_split(train: Source | None, dev: Source | None, columns: ColumnNames, recipe: Recipe) -> Split:
    if dev is not None:
        no_more = [msgspec.structs.replace(source, held_out=0) for source in recipe.mix.sources]
        recipe = recipe.changed({"held_out_questions": 0, "compare": False, "sources": tuple(no_more)})
    if recipe.mix.sources:
        parts = read_parts(recipe, train, lambda source: _read_labelled(source, columns))
        split = Split(parts, [part for part in parts if part.held_out], "held out from the sources")
    elif train is None:
        raise RasorError("this recipe names no sources; give labelled questions with --train")
    else:
        split = _one_source(_read_labelled(train, columns), recipe.validation)
    if dev is None:
        return split
    judged = _read_labelled(dev, columns)
    report_unused(judged.name, judged)
    return Split(split.parts, [Part(judged.name, [], judged.usable())], "of the dev data")


def _one_source(data: LabelledData, settings: ValidationSettings) -> Split:
    examples = data.usable()
    training, held_out = hold_out_articles(examples, settings.held_out_questions)
    held_out_as = f"of {len({example.article for example in held_out})} held-out documents"
    if len({example.article for example in examples}) == 1:
        held_out_as = "of held-out passages"
    # A comparison needs held-out questions even where the data is one or two large documents.
    for pieces, key in _SMALLER_PARTS.items() if settings.compare else ():
        if len(held_out) < min(settings.held_out_questions, len(examples) / 5) / 2:
            training, held_out = _hold_out_by(key, examples, settings)
            held_out_as = f"held out as {pieces} of the training documents"
    part = Part(data.name, training, held_out, data=data)
    return Split([part], [part] if held_out else [], held_out_as)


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


def report_unused(name: str, data: LabelledData | None, more: int = 0, more_reasons: Sequence[str] = ()) -> None:
    flaws, flawed = (data.describe(*Flaw), len(data.unusable)) if data else ([], 0)
    if reasons := "; ".join([*flaws, *more_reasons]):
        console.print(printable(f"{name}: cannot use {flawed + more} questions: {reasons}"))


def validation_samples(parts: Sequence[Part], questions: int) -> list[Part]:
    """About this many questions, shared out by weight, each on an excerpt around its answer; or, for 0, all whole."""
    if not questions:
        return list(parts)
    chance, total = random.Random(0), sum(part.weight for part in parts)

    def some(part: Part) -> list[Example]:
        share = max(round(questions * part.weight / total), min(questions, _LEAST_VALIDATED))
        return [_excerpt(example, chance) for example in chance.sample(part.held_out, min(share, len(part.held_out)))]

    return [replace(part, held_out=some(part)) for part in parts]


def _excerpt(example: Example, chance: random.Random) -> Example:
    start, length = next(((span.start or 0, len(span.text)) for span in example.spans), (0, 0))
    size = max(EXCERPT_CHARACTERS, length)
    left = max(0, min(start - chance.randint(0, size - length), len(example.context) - size))
    return replace(example, context=example.context[left : left + size])


def comparison_sample(held_out: list[Example]) -> list[Example]:
    """Questions on their whole texts, as many as a few minutes of reading allow."""
    shuffled = random.Random(0).sample(held_out, len(held_out))
    sizes = accumulate(len(example.context) for example in shuffled)
    return shuffled[: max(sum(size <= _MOST_COMPARED_CHARACTERS for size in sizes), _LEAST_COMPARED)]
