"""Telling a form's lines, which become fields, from sentences with something filled in."""

from collections.abc import Sequence
from itertools import groupby

from rasor._formats.parts import LONGEST_LABEL, Control, Field, Kind, Paragraph, Part, filled_in
from rasor._structure.choices import BOXES, ticked_fields, with_typed_boxes

_MOST_WORDS_IN_A_BARE_LABEL = 3

Pieces = Sequence[str | Control]


def fields_or_text(paragraph: Paragraph) -> list[Part]:
    """The paragraph, or the fields and lines that it is made of. The first has its number."""
    parts: list[Part] = [paragraph._replace(number="", pieces=())]
    if paragraph.kind != "heading" and (paragraph.pieces or BOXES.search(with_typed_boxes(paragraph.text))):
        parts = _form_parts(paragraph.pieces or [paragraph.text], paragraph.kind) or parts
    first, number = parts[0], paragraph.number
    if number and isinstance(first, Paragraph):
        parts[0] = first._replace(text=f"{number} {first.text}")
    elif isinstance(first, Field) and first.label and any(map(str.isalnum, number)):
        parts[0] = first._replace(label=f"{number} {first.label}")
    return parts


def _form_parts(pieces: Pieces, kind: Kind) -> list[Part]:
    """A paragraph's fields, and its other lines. Empty if it has no field."""
    lines: list[list[str | Control]] = [[]]
    for piece in pieces:
        if isinstance(piece, Control):
            lines[-1].append(piece)
        else:
            first, *others = piece.split("\n")
            lines[-1].append(first)
            lines += [[other] for other in others]
    texts = [filled_in(line).strip() for line in lines]
    read = [
        (ticked_fields(text, may_follow_a_question=True) or _fields(line), text)
        for line, text in zip(lines, texts, strict=True)
    ]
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
