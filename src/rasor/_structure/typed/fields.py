"""The lines of a form, on which a label stands before its value."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from rasor._structure.tables import is_quantity
from rasor._structure.typed.lines import Piece

# A colon that belongs to a time, a ratio or an address is not a label's.
_LABEL = re.compile(
    r"(?:[-*+•]\s+)?[*_]{0,2}(?P<label>(?:\(?\d{1,3}[a-z]?[.)] |\(?[a-z]\) )?[^\W\d_][^:=;!?“”\"]{0,47}?)[*_]{0,2}"
    r"(?:\s*+:[*_]{0,2}[-–]?(?=\s|\Z)|(?<![\d\s]):(?![/\\:])|(?<!\.)\s?\.{4,}+|(?<!\S{41})(?P<equals>\s?=)(?!=))"
)
_SENTENCE_END = re.compile(r"\w{5}\.\s")
_PLACE = re.compile(r"(?<!mail )(?<!ip )(?<!web )\b(?:address|location|office|premises|\w+ to)\b", re.IGNORECASE)
_LEFT_BLANK = re.compile(r"[\s_.…]*")
_MOST_LABEL_WORDS = 6
_FEW_WORDS = 4  # more make a clause
_LONGEST_VALUE = 120
_MOST_VALUE_LINES = 6
_SHORT_LINE = 50  # a line of wrapped prose is longer


class Field(NamedTuple):
    """The offsets of a label, and of its value: empty if it is left blank, and None if it may stand below."""

    label: tuple[int, int]
    value: tuple[int, int] | None


def is_label(text: str) -> bool:
    """Whether the text begins with a label."""
    return _label(text) is not None


def _label(text: str) -> re.Match[str] | None:
    match = _LABEL.match(text)
    if not match or _SENTENCE_END.search(match["label"]):
        return None
    return match if len(match["label"].split()) <= (1 if match["equals"] else _MOST_LABEL_WORDS) else None


def fields_at(lines: Sequence[Piece], number: int) -> list[Field]:
    """The fields on this line of a paragraph, if it is a line of a form and not one of a wrapped sentence."""
    line = lines[number].part(0)
    if not (first := _label(line.text)):
        return _named_amount(line)
    before = lines[number - 1].text.strip() if number else ""
    after = lines[number + 1].text.strip() if number + 1 < len(lines) else ""
    among_fields = is_label(before) or is_label(after)
    if not among_fields and (first["label"][0].islower() or (len(before) > _SHORT_LINE and before[-1] not in ".:!?")):
        return []
    is_lead_in = first.end() == len(line.text) and len(first["label"].split()) > _FEW_WORDS
    if is_lead_in or (first["equals"] and not among_fields):
        return []
    fields = _fields(line)
    if any(value[1] - value[0] > _LONGEST_VALUE for _, value in fields if value):
        return []
    label, value = fields[-1]
    if first.end() == len(line.text):
        return fields if is_label(before) and not after else [Field(label, None)]
    assert value
    if not among_fields and line.text[-1] in ".!?" and len(line.text[first.end() :].split()) > _FEW_WORDS:
        return []  # a sentence with a colon in it
    if value[0] < value[1] and after and not is_label(after):
        if more := _further_lines(lines, number, bool(_PLACE.search(first["label"]))):
            return [*fields[:-1], Field(label, (value[0], more[-1].part(0).end))]
        return [] if _runs_on(line.text, after) else fields
    return fields


def _named_amount(line: Piece) -> list[Field]:
    """A few words, a wide gap and a number, as on a bill."""
    pieces = line.between_wide_gaps() if len(line.text) <= _LONGEST_VALUE else []
    if len(pieces) != 2 or not is_label(f"{pieces[0].text}:") or not is_quantity(pieces[1].text):
        return []
    label, value = pieces
    return [] if label.text[0].islower() else [Field((label.start, label.end), (value.start, value.end))]


def _further_lines(lines: Sequence[Piece], number: int, is_address: bool) -> list[Piece]:
    """A value goes on in indented lines, and an address in any short ones."""
    margin = lines[number].part(0).start - lines[number].start

    def goes_on(line: Piece) -> bool:
        text = line.part(0)
        belongs = text.start - line.start > margin or (is_address and len(text.text) <= _SHORT_LINE)
        return belongs and not is_label(text.text)

    more = list(takewhile(goes_on, lines[number + 1 : number + 1 + _MOST_VALUE_LINES]))
    return more if len(more) < _MOST_VALUE_LINES else []


def _runs_on(line: str, after: str) -> bool:
    return line.endswith(",") or after[0].islower() or len(" ".join(line.split())) > _SHORT_LINE


def _fields(line: Piece) -> list[Field]:
    """A wide gap before another label begins another field."""
    labels = [(piece, match) for piece in line.between_wide_gaps()[1:] if (match := _label(piece.text))]
    first = _label(line.text)
    assert first
    labels = [(line, first), *(pair for pair in labels if pair[0].start >= line.start + first.end())]
    ends = [piece.start for piece, _ in labels[1:]] + [line.end]
    fields = []
    for (piece, match), end in zip(labels, ends, strict=True):
        value = line.part(piece.start - line.start + match.end(), end - line.start)
        label, value_end = (
            piece.part(*match.span("label")),
            value.start if _LEFT_BLANK.fullmatch(value.text) else value.end,
        )
        fields.append(Field((label.start, label.end), (value.start, value_end)))
    return fields
