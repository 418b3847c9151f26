"""The retriever for a question that names a file or a folder, as "When does the Acme lease end?" does.

The model would quote another client's lease as readily, so the documents that are not Acme's must all but drop out.
"""

import re

import numpy as np

from rasor._search.store import Store
from rasor._search.terms import terms_of

_UNRELATED = 20.0  # log-probability that a document loses if neither its path nor its text has the name
_MENTIONING = 2.0  # and if only its text has
_PASSAGES_LOOKED_AT = 20
_WORD = re.compile(r"(?<![\w./@-])[^\W\d_]+(?![\w/@-]|\.\w)")  # in an address, a name is in lower case too


def named_documents(store: Store, question: str) -> np.ndarray:
    priors = np.zeros(store.passages, dtype=np.float32)
    for term in dict.fromkeys(terms_of(question)):
        named = store.named_by(term)
        if len(named) and _is_a_name(store, term):
            losses = np.full(store.documents, _UNRELATED, dtype=np.float32)
            losses[store.document_of[store.postings(term)[0]]] = _MENTIONING
            losses[store.document_of[named]] = 0
            priors -= losses[store.document_of]
    return priors


def _is_a_name(store: Store, term: str) -> bool:
    """Texts write "lease" in lower case somewhere, but not "Acme". A question may write either in any way."""
    if len(term) < 2 or (term.isdecimal() and len(term) < 4):  # files are numbered for many reasons
        return False
    numbers, weights = store.postings(term)
    for number in numbers[np.argsort(-weights, kind="stable")[:_PASSAGES_LOOKED_AT]].tolist():
        words = _WORD.findall(store.passage(number)[0].text)
        if term in terms_of(" ".join(word for word in words if word.islower())):
            return False
    return True
