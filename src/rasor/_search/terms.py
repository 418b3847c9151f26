"""The terms by which a passage is found: the stems of its words, without case, accents or the commonest words.

A term of another language than English begins with that language's code, as "de:miet" does.
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import Stemmer

from rasor._document.passages import Passage
from rasor._search.common_words import COMMON_WORDS
from rasor._text.language import language_of

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # each character is a term
_TERM = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_ACCENTS_AND_SOFT_HYPHENS = re.compile("[\u0300-\u036f\u00ad]")
_local = threading.local()  # threads must not share a stemmer


def language_for(passages: Sequence[Passage]) -> str:
    """The language by which a document's words are stemmed. It is English for all that have no rules here."""
    language = language_of("\n".join(passage.text for passage in passages))
    return language if language in COMMON_WORDS else "en"


def terms_of(text: str, language: str = "en") -> list[str]:
    if language != "en":
        return [term for word in words_of(text) for term in _terms_of_word(word, language)]
    words = _TERM.findall(unaccented(text).casefold())
    return _stemmer("en").stemWords([word for word in words if word not in COMMON_WORDS["en"]])


def words_of(text: str) -> list[str]:
    """In lower case, with their accents."""
    return _TERM.findall(_ACCENTS_AND_SOFT_HYPHENS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS_AND_SOFT_HYPHENS.sub("", unicodedata.normalize("NFKD", text))


@lru_cache(maxsize=100_000)
def _terms_of_word(word: str, language: str) -> tuple[str, ...]:
    """The stemmers know endings by their accents, but people and scanners drop those. So a word may have two terms."""
    word = word.replace("œ", "oe")
    if language == "pt":  # its stemmer keeps "locações" apart from "locação"
        word = re.sub("[õo]es$", "ão", word)
    if (bare := unaccented(word)) in COMMON_WORDS[language]:
        return ()
    return tuple(dict.fromkeys(f"{language}:{unaccented(stem)}" for stem in _stemmer(language).stemWords([word, bare])))


def _stemmer(language: str) -> Stemmer.Stemmer:
    if not hasattr(_local, language):
        setattr(_local, language, Stemmer.Stemmer(language, 100_000))
    return getattr(_local, language)
