"""A table from `rasor extract`, perhaps corrected by hand, as labelled questions."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rasor._data.answers import ShapeError, as_text
from rasor._data.cells import one_line, plain_name, unguarded
from rasor._data.examples import Reference, TypedValue
from rasor._document.document import Document
from rasor._document.read import document_of, read_content
from rasor._document.splitting import only, pages_of, typed_pages
from rasor._errors import RasorError, warn_user
from rasor._formats.file import File
from rasor._formats.formats import read_file
from rasor._text.files import format_suffix
from rasor._values.document import DocumentValues
from rasor._values.mentions import Mention, Value
from rasor._values.types import FINDERS, NUMERIC, value_type

SOURCE, CHECK, ERROR, READ_WITH = "source", "check", "error", "read_with"
FOUND_PARTS, CONSTANT_PARTS = ("quote", "score", "place"), ("question", "type")
AS_READ = "as_read"  # a value's twin, which shows whether a person has edited it

ROW_NUMBER = "_row_number"  # ends the name of a column that only the table of a `rows` field has
PAGES, SPLIT = "pages", "--split"
JUDGED = ("yes_no", "category", "clause")  # the types whose cells are no spans for a reader to learn

_YES = {"x", "yes", "y", "true", "1", "ok", "checked", "done", "✓", "✔", "☑", "☒", "✅", "×"}
_YES |= {"ja", "j", "oui", "si", "sí", "sì", "sim", "wahr", "waar", "vrai", "vero", "verdadero", "verdadeiro"}
_NO = {"", "no", "n", "false", "0", "-", "☐", "nein", "nee", "non", "não", "falsch", "onwaar", "faux", "falso"}
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")

_TYPED = ("date", *NUMERIC)
_OFFSETS = re.compile(r"characters (\d{1,12})\.\.(\d{1,12})$")
_ENCODING = re.compile(r"--encoding (\S+)")


class Cell(NamedTuple):
    """One field of one document."""

    field: str
    source: str
    question: str
    context: str
    references: tuple[Reference, ...]
    fault: str = ""


def reading_flags(encoding: str | None, ocr: bool, split: bool = False) -> str:
    flags = {f"--encoding {encoding}": encoding, "--ocr": ocr, SPLIT: split}
    return " ".join(flag for flag, is_given in flags.items() if is_given)


def was_split(row: Mapping[str, Any]) -> bool:
    return SPLIT in cell_text(row.get(plain_name(READ_WITH)))


def pages_in(row: Mapping[str, Any]) -> range | None:
    text = cell_text(row.get(PAGES))
    if text and not typed_pages(text):
        raise ShapeError(f'its column pages holds "{text[:60]}"; write one page, or such as "3 to 5"')
    return typed_pages(text)


def field_names(names: Iterable[object]) -> list[str]:
    """The fields among a table's column names. There are none unless `rasor extract` wrote it."""
    plain = {plain_name(unguarded(str(name))): unguarded(str(name)) for name in names}
    return [name for key, name in plain.items() if key and f"{key}question" in plain] if SOURCE in plain else []


def by_plain_name(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {plain_name(unguarded(str(name))): value for name, value in record.items()}


def mark_column(fields: Iterable[str]) -> str:
    return "row_checked" if "checked" in map(plain_name, fields) else "checked"


def has_marks(record: Mapping[str, Any]) -> bool:
    return plain_name(mark_column(field_names(record))) in by_plain_name(record)


def mark_for(checked: Sequence[str], fields: Sequence[str]) -> str:
    if not checked:
        return ""
    return "yes" if len(checked) == len(fields) else f"only {'; '.join(checked)}"


def yes_or_no_in(cell: str) -> bool | None:
    word = cell.casefold().rstrip("\ufe0f.")
    return True if word in _YES else False if word in _NO else None


def checked_among(row: Mapping[str, Any], fields: Sequence[str]) -> list[str]:
    """The fields of a row that a person vouches for. Without a column of marks, those are all that it has."""
    present, column = [name for name in fields if plain_name(name) in row], plain_name(mark_column(fields))
    mark = cell_text(row.get(column, "yes")).casefold().rstrip("\ufe0f")
    if mark in _YES | _NO:
        return present if mark in _YES else []
    named = _name_parts(mark.removeprefix("only "))
    if not named or not named <= {part for name in row for part in _name_parts(name)}:
        cure = "write x if the row is checked, or the names of its checked fields, or nothing"
        raise ShapeError(f'its column checked holds "{mark[:60]}"; {cure}')
    return [name for name in present if _name_parts(name) <= named]


def _name_parts(names: str) -> set[str]:
    return set(map(plain_name, re.split(r"[;,\n]", names))) - {""}


def none_marked(table: str) -> str:
    return f"no row of {table} is marked as checked; put an x in the column checked of each row that you have checked"


def no_marks(table: str) -> str:
    return f"{table} does not say which rows you have checked; add a column named checked, with an x in each of them"


def written_source(source: str) -> str:
    """A byte of a file's name that is not UTF-8 is written as \\xe9."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", source)


def spellings(source: str) -> list[str]:
    """The paths that a cell may mean, the most literal first."""
    restored = _ESCAPED_BYTE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), unguarded(source))
    tidy = restored.strip().strip('"')
    return list(dict.fromkeys([source, unguarded(source), restored, tidy, tidy.replace("\\", "/")]))


def source_folders(table: Path) -> list[Path]:
    """A relative path counts from where `rasor extract` ran: beside the table, here, or above the table."""
    return [table.parent, Path(), *table.absolute().parents[1:]]


def find_source(source: str, folders: Sequence[Path]) -> Path | None:
    return next(filter(os.path.isfile, (folder / each for each in spellings(source) for folder in folders)), None)


def read_cells(record: Mapping[str, Any], table: str) -> Iterator[Cell]:
    """Those that a person has checked."""
    row, is_parquet = by_plain_name(record), format_suffix(Path(table)) == ".parquet"
    source, flags = cell_text(row[SOURCE]), cell_text(row.get(plain_name(READ_WITH)))
    try:
        names = checked_among(row, field_names(record)) if source else []
    except ShapeError as error:
        raise RasorError(f"{table}, the row of {source}: {error}") from None
    names = [name for name in names if cell_text(row.get(plain_name(name) + "type")).lower() not in JUDGED]
    if not names:
        return
    if cell_text(row.get(ERROR)) and not any(_listed(row[plain_name(name)]) for name in names):
        warn_user(f"{table}: the row of {source} is left out, since it holds an error")
        return
    path = find_source(str(row[SOURCE]), source_folders(Path(table))) or source
    encoding, document, fault = _ENCODING.search(flags), Document(""), ""
    try:
        document = _document_at(
            Path(path), encoding and encoding[1], "--ocr" in flags, pages_in(row) if was_split(row) else None
        )
    except (RasorError, ShapeError) as error:
        fault = str(error)
    context, stated = document.text, DocumentValues.of(document)
    for name in names:
        parts = {part: row.get(plain_name(name) + part) for part in ("", *FOUND_PARTS, *CONSTANT_PARTS)}
        try:
            references = _references(parts, context, stated, is_parquet)
            yield Cell(name, source, cell_text(parts["question"]), context, references, fault)
        except ShapeError as error:
            yield Cell(name, source, "", "", (), str(error))


def _document_at(path: Path, encoding: str | None, ocr: bool, pages: range | None) -> Document:
    content = read_file(file := File(read_content(path, encoding), str(path), encoding, ocr))
    return document_of(only(pages_of(content), pages) if pages else content, file)


def cell_text(cell: Any) -> str:
    return unguarded(as_text(cell, "cell")).strip()


def _listed(cell: Any) -> list[Any]:
    items = unguarded(cell).splitlines() if isinstance(cell, str) else cell if isinstance(cell, list) else [cell]
    return [item for item in items if cell_text(item)]


def _references(
    parts: dict[str, Any], context: str, stated: DocumentValues, has_nulls_for_flags: bool
) -> tuple[Reference, ...]:
    """The value is what counts. Its quote and place only say where it stands, as long as they still agree with it."""
    kind = cell_text(parts["type"]).lower()
    offsets = [_OFFSETS.search(cell_text(place)) for place in _listed(parts["place"])]
    places = [(int(match[1]), int(match[2])) for match in offsets if match]
    values = _listed(parts[""])
    if has_nulls_for_flags:
        values += [quote for quote in _listed(parts["quote"]) if len(_values(quote, kind)) != 1 and kind in _TYPED]
    mentions = list(chain(*stated.mentions(of))) if values and (of := value_type(kind)) else []
    return tuple(dict.fromkeys(_reference(value, kind, places, context, mentions) for value in values))


def _reference(cell: Any, kind: str, places: list[tuple[int, int]], context: str, mentions: list[Mention]) -> Reference:
    text, values = " ".join(cell_text(cell).split()), _values(cell, kind)
    stating = [(each.start, each.end) for each in mentions if each.value in values]
    stating += [(each.start, each.end) for each in mentions if not values.isdisjoint(each.readings.values())]
    for start, end in places:
        quoted = context[start:end]
        if one_line(quoted).casefold() == text.casefold() or (start, end) in stating or values & _values(quoted, kind):
            return Reference(quoted, start)
    if stating:
        return Reference(context[slice(*stating[0])], stating[0][0])
    return Reference(text, typed=cell if isinstance(cell, TypedValue) else None)


def _values(cell: Any, kind: str) -> set[Value]:
    """All that a cell may mean."""
    held = cell.value if isinstance(cell, TypedValue) else cell
    if kind not in FINDERS:
        return set()
    if isinstance(held, date):
        return {held.date() if isinstance(held, datetime) else held}
    if isinstance(held, int | float) and not isinstance(held, bool) and kind != "phone":
        is_fraction = isinstance(cell, TypedValue) and cell.number_format.endswith("%")  # typed in as 12%
        return {Decimal(str(held)) * (100 if is_fraction else 1)}
    return {value for mention in FINDERS[kind](cell_text(cell)) for value in mention.readings.values()}
