"""The values of one document, and of what a person types about it, read by that document's conventions."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Self

from rasor._document.document import Document
from rasor._document.passages import Passage, whole_parts
from rasor._document.views import View, view_of
from rasor._values.mentions import Mention, plain, settled
from rasor._values.types import NUMERIC, ValueType

Typed = str | date | Decimal | float


class DocumentValues:
    """Each type is parsed once, however many fields have it."""

    def __init__(self, passages: Sequence[Passage], views: Sequence[View]) -> None:
        self._passages, self._views = passages, views
        self._mentions: dict[ValueType, list[list[Mention]]] = {}

    @classmethod
    def of(cls, document: Document) -> Self:
        passages = whole_parts(document)
        return cls(passages, [view_of(passage) for passage in passages])

    def mentions(self, of: ValueType) -> list[list[Mention]]:
        """Those in each view, by the document's offsets."""
        if of not in self._mentions:
            self._mentions[of] = of.mentions(self._views)
        return self._mentions[of]

    def read(self, of: ValueType, typed: Typed) -> Mention:
        """What a person means by a correction or a label. Of two readings, the one that the document states wins."""
        if isinstance(typed, date) and of.name == "date":
            return plain(0, 0, typed.date() if isinstance(typed, datetime) else typed)
        if isinstance(typed, int | float | Decimal) and of.name in NUMERIC:
            return plain(0, 0, Decimal(str(typed)))
        found = of.find(str(typed))
        if len(found) != 1:
            return Mention(0, 0, {}, f"it is not one value of the type {of.name}")
        stated = {mention.value for mentions in self.mentions(of) for mention in mentions}
        fitting = settled(found[0], {convention for convention, value in found[0].readings.items() if value in stated})
        if fitting.value in stated - {None}:
            return fitting
        return settled(found[0], of.conventions(self._views, self.mentions(of)))

    def places(self, of: ValueType, typed: Typed) -> list[Mention]:
        """Where the document states it; failing that, where its words could be read so."""
        wanted = self.read(of, typed)
        values = set(wanted.readings.values()) if wanted.value is None else {wanted.value}
        possible = [each for found in self.mentions(of) for each in found if values & set(each.readings.values())]
        return [each for each in possible if each.value is None or each.value in values] or possible
