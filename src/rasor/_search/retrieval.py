"""Which passages to read for a question, each with a log-prior."""

import math
from collections.abc import Callable

import numpy as np

from rasor._reading.candidates import Evidence
from rasor._search import bm25
from rasor._search.naming import named_documents
from rasor._search.paths import name_terms, short_names
from rasor._search.store import Store
from rasor._search.terms import terms_of

MARGIN = 1.5  # a passage whose log-prior trails by more is not read; chosen with BM25's weight
MOST_PASSAGES = 32  # bounds the time of a question that many passages match equally well


def log_priors(store: Store, question: str, allowed: np.ndarray | None = None) -> np.ndarray:
    """The retrievers' log-priors add up. The best is 0, and that of a passage that is not `allowed` is -inf."""
    priors = bm25.bm25(store, question) + named_documents(store, question)
    if store.embedder:
        from rasor._search.semantic import semantic  # slow to import

        priors = priors + semantic(store, question)
    if allowed is not None:
        priors[~allowed] = -math.inf
    return priors - priors.max()


def best_passages(priors: np.ndarray, most: int, margin: float = math.inf) -> list[int]:
    """Best first. Of equally good ones, even those without a term, the earlier come first."""
    good = np.flatnonzero(np.isfinite(priors) & (priors >= -margin))
    if most < len(good):
        good = good[priors[good] >= np.partition(priors[good], -most)[-most]]
    return good[np.argsort(-priors[good], kind="stable")[:most]].tolist()


def retrieve(
    store: Store, question: str, most: int = MOST_PASSAGES, margin: float = MARGIN, allowed: np.ndarray | None = None
) -> list[Evidence]:
    priors = log_priors(store, question, allowed)
    return [Evidence(*store.passage(number), float(priors[number])) for number in best_passages(priors, most, margin)]


def weighed_by_name(everything: list[Evidence], question: str, store: Callable[[], Store]) -> list[Evidence]:
    """A model that reads every word still does not see the files' names, so those alone give the priors."""
    asked, sources = set(terms_of(question)), {each.origin.number: each.origin.source for each in everything}
    shortened = zip(sources, short_names(list(sources.values())), strict=True)
    names = {number: asked.intersection(name_terms(name)) for number, name in shortened}
    if len(names) < 2 or not any(names.values()):
        return everything
    having = {term: sum(term in name for name in names.values()) for term in asked}
    rarities = {term: math.log(1 + (len(names) - count + 0.5) / (count + 0.5)) for term, count in having.items()}
    named = named_documents(store(), question)[np.searchsorted(store().document_of, list(names))].tolist()
    priors = {
        number: prior + bm25.WEIGHT * math.fsum(rarities[term] for term in name)
        for (number, name), prior in zip(names.items(), named, strict=True)
    }
    best = max(priors.values())
    return [each._replace(log_prior=priors[each.origin.number] - best) for each in everything]
