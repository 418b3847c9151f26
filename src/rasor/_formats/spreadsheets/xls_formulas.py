"""The formulas of an XLS file that were never calculated. xlrd does not tell a formula from a plain cell."""

import struct
from bisect import bisect_right
from collections import defaultdict

from rasor._formats.spreadsheets.sheet import Place

# From [MS-XLS].
_FORMULA, _BOUND_SHEET = 0x0006, 0x0085
_EMPTY_TEXT, _CALCULATE_ON_OPENING = (3, 0xFFFF), 0x02


def uncalculated(stream: bytes) -> dict[int, list[Place]]:
    """By the worksheet's number. A program that cannot calculate stores the same stand-in for every formula."""
    starts: list[tuple[int, int]] = []
    formulas, position = [], 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        record, position = stream[position + 4 : position + 4 + size], position + 4 + size
        if kind == _BOUND_SHEET and len(record) >= 6 and not record[5]:
            starts.append((int.from_bytes(record[:4], "little"), len(starts)))
        elif kind == _FORMULA and len(record) >= 16:
            row, column, first, last, flags = struct.unpack_from("<HH2xB5xHH", record)
            if (first, last) != _EMPTY_TEXT and (any(record[6:14]) or not flags & _CALCULATE_ON_OPENING):
                return {}
            formulas.append((position, (row, column)))
    starts.sort()
    found = defaultdict(list)
    for position, place in formulas if starts else ():
        found[starts[bisect_right(starts, (position, -1)) - 1][1]].append(place)
    return found
