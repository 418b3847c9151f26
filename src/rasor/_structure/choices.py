"""Boxes to tick, as fields whose values say what is ticked."""

import re
from itertools import groupby
from typing import NamedTuple, TypeVar

from rasor._formats.parts import LONGEST_LABEL, TICKED, UNTICKED, Field
from rasor._text.located import join, part, reworded, split, substitute

BOXES = re.compile("[☐☑☒]")

_TYPED_TICK, _TYPED_BOX = re.compile(r"\[ ?[xX✓✔] ?\]"), re.compile(r"\[ \]")
_LONGEST_OPTION = 60  # characters
_QUESTION = re.compile(r".*[:?.\t]")

Part = TypeVar("Part")


class Option(NamedTuple):
    text: str
    answer: str  # "Yes" or "No", standing where its box does


class _Listed(Field):
    """An option that has a line to itself, with its box before it."""


def with_lists_chosen(parts: list[Part]) -> list[Part | Field]:
    """Options listed under a label are a choice, as they are beside it."""
    merged: list[Part | Field] = []
    for are_listed, group in groupby(parts, key=lambda part: isinstance(part, _Listed)):
        own = list(group)
        above = merged[-1] if merged else None
        if are_listed and len(own) > 1 and (question := _asked(above)):
            merged[-1:] = choice(question, [Option(part.label, part.value) for part in own if isinstance(part, Field)])
        else:
            merged += own
    return merged


def _asked(part: object) -> str:
    if isinstance(part, Field):
        return "" if part.value else part.label
    text = getattr(part, "text", "")
    return text if text.endswith((":", "?")) and len(text) <= LONGEST_LABEL and "\n" not in text else ""


def answer_of(box: str) -> str:
    return reworded(box, "No" if box == UNTICKED else "Yes")


def with_typed_boxes(line: str) -> str:
    """People type "[ ] Yes [X] No". With no empty box beside it, "[X]" may be a note's mark or a blank to fill in."""
    if "[ ]" not in line or not _TYPED_TICK.search(line):
        return line
    return substitute(_TYPED_TICK, TICKED, substitute(_TYPED_BOX, UNTICKED, line))


def choice(question: str, options: list[Option]) -> list[Field]:
    """Only what is ticked stands beside the question. The other options follow, unless they are just yes and no."""
    ticked = join(", ", (option.text for option in options if option.answer == "Yes"))
    others = [option for option in options if option.answer == "No" and option.text.lower() not in ("yes", "no")]
    return [Field(question.rstrip(": "), ticked), *(Field(option.text, option.answer) for option in others)]


def ticked_fields(line: str, may_follow_a_question: bool) -> list[Field]:
    """One box gives "Yes" or "No". Several give a choice, unless nothing asks for one."""
    pieces = split(BOXES, with_typed_boxes(line))
    texts, boxes = [text.strip(" ,;/") for text in pieces[::2]], pieces[1::2]
    if not boxes or max(map(len, texts)) > LONGEST_LABEL:
        return []
    if len(boxes) == 1:
        before, after = (text.strip() for text in texts)
        is_labelled = bool(before) != bool(after) and any(map(str.isalnum, before + after))
        field = (Field if before else _Listed)((before or after).rstrip("."), answer_of(boxes[0]))
        return [field] if is_labelled else []
    if not texts[-1].strip():  # each box follows its option
        asked = _QUESTION.match(texts[0])
        end = asked.end() if asked else 0
        texts = [part(texts[0], 0, end), part(texts[0], end), *texts[1:-1]]
    question, *names = (text.strip() for text in texts)
    if not all(0 < len(name) <= _LONGEST_OPTION and not set(name) & set(":?") for name in names):
        return []
    options = list(map(Option, names, map(answer_of, boxes)))
    if question or may_follow_a_question:
        return [field for field in choice(question, options) if field.label or field.value]
    return [Field(option.text, option.answer) for option in options]
