"""Labels as users give them: one label, a set of allowed labels, or None for any."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rasor._chain.compiled import Indices, Mask
from rasor._errors import RasorError

Label = Any  # a string; FeatureCRF also takes integers
Choice = Any  # a label, a set of labels, or None

MOST_LABELS = 2000
_GROUPS = (set, frozenset, list, tuple)


class Targets(NamedTuple):
    """Token `t` may take the labels in `masks[choices[t]]`. Row `l` is label `l` alone; the next row is any label."""

    choices: Indices
    masks: Mask


def as_list(items: Any, what: str) -> list:
    """Refuse what would iterate into something other than was meant."""
    if type(items) is list:
        return items
    if isinstance(items, str | bytes | Mapping | set | frozenset) or not isinstance(items, Iterable):
        raise RasorError(f"{what} must be a list, not {type(items).__name__} {items!r:.40}")
    return list(items)


def align(X: Sequence[Sequence], y: Any, name: str = "y", first: int = 0, partner: str = "X") -> list[list[Choice]]:
    """`y` as lists, with one item for each token of `X`."""
    y = label_lists(y, name, first)
    if len(X) != len(y):
        raise RasorError(
            f"{partner} has {len(X)} sequences and {name} has {len(y)}: sequence {min(len(X), len(y))} has no partner"
        )
    for number, (tokens, labels) in enumerate(zip(X, y, strict=True), first):
        if len(tokens) != len(labels):
            raise RasorError(
                f"sequence {number} has {len(tokens)} tokens and {len(labels)} labels in {name}: "
                f"token {min(len(tokens), len(labels))} has no partner; give one label a token"
            )
    return y


def label_lists(y: Any, name: str, first: int = 0) -> list[list[Choice]]:
    return [_decoded(as_list(labels, f"sequence {n} of {name}")) for n, labels in enumerate(as_list(y, name), first)]


def _decoded(labels: list[Choice]) -> list[Choice]:
    """CRFsuite takes labels as bytes too, and gives them back as text."""
    if not any(issubclass(kind, bytes) for kind in set(map(type, labels))):
        return labels
    return [label.decode(errors="surrogateescape") if isinstance(label, bytes) else label for label in labels]


def check_trainable(y: list[list[Choice]]) -> None:
    if all(choice is None for choices in y for choice in choices):
        raise RasorError("there is nothing to train on: give at least one labelled token")


def collect_labels(y: list[list[Choice]], known: Sequence[str] = ()) -> list[str]:
    """The known labels, then the new ones in the order in which they are first seen."""
    labels = dict.fromkeys(known)
    for number, choices in enumerate(y):
        if are_all_in(choices, labels):
            continue
        for position, choice in enumerate(choices):
            if choice is None:
                continue
            for label in sorted(choice, key=str) if isinstance(choice, _GROUPS) else (choice,):
                if not isinstance(label, str):
                    raise RasorError(
                        f"sequence {number}, token {position}: the label {label!r:.40} is not a string; "
                        "give a string, a set of strings, or None"
                    )
                labels[label] = None
    check_label_count(len(labels))
    return [str(label) for label in labels]


def are_all_in(choices: list[Choice], labels: Mapping[Label, Any]) -> bool:
    """Most sequences hold only known labels, and need no loop in Python."""
    try:
        return all(map(labels.__contains__, choices))
    except TypeError:  # a set or a list of labels
        return False


def check_label_count(count: int) -> None:
    if not count:
        raise RasorError("there are no labels: give at least one labelled token")
    if count > MOST_LABELS:
        raise RasorError(f"there are {count} labels and the limit is {MOST_LABELS}: check that words are not labels")


def encode_targets(y: list[list[Choice]], labels: Sequence[Label], first: int = 0) -> Targets:
    rows: dict[Choice, int] = {label: row for row, label in enumerate([*labels, None])}
    groups: list[list[int]] = []

    def group_row(choice: Choice, where: str) -> int:
        members = choice if isinstance(choice, _GROUPS) else [choice]
        for member in members:
            if member not in labels:
                known = ", ".join(map(repr, labels))
                raise RasorError(f"{where}: {member!r:.40} is not a label of this model; use one of {known:.200}")
        if not members:
            raise RasorError(f"{where}: the set of labels is empty; use None to allow any label")
        group = frozenset(members)
        if len(group) == 1:
            return rows[next(iter(group))]
        if group not in rows:
            rows[group] = len(rows)
            groups.append([rows[member] for member in group])
        return rows[group]

    choices: list[int] = []
    for number, sequence in enumerate(y, first):
        if are_all_in(sequence, rows):
            choices += map(rows.__getitem__, sequence)
            continue
        for position, choice in enumerate(sequence):
            try:
                choices.append(rows[choice])
            except (KeyError, TypeError):
                choices.append(group_row(choice, f"sequence {number}, token {position}"))
    masks = np.eye(len(rows), len(labels), dtype=bool)
    masks[len(labels)] = True
    for row, members in enumerate(groups, len(labels) + 1):
        masks[row, members] = True
    return Targets(np.array(choices, np.intp), masks)
