"""An answer or a passage, with its place in its document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from rasor._document.passages import Passage
from rasor._reading.candidates import Evidence
from rasor._reading.softmax import Span
from rasor._reading.wholes import without_markup
from rasor._structure.blocks import Block, block_at, blocks_within
from rasor._text.decoding import encoding_doubt
from rasor._text.located import Box
from rasor._text.words import SENTENCE_REACH, sentence_around
from rasor._values.mentions import Value

_ASIDES = {"comment": "a comment", "embedded invoice": "the invoice's XML"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """`text` is `context[start:end]` of the document with index `document`; `score` is the chance that it is right."""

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
    value: Value | None = None  # of a typed field; or the text without the Markdown marks that it runs across
    flag: str | None = None  # why a typed field's text has no value, or its value is in doubt
    boxes: tuple[Box, ...] = ()  # around each of its lines, if the file has pages
    aside: str = ""  # "comment" or "quoted mail", if it is not in the document's own text

    def __setstate__(self, state: list[Any]) -> None:
        """An earlier release's pickle lacks the later fields."""
        for index, each in enumerate(fields(self)):
            object.__setattr__(self, each.name, state[index] if index < len(state) else each.default)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """`text` is the passage at `start:end` of a document; `score` is its share of all passages' match, out of 1."""

    text: str
    start: int
    end: int
    score: float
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


def place_of(answer: Answer | Hit) -> str:
    """Where it stands in its document, for a person to read."""
    parts = [
        f"page {answer.page}" if answer.page else None,
        f"slide {answer.slide}" if answer.slide else None,
        f"sheet {answer.sheet}" if answer.sheet else None,
        f"cell {answer.cell}" if answer.cell else None,
        f"line {answer.line}" if answer.line else None,
        f"in {_ASIDES.get(answer.aside, answer.aside)}" if isinstance(answer, Answer) and answer.aside else None,
        f'under "{answer.section[-1]}"' if answer.section else None,
        f"characters {answer.start}..{answer.end}",
    ]
    return ", ".join(filter(None, parts))


class Found(NamedTuple):
    """An answer, the passage that holds it, and the offset at which its sentence starts."""

    answer: Answer
    passage: Passage
    sentence_start: int


def _sentence(passage: Passage, block: Block | None, start: int, end: int) -> tuple[int, int]:
    """A table's row, or a form's field, is a sentence of its own. Offsets are the passage's."""
    if block and block.row is not None and passage.start + start < block.end:
        near = blocks_within(passage.blocks, block.row, passage.start + end + SENTENCE_REACH)
        row_end = max(each.end for each in near if each.row == block.row) - passage.start
        return max(block.row - passage.start, start - SENTENCE_REACH, 0), min(row_end, end + SENTENCE_REACH)
    left, right = sentence_around(passage.text, start, end)
    for each in blocks_within(passage.blocks, passage.start + left, passage.start + right):
        if each.row is not None and each.end <= passage.start + start:
            left = max(left, passage.text.find("\n", each.end - passage.start, start) + 1)
        elif each.row is not None:
            right = min(right, max(end, passage.text.rfind("\n", end, each.row - passage.start)))
    return left, right


def _unmarked(text: str, start: int, end: int) -> str | None:
    plain = without_markup(text, start, end)
    return None if plain == text[start:end] else plain


def answers_in(texts: Sequence[Evidence], spans: Iterable[Span], warn: Callable[[str], None]) -> list[Found]:
    """With a warning for each whose letters may be wrong."""
    found = [found_in(texts[span.document], span) for span in spans]
    for answer, passage, _ in found:
        if doubt := encoding_doubt(passage.guessed_encoding, answer.text):
            warn(f"check the answer from {answer.source or 'the text'}: {doubt}")
    return found


def found_in(evidence: Evidence, span: Span) -> Found:
    passage, origin = evidence.passage, evidence.origin
    start, end = span.start - passage.start, span.end - passage.start
    block = block_at(passage.blocks, span.start)
    left, right = _sentence(passage, block, start, end)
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
        value=span.mention.value if span.mention else _unmarked(passage.text, start, end),
        flag=span.mention.flag if span.mention else None,
        boxes=passage.boxes(span.start, span.end),
        aside=block.aside if block else "",
    )
    return Found(answer, passage, passage.start + left)
