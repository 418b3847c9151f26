"""Cutting a document into passages of about a paragraph, each of which knows its place."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import msgspec

from rasor._document.document import Document
from rasor._structure.blocks import Block, blocks_within
from rasor._structure.builder import PageTurns
from rasor._text.located import GLYPH_BYTES, Box, boxes_of, turn_at
from rasor._text.words import encodable, next_word, sentence_starts

_SHORTEST, _LONGEST = 300, 1300  # characters; the longest still fits one window of the default model

_LONGEST_TABLE, _WORDING = 900, 8  # a table has more tokens to a character, and each heading comes with a few words

_LINE_END = r"[^\S\r\n]*(?:\r\n|\r(?!\n)|\n)"
_FULL_STOP = r"""[.!?。！？]["'’”)\]]{0,3}"""
# A heading has no full stop, so it stays with its text.
_PARAGRAPH_END = re.compile(rf"{_FULL_STOP}(?:{_LINE_END}){{2}}")
_BLANK_LINE = re.compile(rf"[\r\n](?<!\r(?=\n)){_LINE_END}")
_LAST_RESORTS = (re.compile(r"[\r\n]"), re.compile(r"\s"), re.compile(r"\W"))


class Passage(msgspec.Struct, frozen=True, array_like=True):
    """`text` stands at `start` in its document, and all other offsets are the document's too.

    An index stores these fields by position.
    """

    text: str
    start: int = 0
    blocks: tuple[Block, ...] = ()
    pages: PageTurns = ()
    line: int | None = None  # of `start` in the file
    record: int | None = None  # the line in the file of the collection's record that it is part of
    has_note_marks: bool = False  # an extractor wrote the text, so "[2]" after a number refers to a footnote
    glyphs: bytes = b""
    guessed_encoding: str | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def page_at(self, offset: int) -> int | None:
        if not self.pages:
            return None
        _, page = self.pages[turn_at(self.pages, offset)]
        return page or None

    def boxes(self, start: int, end: int) -> tuple[Box, ...]:
        return boxes_of(self.glyphs[GLYPH_BYTES * (start - self.start) : GLYPH_BYTES * (end - self.start)])

    def line_at(self, offset: int) -> int | None:
        return self.record or (self.line and self.line + _count_line_ends(self.text, 0, offset - self.start))


def _count_line_ends(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count("\r", start, end) - text.count("\r\n", start, end)


def whole_parts(document: Document) -> list[Passage]:
    """The stretches that are read apart: the whole document, or each record of a collection."""
    text, blocks, guess = document.text, document.blocks, document.guessed_encoding
    if not document._record_starts:
        line, is_extracted = 1 if document.source and document._is_the_file else None, not document._is_the_file
        return [Passage(text, 0, blocks, document._pages, line, None, is_extracted, document._glyphs, guess)]
    edges = pairwise([*document._record_starts, len(text)])
    return [
        Passage(text[start:end], start, blocks_within(blocks, start, end), record=line, guessed_encoding=guess)
        for (start, end), line in zip(edges, document._record_lines, strict=True)
    ]


def cut_passages(document: Document) -> Iterator[Passage]:
    """They hold every character of each part that has words, so `joined` gives those parts back."""
    for part in whole_parts(document):
        line = part.line
        for left, right in _stretches(part):
            start, end = part.start + left, part.start + right
            pages = part.pages[turn_at(part.pages, start) : turn_at(part.pages, end) + 1]
            blocks = blocks_within(part.blocks, start, end)
            text, glyphs = encodable(part.text[left:right]), part.glyphs[GLYPH_BYTES * left : GLYPH_BYTES * right]
            yield msgspec.structs.replace(
                part, text=text, start=start, blocks=blocks, pages=pages, line=line, glyphs=glyphs
            )
            line = line and line + _count_line_ends(part.text, left, right)


def joined(passages: Iterable[Passage]) -> Iterator[Passage]:
    """One document's passages, with neighbours made one."""
    runs: list[list[Passage]] = []
    for passage in passages:
        if not runs or (runs[-1][-1].end, runs[-1][-1].record) != (passage.start, passage.record):
            runs.append([])
        runs[-1].append(passage)
    for run in runs:
        yield msgspec.structs.replace(
            run[0],
            text="".join(passage.text for passage in run),
            blocks=tuple(dict.fromkeys(block for passage in run for block in passage.blocks)),
            pages=tuple(dict.fromkeys(turn for passage in run for turn in passage.pages)),
            glyphs=b"".join(passage.glyphs for passage in run),
        )


def _stretches(part: Passage) -> Iterator[tuple[int, int]]:
    """White space goes with the words before it."""
    start, words = 0, next_word(part.text, 0)
    while words is not None:
        end = _at_a_row(part, words, _passage_end(part.text, words, len(part.text)))
        words = next_word(part.text, end)
        end = len(part.text) if words is None else words
        yield start, end
        start = end


def _at_a_row(part: Passage, start: int, end: int) -> int:
    """An earlier end, if that keeps a row or a field whole, or if the cells with their headings would be too long."""
    added, last_row = 0, None
    for block in blocks_within(part.blocks, part.start + start, part.start + end + 1):
        is_later_row = block.row is not None and block.row > part.start + start
        last_row = block.row if is_later_row and block.start <= part.start + end else None
        added += sum(len(heading) + _WORDING for heading in (*block.row_headings, *block.column_headings))
        if last_row and block.end - part.start - start + added > _LONGEST_TABLE and added:
            return last_row - part.start
        if block.start <= part.start + end < block.end:
            break
    return last_row - part.start if last_row and end < len(part.text) else end


def _passage_end(text: str, start: int, end: int) -> int:
    """The end of the first paragraph that makes the passage long enough; failing that, the best break in reach."""
    earliest, latest = start + _SHORTEST, min(start + _LONGEST, end)
    if paragraph := _PARAGRAPH_END.search(text, earliest, latest):
        return paragraph.end()
    if latest == end:
        return end
    # A paragraph that is a little too long is halved, which leaves no scrap without context.
    rest = _PARAGRAPH_END.search(text, latest, min(latest + _LONGEST, end))
    aim = min(latest, (start + (rest.end() if rest else end)) // 2)
    breaks = [match.end() for match in _BLANK_LINE.finditer(text, earliest, latest)]
    breaks = breaks or [place for place in sentence_starts(text, start, latest) if place >= earliest]
    for pattern in _LAST_RESORTS:
        breaks = breaks or [match.end() for match in pattern.finditer(text, earliest, latest)]
    return min(breaks, key=lambda place: abs(place - aim), default=latest)
