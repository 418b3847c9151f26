"""Which clause answers: one softmax over a document's smallest clauses and "none", from a few weighted features."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from rasor._document.clauses import Clause, clauses_of
from rasor._document.document import Document
from rasor._document.passages import whole_parts
from rasor._fields.verdicts import Verdict
from rasor._judging.judgements import Judgement
from rasor._reading.softmax import Span
from rasor._search.terms import terms_of
from rasor._structure.blocks import block_at

Line = tuple[Clause, ...]  # one of the smallest clauses, followed by those that hold it

# `benchmarks/clauses.py --fit` finds these, on contracts that it does not measure.
_WEIGHTS = np.array([2.13, 1.51, 3.42, -1.54, 2.68, -2.09, 0.55, 0.7])
_OF_NONE = 6.27
_CALIBRATION = np.array([0.43, 0.45, -0.04])
_OF_AN_ASIDE = -4.0
_LEAST_SCORE = 0.25
_SPREAD = 0.7  # a sub-clause with less of its clause's probability answers only in part
_WIDENED, _MOST_OF_SEVERAL = 3, 200
_OF_A_RIVAL = 0.02  # its least share of the best one's probability
_LONGEST_WIDENED = 12_000  # characters
_STEM = 6  # letters, so that "compete" finds "competition"
_WORDS_OF_ASKING = "quote clause section provision paragraph say about can may must shall will if i we my our"
# People ask in everyday words, and some forms of one word have different stems.
_ALIKE = (
    "terminate end cancel, assign transfer, liability liable, renew extend extension, pay payment paid payable, "
    "license licence, own owner ownership, confidential secret, warranty guarantee, repair maintenance, pet animal"
)
_NUMBER = re.compile(r"(?:[^\W\d]+\.? |§ ?)?(\d{1,3}(?:\.\d{1,3})*|[IVXL]+)\.?")
_ENDS_COMPARED = 40  # letters
_SAME = {term[:_STEM]: terms_of(group)[0][:_STEM] for group in _ALIKE.split(",") for term in terms_of(group)}


def stems(text: str) -> list[str]:
    return [_SAME.get(term[:_STEM], term[:_STEM]) for term in terms_of(text)]


_OF_ASKING = frozenset(stems(f"{_WORDS_OF_ASKING} agreement contract document"))


class Clauses:
    """Those of one document. A verdict on them has a span for each line, in order."""

    def __init__(self, document: Document) -> None:
        self._document = document
        outermost = [clause for part in whole_parts(document) for clause in clauses_of(part)]
        self._all = [line for each in outermost for line in each.all()]
        self.lines = [line for line in self._all if not line[0].parts]
        self._starts = np.array([line[0].start for line in self.lines], dtype=np.int64)
        self.terms = [Counter(stems(self._text_of(line[0]))) for line in self.lines]
        self._having = Counter(term for terms in self.terms for term in terms)
        self._titles = {line[0]: set(stems(line[0].title)) for line in self._all}

    def features(self, question: str, read: Verdict, judged: Judgement) -> np.ndarray:
        """`[lines, features]`"""
        asked = [term for term in dict.fromkeys(stems(question)) if term not in _OF_ASKING]
        having = np.array([self._having[term] for term in asked])
        rarities = np.log1p((len(self.lines) - having + 0.5) / (having + 0.5))
        rarities /= rarities.sum() or 1.0
        lengths = np.array([terms.total() for terms in self.terms])
        counts = np.array([[terms[term] for term in asked] for terms in self.terms])
        words = counts / (counts + 0.6 * (1 + lengths / max(lengths.mean(), 1))[:, None]) @ rarities  # BM25
        in_titles = [[any(term in self._titles[each] for each in line) for term in asked] for line in self.lines]
        numbered = np.array([any(each.number for each in line) for line in self.lines])
        return np.column_stack(
            [
                words,
                words / (words.max() or 1.0),
                np.array(in_titles) @ rarities,
                ~numbered & (numbered.mean() > 0.3),  # a preamble, a signature or an annex
                np.full(len(words), 1 - judged.not_stated),
                lengths < 8,  # a heading, or a line of the table of contents
                np.log1p(self._mass((span.start, span.probability) for span in read.spans) / 0.01),
                np.log1p(self._mass((each.start, each.yes + each.no) for each in judged.evidence) / 0.01),
            ]
        )

    def verdict(self, question: str, read: Verdict, judged: Judgement) -> Verdict:
        if not self.lines:
            return Verdict((), False, 1.0)
        blocks = (block_at(self._document.blocks, line[0].start) for line in self.lines)
        asides = np.array([bool(block and block.aside) for block in blocks])
        scores = np.append(self.features(question, read, judged) @ _WEIGHTS + _OF_AN_ASIDE * asides, _OF_NONE)
        *chances, none = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
        spans = (Span(0, line[0].start, line[0].end, 0.0, own) for line, own in zip(self.lines, chances, strict=True))
        return Verdict(tuple(spans), no_answer_probability=none)

    def chosen(self, question: str, verdict: Verdict, many: bool, least: float | None, widens: bool) -> list[Span]:
        """The best, or with `many` all that answer, in text order. With `widens`, always the outermost clause."""
        chances, asked = np.array([span.probability for span in verdict.spans]), set(stems(question)) - _OF_ASKING
        found: list[Span] = []
        likeliest = np.argsort(-chances, kind="stable")[: _MOST_OF_SEVERAL if many else _WIDENED].tolist()
        rivals = [at for at in likeliest if chances[at] >= _OF_A_RIVAL * chances.max()]
        clauses = (self._widened(self.lines[at], chances, asked, widens, many) for at in rivals)
        totals = {clause: float(chances[self._within(clause)].sum()) for clause in clauses}
        for clause, own in sorted(totals.items(), key=lambda each: -each[1])[: None if many else 1]:
            score = 1 / (1 + math.exp(-_CALIBRATION @ score_features(own, verdict.no_answer_probability)))
            if score < (_LEAST_SCORE if least is None else least):
                break
            if not any(each.start <= clause.start and clause.end <= each.end for each in found):
                found = [each for each in found if not clause.start <= each.start < clause.end]
                found.append(Span(0, clause.start, clause.end, 0.0, score))
        return sorted(found)

    def _widened(self, line: Line, chances: np.ndarray, asked: set[str], widens: bool, many: bool) -> Clause:
        """Its whole clause, where the question names that by its title, or several of its parts answer."""
        clause = self._led_by(line)
        for outer in line[line.index(clause) + 1 :]:
            is_named = bool(asked) and asked <= self._titles[outer]
            is_named &= self._title_share(outer, asked) >= self._title_share(clause, asked)
            is_spread = not many and chances[self._within(clause)].sum() < _SPREAD * chances[self._within(outer)].sum()
            heads_others = not outer.number and any(each.title for each in outer.parts)  # as a document's title does
            if heads_others or outer.end - outer.start > _LONGEST_WIDENED or not (widens or is_named or is_spread):
                break
            clause = outer
        return clause

    def _led_by(self, line: Line) -> Clause:
        """A heading, or the words before a list, stand for all that follows them."""
        own, text = line[0], self._text_of(line[0])
        if len(line) == 1 or line[1].start != own.start or line[1].end - own.start > _LONGEST_WIDENED:
            return own
        return line[1] if not text.endswith(".") or len(text) < len(line[1].title) + 20 else own

    def place(self, typed: str, verdict: Verdict | None) -> tuple[int, int] | None:
        """Of the clause that a person means by its number, its title, its text or some of its words."""
        number, letters = _NUMBER.fullmatch(typed), _letters(typed)
        named = [each for each, *_ in self._all if (number and each.number == number[1])]
        named = named or [each for each, *_ in self._all if letters and _letters(each.title) == letters]
        places = [(each.start, each.end) for each in named] or ([] if number else self._places_of(letters))
        chances = np.array([span.probability for span in verdict.spans] if verdict else [1.0] * len(self.lines))
        return max(places, key=lambda place: chances[self._within(Clause(*place))].sum(), default=None)

    def _places_of(self, letters: str) -> list[tuple[int, int]]:
        """A copy may lack what stood in its middle, such as a page's footer."""
        text, offsets = self._letters
        head, tail = letters[:_ENDS_COMPARED], letters[-_ENDS_COMPARED:]
        found = [each.span() for each in re.finditer(re.escape(letters), text)] if letters else []
        for start in (each.start() for each in re.finditer(re.escape(head), text)) if letters and not found else ():
            if (end := text.find(tail, start + len(letters) // 2, start + 2 * len(letters))) >= 0:
                found.append((start, end + len(tail)))
        return [self.around(offsets[start], offsets[end - 1] + 1) for start, end in found]

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The place of the clauses that these characters touch."""
        first, last = (self.lines[self._line_at(at)] for at in (start, end - 1))
        return first[0].start, max(last[0].end, self._led_by(first).end)

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        offsets = [at for at, letter in enumerate(self._document.text) if letter.isalnum()]
        return _letters(self._document.text), offsets

    def _line_at(self, offset: int) -> int:
        return max(0, int(np.searchsorted(self._starts, offset, side="right")) - 1)

    def _within(self, clause: Clause) -> slice:
        return slice(*np.searchsorted(self._starts, [clause.start, clause.end]).tolist())

    def _mass(self, hints: Iterable[tuple[int, float]]) -> np.ndarray:
        """For each line, a model's probability for all that starts in it."""
        mass = np.zeros(len(self.lines))
        for start, probability in hints:
            mass[self._line_at(start)] += probability
        return mass

    def _title_share(self, clause: Clause, asked: set[str]) -> float:
        return len(self._titles[clause] & asked) / (len(self._titles[clause]) or 1)

    def _text_of(self, clause: Clause) -> str:
        return self._document.text[clause.start : clause.end]


def score_features(own: float, none: float) -> Sequence[float]:
    """Two clauses may both answer, so a clause's chance of being right is more than its share of the softmax."""
    own, none = max(own, 1e-9), max(none, 1e-9)
    return [math.log(own), math.log(own / none), 1.0]


def _letters(text: str) -> str:
    return "".join(letter.lower()[0] for letter in text if letter.isalnum())
