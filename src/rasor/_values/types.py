"""The types that a field may have."""

from collections.abc import Callable
from typing import NamedTuple

from rasor._values import amounts, strings
from rasor._values.dates import find_dates
from rasor._values.durations import find_durations
from rasor._values.identifiers import find_ibans, find_ids
from rasor._values.mentions import Mention

# These also take the text's language, which decides whether "due" is a number, and how large a billion is.
BY_LANGUAGE: dict[str, Callable[..., list[Mention]]] = {
    "money": amounts.find_money,
    "number": amounts.find_numbers,
    "percent": amounts.find_percentages,
    "duration": find_durations,
    "currency": amounts.find_currencies,
}
FINDERS: dict[str, strings.Finder] = {
    "date": find_dates,
    **BY_LANGUAGE,
    "id": find_ids,
    "iban": find_ibans,
    "email": strings.find_emails,
    "phone": strings.find_phones,
    "url": strings.find_urls,
}
NUMERIC = ("money", "number", "percent")


class ValueType(NamedTuple):
    name: str
    find: strings.Finder
    convention: str | None = None  # a date order or a decimal mark; None: the document decides


def value_type(name: str) -> ValueType | None:
    return ValueType(name, FINDERS[name]) if name in FINDERS else None
