"""Every source of cases, by the name that a recipe gives it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from tokenizers import Tokenizer

from rasor._judging.windows import Text
from rasor._training.judging.cases import SILENT, Case, text_of
from rasor._training.judging.generated import GeneratedData
from rasor._training.judging.public import WORDINGS, PublicData

_EXCERPTS, _EXCERPT_CHARACTERS = 400, 2500
_UNSAID = 0.3


class Sources:
    def __init__(self, data: Path, tokenizer: Tokenizer, held_out: bool, left_out: Sequence[str] = ()) -> None:
        self.public = PublicData(data, tokenizer, held_out, left_out)
        self.generated = GeneratedData(tokenizer, held_out)

    def cases(self, counts: Mapping[str, int], seed: str) -> Iterator[Case]:
        for name, count in counts.items():
            owner = next(each for each in (self, self.public, self.generated) if hasattr(each, name))
            yield from islice(getattr(owner, name)(Random(seed)), count)

    def strays(self, chance: Random) -> Iterator[Case]:
        """Generated cases amid real contracts. Without them, any "shall not" seems to answer an everyday question."""
        excerpts, might_be_answered = [], re.compile(WORDINGS["business_words"], re.IGNORECASE)
        for contract in chance.choices(self.public.contracts, k=_EXCERPTS):
            start = chance.randrange(max(1, len(contract["context"]) - _EXCERPT_CHARACTERS))
            excerpt = contract["context"][start : start + _EXCERPT_CHARACTERS]
            excerpts.append(text_of(excerpt.partition(". ")[2].rpartition(". ")[0] or excerpt, self.public.tokenizer))
        generated = self.generated
        streams = [generated.rules(chance), generated.contrasts(chance), generated.notes(chance)]
        while True:
            case, (before, after) = next(chance.choices(streams, (5, 4, 1))[0]), chance.sample(excerpts, 2)
            if might_be_answered.search(case.statement):
                continue
            if chance.random() < _UNSAID:
                yield Case(case.statement, _joined(before, after), SILENT)
            else:
                evidence = tuple(number + len(before.tokens) for number in case.evidence)
                yield case._replace(text=_joined(before, case.text, after), evidence=evidence)


def _joined(*texts: Text) -> Text:
    sentences, tokens, lowered = [], list[list[int]](), list[list[int]]()
    for text in texts:
        sentences += [each._replace(leads=tuple(lead + len(tokens) for lead in each.leads)) for each in text.sentences]
        tokens += text.tokens
        lowered += text.lowered
    return Text(sentences, tokens, lowered)
