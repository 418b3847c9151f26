"""Words and sentences of a text, as character offsets."""

import numpy as np
import regex

# These scripts put no space between words, so each character counts as one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_INSIDE = rf"[{_LETTER}\p{{M}}\u00ad\u200c\u200d]"
_ATTACHED = r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]"
_VISIBLE = r"[^\s\p{Cc}\p{Cf}]"
_WORD_START = regex.compile(_VISIBLE)  # finds a word without reading to its end
_WORD = regex.compile(
    rf"""
      (?=\d)(?<!\d{{32}})\d++(?:[.,]\d+)+     # 1,200.50; not tried again at each Thai digit of a long run
    | {_LETTER}{_INSIDE}*
    | (?<=[\p{{L}}\p{{N}}.])['’]s(?!{_INSIDE})  # the possessive
    | \p{{RI}}{{1,2}}{_ATTACHED}*             # a flag, for which \X would count all the flags before it
    | (?={_VISIBLE})\X                        # any other visible character, with its accents or emoji parts
    """,
    regex.VERBOSE | regex.VERSION1,
)

_SENTENCE_BREAK = regex.compile(
    r"""
      (?=[.!?])(?<![.!?]{2})  # if the first two marks of a run end no sentence, neither do the rest
      (?<!\b(?:\p{Lu}|Mr|Mrs|Ms|Dr|Prof|St|No|vs|e\.g|i\.e))[.!?]++["'’”)\]]*+\s++(?!\p{Ll})(?=\S)
    | [。！？]+[」』”）]*\s*
    | \n[^\S\n]*\n\s*
    | \n(?=[^\S\n]{0,12}(?:[-*+•|]|\#{1,6}|\d{1,3}[.)])[^\S\n])  # before a list item, a table row or a heading
    | \n(?<=(?:^|\n)\#{1,6}\ [^\n]{1,200}\n)                     # after a heading
    """,
    regex.VERBOSE,
)
_PARAGRAPH_BREAK = regex.compile(
    r"""
      \n(?<=[^\s,;:][^\S\n]*\n)(?=[^\S\n]*\n\s*+\P{Ll})  # a blank line that no sentence runs across
    | \n(?<=(?:^|\n)\#{1,6}\ [^\n]{1,200}\n)           # after a heading
    """,
    regex.VERBOSE,
)
SENTENCE_REACH = 400
_WORD_REACH = 64
_LEAST_WORDS_A_LINE = 4


def word_offsets(text: str) -> np.ndarray:
    """Half-open offsets `[words, 2]`. A punctuation mark is a word."""
    return np.array([match.span() for match in _WORD.finditer(text)], dtype=np.int64).reshape(-1, 2)


def has_words(text: str) -> bool:
    return _WORD_START.search(text) is not None


def next_word(text: str, start: int) -> int | None:
    """Where the first word at or after `start` begins."""
    match = _WORD_START.search(text, start)
    return match.start() if match else None


def widen_to_words(text: str, start: int, end: int) -> tuple[int, int]:
    for match in _WORD.finditer(text, max(0, start - _WORD_REACH), end + _WORD_REACH):
        if match.start() < end and match.end() > start:
            start, end = min(start, match.start()), max(end, match.end())
    return start, end


def paragraph_breaks(text: str, start: int, end: int) -> list[int]:
    """The line ends in `text[start:end]` that close a paragraph or a heading."""
    return [match.start() for match in _PARAGRAPH_BREAK.finditer(text, start, end)]


def sentence_starts(text: str, start: int, end: int) -> list[int]:
    """Where a new sentence begins in `text[start:end]`."""
    return [match.end() for match in _SENTENCE_BREAK.finditer(text, start, end) if match.end() < end]


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The sentence or sentences that hold `text[start:end]`, cut at 400 characters on either side."""
    left, right = max(0, start - SENTENCE_REACH), min(len(text), end + SENTENCE_REACH)
    for match in _SENTENCE_BREAK.finditer(text, left, right):
        if match.end() <= start:
            left = match.end()
        elif match.end() >= end:
            right = match.end()
            break
    sentence = text[left:right]
    return min(start, right - len(sentence.lstrip())), max(end, left + len(sentence.rstrip()))


def is_prose(sentence: str) -> bool:
    """Whether it runs on as a sentence does, unlike the short lines of a receipt or a form."""
    words, lines = sentence.split(), sentence.count("\n") + 1
    return len(words) >= _LEAST_WORDS_A_LINE * lines and 4 * sum(word[0].islower() for word in words) >= len(words)


def encodable(text: str) -> str:
    """The text with "?" for each lone surrogate, which tokenizers refuse. Offsets stay the same."""
    return text.encode(errors="replace").decode()
