"""Amounts that are plain by themselves, but that their surroundings put in doubt."""

from decimal import Decimal
from itertools import pairwise

import regex

from rasor._document.passages import Passage
from rasor._structure.blocks import block_at
from rasor._values.mentions import Mention

_OPENS = regex.compile(r"\s?\((?:\p{L}{2,10}(?:\s\p{L}{2,10})?:?\s)?")  # "(" or "(in words: "
_CLOSES = regex.compile(r"(?:\sonly)?\)")
_RAISED_PAIR = regex.compile(r"(?<![.,][0-9]{2})(?<=[0-9])\[(?!00)[0-9]{2}\]")
_BULLET = regex.compile(r"[-–]\s")


def with_misgivings(passage: Passage, amounts: list[Mention]) -> list[Mention]:
    flags = {each.start: _of_one(passage, each) for each in amounts}
    for first, second in pairwise(amounts):
        if _contradict(passage, first, second):
            cause = f"its words and its figures differ ({first.value:,f} and {second.value:,f})"
            flags[first.start] = flags[second.start] = cause
    return [each._replace(flag=each.flag or flags[each.start]) for each in amounts]


def _of_one(passage: Passage, amount: Mention) -> str | None:
    if passage.has_note_marks and amount.currencies and _RAISED_PAIR.match(passage.text, amount.end - passage.start):
        return "the raised digits after it may be cents"
    if _BULLET.match(passage.text, amount.start - passage.start):
        block = block_at(passage.blocks, amount.start)
        if block and block.kind == "item" and block.start == amount.start:
            return "the dash may be a minus or a bullet"
    return None


def _contradict(passage: Passage, first: Mention, second: Mention) -> bool:
    """A contract states an amount twice, with the words or the figures in brackets."""
    text, shift = passage.text, passage.start
    if not isinstance(first.value, Decimal) or not isinstance(second.value, Decimal) or first.end > second.start:
        return False
    if not (
        _OPENS.fullmatch(text, first.end - shift, second.start - shift) and _CLOSES.match(text, second.end - shift)
    ):
        return False
    has_digits = {bool(regex.search("[0-9]", text[each.start - shift : each.end - shift])) for each in (first, second)}
    is_same_currency = not first.currencies or not set(first.currencies).isdisjoint(second.currencies)
    is_restated = len(has_digits) == 2 and first.unit is not None and first.unit == second.unit and is_same_currency
    return is_restated and first.value != second.value
