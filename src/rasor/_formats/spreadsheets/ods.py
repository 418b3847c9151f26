"""The sheets of an OpenDocument spreadsheet, which stores each cell's text as it is shown."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import product

from rasor._formats.archives import Archive, Element
from rasor._formats.flow.lines import Line, Look
from rasor._formats.marks import WHITE, marked
from rasor._formats.odt.spans import Shared, Spans
from rasor._formats.odt.styles import OFFICE, STYLE, TABLE, TEXT, Styles, count_of
from rasor._formats.spreadsheets.sheet import MOST_COLUMNS, Allowance, Sheet, Value

_PLAIN = Look()
_VALUES = [OFFICE + name for name in ("string-value", "value", "date-value", "time-value", "boolean-value")]


def sheets(archive: Archive, allowance: Allowance) -> Iterator[Sheet]:
    root = archive.xml("content.xml")
    if root.find(f"{OFFICE}body/{OFFICE}spreadsheet") is None:
        raise archive.damaged("it holds no workbook")
    styles = Styles(archive.xml("styles.xml") if "styles.xml" in archive else root, root)
    shared = Shared(styles, {}, blocks=lambda _: [], equation=lambda _: "")
    unseen = root.iterfind(f"*/*/{STYLE}table-properties[@{TABLE}display='false']")
    hidden = {settings.getparent().get(STYLE + "name") for settings in unseen}
    for table in root.iterfind(f"{OFFICE}body/{OFFICE}spreadsheet/{TABLE}table"):
        sheet = Sheet(table.get(TABLE + "name", ""), is_hidden=table.get(TABLE + "style-name") in hidden)
        if not sheet.is_hidden:
            _read_cells(table, sheet, shared, allowance)
            shapes = table.iter("{*}text-box", "{*}custom-shape")
            sheet.text_boxes = [text for shape in shapes if (text := _paragraphs(shape, shared))]
        yield sheet


def _read_cells(table: Element, sheet: Sheet, shared: Shared, allowance: Allowance) -> None:
    column_styles: list[str | None] = []
    for entry in table.iter(TABLE + "table-column"):
        count = min(count_of(entry, "columns-repeated"), MOST_COLUMNS - len(column_styles))
        if _is_hidden(entry):
            sheet.hidden_columns.update(range(len(column_styles), len(column_styles) + count))
        column_styles += [entry.get(TABLE + "default-cell-style-name")] * count
    page = WHITE if table.find("{*}conditional-formats") is None else None
    rows = range(0)
    for line in table.iter(TABLE + "table-row"):
        rows, columns = range(rows.stop, rows.stop + count_of(line, "rows-repeated")), range(0)
        for cell in line:
            columns = range(columns.stop, min(columns.stop + count_of(cell, "columns-repeated"), MOST_COLUMNS))
            if cell.tag != TABLE + "table-cell" or not columns:
                continue
            corner = (rows.start, columns.start)
            if (comment := cell.find(OFFICE + "annotation")) is not None:
                sheet.comments[corner] = _paragraphs(comment, shared)
            style = cell.get(TABLE + "style-name") or next(iter(column_styles[columns.start : columns.start + 1]), "")
            look = Look(paper=page)._replace(**shared.styles.named(style, "table-cell").look)
            look = look._replace(shift="", signs=None)
            if not (text := _cell_text(cell, shared, look)):
                if cell.get(TABLE + "formula") and cell.find(TEXT + "p") is None:
                    sheet.uncomputed.append(corner)
                continue
            allowance.spend(text, len(rows) * len(columns))
            for place in product(rows, columns):
                sheet.put(place, text)
            if value := _value(cell):
                sheet.values.update(dict.fromkeys(product(rows, columns), value))
            if look.is_bold:
                sheet.bold.update(product(rows, columns))
            if (size := (count_of(cell, "rows-spanned"), count_of(cell, "columns-spanned"))) != (1, 1):
                sheet.merged[corner] = size
            if _is_hidden(line) and rows.start not in sheet.hidden_rows:
                sheet.hidden_rows.update(rows)


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(TABLE + "visibility") in ("collapse", "filter")


def _value(cell: Element) -> Value | None:
    with suppress(ValueError):
        match cell.get(OFFICE + "value-type"):
            case "float" | "percentage" | "currency":
                return Value(float(cell.get(OFFICE + "value", "")))
            case "date":
                return Value(datetime.fromisoformat(cell.get(OFFICE + "date-value", "")))
    return None


def _cell_text(cell: Element, shared: Shared, look: Look) -> str:
    """Some libraries store only the value, and 0 for a formula. A column that is too narrow shows ###."""
    if cell.findtext(TEXT + "p") not in (None, "###"):
        return _paragraphs(cell, shared, look)
    value = next(filter(None, map(cell.get, _VALUES)), "")
    return "" if cell.get(TABLE + "formula") and value in ("0", "0.0") else marked(value, look.mark)


def _paragraphs(holder: Element, shared: Shared, look: Look = _PLAIN) -> str:
    lines = []
    for paragraph in holder.iterchildren(TEXT + "p"):
        if len(paragraph):
            Spans(shared, line := Line()).read(paragraph, look)
        lines.append(line.take(0) if len(paragraph) else marked(paragraph.text or "", look.mark))
    return "\n".join(lines).strip()
