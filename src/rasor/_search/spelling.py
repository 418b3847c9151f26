"""Mending a question's misspelt words.

A wrong correction would answer a question that nobody asked. So a word changes only if it is neither English nor in the
documents, and one slip of the hand turns it into a word that they do hold.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from string import ascii_lowercase
from typing import TYPE_CHECKING

from rasor._search.terms import STOP_WORDS, stems_of

if TYPE_CHECKING:
    from spellchecker import SpellChecker

Frequencies = Callable[[Sequence[str]], dict[str, int]]  # of those terms that the documents hold

_WORD = re.compile(
    r"(?<![\w./@\\])(?:[A-Za-z][a-z]|[a-z][A-Z])[a-z]{2,28}(?![\w/@\\]|\.\w|['’]t)"
)  # no code, acronym or address
_MOST_WORDS = 32  # of a question, among those that the documents lack


def corrected(question: str, frequencies: Frequencies) -> str:
    words = list(dict.fromkeys(word for word in _WORD.findall(question) if word.lower() not in STOP_WORDS))
    stems = stems_of([word.lower() for word in words])
    held = frequencies(stems)
    lacking = [word for word, stem in zip(words, stems, strict=True) if stem not in held]
    meant = {word: _meant(word, frequencies) for word in lacking[:_MOST_WORDS]}
    return _WORD.sub(lambda match: meant.get(match[0], match[0]), question)


def _meant(word: str, frequencies: Frequencies) -> str:
    typed, is_capitalised = word.lower(), not word.islower()
    for rank, slips in enumerate(_slips(typed, may_be_a_name=is_capitalised)):
        stems = dict(zip(slips, stems_of(slips), strict=True))
        held = frequencies(list(stems.values()))
        if known := [each for each in slips if stems[each] in held or (each in STOP_WORDS and not rank)]:
            if typed in (english := _english()):
                break
            best = max(known, key=lambda each: (each in english, held.get(stems[each], 0), english[each]))
            return best.capitalize() if is_capitalised else best
    return word


def _slips(word: str, may_be_a_name: bool) -> Iterator[list[str]]:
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
    missing = [word[:at] + letter + word[at:] for at in inside for letter in ascii_lowercase]
    yield missing + [word[:at] + word[at + 1 :] for at in inside[:-1]]
    yield [word[:at] + letter + word[at + 1 :] for at in inside[:-2] for letter in ascii_lowercase]


def _undoubled(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word)) if word[at] == word[at - 1]]


@cache
def _english() -> "SpellChecker":
    from spellchecker import SpellChecker  # its dictionary is slow to load, and most questions do not need it

    return SpellChecker()
