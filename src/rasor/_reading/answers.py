"""An answer, with its place in its document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rasor._reading.candidates import Evidence
from rasor._reading.decision import Span
from rasor._text.blocks import block_at
from rasor._text.passages import Passage
from rasor._text.words import sentence_around


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """`text` is `context[start:end]` of the document with index `document`; `score` is its probability."""

    text: str
    start: int
    end: int
    score: float
    sentence: str
    document: int = 0
    source: str | None = None
    page: int | None = None
    line: int | None = None
    section: tuple[str, ...] = ()
    sheet: str | None = None
    cell: str | None = None
    slide: int | None = None
    id: str | int | None = None
    metadata: Mapping[str, Any] | None = field(default=None, hash=False)


class Found(NamedTuple):
    """An answer, the passage that holds it, and the offset at which its sentence starts."""

    answer: Answer
    passage: Passage
    sentence_start: int


def found_in(evidence: Evidence, span: Span) -> Found:
    passage, origin = evidence.passage, evidence.origin
    start, end = span.start - passage.start, span.end - passage.start
    block = block_at(passage.blocks, span.start)
    left, right = sentence_around(passage.text, start, end)
    answer = Answer(
        text=passage.text[start:end],
        start=span.start,
        end=span.end,
        score=span.probability,
        sentence=passage.text[left:right],
        document=origin.number,
        source=origin.source,
        page=passage.page_at(span.start),
        line=passage.line_at(span.start),
        section=block.section if block else (),
        sheet=block.sheet if block else None,
        cell=block.cell if block else None,
        slide=block.slide if block else None,
        id=origin.id,
        metadata=origin.metadata,
    )
    return Found(answer, passage, passage.start + left)
