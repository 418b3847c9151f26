"""Mending a question's misspelt words.

A wrong correction would answer a question that nobody asked. So a word changes only if it is neither in a dictionary
nor in the documents, and one slip of the hand turns it into a word that they do hold.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from string import ascii_lowercase
from typing import TYPE_CHECKING

from rasor._search.asked import Vocabulary, forms_of, language_asked
from rasor._search.common_words import COMMON_WORDS
from rasor._search.terms import unaccented
from rasor._text.nouns import german_nouns

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_SMALL, _CAPITAL = "a-zß-öø-ÿœ", "A-ZÀ-ÖØ-ÞŒ"
_WORD = re.compile(  # no code, acronym or address
    rf"(?<![\w./@\\])(?:[{_CAPITAL}{_SMALL}][{_SMALL}]|[{_SMALL}][{_CAPITAL}])[{_SMALL}]{{2,28}}"
    r"(?![\w/@\\\u0300-\u036f]|\.\w|['’]t)"
)
_MORE_LETTERS = {"de": "äöüß", "fr": "àâçèéêëîïôùû", "es": "áéíñóú", "it": "àèéìòù", "nl": "ëï", "pt": "áâãçéêíóôõú"}
_MOST_WORDS = 32  # of a question, among those that the documents lack


def corrected(question: str, vocabulary: Vocabulary) -> str:
    language = language_asked(question, vocabulary)
    words = [word for word in _WORD.findall(question) if unaccented(word.lower()) not in COMMON_WORDS[language]]
    held = _held(words, vocabulary, vocabulary.languages)
    lacking = [word for word in dict.fromkeys(words) if word not in held]
    nouns = german_nouns(question) if language == "de" else set()
    meant = {word: _meant(word, vocabulary, language, word in nouns) for word in lacking[:_MOST_WORDS]}
    return _WORD.sub(lambda match: meant.get(match[0], match[0]), question)


def _held(words: Sequence[str], vocabulary: Vocabulary, languages: Sequence[str]) -> dict[str, int]:
    """Those that the documents hold in some form, and how often."""
    forms = {word: forms_of(word, languages) for word in words}
    held = vocabulary.frequencies([term for terms in forms.values() for term in terms])
    return {word: count for word, terms in forms.items() if (count := sum(held.get(term, 0) for term in terms))}


def _meant(word: str, vocabulary: Vocabulary, language: str, is_noun: bool) -> str:
    typed, is_capitalised = word.lower(), not word.islower()
    may_be_a_name = is_capitalised and not is_noun
    for rank, slips in enumerate(_slips(typed, may_be_a_name, ascii_lowercase + _MORE_LETTERS.get(language, ""))):
        held = _held(slips, vocabulary, vocabulary.languages if may_be_a_name else [language])
        if known := [each for each in slips if each in held or (each in COMMON_WORDS[language] and not rank)]:
            if any(typed in _dictionary(each) for each in (language, "en")):
                break
            words = _dictionary(language)
            best = max(known, key=lambda each: (each in words, held.get(each, 0), words[each]))
            return best.capitalize() if is_capitalised else best
    return word


def _slips(word: str, may_be_a_name: bool, letters: str) -> Iterator[list[str]]:
    """The words that this one may be a slip for, the likelier kinds first."""
    inside = range(1, len(word))
    yield [word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :] for at in inside]
    if may_be_a_name:  # Jansen is not Jensen, nor Larsson Larson
        return
    doubled = [word[:at] + word[at - 1 :] for at in range(2, len(word) + 1)]
    yield [*doubled, *_undoubled(word), *(each for longer in doubled for each in _undoubled(longer) if each != word)]
    if len(word) < 5:  # a short word is near too many others
        return
    # The first letter and the ending are left alone: the payee is not the payer.
    missing = [word[:at] + letter + word[at:] for at in inside for letter in letters]
    yield missing + [word[:at] + word[at + 1 :] for at in inside[:-1]]
    yield [word[:at] + letter + word[at + 1 :] for at in inside[:-2] for letter in letters]


def _undoubled(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word)) if word[at] == word[at - 1]]


@cache
def _dictionary(language: str) -> "SpellChecker":
    from spellchecker import SpellChecker  # a dictionary is slow to load, and most questions need none

    return SpellChecker(language)
