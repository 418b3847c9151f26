"""Which passages to read for a question, each with a log-prior."""

import math
from collections.abc import Callable

import numpy as np

from rasor._reading.candidates import Evidence
from rasor._search import bm25
from rasor._search.store import Store
from rasor._search.terms import name_terms, terms_of

Retriever = Callable[[Store, str], np.ndarray]  # every passage's log-prior, up to a constant

RETRIEVERS: list[Retriever] = [bm25.bm25]  # their log-priors add up

MARGIN = 1.5  # a passage whose log-prior trails by more is not read; chosen with BM25's weight
MOST_PASSAGES = 32  # bounds the time of a question that many passages match equally well


def retrieve(store: Store, question: str, most: int = MOST_PASSAGES, margin: float = MARGIN) -> list[Evidence]:
    """The best passages, best first. Of equally good ones, even those without a term, the earlier come first."""
    priors = np.sum([retriever(store, question) for retriever in RETRIEVERS], axis=0)
    priors -= priors.max()
    least = np.partition(priors, -most)[-most] if most < len(priors) else -math.inf
    good = np.flatnonzero(priors >= max(least, -margin))
    best = good[np.argsort(-priors[good], kind="stable")[:most]]
    return [Evidence(*store.passage(number), float(priors[number])) for number in best.tolist()]


def weighed_by_name(everything: list[Evidence], question: str) -> list[Evidence]:
    """A model that reads every word still does not see the files' names, so those alone give the priors."""
    asked = set(terms_of(question))
    names = {each.origin.number: asked.intersection(name_terms(each.origin.source)) for each in everything}
    having = {term: sum(term in name for name in names.values()) for term in asked}
    rarities = {term: math.log(1 + (len(names) - count + 0.5) / (count + 0.5)) for term, count in having.items()}
    priors = {number: bm25.WEIGHT * math.fsum(rarities[term] for term in name) for number, name in names.items()}
    best = max(priors.values(), default=0.0)
    return [each._replace(log_prior=priors[each.origin.number] - best) for each in everything]
