"""The values of one document, and of what a person types about it, read by that document's conventions."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import chain
from typing import Self

import regex

from rasor._document.document import Document
from rasor._document.passages import Passage, whole_parts
from rasor._document.views import View, view_of
from rasor._structure.blocks import block_at
from rasor._values.clues import Clues
from rasor._values.conventions import AmountConventions, DateConventions, settled_currency
from rasor._values.dates.ranges import asked_ends
from rasor._values.headings import heading_scales
from rasor._values.mentions import Mention, plain, settled
from rasor._values.misgivings import with_misgivings
from rasor._values.signs import CREDIT
from rasor._values.stored import with_stored
from rasor._values.types import BY_LANGUAGE, FINDERS, NUMERIC, ValueType

Typed = str | date | Decimal | float

_NEARBY = 60  # characters
_BEFORE_A_LABEL = regex.compile(r"[0-9]{2}|\p{Ll}{4}\.\s")
_CREDIT_IN_NEXT_CELL = regex.compile(rf" \| {CREDIT}(?= \||\n|\Z)")


class DocumentValues:
    """Each type is parsed once, however many fields have it. There is a view for each passage."""

    def __init__(self, passages: Sequence[Passage], views: Sequence[View]) -> None:
        self._passages, self._views = passages, views
        self._found: dict[Callable[[str], list[Mention]], list[list[Mention]]] = {}
        self._mentions: dict[ValueType, list[list[Mention]]] = {}

    @classmethod
    def of(cls, document: Document) -> Self:
        passages = whole_parts(document)
        return cls(passages, [view_of(passage) for passage in passages])

    def mentions(self, of: ValueType) -> list[list[Mention]]:
        """Those in each view, by the document's offsets."""
        if of not in self._mentions:
            pairs = zip(self._passages, self._unsettled(of), strict=True)
            self._mentions[of] = [self._in_place(of, passage, found) for passage, found in pairs]
        return self._mentions[of]

    def answering(self, of: ValueType, question: str) -> list[list[Mention]]:
        """The mentions that may be the one answer to this question."""
        mentions = self.mentions(of)
        return [list(asked_ends(found, question)) for found in mentions] if of.name == "date" else mentions

    def read(self, of: ValueType, typed: Typed) -> Mention:
        """What a person means by a correction or a label. Of two readings, the one that the document states wins."""
        if isinstance(typed, date) and of.name == "date":
            return plain(0, 0, typed.date() if isinstance(typed, datetime) else typed)
        if isinstance(typed, int | float | Decimal) and of.name in NUMERIC:
            return plain(0, 0, Decimal(str(typed)))
        text = str(typed).strip()
        found = self._find(of, text.upper() if of.name == "currency" and len(text) == 3 else text)
        if len(found) != 1:
            return Mention(0, 0, {}, f"it is not one value of the type {of.name}")
        [mention] = found
        stated = {each.value for each in chain(*self.mentions(of))} - {None}
        fitting = settled(mention, {convention for convention, value in mention.readings.items() if value in stated})
        return fitting if fitting.value in stated else self._settled(of, mention, text[mention.start :], "")

    def within(self, of: ValueType, text: str) -> list[Mention]:
        """Those of a piece of the document, read apart from what stands around it."""
        return [self._settled(of, each, text[each.start :], "") for each in self._find(of, text)]

    def places(self, of: ValueType, typed: Typed) -> list[Mention]:
        """Where the document states it; failing that, where its words could be read so."""
        wanted = self.read(of, typed)
        values = set(wanted.readings.values()) if wanted.value is None else {wanted.value}
        possible = [each for each in chain(*self.mentions(of)) if values & set(each.readings.values())]
        return [each for each in possible if each.value is None or each.value in values] or possible

    def _find(self, of: ValueType, text: str) -> list[Mention]:
        if of.name in BY_LANGUAGE:
            return BY_LANGUAGE[of.name](text, self._clues.language or "en")
        return of.find(text)

    def _unsettled(self, of: ValueType) -> list[list[Mention]]:
        if of.find not in self._found:
            find = cache(partial(self._find, of))  # most cells of a long table stand in it many times
            self._found[of.find] = [
                [mention.moved(origin) for text, origin in view.quotable() for mention in find(text)]
                for view in self._views
            ]
        return self._found[of.find]

    def _all(self, name: str) -> list[Mention]:
        return list(chain(*self._unsettled(ValueType(name, FINDERS[name]))))

    def _numbers(self) -> list[Mention]:
        return self._all("number")

    @cached_property
    def _clues(self) -> Clues:
        return Clues("\n".join(passage.text for passage in self._passages))

    @cached_property
    def _dates(self) -> DateConventions:
        pairs = zip(self._passages, self._unsettled(ValueType("date", FINDERS["date"])), strict=True)
        labelled = [(mention, _label(passage, mention)) for passage, found in pairs for mention in found]
        return DateConventions(labelled, self._clues, self._numbers)

    @cached_property
    def _amounts(self) -> AmountConventions:
        return AmountConventions(self._clues, self._numbers)

    @cached_property
    def _named_currencies(self) -> set[str]:
        return {each.currencies[0] for each in self._all("currency") if len(each.currencies) == 1}

    def _settled(self, of: ValueType, mention: Mention, words: str, label: str) -> Mention:
        if of.name == "date":
            return self._dates.settle(mention, of.convention, label)
        if of.name in NUMERIC:
            return self._amounts.settle(mention, of.convention, words, is_money=of.name == "money")
        if of.name == "currency":
            return settled_currency(mention, self._named_currencies, self._clues)
        return mention

    def _in_place(self, of: ValueType, passage: Passage, found: list[Mention]) -> list[Mention]:
        """With all that their document says of them."""
        if of.name not in (*NUMERIC, "date", "currency"):
            return found
        mentions = []
        for mention in found:
            words = passage.text[mention.start - passage.start : mention.end - passage.start + _NEARBY]
            mentions.append(self._settled(of, mention, words, _label(passage, mention) if of.name == "date" else ""))
        scales: dict[int, int] = {}
        if of.name in ("money", "number"):
            in_order = sorted(mentions, key=lambda each: each.start)
            scales = heading_scales(passage, in_order, self._clues.language or "en")
            mentions = [each.times(scales[each.start]) if each.start in scales else each for each in mentions]
        mentions = with_stored(of.name, passage, mentions, scales)
        mentions = with_misgivings(passage, mentions) if of.name in NUMERIC else mentions
        return [_with_credit(passage, each) for each in mentions] if of.name == "money" else mentions


def _with_credit(passage: Passage, amount: Mention) -> Mention:
    """A statement may have a column for CR."""
    is_positive = isinstance(amount.value, Decimal) and amount.value > 0
    is_a_credit = is_positive and _CREDIT_IN_NEXT_CELL.match(passage.text, amount.end - passage.start)
    return amount.times(-1) if is_a_credit else amount


def _label(passage: Passage, mention: Mention) -> str:
    """Its cell's headings, or the words since the last number or sentence."""
    block = block_at(passage.blocks, mention.start)
    if block and block.column_headings:
        return " ".join((*block.column_headings, *block.row_headings))
    start = mention.start - passage.start
    return _BEFORE_A_LABEL.split(passage.text[max(0, start - _NEARBY) : start])[-1]
