"""A document's rows, with each cell as an answer, and what is doubtful about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from rasor._fields.doubts import Grounds, doubt
from rasor._fields.fields import Field
from rasor._fields.reading import Reading
from rasor._fields.records import Row
from rasor._fields.rows.document_lines import lines_of
from rasor._fields.rows.figures import kind_of
from rasor._fields.rows.listing import Item, Listing, figures_in
from rasor._fields.rows.matching import Match, RowLesson, Source, best_match, listings_in
from rasor._fields.rows.quoting import Quoter
from rasor._fields.rows.wording import plain
from rasor._formats.parts import EMBEDDED_INVOICE
from rasor._reading.answers import Answer

# About the share that is right, by whether the rows have a header and whether they add up to the sum under them.
_SCORES = {(True, True): 0.97, (True, None): 0.85, (True, False): 0.65}
_SCORES |= {(False, True): 0.88, (False, None): 0.45, (False, False): 0.6}
_MULTIPLIED, _DOUBTFUL, _OF_A_GUESS, _OF_THE_XML = 0.85, 0.5, 0.8, 0.99
_MOST_NAMED = 10
_UNSUMMED = "the rows that end here do not add up to the sum under them"


def rows_in(reading: Reading, of: Field, taught: RowLesson, min_score: float | None = None) -> list[Row]:
    """The model is not asked."""
    rows = _rows(reading, of, taught, "")
    has_xml = any(block.aside == EMBEDDED_INVOICE for block in reading.document.blocks)
    if has_xml and (stated := _rows(reading, of, taught, EMBEDDED_INVOICE)):
        rows = _with_its_xml(reading, of, rows, stated)
    least = {each.name: each.settings.min_score or of.settings.min_score or min_score or 0 for each in of.columns}
    rows = [{name: cell if cell and cell.score >= least[name] else None for name, cell in row.items()} for row in rows]
    return [row for row in rows if any(row.values())]


def doubtful_rows(rows: Sequence[Row], grounds: Grounds) -> str:
    """Each reason for a look, with the numbers of its rows."""
    numbers: dict[str, list[str]] = {}
    for number, row in enumerate(rows, 1):
        if reason := doubt([cell for cell in row.values() if cell], grounds):
            numbers.setdefault(reason, []).append(str(number))
    return ", and ".join(f"{reason} ({_named(own, len(rows))})" for reason, own in [*numbers.items()][:_MOST_NAMED])


def _named(numbers: list[str], count: int) -> str:
    if len(numbers) == count > 1:
        return "all rows"
    more = f" and {len(numbers) - _MOST_NAMED:,} more" * (len(numbers) > _MOST_NAMED)
    return f"row{'s' * (len(numbers) > 1)} {', '.join(numbers[:_MOST_NAMED])}{more}"


def _rows(reading: Reading, of: Field, taught: RowLesson, aside: str) -> list[Row]:
    match = best_match(listings_in(lines_of(reading.document, aside), of, taught), of, taught)
    if match is None:
        return []
    quoter, scored = Quoter(reading), zip(match.listing.items, _scores(match.listing), strict=True)
    rows = [
        _row(quoter, of, match, item, score)
        for item, score in scored
        if taught.left_out.isdisjoint(plain(" ".join(cell.text for cell in cells)) for cells in item.values())
    ]
    if rows and match.listing.adds_up is False:  # each row may be sound, and yet one be missing
        rows[-1] = {name: cell and replace(cell, flag=cell.flag or _UNSUMMED) for name, cell in rows[-1].items()}
    return rows


def _scores(listing: Listing) -> Iterator[float]:
    adds_up = listing.adds_up
    score, names = _SCORES[listing.has_header, adds_up], listing.with_role("description")
    for item in listing.items:
        words = (word for column in names for cell in item.get(column, ()) for word in cell.words)
        if not listing.has_header and sum(kind_of(word.text) in ("money", "percent") for word in words) > 1:
            yield min(score, _DOUBTFUL)  # its name holds figures that belong to some column
        elif holds := listing.multiplies(item):
            yield max(score, _MULTIPLIED)
        else:
            yield score if holds is None or adds_up else min(score, _DOUBTFUL)


def _row(quoter: Quoter, of: Field, match: Match, item: Item, score: float) -> Row:
    row: Row = dict.fromkeys(each.name for each in of.columns)
    for asked in of.columns:
        columns, _, is_a_guess = match.sources.get(asked.name, Source([], 0.0))
        filled = sorted((each for each in columns if each in item), key=lambda each: item[each][0].number == 0)
        if filled and (answer := quoter.answer(asked, item[filled[0]], score * (_OF_A_GUESS if is_a_guess else 1))):
            if len(columns) > 1 and filled[0].role == "debit" and isinstance(answer.value, Decimal):
                answer = replace(answer, value=-abs(answer.value))
            row[asked.name] = answer
    return row


def _with_its_xml(reading: Reading, of: Field, shown: list[Row], stated: list[Row]) -> list[Row]:
    """The page's rows have boxes, so they are taken if their figures are the XML's."""
    printed = set(map(abs, figures_in(lines_of(reading.document))))

    def figures(row: Row) -> list[object]:
        return [cell.value if cell and isinstance(cell.value, Decimal) else None for cell in row.values()]

    def vouched(asked: Field, cell: Answer | None) -> Answer | None:
        if cell and asked.type_name == "money" and isinstance(cell.value, Decimal) and not is_same:
            is_printed = float(abs(cell.value)) in printed
            cell = cell if is_printed else replace(cell, flag=f'only the invoice\'s XML says "{cell.text}"')
        return cell and replace(cell, score=_OF_THE_XML)

    is_same = list(map(figures, shown)) == list(map(figures, stated))
    return [{each.name: vouched(each, row[each.name]) for each in of.columns} for row in (shown if is_same else stated)]
