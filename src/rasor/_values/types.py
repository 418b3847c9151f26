"""The types that a field may have."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from rasor._document.views import View
from rasor._values import amounts, strings
from rasor._values.dates import find_dates
from rasor._values.mentions import Mention, settled

FINDERS: dict[str, strings.Finder] = {
    "date": find_dates,
    "money": amounts.find_money,
    "number": amounts.find_numbers,
    "percent": amounts.find_percentages,
    "duration": amounts.find_durations,
    "email": strings.find_emails,
    "phone": strings.find_phones,
    "url": strings.find_urls,
}
NUMERIC = ("money", "number", "percent")


class ValueType(NamedTuple):
    name: str
    find: strings.Finder
    convention: str | None = None  # a date order or a decimal mark; None: the document decides

    def mentions(self, views: Sequence[View]) -> list[list[Mention]]:
        """Those in each view of one document, by the document's offsets."""
        found = [
            [mention.moved(origin) for text, origin in view.quotable() for mention in self.find(text)] for view in views
        ]
        doubtful = any(mention.readings and mention.value is None for mentions in found for mention in mentions)
        conventions = self.conventions(views, found) if doubtful else set()
        if self.name == "date" and conventions != {"ymd"}:
            found = [[_without_short_year_first(mention) for mention in mentions] for mentions in found]
        return [[settled(mention, conventions) for mention in mentions] for mentions in found]

    def conventions(self, views: Sequence[View], found: list[list[Mention]]) -> set[str]:
        """The field's own, or those that the document follows where there is no doubt."""
        if self.convention:
            return {self.convention}
        if self.name in NUMERIC:
            return {mark for view in views for text, _ in view.quotable() for mark in amounts.decimal_marks(text)}
        dates = [_without_short_year_first(mention) for mentions in found for mention in mentions]
        certain = {mention.value for mention in dates if isinstance(mention.value, date)}
        restated = {
            order for each in dates if each.value is None for order, value in each.readings.items() if value in certain
        }
        return {mention.shows for mention in dates if mention.shows} or restated


def value_type(name: str) -> ValueType | None:
    return ValueType(name, FINDERS[name]) if name in FINDERS else None


def _without_short_year_first(mention: Mention) -> Mention:
    """Few write 25/12/18 for a day in 2025, so that reading counts only if it is the only one, or is asked for."""
    others = {order: value for order, value in mention.readings.items() if order != "ymd"}
    return mention._replace(readings=others) if others else mention
