"""Tables that are not what their shape suggests: a form's labels and values, or an invoice's addresses and totals."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise, takewhile
from math import inf
from typing import NamedTuple

from rasor._formats.parts import Cell
from rasor._structure.builder import Builder
from rasor._structure.tables import is_quantity
from rasor._text.located import join

_MOST_CELLS = 200  # of a form
_MOST_COLUMNS = 6
_MOST_WORDS = 5  # of a label
_USUAL_LABEL = re.compile(
    r"#|\b(?:name|surname|date|birth|age|sex|gender|nationality|spouse|address|street|city|town|state|country|zip"
    r"|postcode|code|phone|telephone|tel|mobile|fax|e-?mail|contact|title|position|department|manager|company|employer"
    r"|employee|client|customer|supplier|vendor|tenant|landlord|owner|author|project|subject|location|status|version"
    r"|number|no|id|ref|reference|invoice|order|account|terms?|due|rent|deposit|salary|signature)\b",
    re.IGNORECASE,
)
_ADDRESSEE = re.compile(r"(?:bill|ship|sold|deliver|invoice|remit)\w* (?:to|from|address):?", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_MONEY = re.compile(r"(?:amount|price|cost|total|value|current|ytd)\b", re.IGNORECASE)
_TOTAL = re.compile(r"total|\b(?:tax|vat|gst|discount|shipping|balance)\b", re.IGNORECASE)


class Labelled(NamedTuple):
    label: Cell
    values: list[Cell]

    @property
    def value(self) -> str:
        return join(", ", (cell.text for cell in self.values))


def write_grid(builder: Builder, cells: Iterable[Cell]) -> None:
    filled = [cell for cell in cells if cell.text.strip()]
    if form := as_form(filled):
        for field in form:
            builder.field(field.label.text, field.value)
    else:
        write_tables(builder, filled)


def write_tables(builder: Builder, cells: list[Cell]) -> None:
    for table in _side_by_side(cells):
        builder.table(_with_totals_named(table))


def as_form(cells: list[Cell]) -> list[Labelled]:
    """The fields of a grid whose first row would be mistaken for headings. Its filled cells come row by row."""
    if not 1 < len(cells) <= _MOST_CELLS or any(cell.rows > 1 for cell in cells):
        return []
    return _addresses(cells) or _pairs(cells)


def _side_by_side(cells: list[Cell]) -> list[list[Cell]]:
    """Lists of names with their amounts, as on a payslip: "Earnings, Amount, Deductions, Amount" is two tables."""
    top = list(takewhile(lambda cell: cell.row == cells[0].row, cells))
    if not 4 <= len(top) <= _MOST_COLUMNS:
        return [cells]
    texts = [cell.text for cell in top]
    for width in (2, 3):
        shared = {tuple(texts[at + 1 : at + width]) for at in range(0, len(top), width)}
        if len(shared) > 1 or len(top) % width or not texts[1][0].isalpha():
            continue
        starts = [cell.column for cell in top[::width]]
        names = [cell.text for cell in cells[len(top) :] if cell.column in starts[1:]]
        is_crossed = any(cell.column < start < cell.column + cell.columns for cell in cells for start in starts)
        has_names = 2 * sum(name[0].isalpha() for name in names) > len(names)
        are_lists = len(set(texts[::width])) == 1 or (has_names and _MONEY.match(texts[width - 1]))
        if are_lists and not is_crossed and min(cell.column for cell in cells) == starts[0]:
            return [[cell for cell in cells if start <= cell.column < end] for start, end in pairwise([*starts, inf])]
    return [cells]


def is_usual_label(text: str) -> bool:
    return _could_be_label(text) and (text.endswith(":") or bool(_USUAL_LABEL.search(text)))


def _with_totals_named(cells: list[Cell]) -> list[Cell]:
    """An invoice sets "Total" beside its amount. It names its row, so it belongs to the first column."""
    first = min((cell.column for cell in cells), default=0)
    named = []
    for _, row in groupby(cells, key=lambda cell: cell.row):
        name, *rest = row
        is_last_two = name.column > first + 1 and len(rest) == 1 and name.row > cells[0].row
        if is_last_two and is_quantity(rest[0].text) and _TOTAL.search(name.text):
            name = name._replace(column=first, columns=name.column + name.columns - first)
        named += [name, *rest]
    return named


def _could_be_label(text: str) -> bool:
    return text[:1].isalpha() and text.count(" ") < _MOST_WORDS and ": " not in text


def _could_head(text: str) -> bool:
    return is_usual_label(text) or bool(_YEAR.fullmatch(text))


def _addresses(cells: list[Cell]) -> list[Labelled]:
    """Each stands under its title, such as "Bill to", and has nothing to do with the one beside it."""
    titles = [cell for cell in cells if cell.row == cells[0].row]
    if len(titles) < 2 or not all(_ADDRESSEE.fullmatch(title.text) for title in titles):
        return []
    fields = {title.column: Labelled(title, []) for title in titles}
    for cell in cells[len(titles) :]:
        if cell.column not in fields:
            return []
        fields[cell.column].values.append(cell)
    return list(fields.values())


def _pairs(cells: list[Cell]) -> list[Labelled]:
    """Every other column holds labels. With no colon or bold type, only their words tell them from a row's name."""
    first = min(cell.column for cell in cells)
    fields: list[Labelled] = []
    for cell in cells:
        if cell.columns > 1 or cell.column - first >= _MOST_COLUMNS:
            return []
        if (cell.column - first) % 2 == 0 and _could_be_label(cell.text):
            fields.append(Labelled(cell, []))
        elif fields and (fields[-1].label.row, fields[-1].label.column + 1) == (cell.row, cell.column):
            fields[-1].values.append(cell)
        else:
            return []
    top = [field for field in fields if field.label.row == cells[0].row]
    lower = fields[len(top) :]
    usual = [field.label.column for field in lower if is_usual_label(field.label.text)]
    opens_with_values = all(is_usual_label(field.label.text) and not _could_head(field.value) for field in top)
    is_form = 2 * len(usual) > len(lower) and {field.label.column for field in top} <= set(usual)
    return fields if opens_with_values and is_form and any(field.values for field in fields) else []
