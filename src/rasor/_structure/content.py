"""From what a format found in a file to a text with its structure."""

from collections.abc import Iterable
from itertools import pairwise

from rasor._formats.parts import (
    Aside,
    Cell,
    Content,
    Field,
    Grid,
    Included,
    MailBody,
    Note,
    Pages,
    Paragraph,
    Part,
    Slide,
    Table,
    Verbatim,
    Worksheet,
    texts_of,
)
from rasor._structure.builder import Builder, Structured
from rasor._structure.choices import with_lists_chosen
from rasor._structure.counting import counted
from rasor._structure.flow.controls import fields_or_text
from rasor._structure.flow.grids import grid_parts
from rasor._structure.flow.text import reads_as_a_title, with_bold_headings, with_labels
from rasor._structure.grids import write_grid
from rasor._structure.pages.flow import write_pages
from rasor._structure.quoted_mail import with_history_aside
from rasor._structure.sheets.delimited import delimited_blocks
from rasor._structure.sheets.worksheet import write_worksheet
from rasor._structure.typed.structure import find_blocks


def structure_of(content: Content | Verbatim) -> Structured:
    """The body, and then each different header and footer once."""
    if isinstance(content, Verbatim):
        return Structured(content.text, None if content.cells is None else tuple(delimited_blocks(content.cells)))
    builder = Builder()
    _write(builder, with_bold_headings(_resolved(counted(content.body))))
    builder.leave_sections()
    for margin in {tuple(texts_of(margin)): margin for margin in content.margins}.values():
        _write(builder, _resolved([Note(counted(margin))]))
    return builder.build()


def _resolved(parts: Iterable[Part]) -> list[Part]:
    """With grids, controls and notes turned into paragraphs, fields and tables. The innermost go first."""
    resolved: list[Part] = []
    for part in parts:
        match part:
            case Paragraph():
                resolved += fields_or_text(part)
            case Grid():
                resolved += grid_parts([slot._replace(parts=_resolved(slot.parts)) for slot in part.slots])
            case Note():
                resolved += _as_notes(_resolved(part.parts), part.opening)
            case _:
                resolved.append(part)
    return resolved


def _as_notes(parts: list[Part], opening: str) -> list[Part]:
    notes = [Paragraph(part.text, "note") if isinstance(part, Paragraph) else part for part in parts]
    if opening and notes and isinstance(notes[0], Paragraph):
        notes[0] = Paragraph(f"{opening} {notes[0].text}", "note")
    return notes


def _write(builder: Builder, parts: list[Part]) -> None:
    for part in with_lists_chosen(with_labels(parts)):
        match part:
            case Paragraph(text, "heading") if reads_as_a_title(text):
                builder.heading(text, part.level)
            case Paragraph():
                builder.paragraph(part.text, "item" if part.kind == "heading" else part.kind, part.address)
            case Field():
                builder.field(
                    part.label or (part.name if part.value else ""), Cell(part.value, 0, 0, stored=part.stored)
                )
            case Table():
                write_grid(builder, part.cells)
            case Pages():
                write_pages(builder, part.pages)
            case Aside():
                with builder.set_aside(part.reason):
                    _write(builder, _resolved(part.parts))
            case Slide():
                builder.slide = part.number
                builder.leave_sections()
                _write(builder, _resolved(part.parts))
            case Worksheet():
                write_worksheet(builder, part)
                _write(builder, part.parts)
            case MailBody():
                builder.include(structure_of(with_history_aside(part)))
            case Included():
                builder.include(_with_blocks(part.content), part.title)


def _with_blocks(content: Content | Verbatim) -> Structured:
    """A plain text's blocks are otherwise found only when they are needed."""
    whole = structure_of(content)
    if whole.blocks is not None or isinstance(content, Content):
        return whole
    edges = pairwise([*([start for start, _ in content.records] or [0]), len(whole.text)])
    return whole._replace(blocks=tuple(block for edge in edges for block in find_blocks(whole.text, *edge)))
