"""Why a cell needs a person's look. Every way of filling a table takes its `check` from here."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rasor._document.document import Document
from rasor._formats.parts import EMBEDDED_INVOICE
from rasor._reading.answers import Answer
from rasor._text.decoding import encoding_doubt

SURE = 0.7  # a cell with a lower score is marked for checking, unless `max_error` sets another threshold
SURE_VERDICT = 0.8  # for a yes, a no or a category: above it, 5% of those on held-out training contracts were wrong


class Grounds(NamedTuple):
    """What bears on a cell, apart from its answers."""

    document: Document | None = None
    threshold: float = SURE
    absent: float | None = None  # the chance that an empty cell is right; a list has none
    unread_language: str | None = None  # the document's, if the cell rests on a model that does not read it
    holds_several: bool = False  # the file's documents were read as one
    is_partial: bool = False  # its question names a label, and it is only a part of what is printed there


def doubt(answers: Sequence[Answer], grounds: Grounds) -> str:
    """It is empty if there is none."""
    return ", and ".join(dict.fromkeys(_reasons(answers, grounds)))


def _reasons(answers: Sequence[Answer], grounds: Grounds) -> Iterator[str]:
    if grounds.threshold == math.inf:
        yield "the checked documents do not yet prove the error rate"
    elif any(answer.score < grounds.threshold for answer in answers):
        yield "low score"
    elif not answers and grounds.absent is not None and grounds.absent < grounds.threshold:
        yield "the document may have a value"
    if grounds.is_partial:
        yield "it may be only a part of the label's value"
    if grounds.holds_several:
        yield "the file holds several documents"
    if grounds.unread_language:
        yield f"the model does not read the document's language ({grounds.unread_language})"
    for answer in answers:
        if answer.flag:
            yield answer.flag
        if answer.aside not in ("", EMBEDDED_INVOICE):  # which is checked against the pages
            yield f"it is not from the document's own text ({answer.aside})"
        if grounds.document and (guess := encoding_doubt(grounds.document.guessed_encoding, answer.text)):
            yield guess
