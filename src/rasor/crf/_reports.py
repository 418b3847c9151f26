"""What `rasor crf tag`, `evaluate` and `inspect` report, as plain data."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from rasor._chain.schemes import marks_entities
from rasor.crf import metrics
from rasor.crf._corpora.corpus import Sentence
from rasor.crf._estimator import CRF
from rasor.crf._features.sparse import Encoded
from rasor.crf._model import Model

Report = dict[str, Any]


def tagging(crf: CRF, sentence: Sentence, x: Sequence, nbest: int | None) -> Report:
    """Offsets refer to `text`: the text as given, or the words joined by spaces."""
    words = [row[0] for row in x]
    text, spans = sentence.text, sentence.spans
    if text is None:
        text, ends = " ".join(words), accumulate(len(word) + 1 for word in words)
        spans = [(end - 1 - len(word), end - 1) for word, end in zip(words, ends, strict=True)]
    label_set, lattice = crf._label_set(), crf._lattice(x)
    path = lattice.best_paths()
    entities = []
    for entity in label_set.entities(lattice, path) if marks_entities(label_set.labels) else ():
        start, end = spans[entity.start][0], spans[entity.end - 1][1]
        entities.append(
            {"text": text[start:end], "type": entity.type, "start": start, "end": end, "confidence": entity.confidence}
        )
    report = {
        "line": sentence.lines[0] if words else None,
        "text": text,
        "tokens": words,
        "labels": label_set.names(path),
        "confidences": np.minimum(lattice.marginals[np.arange(len(path)), path], 1).tolist(),
        "entities": entities,
    }
    if nbest:
        report["nbest"] = [{"labels": label_set.names(path), "probability": p} for path, p in lattice.nbest(nbest)]
    return report


def evaluation(truth: list[list[str]], predicted: list[list[str]]) -> Report:
    """In percent: over entities if the labels mark them, and over tokens if not."""
    pairs = [pair for labels in zip(truth, predicted, strict=True) for pair in zip(*labels, strict=True)]
    true, found, right = (
        Counter(a for a, _ in pairs),
        Counter(b for _, b in pairs),
        Counter(a for a, b in pairs if a == b),
    )
    by_entity = marks_entities(true | found)
    report = metrics.entity_report(truth, predicted) if by_entity else metrics._report(right, found, true)
    for scores in report, *report["types"].values():
        for name in "precision", "recall", "f1":
            scores[name] *= 100
    return {
        "unit": "entity" if by_entity else "token",
        "sentences": len(truth),
        "tokens": len(pairs),
        "token_accuracy": 100 * right.total() / len(pairs),
        "sentence_accuracy": 100 * metrics.sequence_accuracy_score(truth, predicted),
        **report,
    }


def strongest(crf: CRF, top: int, label: str | None) -> Report:
    """The weights that are largest in size, of all labels or of one."""

    def ranked(weights: dict[Any, float], fields: tuple[str, ...]) -> list[Report]:
        chosen = (item for item in weights.items() if label in (None, *item[0][fields[0] == "attribute" :]))
        largest = heapq.nlargest(top, chosen, key=lambda item: abs(item[1]))
        return [{**dict(zip(fields, key, strict=True)), "weight": weight} for key, weight in largest]

    states, edges, transitions = crf.state_features_, crf.edge_features_, crf.transition_features_
    return {
        "labels": crf.classes_,
        "scheme": crf.scheme_,
        "weights": len(states) + len(edges) + len(transitions),
        "features": ranked(states, ("attribute", "label")),
        "edge_features": ranked(edges, ("attribute", "previous", "label")),
        "transitions": ranked(transitions, ("previous", "label")),
    }


def explanation(crf: CRF, x: Sequence, top: int) -> Report:
    """For each token, what favours its label over the next most probable one, the neighbours' labels held fixed."""
    model, lattice = crf._fitted(), crf._lattice(x)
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
