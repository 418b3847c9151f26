"""The scale that a heading or a note, such as "in thousands", gives to the figures under it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import regex

from rasor._document.passages import Passage
from rasor._structure.blocks import Block
from rasor._values.currencies import currency_at
from rasor._values.languages import CJK_SCALES, folded, plain_characters, scales
from rasor._values.mentions import Mention

_PLURALS = {"thousands": 10**3, "milliers": 10**3, "miles": 10**3, "migliaia": 10**3, "duizenden": 10**3}
_PLURALS |= {"duizendtallen": 10**3, "milhares": 10**3, "tausenden": 10**3, "miljoenen": 10**6, "miljarden": 10**9}
_CURRENCY = r"(?:(?:[A-Z]{1,3})?\p{Sc}|[A-Z]{3}|RM|Rs\.?)"
_NOTE = regex.compile(
    rf"""(?<![\w.,]) (?:
      (?: (?i:in|en|em)[ ] | (?<=\() ) (?:(?P<currency>{_CURRENCY})[ ]?)?
          (?![kKTM]?(?!MIO|TSD)[A-Z]{{3}}\b) (?P<word>\p{{Latin}}{{3,13}}+) (?P<word>[ ]de[ ]millones)? \.?
    | (?P<currency>{_CURRENCY}) [ ]? (?P<word>(?i:thousands?|[mb]illions?|crores?|lakhs?|mil|mio|mln)|m|M|mn|MM|bn|k) \b
    | (?P<word>[kKTM]|(?:Tsd|Mio|Mrd|mln|Md)\.?[ ]?) (?P<currency>€|EUR|USD|CHF|SEK|NOK|DKK|\$)
    | (?: (?P<currency>{_CURRENCY})[ ]?['’]? | (?<![0-9][ ])['’] | (?<=\() | (?<=in[ ]) )
          (?P<zeros>000(?:,000)?) (?:['’]?s)?
    | (?: [x×] | in ) [ ]? (?:{_CURRENCY}[ ]?)? 1 (?P<zeros>(?:[., ]?000){{1,2}}) s?
    ) (?![.,]?[0-9]|\w)
    | (?<=[(:]) (?P<word>{"|".join(CJK_SCALES)}) [円元원]""",
    regex.VERBOSE,
)
_NOTE_ENDS = regex.compile(r"[ ]{0,3}(?:[),;:|\]\n\t]|\Z|[ ]|(?i:except|unless|sauf|excepto|exceto|salvo)\b)|(?<=\.)\s")
_OF = regex.compile(r"[ ]?(?i:(?:of|de|di|van)[ ]|d['’])?")
_EVERYWHERE = regex.compile(r"(?i)\b(?:all|unless|alle|tous|todos|todas|tutti|sauf|tenzij)\b")
_SPEAKS_OF_FIGURES = regex.compile(
    r"(?i)\b(?:amounts|figures|values|dollars|beträge|angaben|montants"
    r"|importes|cifras|importi|bedragen|valores)\b"
)
_NOT_SCALED = regex.compile(
    r"(?im)%|\b(?:per\s(?:\w+\s){0,2}(?:share|unit|cent)|eps|percent\w*|ratio|employees|headcount|staff|number\sof"
    r"|(?:je|pro)\saktie|mitarbeite\w+|anzahl|par\saction|effectifs?|por\sacción|empleados|per\sazione|dipendenti"
    r"|per\saandeel|medewerkers|por\sação|funcionários)\b|^(?:notes?|page|year|basic|diluted|anhang|nota)\b"
)
_A_YEAR = regex.compile(r"(?:19|20)[0-9]{2}")
_PERCENTAGE = regex.compile(r"[0-9.,]+ ?%")
_MORE_FIGURES = regex.compile(r"(?!\.)[^\p{L}\n]{0,200}(?:\n|\Z)")
_SENTENCE = regex.compile(r"(?:\b\p{L}+,?[ ]){7}\p{L}+[^\n]{0,200}\.\s*\Z")
_LONGEST_LINE = 200


class _Note(NamedTuple):
    start: int
    end: int
    scale: int


class _Figure(NamedTuple):
    start: int
    may_be_scaled: bool


def heading_scales(passage: Passage, amounts: Sequence[Mention], language: str) -> dict[int, int]:
    """By the start of each amount that has one. The amounts are in order."""
    text, shift = plain_characters(passage.text), passage.start
    notes = list(_notes(text, language))
    if not notes:
        return {}
    in_notes = {offset for note in notes for offset in range(note.start, note.end)}
    amounts = [each.moved(-shift) for each in amounts if each.start - shift not in in_notes]
    blocks = passage.blocks or (Block("paragraph", passage.start, passage.end),)
    places = [(max(0, block.start - shift), block.end - shift) for block in blocks]
    figures = [list(_figures(text, place, block, amounts)) for block, place in zip(blocks, places, strict=True)]
    scope = _Scope(text, {block.row for block, own in zip(blocks, figures, strict=True) if own} - {None})
    for index, (block, (start, end)) in enumerate(zip(blocks, places, strict=True)):
        own = notes[bisect_left(notes, (start,)) : bisect_left(notes, (end,))]
        is_a_sentence = block.row is None and _SENTENCE.search(text[max(start, end - 2 * _LONGEST_LINE) : end])
        scope.enter(block, is_a_break=not own and (block.kind == "heading" or bool(is_a_sentence)))
        items: list[_Note | _Figure] = sorted([*own, *figures[index]], key=lambda each: each.start)
        for item, following in zip_longest(items, items[1:]):
            if isinstance(item, _Figure):
                scope.add_figure(item, block)
            else:
                scope.add_note(item, block, following, _closes_a_table(blocks, index, scope.rows))
    return {start + shift: scale for start, scale in scope.scales.items() if scale > 1}


class _Scope:
    """The notes that are in force, as a passage is read from top to bottom.

    A note counts for the rest of its row if that has figures, else for its column or its table, else for all that
    follows it up to the next heading or sentence. One that speaks of all amounts counts to the end.
    """

    def __init__(self, text: str, rows: set[int | None]) -> None:
        self.scales: dict[int, int] = {}
        self.rows = rows  # those with figures
        self._text = text
        self._everywhere = self._below = 1
        self._table: int | None = None
        self._columns: dict[int | None, int] = {}  # None: all of the table's
        self._lines: dict[tuple[int | None, int], int] = {}
        self._figures: list[_Figure] = []  # since the last break or note

    def enter(self, block: Block, is_a_break: bool) -> None:
        if block.table != self._table:
            self._table, self._columns = block.table, {}
        if is_a_break and self._figures:
            self._below, self._figures = self._everywhere, []

    def add_figure(self, figure: _Figure, block: Block) -> None:
        column = self._columns.get(block.columns[0] if block.columns else None) or self._columns.get(None)
        shared = (column or self._below) if figure.may_be_scaled else 1
        self.scales[figure.start] = self._lines.get(self._line(block, figure.start), shared)
        self._figures.append(figure)

    def add_note(self, note: _Note, block: Block, following: _Note | _Figure | None, closes_a_table: bool) -> None:
        line = self._line(block, note.start)
        if block.row in self.rows or (isinstance(following, _Figure) and self._line(block, following.start) == line):
            self._lines[line] = note.scale
        elif block.columns:
            self._columns |= dict.fromkeys(range(*block.columns) if block.columns[0] else [None], note.scale)
        else:
            if closes_a_table and self._below == 1:
                self.scales |= {each.start: note.scale for each in self._figures if each.may_be_scaled}
            self._below, self._figures = note.scale, []
            words = self._text[_line_start(self._text, note.start) : note.end + _LONGEST_LINE].partition("\n")[0]
            self._everywhere = note.scale if _EVERYWHERE.search(words) else self._everywhere

    def _line(self, block: Block, offset: int) -> tuple[int | None, int]:
        return block.row, _line_start(self._text, offset) if block.row is None else 0


def _line_start(text: str, offset: int) -> int:
    earliest = max(0, offset - _LONGEST_LINE)
    return max(earliest, text.rfind("\n", earliest, offset) + 1)


def _closes_a_table(blocks: Sequence[Block], index: int, rows: set[int | None]) -> bool:
    """Whether this block stands under figures, and heads no others."""
    heads = blocks[index].kind == "heading" or any(each.row is not None for each in blocks[index + 1 : index + 2])
    return index > 0 and blocks[index - 1].row in rows and not heads


def _notes(text: str, language: str) -> Iterator[_Note]:
    for match in _NOTE.finditer(text):
        words = [folded(word).strip(" .").removeprefix("de ") for word in match.captures("word")]
        scale = 10 ** match["zeros"].count("0") if match["zeros"] else 1
        for word in words:
            scale *= (
                1000 if word == "t" else _PLURALS.get(word) or CJK_SCALES.get(word) or scales(language).get(word, 0)
            )
        if scale < 1000 or (match["currency"] and not currency_at(match["currency"], 0)):
            continue
        before = text[_line_start(text, match.start()) : match.start()]
        of = _OF.match(text, match.end())
        currency = of and currency_at(text, of.end())
        if regex.search(r"[0-9][ ]?\Z", before[-2:]) and not _A_YEAR.search(before[-6:]):
            continue  # the unit of one amount, as in "3 Mio. €"
        if words == ["miles"] and not currency and language != "es":
            continue
        ends = _NOTE_ENDS.match(text, currency.end if currency else match.end())
        is_in_prose = len(before.split()) > 8 and "(" not in before and not _SPEAKS_OF_FIGURES.search(before)
        is_closed = ends and (ends[0] != " " or currency or match["currency"] or match["zeros"])
        if (is_closed or text[match.end() - 1] in "円元원" or currency) and not is_in_prose:
            yield _Note(match.start(), match.end(), scale)


def _figures(text: str, place: tuple[int, int], block: Block, amounts: Sequence[Mention]) -> Iterator[_Figure]:
    """The amounts that stand as in a table: in a cell, or with nothing but figures after them in their line."""
    if block.kind in ("label", "heading"):
        return
    first, last = (bisect_left(amounts, edge, key=lambda each: each.start) for edge in place)
    may_head_a_column = block.kind != "value" and not (block.row_headings and block.column_headings)
    headings = "\n".join((*block.row_headings, *block.column_headings))
    for amount in amounts[first:last]:
        start, end = amount.start, amount.end
        if amount.scale > 1 or amount.unit == "percent" or (may_head_a_column and _A_YEAR.fullmatch(text, start, end)):
            continue
        if _MORE_FIGURES.match(text[end : min(end + _LONGEST_LINE, place[1])]):
            label = headings or _PERCENTAGE.sub("", text[_line_start(text, start) : start])
            yield _Figure(start, may_be_scaled=not _NOT_SCALED.search(label))
