"""Scorers for scikit-learn's model selection, under sklearn-crfsuite's names."""

from sklearn.metrics import make_scorer

from rasor.crf import metrics

__all__ = ["entity_f1", "flat_accuracy", "sequence_accuracy"]

flat_accuracy = make_scorer(metrics.flat_accuracy_score)
sequence_accuracy = make_scorer(metrics.sequence_accuracy_score)
entity_f1 = make_scorer(metrics.entity_f1_score)
