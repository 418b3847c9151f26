"""A labelled question."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta

from rasor._document.document import Document
from rasor._formats.cell_formats import shown


@dataclass(frozen=True, slots=True)
class TypedValue:
    """A number, date or time, with the spreadsheet's code for how to show it."""

    value: float | date | time | timedelta
    number_format: str = "General"

    def __str__(self) -> str:
        return shown(self.value, self.number_format)


@dataclass(frozen=True, slots=True)
class Reference:
    """One right answer. `start` is its offset in the context, if it is known."""

    text: str
    start: int | None = None
    typed: TypedValue | None = field(default=None, compare=False, repr=False)  # what `text` shows, if it is no text


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    question: str
    context: str
    references: tuple[Reference, ...] | None  # empty: the context holds no answer; None: not labelled
    article: int  # paragraphs of one article share a number
    title: str = ""
    marked: tuple[Reference, ...] = ()  # where MRQA marks an answer that the passage words otherwise; never scored
    printed: Document | None = None  # the context with the structure that its page gave it

    @property
    def document(self) -> Document:
        """An excerpt of a printed context is plain text again."""
        return self.printed if self.printed and self.printed.text == self.context else Document(self.context)

    @property
    def spans(self) -> list[Reference]:
        """The answers that have a place in the context."""
        return [answer for answer in (*(self.references or ()), *self.marked) if answer.start is not None]


def sample(examples: Sequence[Example], size: int) -> list[Example]:
    """A random choice, in the data's order. It depends on the ids alone, and a larger sample holds a smaller one."""
    chosen = set(
        sorted((example.id for example in examples), key=lambda name: hashlib.sha256(name.encode()).digest())[:size]
    )
    return [example for example in examples if example.id in chosen]


def hold_out_articles(examples: Sequence[Example], questions: int) -> tuple[list[Example], list[Example]]:
    """Split off whole articles with about this many questions, but at most a fifth of all.

    The choice depends on the data alone, so every stage of a training holds out the same articles.
    """
    by_article = len({example.article for example in examples}) > 1
    groups: dict[int | str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.article if by_article else example.context, []).append(example)
    wanted = min(questions, len(examples) / 5)
    shuffled = sorted(groups.values(), key=lambda group: zlib.crc32((group[0].title or group[0].context).encode()))
    held_out: list[Example] = []
    for group in shuffled:
        if len(held_out) < wanted and len(held_out) + len(group) <= len(examples) / 2:
            held_out += group
    held_out_ids = {example.id for example in held_out}
    return [example for example in examples if example.id not in held_out_ids], held_out
