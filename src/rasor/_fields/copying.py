"""A value that a person has checked, as an answer: the value is theirs, and the quote is where the document says it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from rasor._data.examples import TypedValue
from rasor._data.wordings import stated_places
from rasor._fields.fields import Field
from rasor._fields.reading import Reading
from rasor._reading.answers import Answer
from rasor._reading.softmax import Span
from rasor._values.mentions import Value

Typed = str | date | Decimal | TypedValue  # the last is a spreadsheet's number or date, in a field of texts

_FOR_NOTHING = re.compile(r"[-–—/]+|n/?a|n\.a\.|none|null|not (stated|there|given)", re.IGNORECASE)


def meant(reading: Reading, of: Field, typed: Typed) -> Value | None:
    """What a person means by a cell of this document's row. None: that the document has no such value."""
    if isinstance(typed, TypedValue):  # a spreadsheet has made 417 of 00417, or a date of "4 March 2030"
        text = reading.document.text
        is_as_shown = _places_of_words(text, str(typed))
        return str(typed) if is_as_shown else next((text[a:b] for a, b in stated_places(typed, text)), str(typed))
    if isinstance(typed, str) and _FOR_NOTHING.fullmatch(typed) and not places(reading, of, typed):
        return None
    value = reading.values.read(of.type, typed).value if of.type else None
    return typed if value is None else value


def places(reading: Reading, of: Field, value: Value) -> list[tuple[int, int]]:
    if of.type:
        return [(each.start, each.end) for each in reading.values.places(of.type, value)]
    return _places_of_words(reading.document.text, str(value))


def _places_of_words(text: str, words: str) -> list[tuple[int, int]]:
    """In any letter case, and with any spaces and punctuation."""
    letters = r"[\W_]*+".join(filter(str.isalnum, words))
    if not letters:
        return []
    for pattern in (re.escape(words), letters):
        if found := [match.span() for match in re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.IGNORECASE)]:
            return found
    # Some scripts have no spaces between words.
    return [] if words.isascii() else [match.span() for match in re.finditer(re.escape(words), text)]


def checked_answer(reading: Reading, of: Field, typed: Typed, likely: Sequence[Span]) -> Answer:
    """Of several places that state the value, one that the model also found is quoted."""
    value = meant(reading, of, typed)
    stated = [] if value is None or reading.error else places(reading, of, value)
    if not stated:
        flag = None if value is None or reading.error else f'the document does not state "{str(typed)[:100]}"'
        about = {name: getattr(reading.document, name) for name in ("source", "id", "metadata")}
        kept = str(typed) if value is None else value
        return Answer(text=str(typed), start=0, end=0, score=1.0, sentence="", value=kept, flag=flag, **about)
    agreed = (place for span in likely for place in stated if place[0] < span.end and span.start < place[1])
    start, end = next(agreed, stated[0])
    return replace(reading.answer(Span(0, start, end, 0.0, 1.0)), value=value, aside="")
