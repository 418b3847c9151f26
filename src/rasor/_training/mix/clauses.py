"""CUAD's labelled clauses (Hendrycks et al. 2021) as the questions that people ask of a contract."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

import msgspec

from rasor._data.examples import Example, Reference
from rasor._errors import RasorError
from rasor._text.words import word_offsets

_KIND = re.compile(r'related to "([^"]+)"')
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_COUNT = r"(?:\d+|(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|\w+ty|hundred)[a-z-]*)"
_COUNTED = rf"\b(?:{_COUNT}\s+(?:and\s+)?){{0,2}}{_COUNT}[\s-]*(?:\(\w+\)[\s-]*)?"
_NAME = r"(?-i:[A-Z][A-Za-z']+)"
_VALUES = {
    "date": rf"(?P<value>\b(?:{_MONTH}\s+\d\d?\w{{0,2}}|\d\d?\w{{0,2}}\s+(?:day\s+of\s+)?{_MONTH}),?\s+\d{{4}}"
    r"|\d\d?/\d\d?/\d{2,4})",
    "time": rf"(?P<value>{_COUNTED}(?:(?:business|calendar|working)\s+)?(?:day|week|month|year)s?)\b",
    "long_time": rf"(?P<value>{_COUNTED}(?:month|year)s?)\b(?!\W*(?:prior|before|(?:\w+ ){{0,2}}notice))",
    "money": r"(?P<value>[$£€]\s?\d[\d,.]*\d(?:\s+million)?)",
    "percent": r"(?P<value>\d[\d.]*\s?%)",
    "company": r"^(?P<value>.{3,60}\b(?:inc|llc|ltd|limited|corp|corporation|plc|gmbh|l\.?p|s\.a|ag)\b\.?)$",
    "place": r"laws?\s+of\s+(?:the\s+)?(?:(?:state|commonwealth|province)\s+of\s+)?"
    rf"(?P<value>(?:(?:new|north|south|west|united|hong|british|rhode|people's\s+republic\s+of|republic\s+of)\s+)?{_NAME})",
}
_MOST_CLAUSE_WORDS = 30
_EXCERPT_CHARACTERS = 400, 1100
_OPENING_CHARACTERS, _WORDINGS = 120, 2
_CUED_SHARE = 0.75
_ABSENT_SHARE = 0.08  # of the contracts without the clause, since most lack most kinds


class _Ask(msgspec.Struct, frozen=True):
    kind: str
    questions: str
    value: str = ""
    after: str = ""
    before: str = ""
    cue: str = ""
    kin: str = ""  # a kind whose clauses may answer the question too
    repeat: int = 1

    def answer_in(self, clause: Reference) -> Reference | None:
        if not self.value:
            return clause if len(word_offsets(clause.text)) <= _MOST_CLAUSE_WORDS else None
        pattern = (self.after and rf"{self.after}\s+") + _VALUES[self.value] + self.before
        match = re.search(pattern, clause.text, re.IGNORECASE)
        return match and Reference(match["value"], (clause.start or 0) + match.start("value"))


@cache
def _asks() -> list[_Ask]:
    stock = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return msgspec.convert(stock["ask"], list[_Ask])


def clause_questions(cuad: Sequence[Example], chance: Random, whole: bool) -> Iterator[Example]:
    """On `whole` contracts, or on excerpts: one around each answer, and one that looks like it and lacks it."""
    for _, group in groupby(cuad, key=lambda example: example.context):
        contract = list(group)
        clauses = {_kind_of(example): example.spans for example in contract}
        for number, ask in enumerate(_asks()):
            own, kin = clauses.get(ask.kind.lower(), []), clauses.get(ask.kin.lower(), [])
            answers = sorted(filter(None, map(ask.answer_in, own)), key=lambda answer: answer.start or 0)
            if not answers and (own or kin or chance.random() > _ABSENT_SHARE):
                continue
            for turn in range(1 if whole else ask.repeat):
                name, question = f"{contract[0].id}-{number}-{turn}", chance.choice(ask.questions.split("|"))
                asked = replace(contract[0], id=name, question=question, references=tuple(answers), marked=())
                yield from [asked] if whole else _excerpts(asked, ask, [*own, *kin], chance)


def clause_places(cuad: Sequence[Example], chance: Random) -> Iterator[Example]:
    """For a skimmer, on whole contracts. A clause that is too long to be an answer still shows where to read."""
    for clause_kind in cuad:
        kind = _kind_of(clause_kind)
        for number, ask in enumerate(_asks()):
            if ask.kind.lower() != kind:
                continue
            openings = (replace(clause, text=clause.text[:_OPENING_CHARACTERS]) for clause in clause_kind.spans)
            places = tuple(filter(None, map(ask.answer_in, clause_kind.spans)) if ask.value else openings)
            wordings = ask.questions.split("|")
            for turn, question in enumerate(chance.sample(wordings, min(len(wordings), _WORDINGS)) if places else ()):
                name = f"{clause_kind.id}-{number}-{turn}"
                yield replace(clause_kind, id=name, question=question, references=places, marked=())


def _kind_of(example: Example) -> str:
    if not (match := _KIND.search(example.question)):
        raise RasorError(f"question {example.id} names no kind of clause; give CUAD's own file, CUAD_v1.json")
    return match[1].lower()


def _excerpts(asked: Example, ask: _Ask, clauses: list[Reference], chance: Random) -> Iterator[Example]:
    text = asked.context
    for answer in asked.spans[:1]:
        start = answer.start or 0
        left, right = _around(text, start, start + len(answer.text), chance)
        yield replace(asked, context=text[left:right], references=(replace(answer, start=start - left),))
    cued = chance.random() < _CUED_SHARE
    place = chance.randrange(len(text))
    if cued and (cue := re.compile(ask.cue or _VALUES[ask.value], re.IGNORECASE).search(text, place)):
        place = cue.start()
    left, right = _around(text, place, place, chance)
    excerpt = " ".join(text[left:right].lower().split())
    # A title, a party or a date is as right in one place as in another.
    repeats = any(" ".join(clause.text.lower().split()) in excerpt for clause in clauses)
    overlaps = any(left - len(clause.text) < (clause.start or 0) < right for clause in clauses)
    if excerpt and not repeats and not overlaps:
        yield replace(asked, id=f"{asked.id}-absent", context=text[left:right], references=())


def _around(text: str, start: int, end: int, chance: Random) -> tuple[int, int]:
    spare = max(0, chance.randint(*_EXCERPT_CHARACTERS) - (end - start))
    left = max(0, start - chance.randint(0, spare))
    right = left + spare + end - start
    after = text.find(" ", right)
    return text.rfind(" ", 0, left) + 1, len(text) if after < 0 else after
