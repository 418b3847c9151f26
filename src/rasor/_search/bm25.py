"""The BM25 retriever: passages that share rare words with the question."""

import numpy as np

from rasor._search.store import Store
from rasor._search.terms import terms_of

# Chosen on SQuAD's held-out training articles, by benchmarks/retrieval_settings.py.
WEIGHT = 0.5  # log-probability that a span loses for each point by which its passage trails the best


def bm25_scores(store: Store, question: str) -> np.ndarray:
    scores = np.zeros(store.passages, dtype=np.float32)
    for term in dict.fromkeys(terms_of(question)):
        numbers, weights = store.postings(term)
        scores[numbers] += weights
    return scores


def bm25(store: Store, question: str) -> np.ndarray:
    return WEIGHT * bm25_scores(store, question)
