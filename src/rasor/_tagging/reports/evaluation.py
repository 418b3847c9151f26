"""A model's scores on labelled sentences."""

from collections import Counter

from rasor._chain.schemes import marks_entities
from rasor.crf import metrics
from rasor.crf._reports import Report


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
