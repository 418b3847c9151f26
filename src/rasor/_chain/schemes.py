"""Labels that mark entities (IOB1, IOB2, BIOES, BILOU, BMES), and the transitions that each scheme allows."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from rasor._chain.labels import Choice, Label, are_all_in

Rule = Callable[[Label | None, Label | None], bool]

_ENTITY_LABEL = re.compile(r"([BIMESLU])-(.+)|([BIMOES])")
_SYNONYMS = {"M": "I", "L": "E", "U": "S"}


@lru_cache(maxsize=8192)
def split_label(label: Label | None) -> tuple[str, str]:
    """The role (B, I, O, E or S) and the entity type. The role is empty if the label is not of that form."""
    if label is None:
        return "O", ""
    match = _ENTITY_LABEL.fullmatch(label) if isinstance(label, str) else None
    if match is None:
        return "", ""
    role = match[1] or match[3]
    return _SYNONYMS.get(role, role), match[2] or ""


def marks_entities(labels: Iterable[Label]) -> bool:
    return all(split_label(label)[0] for label in labels)


def continues(previous: Label | None, label: Label | None) -> bool:
    """Whether two neighbouring labels belong to one entity."""
    (previous_role, previous_type), (role, entity_type) = split_label(previous), split_label(label)
    return previous_role in ("B", "I") and role in ("I", "E") and previous_type == entity_type


def find_entities(labels: Sequence[Label]) -> list[tuple[str, int, int]]:
    """(type, start, end) of each entity, read as conlleval does: a stray `I-` starts one."""
    entities: list[tuple[str, int, int]] = []
    for position, (previous, label) in enumerate(pairwise([None, *labels])):
        role, entity_type = split_label(label)
        if role != "O":
            start = entities.pop()[1] if continues(previous, label) else position
            entities.append((entity_type, start, position + 1))
    return entities


def _iob2(previous: Label | None, label: Label | None) -> bool:
    return split_label(label)[0] in ("B", "O") or continues(previous, label)


def _bioes(previous: Label | None, label: Label | None) -> bool:
    both_closed = split_label(previous)[0] in ("O", "E", "S") and split_label(label)[0] in ("O", "B", "S")
    return both_closed or continues(previous, label)


RULES: dict[str, Rule] = {"IOB2": _iob2, "BIOES": _bioes}


def scheme_of(labels: Iterable[Label]) -> str | None:
    """The scheme whose roles these labels use."""
    roles = {split_label(label)[0] for label in labels}
    if "" in roles:
        return None
    return "BIOES" if roles & {"E", "S"} else "IOB2"


def obeyed_scheme(y: list[list[Choice]], labels: Sequence[str]) -> str | None:
    """The scheme, unless some pair of neighbours breaks it however their open labels are filled in."""
    scheme = scheme_of(labels)
    if scheme is None:
        return None
    anything, border = frozenset(labels), frozenset([None])
    alone = {label: frozenset([label]) for label in labels}

    def options(choice: Choice) -> frozenset:
        return anything if choice is None else alone[choice] if isinstance(choice, str) else frozenset(choice)

    pairs: set[tuple[frozenset, frozenset]] = set()
    for choices in y:
        allowed = map(alone.__getitem__ if are_all_in(choices, alone) else options, choices)
        pairs.update(pairwise([border, *allowed, border]))
    obeyed = all(any(RULES[scheme](a, b) for a in before for b in after) for before, after in pairs)
    return scheme if obeyed else None
