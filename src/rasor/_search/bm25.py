"""The BM25 retriever: passages that share rare words with the question."""

import math
from collections.abc import Iterable

import numpy as np

from rasor._search.asked import forms_of, words_asked
from rasor._search.compounds import compounds_with, parts_of
from rasor._search.store import Store

# Chosen on SQuAD's held-out training articles, by benchmarks/retrieval_settings.py.
WEIGHT = 0.5  # log-probability that a span loses for each point by which its passage trails the best
_PART = 0.5  # of a match, for one between a compound and its part


def bm25_scores(store: Store, question: str) -> np.ndarray:
    scores = np.zeros(store.passages, dtype=np.float32)
    for word in words_asked(question, store):
        forms = forms_of(word, store.languages)
        matches = weights_of(store, forms)
        if compounds := compounds_with(store, word):
            matches = np.maximum(matches, _PART * weights_of(store, [*forms, *compounds]))
        if parts := parts_of(store, word):
            matches = np.maximum(matches, _PART * np.sum([weights_of(store, [part]) for part in parts], axis=0))
        scores += matches
    return scores


def bm25(store: Store, question: str) -> np.ndarray:
    return WEIGHT * bm25_scores(store, question)


def weights_of(store: Store, terms: Iterable[str]) -> np.ndarray:
    """For each passage, with these terms taken as one word: a name is no rarer for standing in a rare language."""
    weights = np.zeros(store.passages, dtype=np.float32)
    held = [postings for postings in map(store.postings, terms) if len(postings[0])]
    if len(held) == 1:
        weights[held[0][0]] = held[0][1]
    elif held:
        for numbers, own in held:
            weights[numbers] = np.maximum(weights[numbers], own / rarity(len(numbers), store.passages))
        weights *= rarity(int(np.count_nonzero(weights)), store.passages)
    return weights


def rarity(having: int, among: int) -> float:
    """BM25's inverse document frequency, as the stored weights have it."""
    return math.log(1 + (among - having + 0.5) / (having + 0.5))
