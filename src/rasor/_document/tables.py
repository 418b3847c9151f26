"""A document's tables, as grids of its blocks."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from rasor._structure.blocks import Block

Row = tuple[Block, ...]


class Table(NamedTuple):
    """A row has only the cells that hold text. A cell's `columns` say where it stands."""

    header: tuple[Row, ...]
    rows: tuple[Row, ...]


def tables_of(blocks: Iterable[Block]) -> tuple[Table, ...]:
    cells = (block for block in blocks if block.kind == "cell" and block.start < block.end)
    tables = []
    for _, table in groupby(cells, key=lambda cell: cell.table):
        rows = [tuple(row) for _, row in groupby(table, key=lambda cell: cell.row)]
        header, body = (tuple(row for row in rows if row[0].is_header is wanted) for wanted in (True, False))
        tables.append(Table(header, body))
    return tuple(tables)
