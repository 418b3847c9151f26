"""Raw text: its lines, its tokens, and what a model learned about cutting it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import msgspec
import regex

from rasor._text.words import sentence_starts

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[\w--[{_UNSPACED}]]+"
# A word, with inner apostrophes and the separators inside numbers; otherwise one grapheme.
_TOKEN = regex.compile(rf"(?V1)(?=[\p{{L}}\p{{N}}_]){_WORD}(?:(?:['’]|(?<=\d)[.,:](?=\d)){_WORD})*|(?=\S)\X")
_LINE_END = regex.compile(r"[\r\n]\s*+")

Span = tuple[int, int]
Unit = Literal["sentence", "line", "text"]


class TextRules(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a model cuts words further, and how much of a text it looks at together."""

    joints: tuple[str, ...] = ()  # see `joint_at`
    endings: tuple[str, ...] = ()
    words: dict[str, tuple[int, ...]] = {}
    unit: Unit = "text"

    def tokens(self, text: str) -> Iterator[Span]:
        cuts_words = self.joints or self.endings or self.words
        for match in _TOKEN.finditer(text):
            if cuts_words and (cuts := self.cuts(match[0])):
                yield from pairwise(match.start() + cut for cut in (0, *cuts, len(match[0])))
            else:
                yield match.span()

    def cuts(self, word: str) -> list[int]:
        cuts = set(self.words.get(word, ()))
        if word.endswith(self.endings):
            cuts.update(len(word) - len(ending) for ending in self.endings if word.endswith(ending))
        if self.joints and not (word.isalpha() and word[1:].islower()):
            cuts.update(place for place in range(1, len(word)) if joint_at(word, place) in self.joints)
        return sorted(cut for cut in cuts if 0 < cut < len(word))


def joint_at(word: str, place: int) -> str | None:
    """The kinds of two characters that meet here, if they differ: `a'` in "Ann's", `9a` in "5kg", `aA` in "NewYork"."""
    before, after = word[place - 1], word[place]
    if before.islower() and after.isupper():
        return "aA"
    kinds = _kind(before), _kind(after)
    return "".join(kinds) if kinds[0] != kinds[1] else None


def _kind(character: str) -> str:
    return "9" if character.isdigit() else "'" if character in "'’" else character if character in "_.,:" else "a"


def unit_starts(text: str, unit: Unit, start: int, end: int) -> list[int]:
    """Where another sentence or line begins in `text[start:end]`."""
    if unit == "line":
        return [match.end() for match in _LINE_END.finditer(text, start, end) if match.end() < end]
    return sentence_starts(text, start, end) if unit == "sentence" else []


def split_lines(text: str) -> list[str]:
    """Not `str.splitlines`, which also cuts at characters that can be tokens, and so miscounts lines."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
