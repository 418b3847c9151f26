"""What a table is there for: to hold data, to be filled in, or only to lay out running text."""

import re
from itertools import groupby
from typing import NamedTuple

from rasor._formats.parts import LONGEST_LABEL, Aside, Cell, Field, Paragraph, Part, Slot, Table
from rasor._structure.flow.text import text_of, with_labels
from rasor._structure.forms import form_of

_LONGEST_CELL = 1000  # characters; past this it is running text
_LONGEST_LONE_CELL = 100  # in a table of one row
_SHORTEST_CLAUSE = 40
_MARKER = re.compile(r"[•·▪■●○◦§*–—o-]|\(\w{1,4}\)|\w{1,3}\)|[a-zA-Z]\.|[ivx]{1,4}\.|(?:\d{1,3}\.)+\d{0,2}")
_LABELLED = re.compile(r"[^\W\d][^:\n]{0,40}:\s")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[^\S\n]*\n\s*(?=\d)")
_OPENS_A_NUMBER = re.compile(r"\(?(?:[A-Z]{1,2}\$|[$€£¥])\(?|\(")
_CLOSES_A_NUMBER = re.compile(r"\)|\)?%\)?")


class _Read(NamedTuple):
    slot: Slot
    text: str  # without its notes and inner tables


def grid_parts(slots: list[Slot]) -> list[Part]:
    """The parts that stand for a table. Its notes and inner tables follow it."""
    rows = [[_Read(slot, _text(slot)) for slot in row] for _, row in groupby(slots, key=lambda slot: slot.row)]
    filled = [row for row in ([each for each in row if each.slot.parts] for row in rows) if row]
    has_top = len(filled) > 1 and len(filled[0]) > 1
    has_bold_header = has_top and _is_bold(filled[0]) and not _is_bold(filled[1][-1:])
    cells = _cells(rows, filled[0][0].slot.row if has_bold_header else None)
    if _are_twin_forms(filled):
        return [part for slot in sorted(slots, key=lambda slot: slot.column) for part in slot.parts]
    if not (has_top and all(each.slot.is_heading for each in filled[0])):
        if parts := _as_items(filled):
            return parts
        if _lays_out_text(filled) and not _is_a_form(cells):
            return [part for slot in slots for part in slot.parts]
    later: list[Part] = []
    for row in filled:
        for each in row:
            if any(isinstance(part, Table) for part in each.slot.parts) and row[0].text and each is not row[0]:
                later.append(Paragraph(row[0].text[:LONGEST_LABEL]))  # says what the inner table is about
            later += filter(_follows_the_table, each.slot.parts)
    return [Table(cells), *later] if cells else later


def _follows_the_table(part: Part) -> bool:
    return isinstance(part, Table | Aside) or (isinstance(part, Paragraph) and part.kind == "note")


def _text(slot: Slot) -> str:
    lines = "\n".join(text_of(part) for part in with_labels(slot.parts) if not _follows_the_table(part))
    return " ".join(_BETWEEN_NUMBERS.sub("; ", lines).split())


def _are_twin_forms(rows: list[list[_Read]]) -> bool:
    """Each party to a contract signs under its own name, beside the same labels as the other."""
    if any(len(row) != 2 for row in rows):
        return False
    labels = [[match[0] for each in row if (match := _LABELLED.match(f"{each.text} "))] for row in rows]
    twins = sum(len(pair) == 2 and pair[0] == pair[1] for pair in labels)
    return twins > 1 and 2 * twins >= len(rows)


def _as_items(rows: list[list[_Read]]) -> list[Part]:
    """A list that is set as a table, with each bullet or number in a cell of its own."""
    if not all(len(row) == 2 and _MARKER.fullmatch(row[0].text) for row in rows):
        return []
    if any(re.fullmatch(r"\d+\.\d+", marker.text) and len(item.text) < _SHORTEST_CLAUSE for marker, item in rows):
        return []
    parts: list[Part] = []
    for marker, item in rows:
        first, *others = item.slot.parts
        if not isinstance(first, Paragraph) or not any(map(str.isalpha, first.text)):
            return []
        kind = "item" if first.kind == "paragraph" else first.kind
        parts += [first._replace(text=f"{marker.text} {first.text}", kind=kind), *others]
        parts += filter(_follows_the_table, marker.slot.parts)
    return parts


def _is_a_form(cells: list[Cell]) -> bool:
    """One whose cells each hold a label with its value is read as well line by line."""
    fields = form_of(cells) if all(len(cell.text) <= _LONGEST_CELL for cell in cells) else []
    return any(label and value and label.column != value.column for label, value, _ in fields)


def _lays_out_text(rows: list[list[_Read]]) -> bool:
    if len({each.slot.column for row in rows for each in row}) < 2:
        return True
    if len(rows) == 1 and any(len(each.text) > _LONGEST_LONE_CELL or _has_lines(each.slot) for each in rows[0]):
        return True
    cells = [each for row in rows for each in row]
    if all(_LABELLED.match(f"{each.text} ") for row in rows if len(row) > 1 for each in row):
        return True
    # Several rows of several cells hold data, however much a few of the cells say.
    is_grid = sum(len(row) > 1 for row in rows) > 2
    return sum(map(_is_running, cells)) > (len(cells) / 2 if is_grid else 0)


def _has_lines(slot: Slot) -> bool:
    return len(slot.parts) > 1 or "\n" in text_of(slot.parts[0])


def _is_running(cell: _Read) -> bool:
    parts = cell.slot.parts
    has_section = len(parts) > 1 and any(isinstance(part, Paragraph) and part.kind == "heading" for part in parts[:-1])
    return len(cell.text) > _LONGEST_CELL or has_section or any(isinstance(part, Table) for part in parts)


def _cells(rows: list[list[_Read]], bold_header: int | None) -> list[Cell]:
    # Rows whose borders do not quite line up span slivers of columns. With as many cells each, they are a plain grid.
    is_plain = len({(len(row), row[0].slot.column) for row in rows}) == 1
    is_plain &= all(each.slot.rows == 1 for row in rows for each in row)
    cells = [
        Cell(
            text,
            slot.row,
            index if is_plain else slot.column,
            slot.rows,
            1 if is_plain else slot.columns,
            slot.is_heading or slot.row == bold_header or _is_label(row, index),
        )
        for row in rows
        for index, (slot, text) in enumerate(row)
        if text
    ]
    return _with_signs_joined(cells)


def _is_label(row: list[_Read], index: int) -> bool:
    """It stands before a control, or is bold before a plain value."""
    if index % 2 or len(row) % 2 or any(isinstance(part, Field) for part in row[index].slot.parts):
        return False
    value = row[index + 1 : index + 2]
    is_control = any(isinstance(part, Field) and not part.label for part in value[0].slot.parts)
    return is_control or (_is_bold(row[index : index + 1]) and not (value[0].text and _is_bold(value)))


def _is_bold(cells: list[_Read]) -> bool:
    return all(isinstance(first := each.slot.parts[0], Paragraph) and first.is_bold for each in cells)


def _with_signs_joined(cells: list[Cell]) -> list[Cell]:
    """Financial statements line figures up by giving "$", ")" and "%" columns of their own, with no heading."""
    named = {cell.column for cell in cells if cell.columns == 1 and not _is_sign(cell.text) and cell.text[0].isalpha()}
    joined: list[Cell] = []
    for cell in cells:
        last = joined[-1] if joined and joined[-1].row == cell.row else None
        if last and last.column + last.columns == cell.column:
            opens = _OPENS_A_NUMBER.fullmatch(last.text) and last.column not in named and not cell.text[0].isalpha()
            closes = _CLOSES_A_NUMBER.fullmatch(cell.text) and cell.column not in named and last.text[-1].isdigit()
            if opens and cell.column in named:  # the heading stands over the figure alone
                joined[-1] = cell._replace(text=last.text + cell.text)
                continue
            if opens or closes:
                joined[-1] = last._replace(text=last.text + cell.text, columns=last.columns + cell.columns)
                continue
        joined.append(cell)
    return joined


def _is_sign(text: str) -> bool:
    return bool(_OPENS_A_NUMBER.fullmatch(text) or _CLOSES_A_NUMBER.fullmatch(text))
