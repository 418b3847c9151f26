"""A quick look at what a cell holds, which is enough to find a table. Values are read later, by their types."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import regex

from rasor._values.dates import find_dates

Kind = Literal["money", "count", "percent", "date", "text"]

CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|(?:R[pPsM$]|Fr|kr|zł|Kč|EUR|Euro?|USD|GBP|CHF|[CA][AU]D|[SND][EOK]K|INR|IDR|JPY)\.?)"
_FIGURE = regex.compile(
    rf"""[@*x×=]?\ ?(?P<minus>[-−–(]\ ?)?\+?(?P<currency>{CURRENCY}\ ?)?(?P<minus>[-−–(]\ ?)?
    (?P<digits>[.,]?[0-9](?:[0-9.,'’]|(?<![.,][0-9]+)\s(?=[0-9]{{3}}(?![0-9])))*+)(?:(?<=[.,])[-–]+)?
    \ ?(?P<currency>{CURRENCY})?(?P<minus>[-−)])?(?P<percent>\ ?%)?(?P<unit>\ ?[\p{{L}}/*][^\s0-9]{{0,11}}[23]?)?""",
    regex.VERBOSE,
)
_DECIMALS = regex.compile(r"[.,]([0-9]+)\Z")
_SHORT_DATE = regex.compile(r"[0-9]{1,2}(?:/[0-9]{1,4}|\.[0-9]{1,2}\.|[./-][0-9]{1,2}[./-][0-9]{2,4})")
_LONGEST = 40  # characters


@lru_cache(maxsize=4096)
def kind_of(text: str) -> Kind:
    if len(text) > _LONGEST or not any(map(str.isdecimal, text)):
        return "text"
    figure = _FIGURE.fullmatch(text)
    if _SHORT_DATE.fullmatch(text):
        return "date"
    if (not figure or figure["unit"]) and 2 * sum(each.end - each.start for each in find_dates(text)) > len(text):
        return "date"
    if not figure:
        return "text"
    if figure["percent"]:
        return "percent"
    return "money" if figure["currency"] or _DECIMALS.search(figure["digits"]) else "count"


def is_bare(text: str) -> bool:
    """Whether it is a figure with no word after it."""
    return bool((figure := _FIGURE.fullmatch(text)) and not figure["unit"])


@lru_cache(maxsize=4096)
def number_in(text: str) -> float:
    """NaN if it is no figure. Three digits after a mark count as thousands."""
    if len(text) > _LONGEST or not (figure := _FIGURE.fullmatch(text)):
        return math.nan
    decimals = _DECIMALS.search(figure["digits"])
    places = len(decimals[1]) if decimals and len(decimals[1]) != 3 else 0
    return (-1 if figure["minus"] else 1) * int(digits_in(figure["digits"])) / 10**places


def digits_in(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def multiplies(quantity: float, price: float, amount: float, discount: float = 0.0) -> bool:
    """A price is rounded, and may be one for a hundred. Three digits after a mark may have been decimals."""
    products = (abs(quantity * price) / scale for scale in (1, 100, 1000))
    slack = min(0.011 + 0.005 * abs(quantity), 0.011 + 0.01 * abs(amount))
    return bool(amount) and any(
        abs(reduced - abs(amount)) <= slack
        for each in products
        for reduced in (each, each - abs(discount), each * (1 - abs(discount) / 100))
    )


def is_among(total: float, figures: Iterable[float]) -> bool:
    return any(abs(abs(total) - abs(each)) < 0.025 for each in figures)
