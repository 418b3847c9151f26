"""A text's clauses: what a number or a heading opens, with all that stands under it. Elsewhere, its paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import regex

from rasor._document.passages import Passage
from rasor._structure.blocks import blocks_within
from rasor._text.words import sentence_starts

_LONGEST_UNDIVIDED = 4000  # characters; the items and paragraphs of a longer clause are clauses too
_NEIGHBOURS, _DEEPEST, _MOST_TITLE_WORDS = 8, 12, 5
_OF_AN_ITEM = 9  # a rank under that of any number
# Text that was copied from a PDF has often lost its line ends, so a number may also follow a sentence or a gap.
_MARK = regex.compile(
    r"""(?=[\dA-Za-z(§*])
    (?<=(?:^|[^\S\n]{2}|\t|[.:;!?]["”’)]?\ (?:\d{1,3}\ )?|^\#{1,6}[ ]
         |\p{Lu}{3}\ (?=\d|ARTICLE)|\p{Lu}\p{Ll}{2,20}\ (?=\d+\.1\b)))
    (?<!(?i:sections?|clauses?|articles?|paragraphs?|exhibit|schedule|\bno\.|§|\band|\bor|\bin|\bto|\bof)\s{1,40})
    (?:\*\*)?
    (?: (?P<word>(?=[A-Z§])(?i:article|artikel|art[ií]culo|articolo|artigo|art\.|section|clause|cl[aá]usula|§))
        \s{0,12}(?P<number>\d{1,3}(?:\.\d{1,3}){0,5}|[IVXL]{1,7})\b[.:]?(?:\ ?[-–—:])?
      | (?P<number>\d{1,3}(?:\.\d{1,3}){1,5})\.?
      | (?P<number>\d{1,3}|[IVX]{2,7}|[IVX](?=\.\s+\p{Lu}{2}))(?P<sign>[.)])
      | (?<=^[^\S\n]*)(?P<number>\d{1,2})(?P<bare>)(?=[^\S\n]+\p{Lu}[^\n]{2,70}\s+(?P=number)\.1\b)
      | (?P<sign>\()(?:(?P<letter>[a-zA-Z])|(?P<number>\d{1,2}))\)
      | (?P<letter>[a-zA-Z])(?P<sign>[.)])(?=\s)
    )(?=(?:\*\*)?\s*+[\p{Lu}\p{Lo}"“'‘(\[*]|(?<=^\d\d?\.)\ \p{Ll})""",
    regex.VERBOSE | regex.MULTILINE,
)
_TITLE = regex.compile(
    r"""[\s*\#]*+(?:(\p{Lu}[^.:\n]{2,70}?)[*\ ]*(?:\r?\n\s*(?=\P{Ll})|$)(?<![,;]\s*)
      | ((?:\p{Lu}[\w'’/&-]*+[,;]?\ ++(?:(?:\p{Ll}{1,4}|&|without|against)\ ++){0,2}){0,7}\p{Lu}[\w'’/-]*+
          |\p{Lu}\p{Ll}++(?:\ \p{Ll}++){1,3})\ ?(?:[.:]|\ [-–—]|(?<!\p{Lu}{2})\ \ |\ \ ++(?!\p{Ll})|\ (?=\d+\.1\b))
      | ((?:\p{Lu}[\p{Lu}'’/&,;-]++\ ){1,8})(?=\d|\p{Lu}\p{Ll}))""",
    regex.VERBOSE,
)
# Plain text shows a heading only by a short line before a sentence.
_BARE_HEADING = regex.compile(
    r"""^(?<=\A|[.!?)]\s*\n\r?\n|\A[^\n]{1,80}\n\s*)(\p{Lu}[\p{L}\ ,&'’/-]{2,50}?)(?<!,):?\ *\r?\n
    (?=\s*\p{Lu}[^\n]{10,}(?:\n[^\n]+){0,20}?[.:]\s*$)""",
    regex.VERBOSE | regex.MULTILINE,
)
_AFTER_THE_CLAUSES = regex.compile(
    r"\bIN\s+WITNESS\s+(?:WHERE|THERE)OF|\bIn\s+[Ww]itness\s+[Ww]hereof|^[^\S\n]*+(?:Signed|SIGNED|Signatures?)\b"
    r"|^[^\S\n]*+(?=[A-Z])(?i:exhibit|schedule|annex|appendix|attachment)\ +[A-Z\d]{1,3}\b[^\S\n]*+(?:$|[-–—:])",
    regex.MULTILINE,
)
# A paragraph goes on after a colon, in a list, and where a page ends in the middle of a sentence.
_PARAGRAPH_END = regex.compile(
    r"""\n(?<=[.!?。]["”’)]?[^\S\n]*\n)(?:(?=[^\S\n]*\n)|(?<=(?:[^\n]{120}|^\p{Lu}[^\n]{0,58})\n))
    \s*+(?![\p{Ll}•*-]|\(\w{1,4}\))""",
    regex.VERBOSE | regex.MULTILINE,
)
_PAGE_NUMBER = regex.compile(r"(?r)(?<=[.;]\s*)\s(?:Page |- ?)?\d{1,3}(?: of \d{1,3}| ?-)?\Z")
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


@dataclass(eq=False)
class Clause:
    start: int
    end: int
    title: str = ""
    number: str = ""  # as it is printed
    is_item: bool = False  # such as (b)
    parts: list["Clause"] = field(default_factory=list)

    def all(self, above: tuple["Clause", ...] = ()) -> Iterator[tuple["Clause", ...]]:
        """Itself and each clause in it, in text order, each followed by the clauses that hold it."""
        yield (line := (self, *above))
        for part in self.parts:
            yield from part.all(line)


class _Mark(NamedTuple):
    start: int
    title: str = ""
    number: str = ""
    figures: tuple[int, ...] = ()
    style: str = ""
    rank: int = 0  # a mark closes the open clauses of its own rank, and those of higher ones
    depth: int = 0  # among the headings, if it is one

    def follows(self, other: "_Mark") -> bool:
        """One number may have been missed."""
        if self.style != other.style and (_OF_AN_ITEM in (self.rank, other.rank) or self.rank == other.rank):
            return False
        for place, (own, earlier) in enumerate(zip(self.figures, other.figures, strict=False)):
            if own != earlier:
                return 0 < own - earlier <= 2 and max(self.figures[place + 1 :], default=0) <= 1
        return len(self.figures) > len(other.figures) and max(self.figures[len(other.figures) :]) <= 1


def clauses_of(passage: Passage) -> list[Clause]:
    """The outermost ones. Between them they hold all of the text, and offsets are the document's."""
    whole = Clause(0, len(passage.text))
    opened: list[tuple[_Mark, Clause]] = []
    for mark in _marks(passage):
        kept, mark = _placed(mark, [each for each, _ in opened])
        for _, clause in opened[kept:]:
            clause.end = mark.start
        del opened[kept:]
        if mark.number or mark.title:
            clause = Clause(mark.start, whole.end, mark.title, mark.number, mark.rank == _OF_AN_ITEM)
            (opened[-1][1] if opened else whole).parts.append(clause)
            opened.append((mark, clause))
    if whole.parts and not (first := whole.parts[0]).number and 2 * (first.end - first.start) > whole.end:
        whole.parts[:1] = first.parts or [first]  # what stands over most of the clauses is the document's title
    _divide(whole, passage, is_whole=True)
    for clause, *_ in whole.all():
        clause.start, clause.end = _trimmed(passage, clause)
    return [each for each in whole.parts if each.start < each.end]


def _marks(passage: Passage) -> list[_Mark]:
    text, found = passage.text, [_mark(match) for match in _MARK.finditer(passage.text)]
    marks = {}
    for are_items in (False, True):
        alike = [each for each in found if (each.rank == _OF_AN_ITEM) == are_items]
        for at, mark in enumerate(alike):  # a number that is in no sequence is a reference or an amount
            before, after = alike[max(0, at - _NEIGHBOURS) : at], alike[at + 1 : at + _NEIGHBOURS]
            if any(map(mark.follows, before)) or any(each.follows(mark) for each in after):
                marks[mark.start] = mark
    titles = {(each.title.casefold(), each.start // 200 + near) for each in marks.values() for near in (0, 1)}
    headings = [each for each in passage.blocks if each.kind == "heading" and each.section]
    copies = Counter(each.section[-1] for each in headings)  # one that comes again and again heads the pages
    for block in headings:
        start, title, depth = block.start - passage.start, block.section[-1], len(block.section)
        if start in marks:
            marks[start] = marks[start]._replace(depth=depth)
        elif copies[title] < 3 and (title.casefold(), start // 200) not in titles:
            marks[start] = _Mark(start, title, depth=depth)
    if len(marks) < 2:
        bare = (match for match in _BARE_HEADING.finditer(text) if len(match[1].split()) <= _MOST_TITLE_WORDS)
        marks |= {match.start(): _Mark(match.start(), match[1], depth=_DEEPEST) for match in bare}
    marks = marks if len(marks) > 1 else {}  # a lone heading is the document's title
    ends = [match.start() for match in _AFTER_THE_CLAUSES.finditer(text)]
    asides = [pair for pair in pairwise(passage.blocks) if pair[1].aside == "quoted mail" != pair[0].aside]
    ends += [block.start - passage.start for _, block in asides]
    return sorted(({start: _Mark(start) for start in ends} | marks).values())


def _mark(match: regex.Match[str]) -> _Mark:
    number, letter, word = match["number"], match["letter"], (match["word"] or "").casefold()
    figures: tuple[int, ...]
    if letter:
        figures = (ord(letter.lower()) - ord("a") + 1,)
    elif number[0] in _ROMAN:
        values = [_ROMAN[each] for each in number]
        figures = (sum(-own if own < later else own for own, later in pairwise([*values, 0])),)
    else:
        figures = tuple(map(int, re.sub(r"\.0+$", "", number).split(".")))
    style = f"{word}{match['sign'] or '.'}{letter and letter.isupper()}" if len(figures) == 1 else ""
    is_outermost = len(figures) == 1 and (word.startswith(("art", "§")) or (number or "0")[0] in _ROMAN)
    rank = _OF_AN_ITEM if letter or match["sign"] == "(" else 0 if is_outermost else len(figures)
    title = _TITLE.match(match.string, match.end(), match.end() + 200)
    words = " ".join("".join(filter(None, title.groups())).split()) if title else ""
    return _Mark(match.start(), words, number or letter, figures, style, rank)


def _placed(mark: _Mark, opened: list[_Mark]) -> tuple[int, _Mark]:
    """How many of the open clauses stay open, and the mark with the rank that it has there."""
    if not mark.number:
        return max((at + 1 for at, each in enumerate(opened) if 0 < each.depth < mark.depth), default=0), mark
    alike = [
        at for at, each in enumerate(opened) if each.style == mark.style and len(each.figures) == len(mark.figures)
    ]
    if earlier := [at for at in alike if mark.follows(opened[at])]:
        return earlier[-1], mark._replace(rank=opened[earlier[-1]].rank)
    if mark.figures == (1,) and mark.rank and not mark.title and any(each.rank >= mark.rank for each in opened):
        return min(len(opened), _DEEPEST), mark._replace(rank=_OF_AN_ITEM)  # a list inside a clause
    if mark.rank == _OF_AN_ITEM:
        return (alike[-1] if alike else len(opened)), mark
    closed = (at for at, each in enumerate(opened) if each.number and each.rank >= mark.rank)
    return next(closed, len(opened)), mark


def _divide(clause: Clause, passage: Passage, is_whole: bool = False) -> None:
    """Leaves it with no parts, or with parts that hold all its text."""
    is_long = is_whole or clause.end - clause.start > _LONGEST_UNDIVIDED
    if not is_long and all(each.is_item for each in clause.parts):
        clause.parts = clause.parts if 2 * sum(bool(each.title) for each in clause.parts) > len(clause.parts) else []
    if not is_long and not clause.parts:
        return
    parts, position = [], clause.start
    for part in [*clause.parts, Clause(clause.end, clause.end)]:
        _divide(part, passage)
        parts += [Clause(*each) for each in _paragraphs(passage, position, part.start)] + [part] * (
            part.start < part.end
        )
        position = part.end
    clause.parts = parts if is_whole or len(parts) > 1 or clause.parts else []


def _paragraphs(passage: Passage, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A form's field is one, and a table ends one."""
    text = passage.text
    breaks = {match.end() for match in _PARAGRAPH_END.finditer(text, start, end)}
    for before, block in pairwise(blocks_within(passage.blocks, passage.start + start, passage.start + end)):
        is_after_field = before.kind == "value" or (before.kind == "cell" and block.table != before.table)
        if is_after_field or (block.kind == "label" and not text.endswith(":", 0, before.end - passage.start)):
            breaks.add((block.start if block.row is None else block.row) - passage.start)
    for left, right in pairwise([start, *sorted(each for each in breaks if start < each < end), end]):
        if right - left > 2 * _LONGEST_UNDIVIDED:  # its line ends were lost
            for place in sentence_starts(text, left, right):
                if place - left > _LONGEST_UNDIVIDED / 3:
                    yield left, (left := place)
        if any(map(str.isalnum, text[left:right])):
            yield left, right


def _trimmed(passage: Passage, clause: Clause) -> tuple[int, int]:
    """Without the white space, notes, comments and page number that follow it."""
    start, end = passage.start + clause.start, passage.start + clause.end
    own = [each for each in blocks_within(passage.blocks, start, end) if not each.aside and each.kind != "note"]
    text = passage.text[clause.start : (min(end, own[-1].end) if own else end) - passage.start].rstrip("# \t\r\n")
    number = _PAGE_NUMBER.match(text)
    return start + len(text) - len(text.lstrip()), start + len(text[: number.start() if number else None].rstrip())
