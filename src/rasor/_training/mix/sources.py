"""Each source of a mix, as questions to learn from and questions to be judged by."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import get_args

from rasor._data.examples import Example, hold_out_articles
from rasor._data.labelled import LabelledData
from rasor._data.sources import Source
from rasor._errors import RasorError, require_extra
from rasor._training.mix.clauses import clause_places, clause_questions
from rasor._training.mix.lookups import lookups, read_tables
from rasor._training.mix.restyle import as_one_list, restyled_prose, restyled_question, with_its_topic
from rasor._training.settings import GeneratedKind, MixSource, Recipe

_GENERATED_QUESTIONS, _GENERATED_HELD_OUT = 2000, 200

Halves = tuple[list[Example], list[Example]]


@dataclass(frozen=True)
class Part:
    name: str
    training: list[Example]
    held_out: list[Example]
    weight: float = 1.0
    data: LabelledData | None = None  # what was read, for a report of its flaws
    takes_negatives: bool = True  # False: it comes with its own texts that lack the answer
    near_misses: bool = False  # its unanswerable questions were written to look answerable


def read_parts(recipe: Recipe, train: Source | None, read: Callable[[Source], LabelledData]) -> list[Part]:
    """`train` is the folder that the sources' files lie in, or the data of the source that names none."""
    names = [source.name or Path(source.data).name.partition(".")[0] or source.kind for source in recipe.mix.sources]
    if len(set(names)) < len(names):
        raise RasorError(f"two sources are called {max(names, key=names.count)}; give each a name of its own")
    places = [None if _is_generated(source) else _place(source, train) for source in recipe.mix.sources]
    if train is not None and not _is_folder(train) and not any(place is train for place in places):
        raise RasorError("no source uses the training data; add a source with no data key, such as { weight = 1 }")
    return [_part(*each, recipe, read) for each in zip(names, recipe.mix.sources, places, strict=True)]


def data_places(recipe: Recipe, train: Source | None, dev: Source | None) -> list[Source | None]:
    return [train, dev, *(_place(source, train) for source in recipe.mix.sources if source.data)]


def _is_generated(source: MixSource) -> bool:
    return source.kind in get_args(GeneratedKind)


def _is_folder(train: Source | None) -> bool:
    return isinstance(train, str | Path) and Path(train).is_dir()


def _place(source: MixSource, train: Source | None) -> Source:
    if not source.data:
        if train is None or _is_folder(train):
            raise RasorError(f"a source of the kind {source.kind} has no data; name its file with the key data")
        return train
    path = Path(str(train), source.data) if _is_folder(train) else Path(source.data)
    packed = path.with_name(f"{path.name}.gz")
    if not path.exists() and not packed.exists():
        raise RasorError(f"there is no file {path}, which a source names; give --train the folder that holds it")
    return path if path.exists() else packed


def _part(
    name: str, source: MixSource, place: Source | None, recipe: Recipe, read: Callable[[Source], LabelledData]
) -> Part:
    # What is held out does not depend on the seed, so every stage of a training is judged alike.
    chance, fixed = Random(f"{name} {recipe.batches.seed}"), Random(name)
    wanted = recipe.validation.held_out_questions if source.held_out is None else source.held_out
    data, whole = None, recipe.skimming.skimmer
    if place is None:
        training, held_out = _generated(source, recipe)
    elif source.kind == "tables":
        training, held_out = _tables(place, wanted, chance, fixed, whole)
    else:
        data = read(place)
        examples = [example for example in data.usable() if example.id.startswith(source.id_prefix)]
        training, held_out = hold_out_articles(list(map(as_one_list, examples)) if source.lists else examples, wanted)
        if source.kind == "cuad" and whole:
            training, held_out = list(clause_places(training, chance)), list(clause_places(held_out, fixed))
        elif source.kind == "cuad":
            training = list(clause_questions(training, chance, whole=False))
            held_out = list(clause_questions(held_out, fixed, whole=True))
    training = _chosen(training, source, chance)
    if not training:
        raise RasorError(f"the source {name} has no question to train on; check its data and its keys")
    if source.restyle:
        if source.kind == "questions" and not whole:
            training = [restyled_prose(with_its_topic(example, chance), chance) for example in training]
        training = [restyled_question(example, chance) for example in training]
        held_out = [restyled_question(example, fixed) for example in held_out]
    halves = _named(name, training), _named(name, held_out)
    return Part(name, *halves, source.weight, data, source.kind == "questions", source.near_misses)


def _named(name: str, examples: Iterable[Example]) -> list[Example]:
    return [replace(example, id=f"{name}/{example.id}") for example in examples]


def _generated(source: MixSource, recipe: Recipe) -> Halves:
    require_extra("train", "faker")
    from rasor._training.mix.generated.kinds import generate

    held_out = _GENERATED_HELD_OUT if source.held_out is None else source.held_out
    training = generate(source.kind, source.questions or _GENERATED_QUESTIONS, str(recipe.batches.seed), source.english)
    return training, generate(source.kind, held_out, "held-out", source.english)


def _tables(place: Source, wanted: int, chance: Random, fixed: Random, whole: bool) -> Halves:
    if not isinstance(place, str | Path):
        raise RasorError("a source of the kind tables is read from a file; name it with the key data")
    tables = sorted(read_tables(Path(place)), key=lambda table: zlib.crc32(str(table.rows).encode()))
    training: list[Example] = []
    held_out: list[Example] = []
    for number, table in enumerate(tables):
        is_held_out = len(held_out) < wanted and number < len(tables) // 5
        half, own_chance = (held_out, fixed) if is_held_out else (training, chance)
        half.extend(lookups(table, number, own_chance, whole))
    return training, held_out


def _chosen(examples: Sequence[Example], source: MixSource, chance: Random) -> list[Example]:
    """At most `questions` of them, and as many as the data allows with this share `unanswerable`."""
    most, share = min(source.questions or len(examples), len(examples)), source.unanswerable
    if share is None:
        return chance.sample(examples, most)
    absent, present = ([row for row in examples if bool(row.references) == has] for has in (False, True))
    most = int(min(most, len(present) / (1 - share), len(absent) / share if share else most))
    return chance.sample(absent, int(most * share)) + chance.sample(present, int(most * (1 - share)))
