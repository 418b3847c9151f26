"""An English question on documents in other languages.

The reader can answer it, but keywords find only the names and numbers. So those passages are read unsearched, as far as
time allows, and the user is told of the rest.
"""

from collections.abc import Callable
from itertools import groupby

import numpy as np

from rasor._document.passages import joined
from rasor._reading.candidates import Evidence, evidence_in
from rasor._search import bm25
from rasor._search.asked import language_asked
from rasor._search.naming import named_documents
from rasor._search.retrieval import MARGIN, best_passages
from rasor._search.store import Store

MOST_UNSEARCHED = 128  # passages
_NAMES = {"de": "German", "fr": "French", "es": "Spanish", "it": "Italian", "nl": "Dutch", "pt": "Portuguese"}


def out_of_reach(store: Store, question: str, allowed: np.ndarray | None) -> np.ndarray:
    """For each passage, whether the question's words cannot find it."""
    beyond = np.zeros(store.passages, dtype=bool)
    if language_asked(question, store) == "en":
        for language in store.languages[1:]:
            beyond[store.written_in(language)] = True
    return beyond if allowed is None else beyond & allowed


def unsearched(store: Store, question: str, beyond: np.ndarray, warn: Callable[[str], None]) -> list[Evidence]:
    """First the documents that share a name or a number with the question."""
    named, matches = named_documents(store, question), bm25.bm25(store, question)
    wanted = beyond & (named >= named[beyond].max() - MARGIN)
    of_documents = np.zeros(store.documents, dtype=np.float32)
    np.maximum.at(of_documents, store.document_of, matches)
    chosen = best_passages(np.where(wanted, matches + of_documents[store.document_of], -np.inf), MOST_UNSEARCHED)
    if left := int(wanted.sum()) - len(chosen):
        warn(f"{why_not_found(store, wanted)}, so {left:,} passages were not read; ask in their language")
    priors = (matches - matches[wanted].max()).clip(min=-MARGIN) + named - named.max()
    evidence: list[Evidence] = []
    for document, own in groupby(sorted(chosen), store.document_of.item):
        numbers = list(own)
        for part in joined([store.passage(each)[0] for each in numbers]):  # a short passage hides its language
            evidence += evidence_in(part, store.origin(document), float(priors[numbers].max()))
    return evidence


def why_not_found(store: Store, beyond: np.ndarray) -> str:
    names = " or ".join(_NAMES[each] for each in store.languages[1:] if beyond[store.written_in(each)].any())
    return f"a search by English words finds little in documents in {names}"
