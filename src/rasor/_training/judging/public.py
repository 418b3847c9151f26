"""Public data sets as endless streams of cases: ContractNLI, CUAD, BoolQ and SQuAD."""

import json
import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from tokenizers import Tokenizer

from rasor._judging.judgements import category_statement
from rasor._judging.windows import Text
from rasor._text.files import read_json, read_lines
from rasor._training.judging.cases import NO, SILENT, YES, Case, evidence_in, text_of

WORDINGS = tomllib.loads(Path(__file__).with_name("contracts.toml").read_text(encoding="utf-8"))
_VERDICTS = {"yes": YES, "no": NO, "absent": SILENT}
_HELD_OUT_AGREEMENTS, _HELD_OUT_QUERIES, _LONGEST_CONTRACT = 30, 150, 70_000
_SECTION = re.compile(r"\d\.?\s+([A-Z][A-Za-z ,/'-]{3,40})\.\s+([A-Z].{60,420}?[a-z]{2}\.)\s")
_LEAST_HEADING_USES = 2


def is_held_out(contract_title: str) -> bool:
    """A fifth of CUAD's contracts are never trained on."""
    return zlib.crc32(contract_title.encode()) % 5 == 0


def cuad_articles(folder: Path) -> list[Any]:
    return read_json(folder / "qa" / "cuad-v1.json.gz", dict, "CUAD")["data"]


def _shuffled_forever(items: Sequence[Any], chance: Random) -> Iterator[Any]:
    while True:
        yield from chance.sample(items, len(items))


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _kind_of(question: Any) -> str:
    return (question.get("category") or question["id"].rpartition("__")[2]).lower()


@dataclass
class PublicData:
    """`folder` is laid out as docs/training.md says. No agreement that is among `left_out` is trained on."""

    folder: Path
    tokenizer: Tokenizer
    held_out: bool = False
    left_out: Sequence[str] = ()

    def __post_init__(self) -> None:
        self._text = cache(lambda content: text_of(content, self.tokenizer))

    def _rows(self, name: str) -> list[Any]:
        return [json.loads(line) for line in read_lines(self.folder / "yes-no" / f"{name}.jsonl.gz") if line.strip()]

    @cached_property
    def agreement_cases(self) -> list[tuple[int, Case]]:
        """Each with its statement's number. One contract's excerpts together stand in for the whole of it."""
        wholes = self._rows("nda-whole-train")
        held_out, cases = wholes[:_HELD_OUT_AGREEMENTS], []
        barred = [_bare(text) for text in (*self.left_out, *(row["context"] for row in held_out))]

        def is_barred(content: str) -> bool:
            lines = [bare[20:70] for line in set(content.splitlines()) if len(bare := _bare(line)) > 80]
            return any(2 * sum(line in text for line in lines[:8]) > len(lines[:8]) for text in barred)

        contracts = [(row["context"], row["statements"]) for row in held_out]
        if not self.held_out:
            contracts = [(row["context"], row["statements"]) for row in wholes[_HELD_OUT_AGREEMENTS:]]
            for _, rows in groupby(self._rows("nda-excerpts-train"), lambda row: row["id"].partition("-")[0]):
                content, statements = "", []
                for row in rows:
                    spans = [(len(content) + start, len(content) + end) for start, end in row["evidence"]]
                    statements.append(row | {"evidence": spans})
                    content += row["context"] + "\n\n"
                contracts.append((content, statements))
            contracts = [contract for contract in contracts if not is_barred(contract[0])]
        for content, statements in contracts:
            text = self._text(content)
            for number, row in enumerate(statements):
                evidence = evidence_in(text, row["evidence"])
                cases.append((number, Case(row["statement"], text, _VERDICTS[row["label"]], evidence)))
        return cases

    def agreements(self, chance: Random) -> Iterator[Case]:
        for number, case in _shuffled_forever(self.agreement_cases, chance):
            same, opposite = (chance.choice(each.split("|")) for each in WORDINGS["agreements"][number])
            draw = 1 if self.held_out else chance.random()
            yield case.opposite(opposite) if draw < 0.08 else case._replace(statement=same) if draw < 0.22 else case

    @cached_property
    def contracts(self) -> list[Any]:
        articles = cuad_articles(self.folder)
        return [each["paragraphs"][0] for each in articles if is_held_out(each["title"]) == self.held_out]

    def clauses(self, chance: Random) -> Iterator[Case]:
        """Rare kinds are drawn more often than they occur, and each kind is absent as often as not."""
        asked: dict[tuple[str, bool], list[tuple[str, Any]]] = {}
        for contract in self.contracts:
            for each in contract["qas"] if len(contract["context"]) < _LONGEST_CONTRACT else ():
                asked.setdefault((_kind_of(each), bool(each["answers"])), []).append((contract["context"], each))
        kinds = list(WORDINGS["clauses"])
        weights = [len(asked[kind, True]) ** 0.5 for kind in kinds]
        while True:
            [kind] = chance.choices(kinds, weights)
            content, labelled = chance.choice(asked.get((kind, chance.random() < 0.58)) or asked[kind, True])
            spans = [(each["answer_start"], each["answer_start"] + len(each["text"])) for each in labelled["answers"]]
            same, *opposite = (each.split("|") for each in WORDINGS["clauses"][kind])
            text = self._text(content)
            case = Case(chance.choice(same), text, YES if spans else SILENT, evidence_in(text, spans))
            if chance.random() < 0.12:
                case = case._replace(statement=labelled["question"].rpartition("Details: ")[2])
            elif opposite and chance.random() < 0.25:
                case = case.opposite(chance.choice(opposite[0]))
            if bool(case.evidence) == bool(spans):
                yield case

    def attributes(self, chance: Random) -> Iterator[Case]:
        """A contract's type and its law, offered rightly or wrongly. CUAD itself has no answer of no."""
        found = []
        for contract in self.contracts:
            for each in contract["qas"] if len(contract["context"]) < _LONGEST_CONTRACT else ():
                if (attribute := WORDINGS["attributes"].get(_kind_of(each))) and each["answers"]:
                    answer, values = each["answers"][0], attribute["values"].split("|")
                    if len(named := [value for value in values if value.lower() in answer["text"].lower()]) == 1:
                        found.append((contract["context"], answer, attribute, named[0]))
        for content, answer, attribute, right in _shuffled_forever(found, chance):
            value = chance.choice([right, chance.choice([each[3] for each in found if each[2] is attribute])])
            text, start = self._text(content), answer["answer_start"]
            if evidence := evidence_in(text, [(start, start + len(answer["text"]))]):
                statement = chance.choice(attribute["wordings"].split("|")).format(value)
                yield Case(statement, text, YES if value == right else NO, evidence)

    def sections(self, chance: Random) -> Iterator[Case]:
        """A section's heading names its subject, which gives hundreds more kinds of clause than CUAD labels."""
        vague = re.compile(WORDINGS["unused_headings"])
        found = [_SECTION.findall(contract["context"]) for contract in self.contracts]
        found = [[(name.lower(), body) for name, body in each if not vague.search(name.lower())] for each in found]
        uses = Counter(name for sections in found for name in dict(sections))
        places = [(each, section) for each in found for section in each if uses[section[0]] >= _LEAST_HEADING_USES]
        weights = [uses[name] ** -0.7 for _, (name, _) in places]
        while True:
            for sections, (name, body) in chance.choices(places, weights, k=500):
                stems = {word[:5] for word in name.split() if len(word) > 3}
                others = [text for other, text in sections if not any(stem in other for stem in stems)]
                if len(others) < 4:
                    continue
                is_there = chance.random() < 0.55
                if chance.random() < 0.3:
                    question = chance.choice(WORDINGS["kind_of_clause"].split("|"))
                    text = text_of(body if is_there else chance.choice(others), self.tokenizer)
                    yield Case(category_statement(question, name), text, YES if is_there else NO)
                    continue
                parts = chance.sample([*chance.sample(others, 2 - is_there), *[body] * is_there], 2)
                content = "\n\n".join(parts)
                text, start = text_of(content, self.tokenizer), content.find(body)
                evidence = evidence_in(text, [(start, start + len(body))] * is_there)
                statement = chance.choice(WORDINGS["about_a_heading"].split("|")).format(name)
                yield Case(statement, text, YES if is_there else SILENT, evidence)

    def queries(self, chance: Random) -> Iterator[Case]:
        rows = [row for row in self._rows("boolq") if row["split"] == "train"]
        rows = rows[:_HELD_OUT_QUERIES] if self.held_out else rows[_HELD_OUT_QUERIES:]
        for row in _shuffled_forever(rows, chance):
            query = row["statement"]
            query = query if chance.random() < 0.4 else f"{query[0].upper()}{query[1:]}?"
            yield Case(query, self._text(row["context"]), _VERDICTS[row["label"]])

    def questions(self, chance: Random) -> Iterator[Case]:
        """A sentence that answers an open question is a yes to it. So is the question with its answer as a category."""
        articles = read_json(self.folder / "squad" / "train-v1.1.json.gz", dict, "SQuAD")["data"]
        articles = articles[:20] if self.held_out else articles[20:]
        paragraphs = [each for article in articles for each in article["paragraphs"] if len(each["qas"]) > 2]
        for paragraph in _shuffled_forever(paragraphs, chance):
            text, (asked, other) = text_of(paragraph["context"], self.tokenizer), chance.sample(paragraph["qas"], 2)
            answer, wrong = asked["answers"][0], other["answers"][0]["text"]
            evidence = evidence_in(text, [(answer["answer_start"], answer["answer_start"] + len(answer["text"]))])
            rest = [sentence._replace(leads=()) for at, sentence in enumerate(text.sentences) if at not in evidence]
            question, draw = asked["question"].strip(), chance.random()
            if not evidence or not rest or set(wrong.lower().split()) & set(answer["text"].lower().split()):
                continue
            if draw < 0.25:
                yield Case(question, text, YES, evidence)
            elif draw < 0.5:
                yield Case(category_statement(question, answer["text"]), text, YES, evidence)
            elif draw < 0.7:
                yield Case(category_statement(question, wrong), text, NO, evidence)
            else:
                statement = question if draw < 0.9 else category_statement(question, answer["text"])
                yield Case(statement, Text.of(rest, self.tokenizer), SILENT)
