"""Generated cases: rules, notes and forms in which each fact is worded one way and asked about in another."""

import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from rasor._judging.judgements import category_statement
from rasor._judging.windows import Text
from rasor._training.judging.cases import NO, SILENT, YES, Case, evidence_in, text_of

_CHOICE, _SLOT = re.compile(r"<([^<>]*)>"), re.compile(r"\{(\w+)\}")
_ARTICLE = re.compile(r"^(?:an?|the) ")
_DOUBLE_ARTICLE = re.compile(r"\b(no|any|free|complimentary|incl\.|excl\.) (?:an?|the) ", re.IGNORECASE)
_FIGURES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 15, 18, 20, 25, 30, 45, 60, 75, 90)
_SPELLED = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 10: "ten", 12: "twelve", 30: "thirty", 60: "sixty"}
_FACTS = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7, 11)  # in one text
_UNSAID, _ONLY_MENTIONED = 0.25, 0.06
_HELD_OUT_ONE_IN = 9


@cache
def _stock(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("stock") / f"{name}.toml").read_text(encoding="utf-8"))


class _Subject(NamedTuple):
    frame: str
    slots: dict[str, str]


class Sorting(NamedTuple):
    """A text, and categories of which `right` fits it, if any does."""

    question: str
    categories: dict[str, str | None]
    right: str | None
    text: Text


def _filled(wording: str, slots: Mapping[str, str], chance: Random) -> str:
    own = {name: chance.choice(options.split("|")) for name, options in slots.items()}
    noun = own.get("noun", "")
    own |= {"is": "are", "does": "do"} if noun.startswith("+") else {"is": "is", "does": "does"}
    own |= {"noun": noun.lstrip("+"), "bare": _ARTICLE.sub("", noun.lstrip("+"))}
    while _CHOICE.search(wording):
        wording = _CHOICE.sub(lambda match: chance.choice(match[1].split("|")), wording)
    words = _DOUBLE_ARTICLE.sub(r"\1 ", _SLOT.sub(lambda match: own[match[1]], wording))
    return re.sub(r"^[☒☐ ]*\w", lambda match: match[0].upper(), words)


def _drawn(slots: dict[str, str], chance: Random) -> dict[str, str]:
    """With the figures or the option that the text and the question must agree on."""
    if options := slots.get("options"):
        return slots | dict(zip(("option", "rival"), chance.sample(options.split("|"), 2), strict=True))
    if not (unit := slots.get("unit")):
        return slots
    scale = chance.choice((10, 50, 100, 1000))

    def worded(number: int) -> str:
        if unit in "$£€":
            return f"{unit}{number * scale:,}"
        return f"{number}%" if unit == "%" else f"{number} {unit}|{_SPELLED.get(number, number)} {unit}"

    figures = map(worded, sorted(chance.sample(_FIGURES, 3)))
    return slots | dict(zip(("less", "amount", "more"), figures, strict=True))


def _as_typed(statement: str, chance: Random) -> str:
    draw = chance.random()
    return statement.lower().rstrip("?.") if draw < 0.08 else statement.rstrip(".") if draw < 0.2 else statement


@dataclass
class GeneratedData:
    """One subject, note and set of categories in nine is held out."""

    tokenizer: Tokenizer
    held_out: bool = False

    def _is_own(self, wording: str) -> bool:
        return (zlib.crc32(wording.encode()) % _HELD_OUT_ONE_IN == 0) == self.held_out

    def _case(self, statement: str, verdict: int, parts: Sequence[str], deciding: str, chance: Random) -> Case:
        is_prose = all(part.endswith(".") and "\n" not in part for part in parts)
        content = (" " if is_prose and chance.random() < 0.6 else "\n\n").join(parts)
        text, start = text_of(content, self.tokenizer), content.find(deciding)
        evidence = evidence_in(text, [(start, start + len(deciding))] * (verdict != SILENT))
        return Case(_as_typed(statement, chance), text, verdict, evidence)

    def near_misses(self, chance: Random) -> Iterator[Case]:
        """Short texts whose facts are all of the kind that is asked about. Half are silent on the subject itself."""
        for case in self.rules(chance, one_frame=True):
            if len(case.text.sentences) < 5 and (case.verdict == SILENT or chance.random() < 0.4):
                yield case

    def rules(self, chance: Random, one_frame: bool = False) -> Iterator[Case]:
        frames, settings = _stock("frames"), list(_stock("settings")["settings"].values())
        subjects = [
            [
                _Subject(frame, dict(zip(frames[frame]["slots"], subject.split(":"), strict=True)))
                for frame in frames
                for subject in setting.get(frame, "").split("; ")
                if subject and self._is_own(subject)
            ]
            for setting in settings
        ]
        while True:
            [(setting, own)] = chance.choices(list(zip(settings, subjects, strict=True)), [len(s) for s in subjects])
            if one_frame:
                frame = chance.choice(own).frame
                own = [subject for subject in own if subject.frame == frame]
            if (case := self._rule(setting, own, chance)) and case.text.sentences:
                yield case

    def _rule(self, setting: dict[str, str], subjects: list[_Subject], chance: Random) -> Case | None:
        parties = {name: setting[name] for name in ("who", "other", "it") if name in setting}
        common = _stock("settings")["words"] | {name: chance.choice(each.split("|")) for name, each in parties.items()}
        asked = chance.choice(subjects)
        frame, slots = _stock("frames")[asked.frame], _drawn(asked.slots, chance)
        [ask] = chance.choices(frame["asks"], [each["weight"] for each in frame["asks"]])
        statement = _filled(chance.choice(ask["wordings"]), common | parties | slots, chance)

        def stems(subject: _Subject) -> set[str]:
            return {word[:5] for word in re.findall(r"\w{4,}", next(iter(subject.slots.values())))}

        others = [each for each in subjects if not stems(each) & stems(asked)]
        others.sort(key=lambda each: chance.random() - 0.25 * (each.frame == asked.frame))
        states = [(state, YES) for state in ask["yes"].split()] + [(state, NO) for state in ask["no"].split()]
        [(state, verdict)] = chance.choices(states, [len(frame["says"][state]) + 2 for state, _ in states])
        draw, parts, deciding = chance.random(), [], ""
        if draw < _ONLY_MENTIONED and "mentioned" in frame["says"]:
            state, verdict = "mentioned", SILENT
        if _ONLY_MENTIONED <= draw < _ONLY_MENTIONED + _UNSAID:
            verdict = SILENT
        else:
            fact, deciding = _fact(asked._replace(slots=slots), state, others, common, chance)
            parts.append(fact)
        for _ in range(chance.choice(_FACTS) - len(parts)):
            if others:
                subject = others.pop(0)
                says = _stock("frames")[subject.frame]["says"]
                [state] = chance.choices(list(says), [len(each) for each in says.values()])
                parts.append(
                    _fact(subject._replace(slots=_drawn(subject.slots, chance)), state, others, common, chance)[0]
                )
        chance.shuffle(parts)
        if len(parts) > 1 and chance.random() < 0.15 and all(part.endswith(".") for part in parts[:2]):
            first, second = parts[0][:-1], parts[1]
            if "\n" not in first + second and not second.startswith("I "):  # two facts in one sentence
                joint = chance.choice((", but ", ", and ", "; ", "; however, ", ", though "))
                both = f"{first}{joint}{second[0].lower()}{second[1:]}"
                deciding, parts[:2] = both if deciding in parts[:2] else deciding, [both]
        if chance.random() < 0.3:
            parts.insert(0, chance.choice(setting["titles"].split("|")))
        return self._case(statement, verdict, parts, deciding, chance) if parts else None

    def notes(self, chance: Random) -> Iterator[Case]:
        """Written out whole, since their answers follow from what is meant more than from a form of words."""
        lines = _stock("notes")["notes"].strip().splitlines()
        notes = [[part.strip() for part in line.split(" # ")] for line in lines if self._is_own(line)]
        while True:
            (note, *asked), *others = chance.sample(notes, chance.choice((1, 1, 2, 2, 3, 5)))
            verdict = chance.choice([verdict for verdict in (YES, NO, SILENT) if asked[verdict] != "-"])
            parts = [note, *(other[0] for other in others)]
            chance.shuffle(parts)
            yield self._case(chance.choice(asked[verdict].split("|")), verdict, parts, note, chance)

    def contrasts(self, chance: Random) -> Iterator[Case]:
        documents = [document.strip().splitlines()[1:] for document in _stock("contrasts")["documents"]]
        lines = [(line, document) for document in documents for line in document if self._is_own(line)]
        while True:
            line, document = chance.choice(lines)
            others = [other for other in document if other != line and (self.held_out or self._is_own(other))]
            others = chance.sample(others, min(len(others), chance.choice(_FACTS)))
            parts = [other.split(" # ")[chance.randrange(2)] for other in others]
            version, side, verdict = chance.randrange(2), int(chance.random() < 0.35), SILENT
            deciding, statements = line.split(" # ")[version], line.split(" # ")[2 + side].split("|")
            if chance.random() > _UNSAID:
                parts.insert(chance.randint(0, len(parts)), deciding)
                verdict = YES if version == side else NO
            if chance.random() < 0.15:
                parts = [f"{number}. {part}" for number, part in enumerate(parts, chance.randint(1, 9))]
            yield self._case(chance.choice(statements), verdict, parts, deciding, chance)

    def haystacks(self, chance: Random) -> Iterator[Case]:
        """For the first stage: long texts of notes and lines of `contrasts`, each asked about many times."""
        lines = [line for document in _stock("contrasts")["documents"] for line in document.strip().splitlines()[1:]]
        notes = _stock("notes")["notes"].strip().splitlines()
        while True:
            facts = [(line, *line.split(" # ")[::2]) for line in chance.sample(lines, 60)]
            facts += [(note, *note.split(" # ")[:2]) for note in chance.sample(notes, 60)]
            chance.shuffle(facts)
            content = "\n\n".join(fact for _, fact, _ in facts)
            text = text_of(content, self.tokenizer)
            for line, fact, asked in facts[:30]:
                if self._is_own(line) and asked != "-":
                    evidence = evidence_in(text, [(start := content.find(fact), start + len(fact))])
                    yield Case(chance.choice(asked.split("|")), text, YES, evidence)

    def subjects(self, chance: Random) -> Iterator[Case]:
        """The documents of `contrasts`, to be sorted by their kind or their topic."""
        stock = _stock("contrasts")
        documents = [document.strip().splitlines() for document in stock["documents"]]
        while True:
            (names, *lines), (rivals, *_) = chance.sample(documents, 2)
            aspect, is_right = chance.randrange(2), chance.random() < 0.5
            own, other = (each.split(" # ")[aspect].split("|") for each in (names, rivals))
            if not set(own) & set(other):
                question = chance.choice(stock["questions"][aspect].split("|"))
                statement = category_statement(question, chance.choice(own if is_right else other))
                parts = [line.split(" # ")[chance.randrange(2)] for line in chance.sample(lines, chance.randint(3, 6))]
                yield Case(statement, text_of(" ".join(parts), self.tokenizer), YES if is_right else NO)

    def sortings(self, chance: Random) -> Iterator[Sorting]:
        sets = _stock("categories")["sets"]
        texts = [
            (each, names, sample)
            for each in sets
            for names, samples in each["kinds"].items()
            for sample in samples
            if self._is_own(names)
        ]
        while True:
            own, names, sample = chance.choice(texts)
            rivals = [other for other in own["kinds"] if other != names]
            offered = [names] * (chance.random() > 0.12) + chance.sample(rivals, min(len(rivals), chance.randint(2, 4)))
            described = chance.random() < 0.25
            categories = {
                chance.choice(wordings.split("|")): description if described and description else None
                for wordings, _, description in (each.partition(": ") for each in offered)
            }
            question, right = chance.choice(own["questions"].split("|")), next(iter(categories))
            text = text_of(_filled(sample, _stock("settings")["words"], chance), self.tokenizer)
            yield Sorting(question, categories, right if names in offered else None, text)

    def categories(self, chance: Random) -> Iterator[Case]:
        for question, categories, right, text in self.sortings(chance):
            name = right if right and chance.random() < 0.5 else chance.choice(list(categories)[1:])
            statement = category_statement(question, name, categories[name])
            if "document" in question and chance.random() < 0.3:
                named = f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
                statement = chance.choice((f"Is this {named}?", f"This is {named}.", f"Is the document {named}?"))
            yield Case(statement, text, YES if name == right else NO)


def _fact(
    subject: _Subject, state: str, others: list[_Subject], common: dict[str, str], chance: Random
) -> tuple[str, str]:
    """Its text, and the part of that which is about the subject. A list takes its further items from `others`."""
    wording = chance.choice(_stock("frames")[subject.frame]["says"][state])
    lead, _, item = wording.partition(" >> ")
    if not item:
        return (fact := _filled(wording, common | subject.slots, chance)), fact.rpartition("\n")[2].strip("| ")
    kin = [each for each in others if each.frame == subject.frame][: chance.randint(1, 3)]
    others[:] = [each for each in others if each not in kin]
    marker, end = chance.choice((("- ", ""), ("• ", ""), ("({letter}) ", ";"), ("{number}. ", "")))
    own, *rest = (_filled(f"-{item}", common | each.slots, chance)[1:] for each in (subject, *kin))
    items = chance.sample([own, *rest], len(rest) + 1)
    lines = [marker.format(letter="abcd"[at], number=at + 1) + words + end for at, words in enumerate(items)]
    return "\n".join([_filled(lead, common, chance), *lines]), lines[items.index(own)]
