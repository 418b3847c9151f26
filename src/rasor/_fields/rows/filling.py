"""A document's rows, with each cell as an answer, and what is doubtful about them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, pairwise

from msgspec import structs

from rasor._fields.doubts import SURE, Grounds, doubt
from rasor._fields.fields import Field
from rasor._fields.reading import Reading
from rasor._fields.records import Row
from rasor._fields.rows.figures import is_bare, number_in
from rasor._fields.rows.lines import Cell, lines_of
from rasor._fields.rows.listing import Item, Listing
from rasor._fields.rows.matching import GUESS, Match, RowLesson, best_match, listings_in
from rasor._fields.rows.wording import plain
from rasor._formats.parts import EMBEDDED_INVOICE
from rasor._reading.answers import Answer
from rasor._reading.softmax import Span
from rasor._values.mentions import Mention

# The share of such rows that are right, by whether they have a header and whether they add up to the sum under them.
_SCORES = {(True, True): 0.97, (True, None): 0.85, (True, False): 0.65}
_SCORES |= {(False, True): 0.88, (False, None): 0.45, (False, False): 0.6}
_MULTIPLIED, _OF_A_GUESS, _OF_THE_XML = 0.85, 0.8, 0.99
_MOST_NAMED = 10


def rows_in(reading: Reading, of: Field, taught: RowLesson, min_score: float | None = None) -> list[Row]:
    """The model is not asked."""
    rows = _rows(reading, of, taught, "")
    if any(block.aside == EMBEDDED_INVOICE for block in reading.document.blocks):
        rows = _with_its_xml(reading, rows, _rows(reading, of, taught, EMBEDDED_INVOICE))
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
    return [
        _row(quoter, of, match, item, score)
        for item, score in scored
        if taught.left_out.isdisjoint(plain(" ".join(cell.text for cell in cells)) for cells in item.values())
    ]


def _scores(listing: Listing) -> Iterator[float]:
    adds_up = listing.adds_up or (None if listing.with_role("balance", "debit") else listing.adds_up)
    score = _SCORES[listing.has_header, adds_up]
    for item in listing.items:
        holds = listing.multiplies(item)
        yield max(score, _MULTIPLIED) if holds else score if holds is None or adds_up else min(score, SURE - 0.1)


def _row(quoter: "Quoter", of: Field, match: Match, item: Item, score: float) -> Row:
    row: Row = dict.fromkeys(each.name for each in of.columns)
    for asked in of.columns:
        columns, fit = match.sources.get(asked.name, ([], 0.0))
        filled = sorted((each for each in columns if each in item), key=lambda each: item[each][0].number == 0)
        if filled and (answer := quoter.answer(asked, item[filled[0]], score * (_OF_A_GUESS if fit <= GUESS else 1))):
            is_paid_out = len(columns) > 1 and filled[0].role == "debit" and isinstance(answer.value, Decimal)
            row[asked.name] = replace(answer, value=-abs(answer.value)) if is_paid_out else answer  # type: ignore[arg-type]
    return row


def _with_its_xml(reading: Reading, shown: list[Row], stated: list[Row]) -> list[Row]:
    """The page's rows have boxes, so they are taken if their figures are the XML's."""

    def figures(rows: list[Row]) -> list[list[object]]:
        return [
            [cell and (cell.value if isinstance(cell.value, Decimal) else None) for cell in row.values()]
            for row in rows
        ]

    if not stated:
        return shown
    is_same = figures(shown) == figures(stated)
    rows = [
        {name: cell and replace(cell, score=_OF_THE_XML) for name, cell in row.items()}
        for row in (shown if is_same else stated)
    ]
    if is_same:
        return rows
    printed = {abs(number_in(each.text)) for line in lines_of(reading.document) for each in (*line.cells, *line.words)}
    for row in rows:
        for name, cell in row.items():
            if cell and isinstance(cell.value, Decimal) and cell.value % 1 and float(abs(cell.value)) not in printed:
                row[name] = replace(cell, flag=f'only the invoice\'s XML says "{cell.text}"')
    return rows


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


class Quoter:
    def __init__(self, reading: Reading) -> None:
        self._mentions: dict[str, list[Mention]] = {}
        # An answer counts the lines above it, which would take too long for each cell of a long table.
        self._has_lines = any(each.passage.line for each in reading.evidence)
        self._line_ends = [each.end() for each in re.finditer(r"\r\n?|\n", reading.document.text)]
        evidence = [each._replace(passage=structs.replace(each.passage, line=None)) for each in reading.evidence]
        self._reading = replace(reading, evidence=evidence)

    def _quoted(self, start: int, end: int, score: float, mention: Mention | None = None) -> Answer:
        answer = self._reading.answer(Span(0, start, end, 0.0, score, mention))
        return replace(answer, line=1 + bisect_right(self._line_ends, start)) if self._has_lines else answer

    def answer(self, asked: Field, cells: Sequence[Cell], score: float) -> Answer | None:
        """A text that wraps may be parted by other cells. Then the quote is its first part, and the value is all."""
        text, words = self._reading.document.text, [word for cell in cells for word in cell.words]
        places = [[words[0].start, words[0].end]]
        for before, word in pairwise(words):
            if before.end <= word.start <= before.end + 200 and not text[before.end : word.start].strip():
                places[-1][1] = word.end
            else:
                places.append([word.start, word.end])
        whole = " ".join(" ".join(text[start:end].split()) for start, end in places)
        if asked.type:
            if mention := self._mention(asked, places, whole):
                return self._quoted(mention.start, mention.end, score, mention)
            is_words = sum(map(str.isalpha, whole)) >= 2 * sum(map(str.isdecimal, whole))
            if is_words or asked.type_name not in ("date", "money"):
                return None
        answer = self._quoted(places[0][0], places[0][1], score)
        if asked.type:
            return replace(answer, value=None, flag=f'"{whole[:40]}" is not one {asked.type_name} value')
        boxes = tuple(box for start, end in places for box in self._reading.document.boxes(start, end))
        return replace(answer, value=whole, boxes=boxes) if len(places) > 1 else answer

    def _mention(self, asked: Field, places: list[list[int]], whole: str) -> Mention | None:
        assert asked.type
        values, text = self._reading.values, self._reading.document.text
        if asked.name not in self._mentions:
            self._mentions[asked.name] = sorted(chain(*values.mentions(asked.type)), key=lambda each: each.end)
        mentions = self._mentions[asked.name]
        for start, end in places:
            first = bisect_right(mentions, start, key=lambda each: each.end)
            for mention in mentions[first : first + 3]:
                left, right = mention.numeral or mention[:2]
                if (
                    start <= left
                    and right <= end
                    and (not is_bare(whole) or _digits(text[left:right]) == _digits(whole))
                ):
                    return mention
        # In the text, it may run into the figure before it.
        return next(
            (each._replace(start=places[0][0], end=places[0][1]) for each in values.within(asked.type, whole)), None
        )
