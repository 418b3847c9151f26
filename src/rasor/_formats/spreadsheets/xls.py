"""The sheets of an XLS file, as Excel saved them until 2007."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from rasor._errors import RasorError
from rasor._formats import ole
from rasor._formats.file import File
from rasor._formats.flow.lines import Line, Look, Shift
from rasor._formats.flow.symbols import signs_of
from rasor._formats.marks import WHITE
from rasor._formats.spreadsheets.sheet import Allowance, Sheet, Style, number_format
from rasor._formats.spreadsheets.xls_formulas import uncalculated

_BARE_STARTS = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00", b"\x09\x08\x08\x00", b"\x09\x08\x10\x00")
_SHIFTS: dict[int, Shift] = {1: "raised", 2: "lowered"}


def holds_workbook(content: bytes) -> bool:
    return content.startswith(_BARE_STARTS) or (content.startswith(ole.SIGNATURE) and ole.LOCKED_PART not in content)


def sheets(file: File, allowance: Allowance) -> Iterator[Sheet]:
    try:
        content = _workbook_stream(file.content)
        with xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), formatting_info=True, ragged_rows=True, on_demand=True
        ) as book:
            stored = {number: code.format_str for number, code in book.format_map.items()}
            styles = {
                number: Style(number_format(style.format_key, stored), _cell_look(book, style))
                for number, style in enumerate(book.xf_list)
            }
            formulas = uncalculated(content)
            for number in range(book.nsheets):
                sheet = _sheet(book.sheet_by_index(number), styles, allowance)
                sheet.uncomputed = formulas.get(number, [])
                for place in sheet.uncomputed:
                    sheet.texts.pop(place, None)
                yield sheet
                book.unload_sheet(number)
    except RasorError:
        raise
    except Exception as error:  # xlrd fails in many ways, with no common base class
        if "encrypted" in str(error):
            raise RasorError(f"{file.name} is encrypted; save a copy without a password") from error
        raise RasorError(f"{file.name} is damaged, or is no XLS file; open it, and save a copy as .xlsx") from error


def _workbook_stream(content: bytes) -> bytes:
    """xlrd could find it too, but never returns from a file whose sectors form a loop."""
    if not content.startswith(ole.SIGNATURE):
        return content
    streams = ole.Streams(content)
    entries = {entry.name.lower(): entry for entry in streams.root.kids}
    stream = streams.read(entries.get("workbook") or entries["book"])
    if not stream.startswith(b"\x09"):
        raise ValueError("it does not begin as a workbook")
    return stream


def _sheet(stored: Any, styles: dict[int, Style], allowance: Allowance) -> Sheet:
    sheet = Sheet(stored.name, is_hidden=bool(stored.visibility))
    for row in range(0 if sheet.is_hidden else stored.nrows):
        for column, (kind, value) in enumerate(zip(stored.row_types(row), stored.row_values(row), strict=True)):
            if value == "":
                continue
            if kind in (xlrd.XL_CELL_BOOLEAN, xlrd.XL_CELL_ERROR):
                value = bool(value) if kind == xlrd.XL_CELL_BOOLEAN else xlrd.error_text_from_code.get(value, "#N/A")
            style = styles.get(stored.cell_xf_index(row, column), Style())
            if runs := stored.rich_text_runlist_map.get((row, column)):
                value = _with_runs(value, runs, stored.book, style.look)
                style = style._replace(look=Look(is_bold=style.look.is_bold))
            allowance.fill(sheet, (row, column), value, style, bool(stored.book.datemode))
    sheet.merged = {(top, left): (bottom - top, right - left) for top, bottom, left, right in stored.merged_cells}
    sheet.hidden_rows = {row for row, settings in stored.rowinfo_map.items() if settings.hidden}
    sheet.hidden_columns = {column for column, settings in stored.colinfo_map.items() if settings.hidden}
    sheet.comments = {place: note.text for place, note in stored.cell_note_map.items()}
    return sheet


def _with_runs(text: str, runs: list[tuple[int, int]], book: Any, cell: Look) -> str:
    """Each run is where a font begins."""
    line = Line()
    line.write(text[: runs[0][0]], cell._replace(shift=""))
    for (start, number), (end, _) in pairwise([*runs, (len(text), 0)]):
        line.write(text[start:end], _look(book, number)._replace(paper=cell.paper))
    return line.take(0)


def _cell_look(book: Any, style: Any) -> Look:
    fill = style.background
    paper = {0: WHITE, 1: book.colour_map.get(fill.pattern_colour_index)}.get(fill.fill_pattern)  # none, or solid
    return _look(book, style.font_index)._replace(paper=paper)


def _look(book: Any, font_number: int) -> Look:
    if font_number >= len(book.font_list):
        return Look()
    font = book.font_list[font_number]
    return Look(
        is_bold=font.weight >= 600,
        is_struck=bool(font.struck_out),
        shift=_SHIFTS.get(font.escapement, ""),
        signs=signs_of(font.name),
        ink=book.colour_map.get(font.colour_index),
    )
