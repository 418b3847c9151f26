"""A text as the pieces that can be evidence: sentences, list items, a form's fields and a table's rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rasor._document.passages import Passage
from rasor._judging.boxes import ANSWERS, BLANK, BOX, in_words
from rasor._structure.blocks import Block
from rasor._text.words import encodable, sentence_starts

_LONGEST, _SHORTEST_PART = 520, 120  # characters
_SHORT_LINE = 50
_MARKER = re.compile(r"(?:[-*+•·▪●–]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})[.)]|\d+(?:\.\d+)+)\s")
_TITLE = re.compile(r"[\w.()]{2,8}\s+[A-Z][\w'’,/&-]*(?: [\w'’,/&-]+){0,3}[.:]?")  # as in "4. Late payment."
_SHORT_ANSWER = re.compile(r"(?<=\?)[^\S\n]+(?=[^\n?]{1,40}(?:\n|$))")
_BREAKS = tuple(map(re.compile, (r"[;:]\s+|\s(?=\((?:[a-z]|[ivx]+|\d)\)\s)", r",\s+", r"\s+", r"(?s:.)")))
_NUMBER_ALONE = re.compile(r"(?:(?:section|article|clause)\s+)?[\W\d]*(?:[a-z]|[ivx]+)?\W*", re.IGNORECASE)
_LEAST_SHOUTED = 12  # a shorter run of capitals may be an abbreviation


class Sentence(NamedTuple):
    """`words` is what the model reads for the document's characters from `start` to `end`."""

    start: int
    end: int
    words: str
    leads: tuple[int, ...] = ()  # the numbers of the earlier ones that it needs: its heading, and a list's lead-ins


class _Piece(NamedTuple):
    start: int
    end: int
    text: str
    is_heading: bool = False
    continues: bool = False  # it is a later part of a long sentence


def sentences_of(passages: Iterable[Passage]) -> list[Sentence]:
    found: list[Sentence] = []
    for passage in passages:
        outline = _Outline()
        for piece in _pieces(passage):
            words = _worded(piece.text)
            if not words.endswith(f"{BLANK}."):  # a field that nobody filled in says nothing
                found.append(Sentence(piece.start, piece.end, words, outline.leads_of(piece, len(found))))
    return found


class _Outline:
    """What is open at each point of a text: a heading, a clause's title, lists, and a sentence cut into parts."""

    def __init__(self) -> None:
        self._heading: list[int] = []
        self._title: dict[str, int] = {}  # by the style of its number
        self._lists: list[tuple[int, str]] = []  # each one's lead-in, and the style of its items
        self._opening, self._before = 0, "."

    def leads_of(self, piece: _Piece, number: int) -> tuple[int, ...]:
        if piece.is_heading:
            self._heading, self._title, self._lists, self._before = [number], {}, [], "."
            return ()
        style, question = _style_of(piece.text), [number - 1] * self._before.endswith("?")
        if not piece.continues:
            self._opening = number
            self._follow_lists(piece.text, style, number)
        if style and (style in self._title or style[0] == "1" or _TITLE.fullmatch(piece.text)):
            self._title = {style: number} if _TITLE.fullmatch(piece.text) else {}
        self._before = piece.text
        lead_ins = (lead for lead, _ in self._lists[-2:])
        return tuple(sorted({*self._heading, *self._title.values(), *lead_ins, *question, self._opening} - {number}))

    def _follow_lists(self, text: str, style: str, number: int) -> None:
        lists, is_unfinished = self._lists, not self._before.endswith((".", ";", ",", " and", " or"))
        opens = self._before.endswith(":") or (style and is_unfinished and style != _style_of(self._before))
        if opens and style not in dict(lists).values() and not BOX.search(self._before):
            lists.append((number - 1, style))
        runs_on = not style and text[0].islower()
        while lists and style != lists[-1][1] and not runs_on:
            lists.pop()
        if lists and not lists[-1][1] and number > lists[-1][0] + 1 and len(text) > _SHORT_LINE and not runs_on:
            lists.pop()  # a list without markers ends where prose begins


def _style_of(text: str) -> str:
    """The same for "(a)" and "(b)", and empty for a text that is no item."""
    if BOX.match(text):
        return "box"
    marker = _MARKER.match(text)
    return re.sub(r"\d+", "1", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", marker[0].strip()))) if marker else ""


def _worded(text: str) -> str:
    """A model sees no line ends, so every piece ends in a mark. Capitals would be cut into many rare tokens."""
    words = in_words(" ".join(re.sub(r"([_.*=-])\1{3,}", r"\1\1\1", encodable(text)).split()))
    if len(words) >= _LEAST_SHOUTED and 2 * sum(map(str.isupper, words)) > len(words):
        words = words.capitalize()
    return words + "." * (words[-1:].isalnum() or words.endswith(")"))


def _pieces(passage: Passage) -> Iterator[_Piece]:
    """Comments and quoted mail are not what the document itself says."""
    blocks = [block for block in passage.blocks if not block.aside] or passage.blocks
    for row, group in groupby(blocks or [Block("paragraph", passage.start, passage.end)], lambda block: block.row):
        own = list(group)
        if row is None:
            for block in own:
                yield from _prose(_text_of(passage, block), max(block.start, passage.start), block.kind == "heading")
            continue
        start, end, text = max(own[0].start, passage.start), min(own[-1].end, passage.end), _row(passage, own)
        if len(text) <= _LONGEST:
            filled = max((block.end for block in own if block.start < block.end), default=end)
            yield from [_Piece(start, min(end, filled), text)] if text and start < end else []
            continue
        parts = (part for block in own for part in _prose(_text_of(passage, block), max(block.start, passage.start)))
        yield from (part._replace(continues=number > 0) for number, part in enumerate(parts))


def _text_of(passage: Passage, block: Block) -> str:
    """What is struck out or hidden becomes spaces, so that offsets hold."""
    start = max(block.start, passage.start)
    text = passage.text[start - passage.start : block.end - passage.start]
    for left, right in zip(block.left_out[::2], block.left_out[1::2], strict=True):
        left, right = (min(len(text), max(0, block.start + edge - start)) for edge in (left, right))
        text = text[:left] + " " * (right - left) + text[right:]
    return text


def _row(passage: Passage, row: Sequence[Block]) -> str:
    texts = [_text_of(passage, block).strip() for block in row]
    if row[-1].is_header and not any(map(BOX.search, texts)):
        return ", ".join(filter(None, texts))
    if row[0].kind == "cell":
        return _cells([(" ".join(cell.column_headings), text) for cell, text in zip(row, texts, strict=True) if text])
    if row[0].kind != "label":
        return " ".join(texts).strip()
    value = " ".join(texts[1:]).strip() or BLANK * (len(row) > 1)
    return f"{texts[0]}{':' * (not texts[0].endswith('?'))} {value}".strip()


def _cells(cells: list[tuple[str, str]]) -> str:
    """Each has its column's heading. A form's first question and answer are often taken for headings, and are not."""
    is_form = any(BOX.search(heading) or heading.lower() in ANSWERS for heading, _ in cells)
    if is_form or any(BOX.search(text) for _, text in cells):
        marks = ((heading, "☒" if text in ("x", "X") else text) for heading, text in cells)
        return " ".join(
            f"{text} {heading}" if BOX.fullmatch(text) and not BOX.search(heading) else text for heading, text in marks
        ).strip()
    joint = ", " if any(heading for heading, _ in cells) else ": "
    return joint.join(f"{heading}: {text}" if heading else text for heading, text in cells)


def _prose(text: str, origin: int, is_heading: bool = False) -> Iterator[_Piece]:
    answers = {gap.end() for gap in _SHORT_ANSWER.finditer(text)}  # on a form, it belongs with its question
    cuts = [] if is_heading else sorted({*sentence_starts(text, 0, len(text)), *_line_starts(text)} - answers)
    start = 0
    for end in [*cuts, len(text)]:
        if end < len(text) and end - start < _SHORT_LINE and _NUMBER_ALONE.fullmatch(text, start, end):
            continue
        for number, (left, right) in enumerate(pairwise(_cuts(text, start, end))):
            if words := text[left:right].strip():
                left = text.index(words[0], left)
                yield _Piece(origin + left, origin + left + len(words), words, is_heading, number > 0)
        start = end


def _line_starts(text: str) -> Iterator[int]:
    """Those where the line before was ended on purpose, and not for lack of room."""
    start = 0
    for gap in re.finditer(r"\n\s*", text):
        line, following = text[start : gap.start()].strip(), text[gap.end() : gap.end() + _SHORT_LINE]
        is_complete = len(line) < _SHORT_LINE and not line.endswith(",") and not following[:1].islower()
        if is_complete or line.endswith((":", ";")) or _style_of(following) or BOX.search(line):
            yield gap.end()
        start = gap.end()


def _cuts(text: str, start: int, end: int) -> list[int]:
    """The edges of a sentence's parts, none of which is too long."""
    edges = [start]
    while end - edges[-1] > _LONGEST:
        reach = edges[-1] + _SHORTEST_PART, min(edges[-1] + _LONGEST, end - _SHORTEST_PART)
        edges.append(next(ends[-1] for each in _BREAKS if (ends := [at.end() for at in each.finditer(text, *reach)])))
    return [*edges, end]
