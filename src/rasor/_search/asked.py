"""A question's words, as the terms that they have in each language of the documents."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from rasor._search.common_words import COMMON_WORDS
from rasor._search.terms import terms_of, unaccented, words_of


class Vocabulary(Protocol):
    @property
    def languages(self) -> Sequence[str]:
        """English, which files' names are read in, and then the documents' other languages."""

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How many passages hold each of these terms, if any does."""


def language_asked(question: str, vocabulary: Vocabulary) -> str:
    """A question is too short for the identifier. Its commonest words tell, or else where its words are found."""
    if len(vocabulary.languages) == 1:
        return "en"
    words = set(map(unaccented, words_of(question)))

    def signs(language: str) -> int:
        found = vocabulary.frequencies(terms_of(" ".join(words), language))  # names are found in any language
        return 2 * len(words & COMMON_WORDS[language]) + min(2, len(found))

    return max(vocabulary.languages, key=signs)


def words_asked(question: str, vocabulary: Vocabulary) -> list[str]:
    """Those that say something, each once. The German "die" must not find the English one."""
    common = COMMON_WORDS[language_asked(question, vocabulary)]
    words = [word for word in words_of(question) if unaccented(word) not in common]
    return list({forms_of(word, vocabulary.languages): word for word in words}.values())


def forms_of(word: str, languages: Iterable[str]) -> tuple[str, ...]:
    return tuple(term for language in languages for term in terms_of(word, language))
