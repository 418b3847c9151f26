"""German and Dutch write compounds as one word. The documents' own terms say what their parts may be."""

from rasor._search.store import Store
from rasor._search.terms import terms_of

_LANGUAGES = ("de", "nl")
_SHORTEST_PART, _LONGEST_WORD = 4, 40  # letters
_MOST_COMPOUNDS = 100  # a stem that is in more says too little


def compounds_with(store: Store, word: str) -> list[str]:
    """The terms that begin or end with the word, as "Mietvertrag" and "Kaltmiete" do with "Miete"."""
    found: list[str] = []
    for language in _compounding(store, word):
        for term in terms_of(word, language):
            stem = term.partition(":")[2]
            if len(stem) >= _SHORTEST_PART:
                found += store.terms_around(language, stem, _SHORTEST_PART - 1)
    return found if len(found) <= _MOST_COMPOUNDS else []


def parts_of(store: Store, word: str) -> list[str]:
    """The terms of the two words that it is made of: "Kündigungsfrist" finds "Frist für die Kündigung"."""
    parts: list[str] = []
    for language in _compounding(store, word):
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        heads = [(head, word[cut:]) for cut in cuts for head in (word[:cut], word[:cut].removesuffix("s"))]
        pairs = [terms_of(head, language)[:1] + terms_of(tail, language)[:1] for head, tail in heads]
        held = store.frequencies([term for pair in pairs for term in pair])
        whole = [pair for pair in pairs if len(pair) == 2 and all(term in held for term in pair)]
        parts += max(whole, key=lambda pair: held[pair[0]] * held[pair[1]], default=[])
    return parts


def _compounding(store: Store, word: str) -> list[str]:
    return [each for each in _LANGUAGES if each in store.languages and word.isalpha() and len(word) <= _LONGEST_WORD]
