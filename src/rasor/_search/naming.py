"""The retriever for a question that names a file or a folder, as "When does the Acme lease end?" does.

The model would quote another client's lease as readily, so the documents that are not Acme's must all but drop out.
But "lease" and "price" are in files' names too, and such a word must hide nothing.
"""

import re
from collections.abc import Iterable

import numpy as np

from rasor._search.store import Store
from rasor._search.terms import terms_of

_UNRELATED = 20.0  # log-probability that a document loses if neither its path nor its text has the name
_MENTIONING = 2.0  # and if only its text has
_PASSAGES_LOOKED_AT = 20
_WORD = re.compile(r"(?<![\w./@-])[^\W\d_]+(?![\w/@-]|\.\w)")  # in an address, a name is in lower case too
_IN_MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+")
_WITH_NO_ARTICLE = re.compile(r"\b(?!(?:the|this|that|an?|any|each|such|said) )[a-z]+,? (?=([^\W\d_]+))")


def named_documents(store: Store, question: str) -> np.ndarray:
    priors, terms = np.zeros(store.passages, dtype=np.float32), list(dict.fromkeys(terms_of(question)))
    words = _IN_MID_SENTENCE.findall(question)
    capitalised = _capitalised(words) if any(word.islower() for word in words) else set()  # not in a headline's style
    for term in terms:
        named = store.named_by(term)
        if (
            not len(named) or len(term) < 2 or (term.isdecimal() and len(term) < 4)
        ):  # files are numbered for many reasons
            continue
        is_common, is_proper = _uses(store, term)
        is_sure = term in capitalised or term.isdecimal() or (is_proper and not is_common)
        if is_sure or (not is_common and _match_the_rest(store, named, set(terms) - {term})):
            losses = np.full(store.documents, _UNRELATED, dtype=np.float32)
            losses[store.document_of[store.postings(term)[0]]] = 0 if is_common else _MENTIONING
            losses[store.document_of[named]] = 0
            priors -= losses[store.document_of]
    return priors


def _capitalised(words: Iterable[str]) -> set[str]:
    return set(terms_of(" ".join(word for word in words if word[0].isupper())))


def _uses(store: Store, term: str) -> tuple[bool, bool]:
    """Whether the texts write it in lower case, and whether as a name: "with Acme", but not "this Lease"."""
    numbers, weights = store.postings(term)
    best = numbers[np.argsort(-weights, kind="stable")[:_PASSAGES_LOOKED_AT]].tolist()
    text = "\n".join(store.passage(number)[0].text for number in best)
    lower_case = terms_of(" ".join(word for word in _WORD.findall(text) if word.islower()))
    return term in lower_case, term in _capitalised(_WITH_NO_ARTICLE.findall(text))


def _match_the_rest(store: Store, named: np.ndarray, others: set[str]) -> bool:
    """Whether no other document has a passage with more of the question's other words, so that little can be lost."""
    shared = np.zeros(store.passages, dtype=np.int16)
    for term in others:
        shared[store.postings(term)[0]] += 1
    return bool(shared[np.isin(store.document_of, store.document_of[named])].max() == shared.max())
