"""A value that a person has checked, as an answer: the value is theirs, and the quote is where the document says it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from rasor._data.cells import plain_name
from rasor._data.examples import TypedValue
from rasor._data.extracted import yes_or_no_in
from rasor._data.wordings import stated_places
from rasor._fields.fields import CLAUSE, YES_NO, Field
from rasor._fields.reading import Reading
from rasor._reading.answers import Answer
from rasor._reading.softmax import Span
from rasor._values.mentions import Value, plain
from rasor._values.types import NUMERIC

Typed = str | bool | date | Decimal | TypedValue  # the last is a spreadsheet's number or date, in a field of texts

_FOR_NOTHING = re.compile(r"[-–—/]+|n/?a|n\.a\.|none|null|not (stated|there|given)", re.IGNORECASE)
_AS_A_NUMBER = re.compile(r"[0-9]{1,40}|[0-9]([.,][0-9]{1,20})?E\+[0-9]{2}", re.IGNORECASE)
_LEAST_EVIDENCE = 0.05  # the model's chance for a checked verdict, under which its sentence is no evidence for it
_DIGITS, _DIGITS_KEPT = re.compile(r"\b[0-9]{1,40}\b"), 15


def meant(reading: Reading, of: Field, typed: Typed) -> Value | None:
    """What a person means by a cell of this document's row. None: that the document has no such value."""
    if isinstance(typed, TypedValue):  # a spreadsheet has made 417 of 00417, or a date of "4 March 2030"
        text = reading.document.text
        is_as_shown = _places_of_words(text, str(typed))
        return str(typed) if is_as_shown else next((text[a:b] for a, b in stated_places(typed, text)), str(typed))
    if isinstance(typed, str) and _FOR_NOTHING.fullmatch(typed) and not places(reading, of, typed):
        return None
    if isinstance(typed, str) and of.type_name not in ("date", *NUMERIC):
        typed = _before_a_spreadsheet(reading.document.text, typed)
    value = reading.values.read(of.type, typed).value if of.type else None
    return typed if value is None else value


def _before_a_spreadsheet(text: str, typed: str) -> str:
    """It takes an identifier for a number, and saves 00417 as 417, or a long one as 4.00638E+12."""
    if not _AS_A_NUMBER.fullmatch(typed) or _places_of_words(text, typed):
        return typed
    number = Decimal(typed.replace(",", "."))
    digits = min(len(number.as_tuple().digits), _DIGITS_KEPT)
    alike = {each for each in _DIGITS.findall(text) if Context(digits, ROUND_HALF_UP).create_decimal(each) == number}
    return alike.pop() if len(alike) == 1 else typed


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


def means_nothing(of: Field, typed: Typed) -> bool:
    """Whether a person has typed words for "not stated" in a judged field."""
    return bool(_FOR_NOTHING.fullmatch(str(typed))) and named_value(of, typed) in (None, False)


def named_value(of: Field, typed: Typed) -> Value | None:
    """The yes, the no or the category that a person means."""
    if of.judged_kind == YES_NO:
        return yes_or_no_in(str(typed))
    return next((name for name in of.categories if plain_name(name) == plain_name(typed)), None)


def checked_span(reading: Reading, of: Field, typed: Typed) -> Span | None:
    """Of a judged field, if what was typed can be its answer. It is empty if the model finds no evidence for it."""
    verdict = reading.decisions.get(of.name)
    if of.judged_kind == CLAUSE:
        place = None if reading.error else reading.clauses.place(str(typed), verdict)
        return Span(0, *place, 0.0, 1.0) if place else None
    if (value := named_value(of, typed)) is None:
        return None
    likely = (each for each in (verdict.spans if verdict else ()) if each.probability >= _LEAST_EVIDENCE)
    own = next((each for each in likely if each.mention and each.mention.value == value), None)
    return own._replace(probability=1.0) if own else Span(0, 0, 0, 0.0, 1.0, plain(0, 0, value))


def why_no_answer(of: Field, typed: Typed) -> str:
    if of.judged_kind == CLAUSE:
        return f'the document has no clause "{str(typed)[:100]}"'
    return f'"{str(typed)[:100]}" is {"neither yes nor no" if of.judged_kind == YES_NO else "none of the categories"}'


def _unquoted(reading: Reading, typed: Typed, value: Value | None, flag: str | None) -> Answer:
    about = {name: getattr(reading.document, name) for name in ("source", "id", "metadata")}
    return Answer(text=str(typed), start=0, end=0, score=1.0, sentence="", value=value, flag=flag, **about)


def checked_answer(reading: Reading, of: Field, typed: Typed, likely: Sequence[Span]) -> Answer:
    """Of several places that state the value, one that the model also found is quoted."""
    if of.judged_kind:
        if not (span := checked_span(reading, of, typed)):
            return _unquoted(reading, typed, None, None if reading.error else why_no_answer(of, typed))
        answer = reading.answer(span) if span.end else _unquoted(reading, "", named_value(of, typed), None)
        return replace(answer, aside="")
    value = meant(reading, of, typed)
    stated = [] if value is None or reading.error else places(reading, of, value)
    if not stated:
        flag = None if value is None or reading.error else f'the document does not state "{str(typed)[:100]}"'
        return _unquoted(reading, typed, str(typed) if value is None else value, flag)
    agreed = (place for span in likely for place in stated if place[0] < span.end and span.start < place[1])
    start, end = next(agreed, stated[0])
    return replace(reading.answer(Span(0, start, end, 0.0, 1.0)), value=value, aside="")
