"""A model's scores on labelled sentences."""

from collections import Counter

from rasor._chain.schemes import find_entities, marks_entities
from rasor._errors import RasorError
from rasor._progress import track
from rasor._tagging.labeller import Labeller
from rasor._tagging.reports import Report
from rasor._tagging.reports.confusions import Judged, confusions
from rasor._tagging.reports.tagging import predictions
from rasor.crf import metrics
from rasor.crf._corpora.corpus import Corpus, Mark, Sentence
from rasor.crf._corpora.examples import inputs_of, labels_of


def evaluation(labeller: Labeller, corpus: Corpus, mend: bool) -> Report:
    """In percent: over entities if the labels mark them, and over tokens if not."""
    X, truth = inputs_of(corpus, labeller._columns), labels_of(corpus, labeller._columns, mend)
    true_labels = {label for labels in truth for label in labels}
    if not true_labels & set(labeller.labels):
        raise RasorError(f"{corpus.source} has none of the model's labels: name data that is labelled the same way")
    predicted = list(track(predictions(labeller, corpus, X), "tagging", len(X)))
    by_entity = marks_entities(true_labels | {label for labels in predicted for label in labels})
    judged = [_judged(*each, by_entity) for each in zip(corpus.sentences, X, truth, predicted, strict=True)]
    report = metrics._report(
        Counter(mark.type for each in judged for mark in set(each.truth) & set(each.found)),
        Counter(mark.type for each in judged for mark in each.found),
        Counter(mark.type for each in judged for mark in each.truth),
    )
    for scores in report, *report["types"].values():
        for name in "precision", "recall", "f1":
            scores[name] *= 100
    return {
        "unit": "entity" if by_entity else "token",
        "sentences": len(truth),
        "tokens": sum(map(len, truth)),
        "token_accuracy": 100 * metrics.flat_accuracy_score(truth, predicted),
        "sentence_accuracy": 100 * sum(each.truth == each.found for each in judged) / len(judged),
        **report,
        "confusions": confusions(judged),
    }


def _judged(sentence: Sentence, x: list, truth: list[str], predicted: list[str], by_entity: bool) -> Judged:
    """Entities that the user gave by their offsets count as given, even where no tokens could express them."""
    text, spans = (Sentence(x, sentence.lines) if sentence.text is None else sentence).as_text()

    def marks(labels: list[str]) -> list[Mark]:
        found = find_entities(labels) if by_entity else [(label, at, at + 1) for at, label in enumerate(labels)]
        return [Mark(spans[first][0], spans[stop - 1][1], name) for name, first, stop in found]

    given = sentence.marks if by_entity and sentence.marks is not None else marks(truth)
    return Judged(sentence.lines[0] if sentence.lines else 0, text, given, marks(predicted))
