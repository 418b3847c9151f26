"""Rows and tables for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rasor._errors import printable


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_entity(place: object, entity: Mapping[str, Any]) -> None:
    words = " ".join(entity["text"].split())
    print_row([place, entity["start"], entity["end"], entity["type"], f"{entity['confidence']:.3f}", words])


def print_row(cells: Iterable[object]) -> None:
    print("\t".join(printable(str(cell)) for cell in cells))
