"""Whether a grid is a form of labels and values. Every format's grids are judged here."""

import re
from itertools import groupby
from typing import NamedTuple

from rasor._formats.parts import LONGEST_LABEL, Cell
from rasor._structure.labels import could_be_label, is_usual_label, names_an_addressee
from rasor._structure.tables import Row, is_name, is_quantity
from rasor._text.located import join
from rasor._text.wording import label_and_value

_MOST_CELLS = 2000
_MOST_FIELDS_IN_A_ROW = 4
_LONGEST_SHORT_VALUE = 100  # characters
_MOST_LINES_OF_AN_ADDRESS = 8
_TOWN = re.compile(
    r"\A(?:[A-Z]{1,2}-)?\d{4,5}(?:-\d{3}| ?[A-Z]{2})? [^\W\d]{3}"  # 75011 Paris
    r"|[a-zA-Z],? (?:[A-Z]{2,3},? \d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})\Z"  # Dover, DE 19901
)
_YEAR = re.compile(r"(?:19|20)\d\d")


class Labelled(NamedTuple):
    label: Cell | None  # None: the value is a title among the fields
    value: Cell | None  # None: it is left blank
    is_marked: bool = False  # a colon or the type shows that this is a label


def form_of(cells: list[Cell]) -> list[Labelled]:
    """The grid's fields, or nothing if it is no form. Its filled cells come row by row."""
    if not 1 < len(cells) <= _MOST_CELLS or any(cell.rows > 1 for cell in cells):
        return []
    rows = [list(row) for _, row in groupby(cells, key=lambda cell: cell.row)]
    return _addresses(rows) or _pairs(rows)


def _addresses(rows: list[Row]) -> list[Labelled]:
    """Each has nothing to do with the one beside it. A title, such as "Bill to", or a postcode tells what they are."""
    stacks = [[cell for row in rows for cell in row if cell.column == top.column] for top in rows[0]]
    if len(stacks) < 2 or sum(map(len, stacks)) < sum(map(len, rows)):
        return []
    if not (all(names_an_addressee(top.text) for top in rows[0]) or all(map(_is_an_address, stacks))):
        return []
    fields = []
    for top, *lines in stacks:
        is_title = names_an_addressee(top.text) or top.text.endswith(":") or (top.is_heading and " " not in top.text)
        lines = lines if is_title else [top, *lines]
        address = lines[0]._replace(text=join("\n", (line.text for line in lines))) if lines else None
        fields.append(Labelled(top if is_title else None, address))
    return fields


def _is_an_address(lines: list[Cell]) -> bool:
    towns = [number for number, line in enumerate(lines) if _TOWN.search(line.text)]
    return len(lines) <= _MOST_LINES_OF_AN_ADDRESS and 0 < len(towns) < 3 and towns[-1] > 1


def _pairs(rows: list[Row]) -> list[Labelled]:
    width = max(cell.column + cell.columns for row in rows for cell in row)
    paired = [_paired(row, width) for row in rows]
    if not all(0 < len(row) <= _MOST_FIELDS_IN_A_ROW for row in paired):
        return []
    fields = [field for row in paired for field in row if field.label]
    if not any(field.value for field in fields):
        return []
    top = next(row for row in paired if any(field.label and field.value for field in row))
    is_form = 2 * sum(field.is_marked for field in fields) > len(fields) or _reads_as_a_form(top, fields)
    return [field for row in paired for field in row] if is_form and not _is_marked_as_header(top) else []


def _paired(row: Row, width: int) -> list[Labelled]:
    """Each label with the cell after it. Nothing, if some cell can be neither."""
    fields: list[Labelled] = []
    for cell in row:
        label, value, is_marked = fields[-1] if fields else Labelled(None, None)
        is_next = label is not None and value is None and label.column + label.columns == cell.column
        has_colon = cell.text.endswith((":", "?")) and len(cell.text) <= LONGEST_LABEL
        if label and is_next and not has_colon:
            fields[-1] = Labelled(label, cell, is_marked or (label.is_heading and not cell.is_heading))
        elif not has_colon and (pair := label_and_value(cell.text)):
            fields.append(Labelled(cell._replace(text=pair[0]), cell._replace(text=pair[1]), True))
        elif len(row) == 1 and not has_colon and (cell.column + cell.columns == width or not could_be_label(cell.text)):
            fields.append(Labelled(None, cell))
        elif has_colon or could_be_label(cell.text) or (cell.is_heading and len(cell.text) <= LONGEST_LABEL):
            fields.append(Labelled(cell, None, has_colon or cell.is_heading))
        else:
            return []
    return fields


def _is_marked_as_header(top: list[Labelled]) -> bool:
    values = [field.value for field in top if field.value and not field.is_marked]
    return bool(values) and all(value.is_heading and is_name(value.text) for value in values)


def _reads_as_a_form(top: list[Labelled], fields: list[Labelled]) -> bool:
    """With no colons or bold type, only the words tell a label from a row's name, and a value from a heading."""
    labels = [field.label for field in fields if field.label]
    values = [field.value for field in fields if field.value]
    opening = [field.value for field in top if field.value]
    if any(
        is_usual_label(value.text) or (_YEAR.fullmatch(value.text) and _is_over_figures(value, values))
        for value in opening
    ):
        return False
    usual = [label for label in labels if is_usual_label(label.text)]
    heads_figures = any(is_name(value.text) and _is_over_figures(value, values) for value in opening)
    if heads_figures and not all(field.label in usual for field in top):
        return False
    if 2 * len(usual) > len(labels):
        return {field.label.column for field in top if field.label} <= {label.column for label in usual}
    # Among figures, a row with no value names a group. Among short words, it was left blank.
    words = [value for value in values if value.text[0].isalpha() and len(value.text) <= _LONGEST_SHORT_VALUE]
    is_one_column = len({label.column for label in labels}) == 1
    return is_one_column and len(values) < len(labels) and 2 * len(words) > len(values)


def _is_over_figures(top: Cell, values: list[Cell]) -> bool:
    below = [value for value in values if value.column == top.column and value.row > top.row]
    return bool(below) and all(is_quantity(value.text) for value in below)
