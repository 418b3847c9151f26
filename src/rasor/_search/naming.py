"""The retriever for a question that names a file or a folder, as "When does the Acme lease end?" does.

The model would quote another client's lease as readily, so the documents that are not Acme's must all but drop out.
But "lease" and "price" are in files' names too, and such a word must hide nothing.
"""

import re
from collections.abc import Iterable

import numpy as np

from rasor._search.asked import forms_of, language_asked, words_asked
from rasor._search.bm25 import weights_of
from rasor._search.store import Store
from rasor._search.terms import terms_of
from rasor._text.nouns import german_nouns

_UNRELATED = 20.0  # log-probability that a document loses if neither its path nor its text has the name
_MENTIONING = 2.0  # and if only its text has
_PASSAGES_LOOKED_AT = 20
_WORD = re.compile(r"(?<![\w./@-])[^\W\d_]+(?![\w/@-]|\.\w)")  # in an address, a name is in lower case too
_IN_MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+")
_ARTICLES = "the|this|that|an?|any|each|such|said|l[aeo]s?|el|il|un[ae]?|du|del|het|een|os?|uma?|da"
_WITH_NO_ARTICLE = re.compile(rf"\b(?!(?:{_ARTICLES}) )[a-zß-ÿ]+,? (?=([^\W\d_]+))")


def named_documents(store: Store, question: str) -> np.ndarray:
    priors = np.zeros(store.passages, dtype=np.float32)
    words = {
        term: word for word in words_asked(question, store) for term in terms_of(word)
    }  # paths are read as English
    for term, word in words.items():
        named = store.named_by(term)
        if not len(named) or len(term) < 2 or (term.isdecimal() and len(term) < 4):  # files are numbered for many ends
            continue
        weights = weights_of(store, forms_of(word, store.languages))
        is_common, is_proper = _uses(store, term, weights)
        is_sure = term in _names_in(store, question) or term.isdecimal() or (is_proper and not is_common)
        if is_sure or (not is_common and _match_the_rest(store, named, set(words.values()) - {word})):
            losses = np.full(store.documents, _UNRELATED, dtype=np.float32)
            losses[store.document_of[weights > 0]] = 0 if is_common else _MENTIONING
            losses[store.document_of[named]] = 0
            priors -= losses[store.document_of]
    return priors


def _names_in(store: Store, question: str) -> set[str]:
    words = _IN_MID_SENTENCE.findall(question)
    if not any(word.islower() for word in words):  # a headline's style
        return set()
    return _capitalised(set(words) - german_nouns(question) if language_asked(question, store) == "de" else words)


def _capitalised(words: Iterable[str]) -> set[str]:
    return set(terms_of(" ".join(word for word in words if word[0].isupper())))


def _uses(store: Store, term: str, weights: np.ndarray) -> tuple[bool, bool]:
    """Whether the texts write it as a common word, and whether as a name: "with Acme", but not "this Lease"."""
    having = np.flatnonzero(weights)
    best = having[np.argsort(-weights[having], kind="stable")[:_PASSAGES_LOOKED_AT]].tolist()
    text = "\n".join(store.passage(number)[0].text for number in best)
    common = [word for word in _WORD.findall(text) if word.islower()]
    common += german_nouns(text) if "de" in store.languages else ()
    return term in terms_of(" ".join(common)), term in _capitalised(_WITH_NO_ARTICLE.findall(text))


def _match_the_rest(store: Store, named: np.ndarray, others: set[str]) -> bool:
    """Whether no other document has a passage with more of the question's other words, so that little can be lost."""
    shared = np.zeros(store.passages, dtype=np.int16)
    for word in others:
        shared += weights_of(store, forms_of(word, store.languages)) > 0
    return bool(shared[np.isin(store.document_of, store.document_of[named])].max() == shared.max())
