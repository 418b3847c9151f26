"""Which passages to read for a question, each with a log-prior."""

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from rasor._document.passages import joined
from rasor._reading.candidates import Evidence, evidence_in
from rasor._reading.names import PARTY
from rasor._search import bm25
from rasor._search.asked import words_asked
from rasor._search.naming import named_documents
from rasor._search.paths import name_terms, short_names
from rasor._search.store import Store
from rasor._search.terms import terms_of

MARGIN = 1.5  # a passage whose log-prior trails by more is not read; chosen with BM25's weight
MOST_PASSAGES = 32  # bounds the time of a question that many passages match equally well
_A_DOCUMENT = 4  # passages that a promising document has read, however many others match as well
_BESIDE_A_NAME = 2
_CONSIDERED = 5000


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
    store: Store,
    question: str,
    most: int = MOST_PASSAGES,
    margin: float = MARGIN,
    allowed: np.ndarray | None = None,
    documents: int = 0,
) -> list[Evidence]:
    """The `most` best passages, and the best few of each of the best `documents`.

    Without those, the same clause of forty like leases would crowd out the clause that holds the answer.
    """
    priors = log_priors(store, question, allowed)
    ranked = np.array(best_passages(priors, max(most, _CONSIDERED) if documents else most, margin), dtype=np.int64)
    owners, chosen = store.document_of[ranked], ranked[:most].tolist()
    for document in islice(dict.fromkeys(owners.tolist()), documents):
        chosen += ranked[owners == document][:_A_DOCUMENT].tolist()
    if documents and chosen and PARTY.search(question):
        # A lease names its tenant on its first page and its rent on another, and the rare name would outweigh the rent.
        matches = bm25.bm25(store, PARTY.sub("", question))
        matches[(store.document_of != store.document_of[chosen[0]]) | (matches == 0)] = -math.inf
        elsewhere = best_passages(matches, _BESIDE_A_NAME)
        priors[elsewhere] = priors[elsewhere].clip(min=-margin)
        chosen += elsewhere
    read, evidence = dict.fromkeys(chosen), []
    for document in dict.fromkeys(store.document_of[chosen].tolist()):
        numbers = [number for number in read if store.document_of[number] == document]
        every = np.flatnonzero(store.document_of == document)
        if documents and len(every) <= _A_DOCUMENT:  # read whole, it gets the answer that it would get alone
            origin, prior = store.origin(document), float(priors[numbers[0]])
            evidence += [
                each for part in joined(store.passages_of(document)) for each in evidence_in(part, origin, prior)
            ]
            read |= dict.fromkeys(every.tolist())
        else:
            evidence += [each for at in numbers for each in evidence_in(*store.passage(at), float(priors[at]))]
    # A comment may match the question better than the text that it disputes, which must be heard all the same.
    for document, prior in {each.origin.number: each.log_prior for each in evidence[::-1] if each.is_aside}.items():
        own = islice(_own_text(store, document, priors), _A_DOCUMENT)
        evidence += [each._replace(log_prior=prior) for number, each in own if number not in read]
    return evidence


def _own_text(store: Store, document: int, priors: np.ndarray) -> Iterator[tuple[int, Evidence]]:
    """Its passages without their asides, best first, each with its number."""
    numbers = np.flatnonzero(store.document_of == document)
    for number in numbers[np.argsort(-priors[numbers], kind="stable")].tolist():
        yield from ((number, each) for each in evidence_in(*store.passage(number)) if not each.is_aside)


def weighed_by_name(everything: list[Evidence], question: str, store: Callable[[], Store]) -> list[Evidence]:
    """A model that reads every word still does not see the files' names, so those alone give the priors."""
    asked, sources = set(terms_of(question)), {each.origin.number: each.origin.source for each in everything}
    shortened = zip(sources, short_names(list(sources.values())), strict=True)
    names = {number: asked.intersection(name_terms(name)) for number, name in shortened}
    if len(names) < 2 or not any(names.values()):
        return everything
    telling = terms_of(" ".join(words_asked(question, store())))  # without another language's commonest words
    rarities = {term: bm25.rarity(sum(term in name for name in names.values()), len(names)) for term in telling}
    named = named_documents(store(), question)[np.searchsorted(store().document_of, list(names))].tolist()
    priors = {
        number: prior + bm25.WEIGHT * math.fsum(rarities.get(term, 0) for term in name)
        for (number, name), prior in zip(names.items(), named, strict=True)
    }
    best = max(priors.values())
    return [each._replace(log_prior=priors[each.origin.number] - best) for each in everything]
