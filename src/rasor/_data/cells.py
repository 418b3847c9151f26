"""Text on its way into a table's cell, and out of one."""

import re

from rasor._errors import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text


def unguarded(cell: str) -> str:
    """The text that `spreadsheet_text` was given."""
    return cell[1:] if cell.startswith("'") and spreadsheet_text(cell[1:]) == cell else cell


def plain_name(name: object) -> str:
    return re.sub(r"[\s_.\-\ufeff]+", "", str(name)).casefold()
