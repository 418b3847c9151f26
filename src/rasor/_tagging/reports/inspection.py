"""A model's largest weights, and the reasons for a sentence's labels."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasor._chain.lattice import Lattice
from rasor._tagging.reports import Report
from rasor.crf._features.sparse import Encoded
from rasor.crf._model import Model


def strongest(model: Model, top: int, label: str | None) -> Report:
    """The weights that are largest in size, of all labels or of one."""

    def ranked(weights: dict[Any, float], fields: tuple[str, ...]) -> list[Report]:
        first_label = 1 if fields[0] == "attribute" else 0
        chosen = (item for item in weights.items() if label in (None, *item[0][first_label:]))
        largest = heapq.nlargest(top, chosen, key=lambda item: abs(item[1]))
        return [{**dict(zip(fields, key, strict=True)), "weight": weight} for key, weight in largest]

    states, edges, transitions = model.state_features(), model.edge_features(), model.transition_features()
    return {
        "labels": model.labels,
        "scheme": model.scheme,
        "weights": len(states) + len(edges) + len(transitions),
        "features": ranked(states, ("attribute", "label")),
        "edge_features": ranked(edges, ("attribute", "previous", "label")),
        "transitions": ranked(transitions, ("previous", "label")),
    }


def explanation(model: Model, lattice: Lattice, x: Sequence, top: int) -> Report:
    """For each token, what favours its label over the next most probable one, the neighbours' labels held fixed."""
    data, path = model.encoder.encode([x]), lattice.best_paths().tolist()
    tokens = []
    for position, label in enumerate(path):
        marginals = lattice.marginals[position]
        rival = next((int(other) for other in np.argsort(-marginals, kind="stable") if other != label), label)
        margins = _evidence(model, data, path, position, label)
        margins.subtract(_evidence(model, data, path, position, rival))
        reasons = sorted((item for item in margins.items() if item[1]), key=lambda item: -abs(item[1]))
        tokens.append(
            {
                "token": x[position][0],
                "label": model.labels[label],
                "probability": float(marginals[label]),
                "rival": model.labels[rival],
                "rival_probability": float(marginals[rival]),
                "margin": sum(margins.values()),
                "reasons": [{"feature": name, "weight": weight} for name, weight in reasons[:top]],
            }
        )
    return {"tokens": tokens}


def _evidence(model: Model, data: Encoded, path: list[int], position: int, label: int) -> Any:
    """Every term of the sequence's score that depends on `position` having `label`."""
    weights, width = model.weights, len(model.labels)
    terms: Any = Counter()
    lookups = [(data.states, weights.states, model.encoder.states, position, label)]
    steps = []
    if position:
        steps.append((f"after {model.labels[path[position - 1]]}", position, path[position - 1], label))
    if position + 1 < len(path):
        steps.append((f"before {model.labels[path[position + 1]]}", position + 1, label, path[position + 1]))
    for name, token, previous, current in steps:
        terms[name] += float(weights.transitions[previous, current])
        lookups.append((data.edges, weights.edges, model.encoder.edges, token, previous * width + current))
    for observations, table, vocabulary, token, cell in lookups:
        entries = slice(*observations.starts[token : token + 2])
        attributes = observations.attributes[entries].tolist()
        for attribute, name, value in zip(
            attributes, vocabulary.names(attributes), observations.values[entries], strict=True
        ):
            slots = slice(*table.starts[attribute : attribute + 2])
            terms[name] += float(value * table.weights[slots][table.cells[slots] == cell].sum())
    return terms
