"""Telling a form's lines, which become fields, from sentences with something filled in."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from rasor._formats.flow.parts import LONGEST_LABEL, Field, Kind, Paragraph, Part

TICKED, UNTICKED = "☒", "☐"
BOXES = re.compile("([☐☑☒])")

_TYPED_TICK = re.compile(r"\[ ?[xX✓✔] ?\]")
_BLANK = "____"
_LONGEST_CHOICE = 60  # characters
_MOST_WORDS_IN_A_BARE_LABEL = 3
_QUESTION_AND_CHOICE = re.compile(r"(.*[:?.\t])(.*)")


class Control(NamedTuple):
    value: str
    name: str


Pieces = Sequence[str | Control]


def with_typed_boxes(line: str) -> str:
    """People type "[ ] Yes [X] No". With no empty box beside it, "[X]" may be a note's mark or a blank to fill in."""
    if "[ ]" not in line or not _TYPED_TICK.search(line):
        return line
    return _TYPED_TICK.sub(TICKED, line.replace("[ ]", UNTICKED))


def filled_in(pieces: Pieces) -> str:
    """As running text. Two numbers that only a control's edge divides stay two."""
    texts: list[str] = []
    for piece in filter(None, pieces):
        text = piece if isinstance(piece, str) else piece.value or _BLANK
        texts.append(f" {text}" if texts and texts[-1][-1].isdigit() and text[0].isdigit() else text)
    return "".join(texts)


def form_parts(pieces: Pieces, kind: Kind, tidy: Callable[[str], str]) -> list[Part]:
    """A paragraph's fields, and its other lines. Empty if it has no field."""
    lines: list[list[str | Control]] = [[]]
    for piece in pieces:
        if isinstance(piece, Control):
            lines[-1].append(piece)
        else:
            first, *others = piece.split("\n")
            lines[-1].append(first)
            lines += [[other] for other in others]
    read = [(_choices(text := tidy(filled_in(line))) or _fields(line), text) for line in lines]
    if not any(fields for fields, _ in read):
        return []
    parts: list[Part] = []
    for are_fields, group in groupby(read, key=lambda line: bool(line[0])):
        if are_fields:
            parts += [field for fields, _ in group for field in fields]
        elif text := "\n".join(text for _, text in group).strip():
            parts.append(Paragraph(text, kind))
    return parts


def _fields(line: Pieces) -> list[Field]:
    """The line holds texts and controls in turn. It is a form's if each control has its label, and no more is said."""
    texts = [piece for piece in line if isinstance(piece, str)]
    controls = [piece for piece in line if isinstance(piece, Control)]
    if not controls or texts[-1].strip() not in ("", "*", controls[-1].name):
        return []
    fields = []
    for text, (value, name) in zip(texts, controls, strict=False):
        label = " ".join(text.split())
        is_marked = label.rstrip(" *").endswith((":", "?")) or label == name or text.rstrip(" ").endswith("\t")
        is_bare = len(controls) == 1 and len(label.split()) <= _MOST_WORDS_IN_A_BARE_LABEL and text[-1:] in " "
        is_bare &= not label or (label[0].isupper() and label[-1].isalpha() and (not value or not name))
        if len(label) > LONGEST_LABEL or not (is_marked or is_bare):
            return []
        fields.append(Field(label, value, name))
    if texts[-1].strip(" *") and not fields[-1].label:
        fields[-1] = fields[-1]._replace(label=fields[-1].name)
    return fields


def _choices(line: str) -> list[Field]:
    """One check box gives "Yes" or "No". Several on a line give the choices that are ticked."""
    split = BOXES.split(with_typed_boxes(line))
    texts, ticks = [text.strip(" ,;/") for text in split[::2]], [box != UNTICKED for box in split[1::2]]
    if not ticks or max(map(len, texts)) > LONGEST_LABEL:
        return []
    if len(ticks) == 1:
        before, after = (text.strip() for text in texts)
        if bool(before) == bool(after) or not any(map(str.isalnum, before + after)):
            return []
        return [Field((before or after).rstrip("."), "Yes" if ticks[0] else "No")]
    if texts[-1].strip():
        label, *choices = texts
    else:  # each box follows its choice
        match = _QUESTION_AND_CHOICE.fullmatch(texts[0])
        label, choices = match[1] if match else "", [match[2] if match else texts[0], *texts[1:-1]]
    label, choices = label.strip(), [choice.strip() for choice in choices]
    if not all(0 < len(choice) <= _LONGEST_CHOICE and not set(choice) & set(":?") for choice in choices):
        return []
    value = ", ".join(choice for choice, ticked in zip(choices, ticks, strict=True) if ticked)
    return [Field(label, value)] if label or value else []
