"""A list of questions: one a line, or the "question" column of a CSV file or a workbook."""

import csv
import io
from itertools import dropwhile
from pathlib import Path

from rasor._document.read import read_content
from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._text.files import format_suffix, read_text
from rasor._text.words import has_words

_HEADINGS = ("question", "questions")


def read_questions(path: Path) -> list[str]:
    suffix = format_suffix(path)
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _questions(_workbook_column(path), path)
    if suffix in (".json", ".jsonl", ".docx", ".pdf") or "\0" in (text := read_text(path)):
        raise RasorError(f"cannot read questions from {path}; save them as text, one a line, or as CSV or XLSX")
    try:
        cells = _column(text, path) if suffix in (".csv", ".tsv") else text.splitlines()
    except csv.Error as error:
        raise RasorError(f"{path} is not valid CSV ({error}); save the questions as text, one a line") from error
    return _questions(cells, path)


def _questions(cells: list[str], path: Path) -> list[str]:
    questions = [" ".join(cell.split()) for cell in cells if has_words(cell) and not _is_heading(cell)]
    if not questions:
        raise RasorError(f"{path} holds no questions; write one a line")
    return questions


def _is_heading(cell: str) -> bool:
    return cell.strip().lower() in _HEADINGS


def _workbook_column(path: Path) -> list[str]:
    from rasor._formats.spreadsheets import sheets

    columns: dict[tuple[str, int], list[str]] = {}
    for sheet in sheets(File(read_content(path), str(path))):
        for (row, column), text in sorted(sheet.texts.items()):
            if not (sheet.is_hidden or row in sheet.hidden_rows or column in sheet.hidden_columns):
                columns.setdefault((sheet.name, column), []).append(text)
    headed = [cells for column in columns.values() if (cells := list(dropwhile(lambda c: not _is_heading(c), column)))]
    if not headed and len(columns) > 1:
        raise RasorError(f'{path} has several columns; put the heading "question" above the right one')
    return [cell for column in headed or columns.values() for cell in column]


def _column(text: str, path: Path) -> list[str]:
    tables = {mark: _rows(text, mark) for mark in ",;\t|"}
    for mark, rows in tables.items():
        for number, row in enumerate(rows):
            for column in (column for column, cell in enumerate(row) if _is_heading(cell)):
                below = rows[number + 1 :]
                if len(row) == 1:  # a lone column is often written without quotes
                    return [mark.join(cells) for cells in below]
                if any(any(map(str.strip, cells[len(row) :])) for cells in below):
                    raise RasorError(f"{path} has a row with more cells than its header; put the question in quotes")
                return [cells[column] for cells in below if column < len(cells)]
    is_table = any(rows and all(len(row) > 1 for row in rows) for rows in tables.values())
    if is_table or any(len(row) > 1 for row in tables[","]):
        raise RasorError(f'{path} has several columns; put the heading "question" above the right one')
    return [row[0] for row in tables[","]]


def _rows(text: str, mark: str) -> list[list[str]]:
    spaced = text.count(f'{mark} "') > 0
    return [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=spaced) if row]
