"""What every reader gives: sentences of tokens, each with its columns and its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rasor.crf._text import Span, TextRules

FIELD = re.compile(r"[^ \t]+")  # not str.split: a no-break space can be a token, or part of one


class Mark(NamedTuple):
    """An entity as the user labelled it, in characters."""

    start: int
    end: int
    type: str


@dataclass
class Sentence:
    rows: list[tuple[str, ...]]  # each token's columns, the word first
    lines: list[int]  # each token's line in the file
    text: str | None = None  # where the tokens were cut from a text
    spans: list[Span] = field(default_factory=list)
    marks: list[Mark] | None = None
    id: Any = None

    def as_text(self) -> tuple[str, list[Span]]:
        """The text as given, or the words joined by spaces; and each token's offsets in it."""
        if self.text is not None:
            return self.text, self.spans
        spans, start = [], 0
        for word, *_ in self.rows:
            spans.append((start, start + len(word)))
            start += len(word) + 1
        return " ".join(row[0] for row in self.rows), spans


@dataclass
class Corpus:
    source: str  # the file that holds the labels
    format: str
    sentences: list[Sentence]
    rules: TextRules = field(default_factory=TextRules)  # by which its texts were cut

    @property
    def width(self) -> int:
        return next((len(sentence.rows[0]) for sentence in self.sentences if sentence.rows), 0)


def from_text(text: str, rules: TextRules, line: int = 1) -> Sentence:
    spans = list(rules.tokens(text))
    return Sentence([(text[start:end],) for start, end in spans], [line] * len(spans), text, spans)


def split_blocks(lines: list[str], spaces: str | None = None) -> Iterator[list[tuple[int, str]]]:
    """The numbered lines of each sentence. A line of `spaces` alone is blank; None is any white space."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*lines, ""], 1):
        line = line.strip(" \t")
        if line.strip(spaces) and not line.upper().startswith("-DOCSTART-"):
            block.append((number, line))
        elif block:
            yield block
            block = []
