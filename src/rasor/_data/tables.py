"""The rows of CSV, TSV, xlsx and Parquet files, as records."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any, NamedTuple

from rasor._data.answers import typed_value
from rasor._data.columns import Columns
from rasor._data.examples import TypedValue
from rasor._errors import RasorError, RasorWarning, first_line, require_extra
from rasor._text import files

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 100
_PARQUET_ROWS_AT_A_TIME = 256


class Record(NamedTuple):
    place: str
    value: Any
    fault: str = ""  # why its cells cannot be trusted


def delimited_records(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Record]:
    """The separator is the one that splits a header out of the first lines."""
    csv.field_size_limit(max(csv.field_size_limit(), files.MAX_FILE_BYTES))
    top = list(islice(lines, _HEADER_WITHIN_ROWS))
    splits = [(number, separator) for number in range(len(top)) for separator in _SEPARATORS]
    rows = [next(csv.reader([top[number]], delimiter=separator, skipinitialspace=True)) for number, separator in splits]
    found = _find_header(rows, name, columns)
    above, separator = splits[found]
    spaced = top[above].count(f"{separator} ") == top[above].count(separator)  # elsewhere, spaces are the cell's own
    reader = csv.reader(chain(top[above + 1 :], lines), delimiter=separator, skipinitialspace=spaced, strict=True)

    def placed() -> Iterator[tuple[str, list[str]]]:
        line = above + 2
        try:
            for row in reader:
                yield f"line {line}", row
                line = above + 2 + reader.line_num
        except csv.Error as error:
            raise RasorError(
                f"{name}, line {line}: a quoted cell does not end properly ({error}); "
                "put quotes around the whole cell, and double those inside it"
            ) from error

    return _below_header(rows[found], placed())


def sheet_records(path: Path, columns: Columns) -> Iterator[Record]:
    """Every sheet that has a header."""
    from openpyxl import load_workbook

    with _seekable(path) as stream, _library_errors(path, "an xlsx workbook"):
        files.require_within_limit(sum(part.file_size for part in zipfile.ZipFile(stream).infolist()), str(path))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
            book = load_workbook(stream, read_only=True, data_only=True)
        with closing(book):
            read = []
            refused: dict[str, RasorError] = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers record the wrong size
                rows = _sheet_rows(sheet)
                top = list(islice(rows, _HEADER_WITHIN_ROWS))
                if top and columns.skips(sheet.title, top[0][1]):
                    continue
                try:
                    found = _find_header([row for _, row in top], f"{path}, sheet {sheet.title}", columns)
                except RasorError as error:
                    refused |= {sheet.title: error} if top else {}
                    continue
                read.append(sheet.title)
                header, below = top[found][1], chain(top[found + 1 :], rows)
                yield from _below_header(header, _keys_unformatted(below, columns.match(tuple(header))), pad=True)
    if refused and not read:
        raise next(iter(refused.values()))
    if len(read) + len(refused) > 1:
        others = f", and not those without a header: {', '.join(refused)}" if refused else ""
        warnings.warn(f"{path}: read the sheets {', '.join(read)}{others}", RasorWarning, stacklevel=2)


def _sheet_rows(sheet: Any) -> Iterator[tuple[str, list[Any]]]:
    from openpyxl.utils.escape import unescape

    def content(cell: Any) -> Any:
        if isinstance(cell.value, str | None):
            return unescape(cell.value or "")
        return typed_value(cell.value, cell.number_format or "General") or cell.value

    for number, row in enumerate(sheet.iter_rows(), 1):
        if any(cell.value is not None for cell in row):
            yield f"sheet {sheet.title}, row {number}", [content(cell) for cell in row]


def _keys_unformatted(rows: Iterable[tuple[str, list[Any]]], fields: dict[str, int]) -> Iterator[tuple[str, list[Any]]]:
    """An id or an offset is the same however its cell shows it."""
    keys = [fields[name] for name in ("id", "answer_start", "is_impossible") if name in fields]
    for place, row in rows:
        for column in keys:
            if column < len(row) and isinstance(row[column], TypedValue):
                row[column] = row[column].value
        yield place, row


def parquet_records(path: Path, any_size: bool) -> Iterator[Record]:
    require_extra("parquet", "pyarrow")
    from pyarrow import parquet

    with _seekable(path) as stream, _library_errors(path, "a Parquet file"):
        number = size = 0
        for batch in parquet.ParquetFile(stream, buffer_size=2**20).iter_batches(_PARQUET_ROWS_AT_A_TIME):
            size = batch.nbytes + (0 if any_size else size)
            files.require_within_limit(size, str(path))
            for row in batch.to_pylist():
                number += 1
                yield Record(f"row {number}", row)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    if path.is_file() and not path.stat().st_size:
        raise RasorError(f"{path} is empty; give data with at least one question")
    with files.open_bytes(path) as stream:
        yield io.BytesIO(stream.read()) if files.is_gzipped(path) else stream


@contextmanager
def _library_errors(path: Path, description: str) -> Iterator[None]:
    try:
        yield
    except (RasorError, RasorWarning):
        raise
    except Exception as error:  # a damaged file fails in the zip, XML or Arrow library, with no common base class
        raise RasorError(f"{path} is not {description} ({first_line(error)}); save it again") from error


def _find_header(rows: Sequence[Sequence[Any]], name: str, columns: Columns) -> int:
    for number, row in enumerate(rows):
        if columns.lacking(tuple(row)) is None:
            if twice := columns.repeated(tuple(row)):
                raise RasorError(f'{name} has two columns named "{twice}"; rename one')
            return number
    filled = [tuple(row) for row in rows if _has_text(row)]
    if not filled:
        raise RasorError(f"{name} holds no questions; give data with at least one")
    # The likeliest header has the most known names, or else is the first row with several cells.
    likeliest = max(filled, key=lambda row: (len(columns.match(row)), sum(map(bool, row)) > 1))
    raise RasorError(f"{name} has {columns.lacking(likeliest)}")


def _below_header(header: list[Any], rows: Iterable[tuple[str, list[Any]]], pad: bool = False) -> Iterator[Record]:
    for place, row in rows:
        if _has_text(row) and row not in (header, ["```"]):  # a chat program ends a table with that
            cells = zip_longest(header, row[: len(header)], fillvalue="") if pad else zip(header, row, strict=False)
            spills = not pad and _has_text(row[len(header) :])
            fault = "more cells than the header; put quotes around a cell that holds the separator" if spills else ""
            yield Record(place, dict(cells), fault)


def _has_text(row: Sequence[Any]) -> bool:
    return any(str(cell).strip() for cell in row)
