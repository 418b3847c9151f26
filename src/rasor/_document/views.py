"""A passage as a model reads it: stretches of the document that it may quote, among context that it may not."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from rasor._document.neighbours import Printout
from rasor._document.passages import Passage
from rasor._structure.blocks import Block, blocks_within
from rasor._structure.labels import names_a_total
from rasor._structure.tables import is_quantity

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOTE_MARK = re.compile(r"(?<=[\d%.,;:”])(?:\[[\w*†‡,]{1,5}\])+")  # after a letter it may be an index, as in argv[0]
_SIDE_OF_A_LABEL = re.compile(r"([^/]{1,40}?) ?/ ?([^\W\d][^/]{0,40})")
_SIDE_OF_A_VALUE = re.compile(r"((?:(?! / ).){1,60}?) +/(?: +|$)((?:(?! / ).){0,60})")
_MONTH = r"[^\W\d]{3,10}\.?"
_DATE = rf"\d{{1,4}}[./-]\w{{1,3}}[./-]\d{{1,4}}|(?:\d\d?\w{{0,2}}\.? {_MONTH}|{_MONTH} \d\d?\w{{0,2}}),? \d{{4}}"
_RANGE = re.compile(rf"({_DATE}) ?[-–—~] ?({_DATE})")
_NO_NAME = re.compile(r"\W*\d[\d\W]*[.,]\d+\W*")  # an amount, unlike a rank, is not what its row is about
_FIRST_OF_A_GROUP = ("name", "full name", "first name", "by")
_MOST_NAMED_CELLS = 10  # a wider row would be mostly copies of its name
_DEEPEST_INDENT = 200


class View(NamedTuple):
    """Stretch i is `text[starts[i]:ends[i]]`, and stands at `origins[i]` in the document. An answer lies in one."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    origins: np.ndarray
    blanks: tuple[int, ...] = ()  # where a word stands in for the value of a field that was left blank
    note_marks: tuple[int, ...] = ()  # the start and the end of each, in turn
    tokens: dict[int, Any] | None = None  # where scorers keep its tokens, if it is asked several questions
    is_aside: bool = False  # it holds only a passage's comments and quoted mail
    source: str = ""  # the passage's own text, which tells its language; the words around a quote are English
    printout: Printout | None = None  # its words' places, if it was printed on pages
    values: np.ndarray | None = None  # if only these may answer: where each starts in the document, in order

    @classmethod
    def plain(cls, text: str, origin: int = 0) -> Self:
        return cls(text, np.array([0]), np.array([len(text)]), np.array([origin]))

    def stretches_of(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each piece of the view's text, the stretch that holds all of it, or -1."""
        stretches = np.searchsorted(self.starts, starts, side="right") - 1
        return np.where(ends <= self.ends[stretches], stretches, -1)

    def without_closing_marks(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The ends of these tokens. One such as "2014." may hold the mark that the view wrote after a value."""
        limits = self.ends[np.searchsorted(self.starts, starts, side="right") - 1]
        return np.where((starts < limits) & (ends == limits + 1), limits, ends)

    def shifts_of(self, stretches: np.ndarray) -> np.ndarray:
        """What turns an offset in each of these stretches into the document's."""
        return self.origins[stretches] - self.starts[stretches]

    def place_of(self, start: int, end: int) -> tuple[int, int] | None:
        """Where these characters of the document stand in the view, if one stretch holds them."""
        holding = np.flatnonzero((self.origins <= start) & (end <= self.origins + self.ends - self.starts))
        shift = int(self.shifts_of(holding)[0]) if len(holding) else None
        return None if shift is None else (start - shift, end - shift)

    def is_quotable(self, start: int, end: int) -> bool:
        return bool(self.stretches_of(np.array([start]), np.array([end]))[0] >= 0)

    def may_answer(self, start: int, end: int) -> bool:
        """Whether one of `values` may start in this piece of the view's text."""
        if self.values is None:
            return True
        starts, ends, shifts = self.starts.clip(min=start), self.ends.clip(max=end), self.origins - self.starts
        return bool((self.values.searchsorted(starts + shifts) < self.values.searchsorted(ends + shifts)).any())

    def quotable(self) -> Iterator[tuple[str, int]]:
        """The text of each stretch, and its offset in the document."""
        for start, end, origin in zip(self.starts.tolist(), self.ends.tolist(), self.origins.tolist(), strict=True):
            yield self.text[start:end], origin

    def of_label(self, question: str) -> "View | None":
        """A short second view, of each label that the question names with what stands beside it and under it."""
        if not self.printout or not (found := self.printout.named_by(question)):
            return None
        writer = _Writer(self.printout.passage)
        for label, beside, under in found:
            for gap, places in ((" ", beside), ("\n", under)):
                for number, place in enumerate(places):
                    writer.context(" " if number else f"{label}:{gap}")
                    writer.quote(*place)
                writer.context(".\n" * bool(places))
        view = writer.view()
        return view if len(view.starts) > 1 else None

    def as_printed(self, passage: Passage) -> Self:
        ends = self.origins + self.ends - self.starts
        return self._replace(printout=Printout(passage, self.origins, ends)) if passage.glyphs else self

    def without(self, cuts: Iterable[tuple[int, int]]) -> Self:
        """With these pieces of its text left out. No answer runs across a cut."""
        text, stretches, position = "", [np.zeros((1, 3), dtype=np.int64)], 0
        blanks: list[int] = []
        marks: list[int] = []
        for left, right in [*sorted(cut for cut in cuts if cut[0] < cut[1]), (len(self.text), len(self.text))]:
            if position < left:
                starts, ends, shift = self.starts.clip(min=position), self.ends.clip(max=left), len(text) - position
                moved = np.column_stack([starts + shift, ends + shift, self.origins + starts - self.starts])
                stretches.append(moved[starts < ends])
                blanks += [blank + shift for blank in self.blanks if position <= blank < left]
                for start, end in zip(self.note_marks[::2], self.note_marks[1::2], strict=True):
                    marks += [start + shift, end + shift] if position <= start and end <= left else []
                text += self.text[position:left]
            position = max(position, right)
        starts, ends, origins = np.concatenate(stretches).T
        return type(self)(text, starts, ends, origins, tuple(blanks), tuple(marks), source=self.source)


class _Writer:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self._leaves_out = any(block.left_out for block in passage.blocks)
        self._pieces: list[str] = []
        self._length = 0
        self._stretches = [(0, 0, 0)]  # so that there is always one
        self._blanks: list[int] = []

    def context(self, text: str) -> None:
        """Some tokenizers would make one token of a quoted sign and the punctuation after it."""
        is_after_sign = self._stretches[-1][1] == self._length > 0 and not self._pieces[-1][-1].isalnum()
        self._write(" " * (is_after_sign and text[:1] in set(".,:")) + text)

    def _write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            self._length += len(text)

    def quote(self, start: int, end: int) -> None:
        """Without what its blocks leave out."""
        for block in blocks_within(self.passage.blocks, start, end) if self._leaves_out else ():
            for left, right in zip(block.left_out[::2], block.left_out[1::2], strict=True):
                self._quote(start, min(block.start + left, end))
                start = max(start, block.start + right)
        self._quote(start, end)

    def _quote(self, start: int, end: int) -> None:
        passage = self.passage
        start, end = max(start, passage.start), min(end, passage.end)
        if start < end:
            self._stretches.append((self._length, self._length + end - start, start))
            self._write(passage.text[start - passage.start : end - passage.start])

    def quote_block(self, block: Block) -> None:
        left, right = block.left_out[:2] or (0, 0)
        if left == 0 and block.start + right >= block.end:
            self.blank()
        else:
            self.quote(block.start, block.end)

    def blank(self) -> None:
        self._blanks.append(self._length)
        self._write("none")

    def view(self) -> View:
        text, (starts, ends, origins) = "".join(self._pieces), np.array(self._stretches).T
        marks = _NOTE_MARK.finditer(text if self.passage.has_note_marks else "")
        return View(
            text, starts, ends, origins, tuple(self._blanks), tuple(edge for mark in marks for edge in mark.span())
        )


def view_of(passage: Passage) -> View:
    """Running text stays as it is. Each table row and each field becomes a sentence, which models read far better."""
    writer, blocks = _Writer(passage), passage.blocks
    if blocks and blocks[0].section and blocks[0].kind != "heading":
        writer.context(f"{' - '.join(blocks[0].section)}\n\n")
    parts = [list(part) for _, part in groupby(blocks, key=lambda block: block.row)]
    for part, following in zip_longest(parts, [later[0] for later in parts[1:]]):
        if part[0].row is None:
            if part is not parts[0]:
                writer.context("\n")
            writer.quote(
                passage.start if part is parts[0] else part[0].start, part[-1].end if following else passage.end
            )
            if following:  # a model sees no line ends, so a full stop keeps these words from the next label
                is_open = part[-1].kind != "heading" and passage.text[part[-1].end - passage.start - 1].isalnum()
                writer.context("." * is_open + "\n\n")
        elif part[0].kind == "cell":
            _write_row(writer, part)
        else:
            _write_field(writer, part, following)
    if not blocks:
        writer.quote(passage.start, passage.end)
    return writer.view()


def _write_field(writer: _Writer, field: list[Block], following: Block | None) -> None:
    passage = writer.passage
    if halves := _halves(passage, field):
        for half in halves:
            _write_field(writer, half, None)
        return
    for block in field:
        text = passage.text[max(0, block.start - passage.start) : block.end - passage.start]
        if block.kind == "label" and text.endswith("?"):  # a form's question is never the answer
            writer.context(f"{text} ")
        else:
            writer.quote_block(block)
            writer.context(": " * (block.kind == "label"))
    if field[-1].kind == "value":
        _name_the_ends(writer, field[-1])
    if field[-1].kind == "label":
        if following and _introduces(passage, field[0], following):
            return
        writer.blank()
    writer.context(".\n")


def _name_the_ends(writer: _Writer, value: Block) -> None:
    """A model reads a dash as no more than a gap, so it cannot tell where "1 May 2031 - 9 May 2031" ends."""
    passage = writer.passage
    start = max(0, value.start - passage.start)
    if dates := _RANGE.fullmatch(passage.text, start, value.end - passage.start):
        for words, end in ((" (start: ", 1), (", end: ", 2)):
            writer.context(words)
            writer.quote(passage.start + dates.start(end), passage.start + dates.end(end))
        writer.context(")")


def _halves(passage: Passage, field: list[Block]) -> list[list[Block]]:
    """A field such as "Number / date: 17 / 3 May" is two. A slash with no spaces around it is part of a value."""
    if len(field) != 2 or field[0].start < passage.start or field[1].end > passage.end:
        return []
    sides = []
    for block, side in zip(field, (_SIDE_OF_A_LABEL, _SIDE_OF_A_VALUE), strict=True):
        match = side.fullmatch(passage.text[block.start - passage.start : block.end - passage.start])
        if not match:
            return []
        spans = (match.span(1), match.span(2))
        sides.append([replace(block, start=block.start + start, end=block.start + end) for start, end in spans])
    return [list(half) for half in zip(*sides, strict=True)]


def _introduces(passage: Passage, label: Block, following: Block) -> bool:
    """Whether a label with no value heads what follows, as "Bill to:" does, and is not a field left blank."""
    if following.kind != "label":
        return following.kind != "heading"
    between = passage.text[label.end - passage.start : following.start - passage.start]
    name = passage.text[following.start - passage.start : following.end - passage.start]
    margin = passage.text[max(0, label.start - passage.start - _DEEPEST_INDENT) : label.start - passage.start]
    return len(between.rpartition("\n")[2]) > len(margin.rpartition("\n")[2]) or name.lower() in _FIRST_OF_A_GROUP


def _is_a_sum(cells: list[Block]) -> bool:
    """A total under a table is no figure of the column that it happens to stand in."""
    if len(cells) != 2 or len(cells[1].row_headings) != 1 or any(map(_YEAR.search, cells[1].column_headings)):
        return False
    return names_a_total(cells[1].row_headings[0])


def _write_row(writer: _Writer, row: list[Block]) -> None:
    text, shift = writer.passage.text, writer.passage.start
    filled = [cell for cell in row if cell.start < cell.end]
    if _is_a_sum(filled):
        return _write_field(writer, [replace(filled[0], kind="label"), replace(filled[1], kind="value")], None)
    for cell in row:
        name, column = " ".join(cell.row_headings), " ".join(cell.column_headings)
        times = " ".join(heading for heading in cell.column_headings if _YEAR.search(heading))
        rest = " ".join(heading for heading in cell.column_headings if not _YEAR.search(heading))
        is_named = bool(name) and len(row) <= _MOST_NAMED_CELLS and not _NO_NAME.fullmatch(name)
        if name and times:
            writer.context(f"In {times}, the {name}{f' ({rest})' * bool(rest)} was ")
        elif is_named and column and is_quantity(text[max(0, cell.start - shift) : cell.end - shift]):
            writer.context(f"the {column} of {name.rstrip(':')} is ")  # a bare number says nothing of whose it is
        else:
            # A group's name, or a cell merged from above, is not among this row's own cells.
            writer.context(f"{name}: " * bool(name and cell is row[0]) + f"{column}: " * bool(column))
        writer.quote_block(cell)
        if cell is row[-1]:
            writer.context(".\n")
        elif name and times:
            writer.context(". ")
        else:
            writer.context(": " if cell is row[0] and not column and row[1].row_headings else ", ")
