"""The sheets of an OpenDocument spreadsheet, which stores each cell's text as it is shown."""

from collections.abc import Iterator
from itertools import product

from rasor._formats.archives import Archive, Element, local_name
from rasor._formats.flow.lines import Line, Shift
from rasor._formats.spreadsheets.sheet import MOST_COLUMNS, Allowance, Sheet

_TABLE, _OFFICE, _STYLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "style", "text")
)
_VALUES = [_OFFICE + name for name in ("string-value", "value", "date-value", "time-value", "boolean-value")]

Styles = dict[str | None, dict[str, str]]  # the properties of each, without their namespaces


def sheets(archive: Archive, allowance: Allowance) -> Iterator[Sheet]:
    root = archive.xml("content.xml")
    if root.find(f"{_OFFICE}body/{_OFFICE}spreadsheet") is None:
        raise archive.damaged("it holds no workbook")
    styles: Styles = {
        style.get(_STYLE + "name"): {key.rpartition("}")[2]: value for part in style for key, value in part.items()}
        for style in root.iterfind(f"{_OFFICE}automatic-styles/*")
    }
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        style = styles.get(table.get(_TABLE + "style-name"), {})
        sheet = Sheet(table.get(_TABLE + "name", ""), is_hidden=style.get("display") == "false")
        if not sheet.is_hidden:
            _read_cells(table, sheet, styles, allowance)
            sheet.text_boxes = [
                text for shape in table.iter("{*}text-box", "{*}custom-shape") if (text := _paragraphs(shape, styles))
            ]
        yield sheet


def _read_cells(table: Element, sheet: Sheet, styles: Styles, allowance: Allowance) -> None:
    column_styles: list[str | None] = []
    for entry in table.iter(_TABLE + "table-column"):
        count = min(_count(entry, "columns-repeated"), MOST_COLUMNS - len(column_styles))
        if _is_hidden(entry):
            sheet.hidden_columns.update(range(len(column_styles), len(column_styles) + count))
        column_styles += [entry.get(_TABLE + "default-cell-style-name")] * count
    rows = range(0)
    for line in table.iter(_TABLE + "table-row"):
        rows, columns = range(rows.stop, rows.stop + _count(line, "rows-repeated")), range(0)
        for cell in line:
            columns = range(columns.stop, min(columns.stop + _count(cell, "columns-repeated"), MOST_COLUMNS))
            if cell.tag != _TABLE + "table-cell" or not columns:
                continue
            corner = (rows.start, columns.start)
            if (comment := cell.find(_OFFICE + "annotation")) is not None:
                sheet.comments[corner] = _paragraphs(comment, styles)
            if not (text := _cell_text(cell, styles)):
                if cell.get(_TABLE + "formula") and cell.find(_TEXT + "p") is None:
                    sheet.uncomputed.append(corner)
                continue
            allowance.spend(text, len(rows) * len(columns))
            sheet.texts.update(dict.fromkeys(product(rows, columns), text))
            style = cell.get(_TABLE + "style-name") or next(iter(column_styles[columns.start : columns.start + 1]), "")
            if styles.get(style, {}).get("font-weight") == "bold":
                sheet.bold.update(product(rows, columns))
            if (size := (_count(cell, "rows-spanned"), _count(cell, "columns-spanned"))) != (1, 1):
                sheet.merged[corner] = size
            if _is_hidden(line) and rows.start not in sheet.hidden_rows:
                sheet.hidden_rows.update(rows)


def _count(element: Element, of: str) -> int:
    number = element.get(f"{_TABLE}number-{of}", "")
    return max(int(number[:12]), 1) if number.isdecimal() else 1


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(_TABLE + "visibility") in ("collapse", "filter")


def _cell_text(cell: Element, styles: Styles) -> str:
    if cell.find(_TEXT + "p") is None:  # some libraries store only the value
        return next(filter(None, map(cell.get, _VALUES)), "")
    return _paragraphs(cell, styles)


def _paragraphs(holder: Element, styles: Styles) -> str:
    lines = []
    for paragraph in holder.iterchildren(_TEXT + "p"):
        if len(paragraph):
            _add_runs(paragraph, styles, line := Line(), "")
        lines.append(line.take(0) if len(paragraph) else paragraph.text or "")
    return "\n".join(lines).strip()


def _add_runs(element: Element, styles: Styles, line: Line, shift: Shift) -> None:
    height = styles.get(element.get(_TEXT + "style-name"), {}).get("text-position", "0")
    if not height.startswith("0"):
        shift = "lowered" if height.startswith(("sub", "-")) else "raised"
    line.add(" " if local_name(element) in ("s", "tab", "line-break") else element.text or "", shift)
    for child in element:
        _add_runs(child, styles, line, shift)
        line.add(child.tail or "", shift)
