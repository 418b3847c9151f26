"""Sentences as tokens, and a few of them gathered into a window for the network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from rasor._judging.sentences import Sentence
from rasor._text.words import encodable

_MOST_STATEMENT_TOKENS, _MOST_SENTENCE_TOKENS, _MOST_LEAD_TOKENS = 96, 160, 40
LONGEST_WINDOW = 384  # tokens, for which the network has distances
_START, _SEPARATOR = 1, 2


def statement_tokens(tokenizer: Tokenizer, statement: str) -> list[int]:
    words = " ".join(encodable(statement).split())
    return tokenizer.encode(words, add_special_tokens=False).ids[:_MOST_STATEMENT_TOKENS]


class Window(NamedTuple):
    """`[CLS] sentences [SEP] statement [SEP]`. Those that are only there as lead-ins are not among `numbers`."""

    token_ids: np.ndarray
    numbers: list[int]
    shares: np.ndarray  # [sentences, tokens]: each row averages over one sentence's tokens

    def inputs(self) -> dict[str, np.ndarray]:
        return {"token_ids": self.token_ids[None]}


@dataclass(frozen=True)
class Text:
    sentences: Sequence[Sentence]
    tokens: Sequence[list[int]]
    lowered: Sequence[list[int]]  # for the first stage, since a capital often breaks a word into other pieces

    @classmethod
    def of(cls, sentences: Sequence[Sentence], tokenizer: Tokenizer) -> Self:
        def encoded(words: str) -> list[int]:
            return tokenizer.encode(words, add_special_tokens=False).ids[:_MOST_SENTENCE_TOKENS] or [_SEPARATOR]

        words = [sentence.words for sentence in sentences]
        return cls(sentences, [encoded(each) for each in words], [encoded(each.lower()) for each in words])

    @cached_property
    def words(self) -> str:
        return " ".join(sentence.words for sentence in self.sentences)

    def with_leads(self, numbers: Iterable[int]) -> dict[int, list[int]]:
        """The tokens of these sentences and of their lead-ins, in the text's order."""
        own = {number: self.tokens[number] for number in numbers}
        leads = {lead: self._as_lead(lead) for number in own for lead in self.sentences[number].leads}
        return dict(sorted((leads | own).items()))

    def _as_lead(self, number: int) -> list[int]:
        """A long one keeps its subject and its last words."""
        tokens, half = self.tokens[number], _MOST_LEAD_TOKENS // 2
        return tokens if len(tokens) <= _MOST_LEAD_TOKENS else tokens[:half] + tokens[-half:]

    def groups(self, ranked: Iterable[int], size: int) -> Iterator[list[int]]:
        """The sentences in the order given, as many at a time as have `size` tokens. A repeat is left out."""
        group: list[int] = []
        seen = set()
        for number in ranked:
            wording = tuple(self.sentences[each].words for each in (*self.sentences[number].leads[-1:], number))
            if wording in seen:
                continue
            seen.add(wording)
            if group and sum(map(len, self.with_leads([*group, number]).values())) > size:
                yield group
                group = []
            group.append(number)
        if group:
            yield group

    def window(self, numbers: Iterable[int], statement: list[int]) -> Window:
        chosen = sorted(numbers)
        shown = self.with_leads(chosen)
        while sum(map(len, shown.values())) + len(statement) + 3 > LONGEST_WINDOW:
            del shown[min(shown.keys() - chosen)]  # the outermost lead-in
        owners = [-1, *(number for number, tokens in shown.items() for _ in tokens), *[-1] * (len(statement) + 2)]
        ids = [_START, *(token for tokens in shown.values() for token in tokens), _SEPARATOR, *statement, _SEPARATOR]
        owned = (np.array(chosen)[:, None] == owners).astype(np.float32)
        return Window(np.array(ids), chosen, owned / owned.sum(axis=1, keepdims=True))
