"""What a person means by the words that they selected or typed, read as `extract` reads their document."""

from dataclasses import replace

from rasor._errors import RasorError
from rasor._fields.copying import checked_answer
from rasor._fields.fields import CLAUSE, YES_NO, Field, read_fields
from rasor._fields.reading import Reading
from rasor._reading.answers import Answer
from rasor._reading.candidates import all_evidence
from rasor._reading.softmax import Span
from rasor._server.review.desks import Held
from rasor._server.review.messages import Correct
from rasor._values.document import DocumentValues


def correction(held: Held, request: Correct) -> Answer:
    """It has a flag and no value if it is not one value of its field's type."""
    of, reading = read_fields(request.fields)[0], _with_values(held)
    selected = request.selected and _selected(reading, of, *request.selected)
    if request.typed is None and selected and of.judged_kind not in ("", CLAUSE):
        return replace(selected, flag=f"now choose {'yes or no' if of.judged_kind == YES_NO else 'the category'}")
    if request.typed is None and selected:
        return selected
    if not (typed := " ".join((request.typed or "").split())):
        raise RasorError("select some words, or type the value")
    near = [Span(0, selected.start, selected.end, 0.0, 1.0)] if selected else []
    answer = checked_answer(reading, of, typed, near)
    if of.judged_kind:  # the selected words are a verdict's evidence
        return replace(selected, value=answer.value) if selected and answer.value is not None else answer
    if of.type and (mention := reading.values.read(of.type, typed)).value is None:
        return replace(answer, value=None, flag=mention.flag or f"it is not one value of the type {of.type_name}")
    if not of.type:
        answer = replace(answer, value=typed)
    if selected and answer.start == answer.end:  # as when a person mends what a scan has garbled
        return replace(selected, value=answer.value, flag=None)
    return answer


def _with_values(held: Held) -> Reading:
    if held.opened.error:
        raise RasorError(held.opened.error)
    if held.studied and not held.studied.error:
        return held.studied
    document = held.opened.document
    return Reading(document, evidence=all_evidence([document]), values=DocumentValues.of(document))


def _selected(reading: Reading, of: Field, start: int, end: int) -> Answer:
    """A part of a value stands for all of it: its sign or its scale may lie outside the words."""
    if not 0 <= start < end <= len(reading.document.text):
        raise RasorError("those words are not in this document; select them again")
    span = Span(0, start, end, 0.0, 1.0)
    if of.judged_kind == CLAUSE and reading.clauses.lines:
        span = Span(0, *reading.clauses.around(start, end), 0.0, 1.0)
    elif of.type:
        touched = [each for found in reading.values.mentions(of.type) for each in found if each.start < end]
        if len(touched := [each for each in touched if start < each.end]) == 1:
            span = span._replace(start=touched[0].start, end=touched[0].end, mention=touched[0])
        else:
            span = span._replace(mention=reading.values.read(of.type, reading.document.text[start:end]))
    answer = reading.answer(span)
    return replace(answer, aside="", flag=answer.flag if answer.value is None else None)
