"""A spreadsheet's cell may show less than it holds. The quote is what it shows, and the value what it holds."""

from bisect import bisect_right
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation

from rasor._document.passages import Passage
from rasor._values.mentions import Mention, plain


def with_stored(type_name: str, passage: Passage, mentions: list[Mention], scales: dict[int, int]) -> list[Mention]:
    """`scales`: those that headings give, by the start of a mention."""
    cells = [block for block in passage.blocks if block.stored and block.start < block.end]
    if not cells or type_name == "currency":
        return mentions
    shown: dict[int, list[Mention]] = {}
    kept = []
    for mention in mentions:
        index = bisect_right(cells, mention.start, key=lambda cell: cell.start) - 1
        if index >= 0 and mention.start < cells[index].end:
            shown.setdefault(index, []).append(mention)
        else:
            kept.append(mention)
    for index, cell in enumerate(cells):
        is_percent = "%" in passage.text[cell.start - passage.start : cell.end - passage.start]
        value, own = _value(type_name, cell.stored or "", is_percent), shown.get(index, [])
        if value is None:
            kept += own if type_name == "date" else []  # a number may spell a date, as 20310423 does
            continue
        mention = own[0] if own else plain(cell.start, cell.end, value)
        if isinstance(value, Decimal) and mention.start in scales:
            value = _under_heading(value, mention, scales[mention.start])
        kept.append(mention._replace(start=cell.start, end=cell.end, readings={"": value}, chosen=None, flag=None))
    return sorted(kept, key=lambda each: each.start)


def _value(type_name: str, stored: str, is_percent: bool) -> date | Decimal | None:
    with suppress(ValueError, InvalidOperation):
        if type_name == "date":
            return date.fromisoformat(stored[:10]) if stored[4:5] == "-" else None
        if is_percent:
            return None if type_name == "money" else Decimal(stored).scaleb(2)
        return Decimal(stored)
    return None


def _under_heading(stored: Decimal, shown: Mention, scale: int) -> Decimal:
    """Under "in thousands", 1,850 may hold 1850.4, or hold 1850400 and show only its thousands."""
    readings = shown.readings.values() if shown.value is None else [shown.value]
    sizes = [abs(each) for each in readings if isinstance(each, Decimal)]
    return min((stored, stored * scale), key=lambda value: min((abs(abs(value) - size) for size in sizes), default=0))
