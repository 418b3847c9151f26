"""A model's labels and constraints: from its scores to a lattice, and from a path to names and entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rasor._chain.compiled import Floats, Indices, Mask
from rasor._chain.constraints import Barriers, Constraints, allowed_pairs
from rasor._chain.labels import Label, align, encode_targets
from rasor._chain.lattice import Lattice
from rasor._chain.schemes import continues, find_entities, marks_entities, split_label
from rasor._chain.steps import PairTerms
from rasor._errors import RasorError


@dataclass(frozen=True)
class Entity:
    """Tokens `start:end`, and the probability that exactly these are one entity of this type."""

    type: str
    start: int
    end: int
    confidence: float


class Scores(NamedTuple):
    """What a model says of some sequences, before any constraint. All are finite; see `Lattice` for the layout."""

    emissions: Floats  # [tokens, labels]
    transitions: Floats  # [previous, label]
    bounds: Indices  # [sequences + 1]
    terms: PairTerms | None = None


class LabelSet:
    """What follows from a model's labels and constraints, worked out once."""

    def __init__(self, labels: Sequence[Label], constraints: Constraints, scheme: str | None = "auto") -> None:
        """`scheme` is the one that the training labels obeyed. Where none is given, "auto" stands for nothing."""
        self.labels, self.constraints = labels, constraints
        is_guessed = constraints is True or constraints == "auto"
        self.allowed = allowed_pairs(scheme if is_guessed else constraints, labels)
        # With no label that can stand alone, some lengths may have no valid path, and a guess must not refuse them.
        self.barriers = Barriers(self.allowed, is_guessed and not (self.allowed[-1] & self.allowed[:, -1])[:-1].any())

    @cached_property
    def joined(self) -> Mask:
        """[previous, label]: whether the two belong to one entity."""
        return np.array([[continues(previous, label) for label in self.labels] for previous in self.labels])

    @cached_property
    def members(self) -> dict[str, Mask]:
        """The labels of each entity type."""
        if not marks_entities(self.labels):
            raise RasorError("entities need labels such as B-PER, I-PER and O: use marginals for other labels")
        types = [None if label == "O" else split_label(label)[1] for label in self.labels]
        return {name: np.array([other == name for other in types]) for name in types if name is not None}

    def lattice(self, scores: Scores, pinned: Mask | None = None, first: int = 0) -> Lattice:
        """The paths that keep to the constraints and to `pinned`, [tokens, labels]. Uses up the emissions."""
        emissions = np.ascontiguousarray(scores.emissions, np.float64)
        self.barriers.bar_ends(emissions, scores.bounds)
        if pinned is not None:
            emissions[~pinned] = -np.inf
        return Lattice(emissions, self.barriers.on_transitions(scores.transitions), scores.bounds, scores.terms, first)

    def masks(self, X: Sequence[Sequence], y: Any, name: str, first: int = 0) -> Mask:
        """[tokens, labels]: the labels that `y` leaves open. Errors call it `name`."""
        targets = encode_targets(align(X, y, name, first), self.labels, first)
        return targets.masks[targets.choices]

    def names(self, path: Indices) -> list[Label]:
        return [self.labels[label] for label in path.tolist()]

    def entities(self, lattice: Lattice, path: Indices) -> list[Entity]:
        members = self.members
        return [
            Entity(name, start, end, lattice.span_probability(start, end, members[name], self.joined))
            for name, start, end in find_entities(self.names(path))
        ]
