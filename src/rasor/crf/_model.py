"""What a `CRF` learns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rasor.crf._features.attributes import Vocabulary
from rasor.crf._features.encoder import Encoder
from rasor.crf._features.sparse import Table, Weights


@dataclass(frozen=True)
class Model:
    labels: list[str]
    scheme: str | None  # the one that the training labels obeyed
    encoder: Encoder
    weights: Weights

    def pruned(self) -> "Model":
        """Without the weights that are 0."""
        tables, vocabularies = [], []
        for table, vocabulary in (self.weights.states, self.encoder.states), (self.weights.edges, self.encoder.edges):
            active = table.weights != 0
            kept, owners = np.unique(table.owners()[active], return_inverse=True)
            tables.append(Table.build(owners, table.cells[active], table.weights[active], len(kept)))
            vocabularies.append(vocabulary.only(kept))
        encoder = Encoder(self.encoder.features, self.encoder.columns, *vocabularies)
        return Model(self.labels, self.scheme, encoder, Weights(tables[0], tables[1], self.weights.transitions.copy()))

    def state_features(self) -> dict[tuple[str, str], float]:
        slots = _slots(self.weights.states, self.encoder.states)
        return {(name, self.labels[cell]): weight for name, cell, weight in slots}

    def edge_features(self) -> dict[tuple[str, str, str], float]:
        labels, slots = self.labels, _slots(self.weights.edges, self.encoder.edges)
        return {(name, labels[cell // len(labels)], labels[cell % len(labels)]): weight for name, cell, weight in slots}

    def transition_features(self) -> dict[tuple[str, str], float]:
        transitions = self.weights.transitions
        return {(self.labels[a], self.labels[b]): float(transitions[a, b]) for a, b in np.argwhere(transitions)}


def _slots(table: Table, vocabulary: Vocabulary) -> Iterator[tuple[str, int, float]]:
    names = vocabulary.names()
    owners = (names[owner] for owner in table.owners().tolist())
    return zip(owners, table.cells.tolist(), table.weights.tolist(), strict=True)
