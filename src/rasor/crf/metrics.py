"""Token, sequence and entity scores. Each takes the true and the predicted labels as lists of sequences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

from rasor._chain.labels import align, label_lists
from rasor._chain.schemes import find_entities, split_label
from rasor._errors import RasorError, require_extra

__all__ = [
    "entity_f1_score",
    "entity_precision_score",
    "entity_recall_score",
    "entity_report",
    "flat_accuracy_score",
    "flat_classification_report",
    "flat_f1_score",
    "flat_fbeta_score",
    "flat_precision_score",
    "flat_recall_score",
    "sequence_accuracy_score",
]

_Labels = Iterable[Sequence[str]]


def flat_accuracy_score(y_true: _Labels, y_pred: _Labels) -> float:
    """The share of tokens with the right label."""
    truth, predicted = _flat(y_true, y_pred)
    return _ratio(sum(a == b for a, b in zip(truth, predicted, strict=True)), len(truth))


def sequence_accuracy_score(y_true: _Labels, y_pred: _Labels) -> float:
    """The share of sequences in which every label is right."""
    pairs = _paired(y_true, y_pred, same_lengths=False)
    return _ratio(sum(truth == predicted for truth, predicted in pairs), len(pairs))


def flat_precision_score(y_true: _Labels, y_pred: _Labels, **options: Any) -> Any:
    """scikit-learn's `precision_score` over all tokens."""
    return _sklearn_metrics().precision_score(*_flat(y_true, y_pred), **options)


def flat_recall_score(y_true: _Labels, y_pred: _Labels, **options: Any) -> Any:
    """scikit-learn's `recall_score` over all tokens."""
    return _sklearn_metrics().recall_score(*_flat(y_true, y_pred), **options)


def flat_f1_score(y_true: _Labels, y_pred: _Labels, **options: Any) -> Any:
    """scikit-learn's `f1_score` over all tokens."""
    return _sklearn_metrics().f1_score(*_flat(y_true, y_pred), **options)


def flat_fbeta_score(y_true: _Labels, y_pred: _Labels, beta: float, **options: Any) -> Any:
    """scikit-learn's `fbeta_score` over all tokens."""
    return _sklearn_metrics().fbeta_score(*_flat(y_true, y_pred), beta=beta, **options)


def flat_classification_report(
    y_true: _Labels, y_pred: _Labels, labels: Sequence[str] | None = None, **options: Any
) -> Any:
    """scikit-learn's `classification_report` over all tokens."""
    return _sklearn_metrics().classification_report(*_flat(y_true, y_pred), labels=labels, **options)


def _sklearn_metrics() -> Any:
    """Imported late: it is slow, and the entity scores work without it."""
    require_extra("crf", "sklearn")
    return import_module("sklearn.metrics")


def entity_report(y_true: _Labels, y_pred: _Labels) -> dict[str, Any]:
    """`precision`, `recall`, `f1` and `support` over all entities, and the same for each type under `types`.

    An entity is right if its type and both its ends are. A stray `I-` starts an entity, as in conlleval and seqeval.
    """
    true, found, right = Counter[str](), Counter[str](), Counter[str]()
    for number, pair in enumerate(_paired(y_true, y_pred)):
        for labels in pair:
            for position, label in enumerate(labels):
                if label is None or not split_label(label)[0]:
                    raise RasorError(
                        f"sequence {number}, token {position}: {label!r:.40} is not a label such as B-PER or O; "
                        "use the flat_ scores for labels that mark no entities"
                    )
        truth, predicted = (set(find_entities(labels)) for labels in pair)
        for counter, entities in (true, truth), (found, predicted), (right, truth & predicted):
            counter.update(name for name, _, _ in entities)
    return _report(right, found, true)


def entity_precision_score(y_true: _Labels, y_pred: _Labels) -> float:
    return entity_report(y_true, y_pred)["precision"]


def entity_recall_score(y_true: _Labels, y_pred: _Labels) -> float:
    return entity_report(y_true, y_pred)["recall"]


def entity_f1_score(y_true: _Labels, y_pred: _Labels) -> float:
    return entity_report(y_true, y_pred)["f1"]


def _report(right: Counter[str], found: Counter[str], true: Counter[str]) -> dict[str, Any]:
    types = {name: _scores(right[name], found[name], true[name]) for name in sorted(true | found)}
    return {**_scores(right.total(), found.total(), true.total()), "types": types}


def _scores(right: int, found: int, true: int) -> dict[str, float]:
    precision, recall, f1 = _ratio(right, found), _ratio(right, true), _ratio(2 * right, found + true)
    return {"precision": precision, "recall": recall, "f1": f1, "support": true}


def _ratio(part: int, whole: int) -> float:
    return float(part / whole) if whole else 0.0


def _paired(y_true: _Labels, y_pred: _Labels, same_lengths: bool = True) -> list[tuple[list[str], list[str]]]:
    truth, predicted = label_lists(y_true, "y_true"), label_lists(y_pred, "y_pred")
    if same_lengths or len(truth) != len(predicted):
        align(truth, predicted, "y_pred", partner="y_true")
    return list(zip(truth, predicted, strict=True))


def _flat(y_true: _Labels, y_pred: _Labels) -> tuple[list[str], list[str]]:
    pairs = _paired(y_true, y_pred)
    return [label for truth, _ in pairs for label in truth], [label for _, predicted in pairs for label in predicted]
