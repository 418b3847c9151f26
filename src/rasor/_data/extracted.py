"""A table from `rasor extract`, perhaps corrected by hand, as labelled questions."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from rasor._data.answers import ShapeError, as_text
from rasor._data.cells import one_line, plain_name, unguarded
from rasor._data.examples import Reference, TypedValue
from rasor._document.read import read_document
from rasor._errors import RasorError, warn_user
from rasor._text.files import format_suffix
from rasor._values.mentions import Value
from rasor._values.types import FINDERS, NUMERIC

SOURCE, CHECK, ERROR, READ_WITH = "source", "check", "error", "read_with"
FOUND_PARTS, CONSTANT_PARTS = ("quote", "score", "place"), ("question", "type")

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


def reading_flags(encoding: str | None, ocr: bool) -> str:
    return " ".join([f"--encoding {encoding}"] * bool(encoding) + ["--ocr"] * ocr)


def field_names(names: Iterable[object]) -> list[str]:
    """The fields among a table's column names. There are none unless `rasor extract` wrote it."""
    plain = {plain_name(unguarded(str(name))): unguarded(str(name)) for name in names}
    return [name for key, name in plain.items() if key and f"{key}question" in plain] if SOURCE in plain else []


def read_cells(record: Mapping[str, Any], table: str) -> Iterator[Cell]:
    row = {plain_name(unguarded(str(name))): value for name, value in record.items()}
    source, flags = _text(row[SOURCE]), _text(row.get(plain_name(READ_WITH)))
    names, is_parquet = field_names(record), format_suffix(Path(table)) == ".parquet"
    if _text(row.get(ERROR)) and not any(_listed(row[plain_name(name)]) for name in names):
        warn_user(f"{table}: the row of {source} is left out, since it holds an error")
        return
    encoding, context, fault = _ENCODING.search(flags), "", ""
    try:
        context = read_document(_path(source, table), encoding=encoding and encoding[1], ocr="--ocr" in flags).text
    except RasorError as error:
        fault = str(error)
    for name in names:
        parts = {part: row.get(plain_name(name) + part) for part in ("", *FOUND_PARTS, *CONSTANT_PARTS)}
        try:
            yield Cell(name, source, _text(parts["question"]), context, _references(parts, context, is_parquet), fault)
        except ShapeError as error:
            yield Cell(name, source, "", "", (), str(error))


def _text(cell: Any) -> str:
    return unguarded(as_text(cell, "cell")).strip()


def _listed(cell: Any) -> list[Any]:
    items = unguarded(cell).splitlines() if isinstance(cell, str) else cell if isinstance(cell, list) else [cell]
    return [item for item in items if _text(item)]


def _path(source: str, table: str) -> Path:
    """A relative path counts from where `rasor extract` ran: here, or at or above the table."""
    places = [folder / source for folder in (Path(), *Path(table).absolute().parents)]
    return next(filter(os.path.isfile, places), places[0])


def _references(parts: dict[str, Any], context: str, has_nulls_for_flags: bool) -> tuple[Reference, ...]:
    """The value is what counts. Its quote and place only say where it stands, as long as they still agree with it."""
    kind = _text(parts["type"]).lower()
    offsets = [_OFFSETS.search(_text(place)) for place in _listed(parts["place"])]
    places = [(int(match[1]), int(match[2])) for match in offsets if match]
    values = _listed(parts[""])
    if has_nulls_for_flags:
        values += [quote for quote in _listed(parts["quote"]) if len(_values(quote, kind)) != 1 and kind in _TYPED]
    return tuple(dict.fromkeys(_reference(value, kind, places, context) for value in values))


def _reference(cell: Any, kind: str, places: list[tuple[int, int]], context: str) -> Reference:
    text, values = " ".join(_text(cell).split()), _values(cell, kind)
    for start, end in places:
        quoted = context[start:end]
        if one_line(quoted).casefold() == text.casefold() or values & _values(quoted, kind):
            return Reference(quoted, start)
    for mention in FINDERS[kind](context) if values else ():
        if values & set(mention.readings.values()):
            return Reference(context[mention.start : mention.end], mention.start)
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
    return {value for mention in FINDERS[kind](_text(cell)) for value in mention.readings.values()}
