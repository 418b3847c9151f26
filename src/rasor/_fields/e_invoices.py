"""A Factur-X or ZUGFeRD invoice says everything twice: on its pages, and in the XML inside it. They should agree."""

import re
from dataclasses import replace

from rasor._fields.copying import places
from rasor._fields.doubts import SURE, Grounds
from rasor._fields.fields import Field
from rasor._fields.reading import Reading
from rasor._formats.parts import EMBEDDED_INVOICE
from rasor._reading.answers import Answer
from rasor._structure.blocks import block_at
from rasor._values.mentions import Value


def has_its_xml(reading: Reading) -> bool:
    return any(block.aside == EMBEDDED_INVOICE for block in reading.document.blocks)


def with_its_xml(reading: Reading, of: Field, found: list[Answer], grounds: Grounds) -> tuple[list[Answer], Grounds]:
    """The XML's labels are English, so a value that it gives does not rest on the language of the pages."""
    verdict = reading.decisions.get(of.name) if of.is_one_span else None
    span = verdict.best_aside() if verdict else None
    if span is None or (stated := reading.answer(span)).aside != EMBEDDED_INVOICE:
        return found, grounds
    confirmed = grounds._replace(unread_language=None, is_partial=False)
    shown = next((answer for answer in found if not answer.aside), None)
    if shown and _agree(shown, stated):
        flag = shown.flag if stated.value is None else stated.flag  # the XML settles what 03/04 or 1.250 means
        return [replace(shown, score=max(shown.score, stated.score), flag=flag)], confirmed
    is_printed = _is_printed(reading, of, _value(stated))
    is_sure = shown is not None and shown.score >= SURE and not grounds.unread_language
    if is_printed and not is_sure:
        return [stated], confirmed
    if shown is None:
        return [replace(stated, flag=f'only the invoice\'s XML says "{stated.text}"; no page shows it')], confirmed
    flag = f'the page says "{shown.text}", but the invoice\'s XML says "{stated.text}"'
    return [replace(shown if is_sure else stated, flag=flag)], confirmed


def _value(answer: Answer) -> Value:
    return answer.text if answer.value is None else answer.value


def _agree(shown: Answer, stated: Answer) -> bool:
    """A name may be shown without its legal form, and a number with other spaces."""
    values = _value(shown), _value(stated)
    if not all(isinstance(value, str) for value in values):
        return values[0] == values[1]
    short, long = sorted((re.findall(r"[^\W_]+", str(value).casefold()) for value in values), key=len)
    is_a_name = bool(short) and all(map(str.isalpha, long))
    return "".join(short) == "".join(long) or (is_a_name and long[: len(short)] == short)


def _is_printed(reading: Reading, of: Field, value: Value) -> bool:
    blocks = (block_at(reading.document.blocks, start) for start, _ in places(reading, of, value))
    return any(block and not block.aside for block in blocks)
