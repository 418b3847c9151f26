"""What every reader gives: sentences of tokens, each with its columns and its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rasor.crf._text import tokenize

FIELD = re.compile(r"[^ \t]+")  # not str.split: a no-break space can be a token, or part of one


@dataclass
class Sentence:
    rows: list[tuple[str, ...]]  # each token's columns, the word first
    lines: list[int]  # each token's line in the file
    text: str | None = None  # where the tokens were cut from a text
    spans: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Corpus:
    source: str  # the file that holds the labels
    format: str
    sentences: list[Sentence]

    @property
    def width(self) -> int:
        return next((len(sentence.rows[0]) for sentence in self.sentences if sentence.rows), 0)


def from_text(text: str, line: int = 1) -> Sentence:
    spans = tokenize(text)
    return Sentence([(text[start:end],) for start, end in spans], [line] * len(spans), text, spans)


def split_blocks(lines: list[str]) -> Iterator[list[tuple[int, str]]]:
    """The numbered lines of each sentence."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*lines, ""], 1):
        line = line.strip(" \t")
        if line.strip() and not line.upper().startswith("-DOCSTART-"):
            block.append((number, line))
        elif block:
            yield block
            block = []
