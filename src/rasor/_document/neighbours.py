"""What stands beside and under the label that a question names, found from the boxes alone.

A page's structure is a guess, and on an untidy form a wrong guess parts a value from its label.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
import regex

from rasor._document.passages import Passage
from rasor._text.located import unpacked

_ASKING = regex.compile(r"^\W*(?:(?:what|who|when|where|which|how much)(?:['’]s| is| are| was| were) (?:the )?)?")
_OWNER = regex.compile(r"(.+) of (?:the|this) (.+)")
_WORD, _PRINTED = regex.compile(r"[\p{L}\p{N}]+"), regex.compile(r"\S+")
_NUMBER = "(?:number|num|no|nr|#)"
_BETWEEN_WORDS = r"[^\p{L}\p{N}\n]{0,3}"
_LABEL = r"(?<![\p{{L}}\p{{N}}])(?:{})(?: ?\(s\))?(?:(?<=#)|(?![\p{{L}}\p{{N}}]))\.?(?: ?[#:?])*"
_MOST_LABEL_WORDS, _MOST_VALUE_WORDS, _MOST_LINES = 8, 24, 3
_MOST_MATCHES, _MOST_LABELS = 50, 4
# In heights of a line: gaps from side to side, and drops from one line's middle to another's.
_WIDE_GAP, _SAME_LINE, _NEXT_LINE, _FARTHEST_DROP = 1.0, 0.6, 1.9, 4.0

Place = tuple[int, int]


class Neighbours(NamedTuple):
    """Each side is some stretches of the document, in the order of reading."""

    label: str
    beside: list[Place]
    under: list[Place]


@lru_cache(1024)
def _label_pattern(question: str) -> regex.Pattern[str] | None:
    """OCR may put a space into a word. The date of the invoice is also the invoice date."""
    subject = _ASKING.sub("", " ".join(question.lower().split()))
    wordings = [_WORD.findall(each) for each in {subject, _OWNER.sub(r"\2 \1", subject)}]
    if not all(0 < len(words) <= _MOST_LABEL_WORDS for words in wordings):
        return None
    spelt = [[_NUMBER if regex.fullmatch(_NUMBER, word) else " ?".join(word) for word in words] for words in wordings]
    return regex.compile(_LABEL.format("|".join(sorted(map(_BETWEEN_WORDS.join, spelt)))), regex.IGNORECASE)


class Printout:
    """A passage that was printed on pages, of which only these stretches of the document may be quoted."""

    def __init__(self, passage: Passage, starts: np.ndarray, ends: np.ndarray) -> None:
        self.passage, self._stretches = passage, (starts - passage.start, ends - passage.start)

    @cached_property
    def _words(self) -> "_Words":
        quotable = np.zeros(len(self.passage.text), dtype=bool)
        for start, end in zip(*self._stretches, strict=True):
            quotable[max(start, 0) : max(end, 0)] = True
        return _Words(self.passage, quotable)

    def named_by(self, question: str) -> list[Neighbours]:
        """A label that is repeated with the same neighbours, as in a running header, counts once."""
        pattern, found = _label_pattern(question), dict[tuple[str, ...], Neighbours]()
        for match in islice(pattern.finditer(self.passage.text), _MOST_MATCHES) if pattern else ():
            beside, under = self._words.around(*match.span())
            if wording := tuple(self.passage.text[start:end] for start, end in (*beside, *under)):
                sides = (
                    [(self.passage.start + a, self.passage.start + b) for a, b in side] for side in (beside, under)
                )
                found.setdefault(wording, Neighbours(match[0].rstrip(" :?"), *sides))
        return list(found.values())[:_MOST_LABELS]

    def cuts_a_value(self, question: str, start: int, end: int) -> bool:
        """Whether this stretch of the document is only a part of a printed line of a named label's value."""
        places = [place for each in self.named_by(question) for place in (*each.beside, *each.under)]
        left, right = next((place for place in places if place[0] <= start and end <= place[1]), (start, end))
        if (left, right) == (start, end):
            return False
        left, start, end, right = (offset - self.passage.start for offset in (left, start, end, right))
        first, last = self._words.widened(start, end)
        return bool(
            _WORD.search(self.passage.text[max(left, first) : start] + self.passage.text[end : min(right, last)])
        )


class _Words:
    """A run is a list of the numbers of words that stand close together on one line."""

    def __init__(self, passage: Passage, quotable: np.ndarray) -> None:
        self._text, glyphs = passage.text, unpacked(passage.glyphs)
        spans = np.array([word.span() for word in _PRINTED.finditer(self._text)], dtype=np.int64).reshape(-1, 2)
        self._starts, self._ends = spans[(glyphs[spans[:, 0], 0] > 0) & quotable[spans[:, 0]]].T
        self._pages, self._lefts, tops, _, bottoms = glyphs[self._starts].T
        self._rights, self._middles = np.maximum(self._lefts, glyphs[self._ends - 1, 3]), (tops + bottoms) / 2
        self._height = max(float(np.median(bottoms - tops)), 1e-3) if len(tops) else 1.0

    def around(self, start: int, end: int) -> tuple[list[Place], list[Place]]:
        """What is beside these characters and what is under them, if they look like a label."""
        first, last = np.searchsorted(self._ends, [start + 1, end]).tolist()
        if last >= len(self._starts) or self._starts[first] > start:
            return [], []
        runs = self._line(first)
        at, own = next((at, run) for at, run in enumerate(runs) if first in run)
        has_colon = self._text[end - 1] == ":"
        if last not in own or not (has_colon or own[0] == first):
            return [], []
        if self._ends[last] == end and own[-1] == last:
            beside = runs[at + 1] if at + 1 < len(runs) else []
            return self._value(beside, first), self._value(self._run_under(first, last, _FARTHEST_DROP), first)
        rest = self._value([word for word in own[own.index(last) :] if self._ends[word] > end], first)
        rest[:1] = [(max(left, end), right) for left, right in rest[:1]]
        is_a_sentence = not has_colon and rest and (self._text[start].islower() or self._text[rest[0][0]].islower())
        return [] if is_a_sentence else rest, []

    def widened(self, start: int, end: int) -> Place:
        """From the start of the run that these characters begin in, to the end of the one that they end in."""
        words = np.searchsorted(self._ends, [start + 1, end]).tolist()
        first, last = (next(run for run in self._line(word) if word in run) for word in words)
        return int(self._starts[first[0]]), int(self._ends[last[-1]])

    def _line(self, word: int) -> list[list[int]]:
        is_level = abs(self._middles - self._middles[word]) < _SAME_LINE * self._height
        words = np.flatnonzero(is_level & (self._pages == self._pages[word]))
        words = words[np.argsort(self._lefts[words], kind="stable")]
        gaps = self._lefts[words[1:]] - self._rights[words[:-1]]
        return [run.tolist() for run in np.split(words, np.flatnonzero(gaps > _WIDE_GAP * self._height) + 1)]

    def _run_under(self, first: int, last: int, farthest: float) -> list[int]:
        drops = (self._middles - self._middles[first]) / self._height
        is_under = (self._pages == self._pages[first]) & (drops >= _SAME_LINE) & (drops <= farthest)
        is_under &= (self._lefts < self._rights[last] + self._height) & (self._rights > self._lefts[first])
        if not is_under.any():
            return []
        line = self._line(int(np.where(is_under, drops, np.inf).argmin()))
        return next(run for run in line if is_under[run].any())

    def _value(self, run: list[int], label: int) -> list[Place]:
        """With the lines that carry it on. Nothing if it is another label, or a paragraph."""
        lines = takewhile(lambda line: self._text[self._ends[line[-1]] - 1] != ":", self._lines_from(run, label))
        words = [word for line in islice(lines, _MOST_LINES) for word in line]
        places: list[Place] = []
        for word in words if len(words) <= _MOST_VALUE_WORDS else ():
            start, end = int(self._starts[word]), int(self._ends[word])
            if places and self._text[places[-1][1] : start].isspace():
                start = places.pop()[0]
            places.append((start, end))
        return places

    def _lines_from(self, run: list[int], label: int) -> Iterator[list[int]]:
        """This run, and those flush under it that have no label of their own."""
        while run:
            yield run
            left, run = self._lefts[run[0]], self._run_under(run[0], run[-1], _NEXT_LINE)
            if not run or abs(self._lefts[run[0]] - left) > _WIDE_GAP * self._height:
                return
            before = takewhile(run.__ne__, self._line(run[0]))
            if any(self._rights[other[-1]] > self._lefts[label] for other in before):
                return
