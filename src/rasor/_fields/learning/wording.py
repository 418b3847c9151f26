"""A text candidate is whole words. Its quote may have marks at its ends, and a person may have spelled it otherwise."""

from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

import numpy as np
import regex

from rasor._fields.learning.candidates import Candidates

_BRACKETS = {"(": ")", "[": "]", "“": "”", "«": "»"}
_LEADING = regex.compile(r"(?<=(?<![^\s(:|])([-−+\p{Sc}]{0,3}\.?))\d|(?<=(?<!\S)(@))")
_TRAILING = regex.compile(r"[%‰°+!\p{Sc}]{1,2}(?!\w)|\.(?=,| \p{Ll})")
_OPENS_A_CELL = regex.compile(r"(?<=(?:\A|[:|\n\t]|  ) ?)")
_STOP_THAT_ENDS_A_CELL = regex.compile(r"\.(?= ?[|\n\t]|  |\Z)")
_ENDING = regex.compile(r"(?r)(\w+)(\W*)\Z")
_ALIKE = 0.8  # a text that the document does not state is learned from the place that is at least so like it
_MOST_COMPARED = 30


def with_its_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """The sign of -5, the % of 15%, the stop of "Inc.", and a bracket whose partner is inside."""
    for opening, closing in _BRACKETS.items():
        unclosed = text.count(opening, start, end) - text.count(closing, start, end)
        if unclosed > 0 and text.startswith(closing, end):
            end += 1
        elif unclosed < 0 and text.endswith(opening, 0, start):
            start -= 1
    trailing = _TRAILING.match(text, end)
    if not trailing and _OPENS_A_CELL.match(text, start):
        trailing = _STOP_THAT_ENDS_A_CELL.match(text, end)
    leading = _LEADING.match(text, start)
    return start - (len(leading[1] or leading[2] or "") if leading else 0), trailing.end() if trailing else end


def endings_of(checked: Iterable[str]) -> dict[str, str]:
    """The marks that checked values have most often after each last word."""
    found = Counter((match[1].casefold(), match[2]) for text in checked if (match := _ENDING.search(text.strip())))
    return dict(ending for ending, _ in reversed(found.most_common()))


def end_as_checked(text: str, start: int, end: int, endings: Mapping[str, str]) -> int:
    """Or one supplier would be "Tern Inc." in the checked rows and "Tern Inc" in the others."""
    match = _ENDING.search(text[start:end])
    marks = endings.get(match[1].casefold()) if match else None
    if match is None or marks is None or not text.startswith(marks, start + match.end(1)):
        return end
    return start + match.end(1) + len(marks)


def most_like(words: list[str], candidates: Candidates, wanted: str) -> np.ndarray:
    """A person mends what a scan has garbled, and the place is still right. The texts have no letter case."""
    triples = {wanted[start : start + 3] for start in range(len(wanted) - 2)}

    def shared_with(word: str) -> int:
        return len(word) if word in wanted else sum(word[at : at + 3] in triples for at in range(len(word)))

    sizes, shared = np.cumsum([0, *map(len, words)]), np.cumsum([0, *map(shared_with, words)])
    first, after = candidates.first, candidates.last + 1
    rough = (shared[after] - shared[first]) / (sizes[after] - sizes[first] + len(wanted))
    matcher, best, most = SequenceMatcher(None, b=wanted, autojunk=False), None, _ALIKE
    for option in np.argsort(-rough, kind="stable")[:_MOST_COMPARED].tolist():
        matcher.set_seq1("".join(words[first[option] : after[option]]))
        if matcher.real_quick_ratio() > most and (ratio := matcher.ratio()) > most:
            best, most = option, ratio
    return np.zeros(len(first), dtype=bool) if best is None else candidates.values == candidates.values[best]
