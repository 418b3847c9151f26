"""The sheets of an XLSX file.

openpyxl gives merged cells, comments and hidden rows only when it builds an object for every cell of every range.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from rasor._errors import RasorError
from rasor._formats.archives import TRUE, Archive, Element, local_name
from rasor._formats.drawings import shape_texts
from rasor._formats.flow.lines import Line, Look
from rasor._formats.spreadsheets.sheet import MOST_COLUMNS, Allowance, Place, Sheet
from rasor._formats.spreadsheets.xlsx_styles import Styles

_ESCAPED = re.compile(r"_x([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})_")
_WIDEST_HEADER = 256


class _Book(NamedTuple):
    strings: list[str | Element]
    styles: Styles
    from_1904: bool
    is_uncalculated: bool  # a program that cannot calculate wrote it, and stored 0 for each formula
    allowance: Allowance


def sheets(archive: Archive, allowance: Allowance) -> Iterator[Sheet]:
    main = archive.main_part()
    if main.endswith(".bin"):
        raise RasorError(f"{allowance.name} is a binary workbook; save a copy as .xlsx")
    root, links = archive.xml(main), archive.links(main)
    if local_name(root) != "workbook":
        raise archive.damaged("it holds no workbook")
    parts = {link.kind: link.part for link in links} | {link.id: link.part for link in links}
    try:
        book = _Book(
            [_string(item) for item in archive.xml(parts["sharedStrings"])] if "sharedStrings" in parts else [],
            Styles(*(archive.xml(parts[kind]) if kind in parts else None for kind in ("styles", "theme"))),
            any(settings.get("date1904") in TRUE for settings in root.iterfind("{*}workbookPr")),
            any(settings.get("fullCalcOnLoad") in TRUE for settings in root.iterfind("{*}calcPr")),
            allowance,
        )
        for entry in root.iterfind("{*}sheets/{*}sheet"):
            sheet = Sheet(entry.get("name", ""), is_hidden=entry.get("state") in ("hidden", "veryHidden"))
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            if link and not sheet.is_hidden:  # a module of macros has none
                part = parts[link]
                _read_cells(archive.xml(part), sheet, book)
                _read_linked_parts(archive, part, sheet, book.styles)
            yield sheet
    except RasorError:
        raise
    except (ValueError, LookupError, StopIteration) as error:
        raise archive.damaged("a sheet is missing or garbled") from error


def _string(item: Element) -> str | Element:
    """One with runs is kept as it is, since a run with no font of its own takes its cell's."""
    return _unescaped(item[0].text or "") if len(item) == 1 and local_name(item[0]) == "t" else item


def _with_runs(item: Element, cell: Look, styles: Styles) -> str:
    line = Line()
    for piece in item.iterchildren("{*}t", "{*}r"):
        font = piece.find("{*}rPr")
        look = cell._replace(shift="") if font is None else styles.look(font)._replace(paper=cell.paper)
        line.write((piece.text if local_name(piece) == "t" else piece.findtext("{*}t")) or "", look)
    return _unescaped(line.take(0))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _read_cells(root: Element, sheet: Sheet, book: _Book) -> None:
    book.allowance.expect(int(root.xpath("count(*/*/*[*])")))
    # A table's style, a condition or a picture may put any colour behind a cell.
    is_painted = any(local_name(each) in ("tableParts", "conditionalFormatting", "picture") for each in root)
    row = -1
    for line in root.iterfind("{*}sheetData/{*}row"):
        row, column = int(line.get("r", row + 2)) - 1, -1
        if line.get("hidden") in TRUE or line.get("ht") == "0":
            sheet.hidden_rows.add(row)
        for cell in line:
            column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
            if not len(cell):
                continue
            style, value = book.styles.of(cell), _value(cell, book.strings)
            if is_painted and style.look.paper:
                style = style._replace(look=style.look._replace(paper=None))
            if etree.iselement(value):
                value = _with_runs(value, style.look, book.styles)
                style = style._replace(look=Look(is_bold=style.look.is_bold))
            if (value is None or (book.is_uncalculated and value == 0)) and cell.find("{*}f") is not None:
                sheet.uncomputed.append((row, column))
            else:
                book.allowance.fill(sheet, (row, column), value, style, book.from_1904)
    for merged in root.iterfind("{*}mergeCells/*"):
        (top, left), (bottom, right) = _corners(merged)
        sheet.merged[top, left] = (max(bottom - top + 1, 1), max(right - left + 1, 1))
    _mark_header(root.find("{*}autoFilter"), sheet)
    for columns in root.findall("{*}cols/*")[:MOST_COLUMNS]:
        if columns.get("hidden") in TRUE or columns.get("width") == "0":
            first, last = (min(max(int(columns.get(end, 1)), 1), MOST_COLUMNS) for end in ("min", "max"))
            sheet.hidden_columns.update(range(first - 1, last))


def _value(cell: Element, strings: list[str | Element]) -> object:
    kind, stored = cell.get("t", "n"), None
    for child in cell:
        name = local_name(child)
        if name == "is":
            return _string(child)
        if name == "v":
            stored = (child.text or "").strip()
    if not stored:
        return stored if kind == "str" else None  # a formula may give an empty text
    if kind == "s":
        return strings[int(stored)]
    if kind == "b":
        return stored in TRUE
    try:
        if kind == "d":
            return datetime.fromisoformat(stored) if "-" in stored[:5] else time.fromisoformat(stored)
        return float(stored) if kind == "n" else stored
    except ValueError:
        return stored


def _read_linked_parts(archive: Archive, part: str, sheet: Sheet, styles: Styles) -> None:
    threads: dict[Place, list[str]] = {}
    for link in archive.links(part):
        if link.kind == "comments":
            for comment in archive.xml(link.part).iter("{*}comment"):
                sheet.comments[_place(comment.get("ref", ""))] = "".join(
                    _with_runs(text, Look(), styles) for text in comment
                )
        elif link.kind == "threadedComment":
            for comment in archive.xml(link.part).iter("{*}threadedComment"):
                threads.setdefault(_place(comment.get("ref", "")), []).append(comment.findtext("{*}text", ""))
        elif link.kind == "table":
            _mark_header(archive.xml(link.part), sheet)
        elif link.kind == "drawing":
            sheet.text_boxes += shape_texts(archive.xml(link.part))
    # Each thread also has a plain comment, which wraps it in advice for older programs.
    sheet.comments |= {place: "\n".join(replies) for place, replies in threads.items()}


def _mark_header(table: Element | None, sheet: Sheet) -> None:
    """The first row of a filter's range, or of one that is formatted as a table."""
    if table is not None and table.get("headerRowCount") != "0":
        (top, left), (_, right) = _corners(table)
        sheet.bold.update((top, column) for column in range(left, min(right + 1, left + _WIDEST_HEADER)))


def _corners(area: Element) -> tuple[Place, Place]:
    names = area.get("ref", "").split(":")
    return _place(names[0]), _place(names[-1])


def _place(name: str) -> Place:
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :] or 1) - 1, _column(letters)


@lru_cache(maxsize=MOST_COLUMNS)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.replace("$", "")[:3] or "A":
        number = number * 26 + int(letter, 36) - 9
    return max(number - 1, 0)
