"""New results, put into the table that a person has been working in. What they typed stays, and stays where it is."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice, takewhile
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from rasor._data import extracted
from rasor._data.answers import ShapeError
from rasor._data.cells import plain_name, spreadsheet_text, unguarded
from rasor._data.columns import Columns
from rasor._data.sources import read_records
from rasor._errors import RasorError
from rasor._fields.examples import Header
from rasor._fields.fields import Field
from rasor._fields.locating import Locator
from rasor._fields.reading import identity
from rasor._fields.records import Record
from rasor._fields.row_tables import RowsHeader, SavedRows, documents_of, row_records, title_of
from rasor._fields.schema import Cell, Column, Schema
from rasor._fields.tables.writers import arrow_table, arrow_value, csv_text, json_value, write_json_lines
from rasor._text.files import read_lines

Row = dict[str, Any]  # by plain name
Changes = dict[Column, Cell]

_HEADER_WITHIN_ROWS = 100
_READ_WITH, _CHECK = plain_name(extracted.READ_WITH), Column(extracted.CHECK, "check")
_GONE = "the document was not found. If it was renamed, it now has a second row; keep one, with the new path"
_WITH_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


def is_rasors(table: Path, schema: Schema) -> bool:
    """Whether it has the columns of a table that `rasor extract` wrote."""
    first = next(read_records(table, Header(schema.fields)), None)
    return bool(first and isinstance(first.value, Mapping) and _READ_WITH in extracted.by_plain_name(first.value))


class Update:
    """Decides each cell. The formats only fetch rows and store changes."""

    def __init__(
        self, schema: Schema, records: Iterable[Record], locator: Locator, saved: Mapping[str, SavedRows | None]
    ) -> None:
        """`saved` has what the sheet or file of each `rows` field holds, if the format gives it one."""
        self.schema, self._locator, self._saved = schema.flat() if saved else schema, locator, saved
        self.header: Columns = Header(schema.fields)
        self._kept: set[tuple[str, str]] = set()  # the fields that a person has checked or edited, with their documents
        self._records = {identity(Path(record.source or ""), record.pages): record for record in records}
        self._have_rows: set[str] = set()
        self.gone: list[str] = []  # the sources of rows whose documents were not found

    def of_rows(self, rows: Sequence[Row]) -> Iterator[tuple[Changes, Record | None]]:
        sources = ["" if row.get(extracted.SOURCE) is None else str(row[extracted.SOURCE]) for row in rows]
        found = self._locator.find(filter(str.strip, sources))
        for row, source in zip(rows, sources, strict=True):
            document = found.get(source, "")
            try:
                pages = extracted.pages_in(row) if self.schema.is_split and source.strip() else None
                key = "" if isinstance(document, str) else identity(document, pages)
                self._have_rows.add(key)
                record = self._records.get(key)
                changes = self._changes(row, record, key) if source.strip() else {}
                if isinstance(document, str) and document and _is_rasors_row(row):
                    self.gone.append(source)
                    changes[_CHECK] = [f"{extracted.SOURCE}: {_GONE}"]
                elif not (record or isinstance(document, str)) and identity(document) in self._records:
                    changes[_CHECK] = [f"{extracted.PAGES}: they now belong to another row; delete this one"]
                if _CHECK in changes and (note := _note_in_check(row, source)):
                    changes[_CHECK] = ["; ".join([note, *changes[_CHECK]])]
                yield changes, record
            except ShapeError as error:  # it was edited during the run
                raise RasorError(f"the row of {source}: {error}") from None

    def new_rows(self) -> list[tuple[Changes, Record]]:
        left = [record for key, record in self._records.items() if key not in self._have_rows]
        return [(self._whole(each), each) for each in left]

    def _whole(self, record: Record) -> Changes:
        return dict(zip(self.schema.columns, self.schema.cells(record), strict=True))

    def missing(self, header: Iterable[object]) -> list[Column]:
        names = Counter(plain_name(unguarded(str(name))) for name in header)
        if twice := next((each.name for each in self.schema.columns if names[plain_name(each.name)] > 1), None):
            raise RasorError(f'the table has two columns named "{twice}"; rename your own')
        return [column for column in self.schema.columns if plain_name(column.name) not in names]

    def _is_edited(self, row: Row, name: str, document: str) -> bool:
        if name not in self._saved:
            return _is_edited(row, name)
        rows, count = (self._saved[name] or {}).get(document, []), extracted.cell_text(row.get(plain_name(name)))
        own = {plain_name(each.name) for each in self.schema.of_rows[name].columns}
        columns = [each.name for each in self.schema.of_rows[name].fields if rows and plain_name(each.name) in rows[0]]
        has_notes = any(value not in (None, "") for each in rows for key, value in each.items() if key not in own)
        return (
            (count or "0") != str(len(rows))
            or has_notes
            or any(_is_edited(each, of) for each in rows for of in columns)
        )

    def _changes(self, row: Row, record: Record | None, document: str) -> Changes:
        names = [of.name for of in self.schema.fields]
        lost = {plain_name(name) for name, rows in self._saved.items() if rows is None}
        row = {name: value for name, value in row.items() if name not in lost}
        checked, mark = extracted.checked_among(row, names), self.schema.mark
        changes: Changes = {}
        # A field that is new to the table has been checked by nobody, so the row's mark must not vouch for it.
        if checked and any(plain_name(name) not in row for name in [mark.name, *names]):
            dropped = [name for name in extracted.field_names(row) if name not in map(plain_name, names)]
            changes[mark] = [extracted.mark_for(extracted.checked_among(row, names + dropped), names + dropped)]
        if record is None:
            return changes
        edited = [name for name in names if name not in checked and self._is_edited(row, name, document)]
        self._kept.update((name, document) for name in (*checked, *edited))
        record = replace(record, check={**record.check, **dict.fromkeys(edited, "typed in, but not marked as checked")})
        for column, cell in zip(self.schema.columns, self.schema.cells(record), strict=True):
            if column.field and column.field.name in (*checked, *edited):
                has_new_quote = column.part in extracted.FOUND_PARTS and column.field.name in record.checked
                is_rasors_cell = has_new_quote or column.part in extracted.CONSTANT_PARTS
            else:
                is_rasors_cell = column.part not in ("source", "checked")
            if is_rasors_cell:
                changes[column] = cell
        return changes


class RowsUpdate(Update):
    """Of a `rows` field's own sheet or file, after that of the documents. A document's rows stay or go together."""

    def __init__(self, main: Update, of: Field) -> None:
        self.schema, self._locator, self.header = main.schema.of_rows[of.name], main._locator, RowsHeader(of)
        self._unplaced = {
            document: row_records(record, of)
            for document, record in main._records.items()
            if (of.name, document) not in main._kept
        }

    def of_rows(self, rows: Sequence[Row]) -> Iterator[tuple[Changes, Record | None]]:
        for document in documents_of(rows, self._locator, self.schema.is_split):
            if document not in self._unplaced:
                yield {}, None
            elif (record := next(self._unplaced[document], None)) is not None:
                yield self._whole(record), record
            else:
                yield {column: [] for column in self.schema.columns}, Record(_answers={})

    def new_rows(self) -> list[tuple[Changes, Record]]:
        return [(self._whole(record), record) for records in self._unplaced.values() for record in records]


def _note_in_check(row: Row, source: str) -> str:
    """What a person typed there. rasor's own words begin with a column's name, or hold the file's."""
    name = PureWindowsPath(unguarded(source)).name

    def is_typed(part: str) -> bool:
        return plain_name(re.split("[:,]", part)[0]) not in row and name not in part

    return "; ".join(takewhile(is_typed, extracted.cell_text(row.get(extracted.CHECK)).split("; ")))


def _is_rasors_row(row: Row) -> bool:
    """A person's own rows, such as totals, have no questions."""
    return any(value for name, value in row.items() if name.endswith("question"))


def _is_edited(row: Row, name: str) -> bool:
    """A spreadsheet that saves a value in another spelling does the same to its twin."""
    if plain_name(name) not in row:  # its column was deleted or renamed, and is filled again
        return False
    value, as_read = (row.get(plain_name(name + ending)) for ending in ("", extracted.AS_READ))
    return value != as_read and not (value in (None, "", []) and as_read in (None, "", []))


def _header_among(rows: Iterable[Sequence[Any]], header: Columns) -> int | None:
    return next((number for number, row in enumerate(rows) if header.lacking(tuple(row)) is None), None)


def _positions(header: Sequence[object]) -> dict[str, int]:
    return {plain_name(unguarded(str(name))): number for number, name in enumerate(header)}


def _update_csv(old: Path, new: Path, update: Update) -> None:
    lines = list(read_lines(old))
    for separator in ",;\t|":
        rows = list(csv.reader(lines, delimiter=separator))
        if (top := _header_among(rows[:_HEADER_WITHIN_ROWS], update.header)) is not None:
            break
    else:
        raise RasorError(f"{old} has lost its header; put it back, or name another table")
    header, below = rows[top], [row for row in rows[top + 1 :] if row != rows[top]]
    saved = [extracted.by_plain_name(dict(zip(header, row + [""] * len(header), strict=False))) for row in below]
    header += [spreadsheet_text(column.name) for column in update.missing(header)]
    changed, positions = [*update.of_rows(saved), *update.new_rows()], _positions(header)
    added: list[list[str]] = [[] for _ in changed[len(below) :]]
    # Where a spreadsheet saves decimal commas, it takes 931.20 for text, and 12.10 for a date.
    has_commas = separator != "," and any(_WITH_DECIMAL_COMMA.fullmatch(each) for row in below for each in row)
    for row, (changes, _) in zip(below + added, changed, strict=True):
        row += [""] * (len(header) - len(row))
        for column, cell in changes.items():
            has_comma = has_commas and len(cell) == 1 and isinstance(cell[0], Decimal | float)
            row[positions[plain_name(column.name)]] = csv_text(cell).replace(".", "," if has_comma else ".")
    with new.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows(rows + added)


def _updated_objects(rows: list[dict[str, Any]], update: Update, stored: Callable[[Column, Cell], Any]) -> list[Any]:
    """For the formats in which each row names its own columns."""
    names = dict.fromkeys(name for row in rows for name in row)
    spelling = {plain_name(name): name for name in names}
    changed = list(update.of_rows([extracted.by_plain_name(names | row) for row in rows]))
    added = update.new_rows()
    return [
        row | {spelling.get(plain_name(each.name), each.name): stored(each, cell) for each, cell in changes.items()}
        for row, (changes, _) in zip(rows + [{}] * len(added), changed + added, strict=True)
    ]


def _update_json_lines(old: Path, new: Path, update: Update) -> None:
    decoder = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal)
    try:
        rows = [decoder.decode(line) for line in read_lines(old) if line.strip()]
    except msgspec.DecodeError as error:
        raise RasorError(f"{old} does not have one JSON object a line ({error}); name another table") from error
    write_json_lines(new, _updated_objects(rows, update, json_value))


def _update_parquet(old: Path, new: Path, update: Update) -> None:
    import pyarrow
    from pyarrow import parquet

    saved = parquet.read_table(old)
    kinds = {each.name: [each.type] for each in saved.schema}
    for each in arrow_table(update.schema, []).schema:
        name = next((name for name in kinds if plain_name(name) == plain_name(each.name)), each.name)
        kinds[name] = [each.type, *kinds.get(name, [])]
    rows = _updated_objects(saved.to_pylist(), update, arrow_value)

    def array(name: str) -> Any:
        """A person's program may have given a column another type."""
        values = [row.get(name) for row in rows]
        for kind in kinds[name]:
            with suppress(pyarrow.ArrowException):
                return pyarrow.array(values, kind)
        return pyarrow.array([None if each is None else str(each) for each in values])

    parquet.write_table(pyarrow.table({name: array(name) for name in kinds}), new)


def _update_xlsx(old: Path, new: Path, update: Update) -> None:
    from openpyxl import load_workbook

    from rasor._fields.tables.grafting import save_over

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions
        book, results = load_workbook(old, rich_text=True), load_workbook(old, data_only=True)
    tops = {each.title: top for each in results.worksheets if (top := _top_of(each, update.header))}
    ours = [name for name, top in tops.items() if _READ_WITH in _positions([each.value for each in results[name][top]])]
    if not tops:
        raise RasorError(f"{old} has lost its header; put it back, or name another table")
    titles, formulas = ours or list(tops)[:1], []
    for title in titles:
        formulas += _update_sheet(book[title], results[title], tops[title], update, title == titles[-1])
    for of in (of for of in update.schema.fields if of.columns):
        own = RowsUpdate(update, of)
        title, top = next(((each.title, top) for each in results if (top := _top_of(each, own.header))), ("", 1))
        if not title:
            title = book.create_sheet(title_of(of)).title
            book[title]["A1"] = results.create_sheet(title)["A1"] = extracted.SOURCE
        formulas += _update_sheet(book[title], results[title], top, own, True)
    save_over(book, old, new, formulas)


def _top_of(sheet: Any, header: Columns) -> int | None:
    """The number of its header's row."""
    rows = list(islice(sheet.values, _HEADER_WITHIN_ROWS))
    first = next((row for row in rows if any(row)), ())
    top = None if header.skips(sheet.title, first) else _header_among(rows, header)
    return None if top is None else top + 1


def _update_sheet(sheet: Any, results: Any, top: int, update: Update, takes_new_rows: bool) -> list[tuple[str, str]]:
    """`results` is the same sheet, with each formula's last result. Returns the formulas that the next run reads."""
    from openpyxl.cell import MergedCell
    from openpyxl.utils.escape import unescape

    from rasor._fields.tables import sheets

    header, *below = (
        [unescape(each) if isinstance(each, str) else each for each in row]
        for row in results.iter_rows(min_row=top, values_only=True)
    )
    saved = [extracted.by_plain_name(dict(zip(header, row, strict=True))) for row in below]
    last = max(cell.row for row in sheet.iter_rows() for cell in row if cell.value is not None)
    for column in update.missing(header):
        header.append(column.name)
        sheets.put_heading(sheet, sheet.cell(top, len(header)), len(header), column)
    by_name = _positions(header)
    positions = {column: by_name[plain_name(column.name)] + 1 for column in update.schema.columns}
    rows = list(enumerate(update.of_rows(saved), top + 1))
    added = list(enumerate(update.new_rows() if takes_new_rows else [], last + 1))
    formulas = []
    for number, (changes, record) in rows + added:
        for column, position in positions.items():
            cell = sheet.cell(number, position)
            if isinstance(cell, MergedCell):
                continue
            if column in changes:
                sheets.put(cell, column, changes[column])
            elif cell.data_type == "f" and (changes or results.cell(number, positions[update.schema.mark]).value):
                formulas.append((sheet.title, cell.coordinate))
            if record is not None:
                sheets.colour(cell, column, record)
    if sheet.auto_filter.ref:
        sheet.auto_filter.ref = f"A{top}:{sheet.cell(last + len(added), len(header)).coordinate}"
    return formulas


UPDATERS: dict[str, Callable[[Path, Path, Update], None]] = {
    ".csv": _update_csv,
    ".xlsx": _update_xlsx,
    ".jsonl": _update_json_lines,
    ".parquet": _update_parquet,
}
