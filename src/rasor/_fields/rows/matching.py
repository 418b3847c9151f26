"""Which of a document's listings a `rows` field asks for, and which of its columns answers each question."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasor._fields.fields import Field
from rasor._fields.rows import wording
from rasor._fields.rows.headed import headed_listings, unheaded_listings
from rasor._fields.rows.lines import Line
from rasor._fields.rows.listing import SAMPLE, Column, Listing
from rasor._fields.rows.receipts import till_listings
from rasor._values.types import NUMERIC

_A_PERSON = re.compile(r"(?:who|whom|wer|qui|quien|chi|quem)\b")
_GUESS, _ROLE, _WORDS, _NAME, _TAUGHT = 0.5, 2.0, 2.0, 3.0, 10.0  # how well a column fits
_KINDS = {"date": ("date",), "money": ("money", "count"), "number": ("count", "money", "percent")}
_KINDS |= {"percent": ("percent", "count", "money")}


class RowLesson(NamedTuple):
    """What checked documents have taught about a `rows` field."""

    columns: frozenset[tuple[str, str]] = frozenset()  # each of its columns, with the key of one that it came from
    left_out: frozenset[str] = frozenset()  # the plain names of what a person did not count as items


class Source(NamedTuple):
    columns: list[Column]  # one, or a statement's debits and credits
    fit: float
    is_a_guess: bool = False  # only its kind speaks for it, and another column is of that kind too


class Match(NamedTuple):
    listing: Listing
    sources: dict[str, Source]  # by the name of the field's column


def key_of(column: Column) -> str:
    return wording.plain(column.heading) or f"({column.role})"


def listings_in(lines: Sequence[Line], of: Field, taught: RowLesson) -> list[Listing]:
    asked = set[str]().union(*map(wording.stems, [*map(_words_of, of.columns), *(key for _, key in taught.columns)]))
    return [*_continued(headed_listings(lines, asked)), *unheaded_listings(lines), *till_listings(lines)]


def best_match(listings: Iterable[Listing], of: Field, taught: RowLesson) -> Match | None:
    matches = [Match(listing, _sources(listing, of, taught)) for listing in listings]
    return max((each for each in matches if _answers(each, of)), key=lambda each: _worth(each, of), default=None)


def _continued(listings: Iterable[Listing]) -> Iterable[Listing]:
    """Those under the same headings are one. A copy of a page that has been summed is left out."""
    first: dict[tuple[str, ...], Listing] = {}
    seen = set()
    for listing in listings:
        whole = first.setdefault(tuple(sorted(" ".join(each.heading for each in listing.columns).split())), listing)
        texts = tuple(cell.text for item in listing.items for cells in item.values() for cell in cells)
        if whole is not listing and not (texts in seen and listing.adds_up):
            whole.extend(listing)
        seen.add(texts)
    return first.values()


def _sources(listing: Listing, of: Field, taught: RowLesson) -> dict[str, Source]:
    """The best fits choose first. Of columns that fit alike, the wordiest or the last is taken."""
    columns = sorted(listing.columns, key=lambda each: (-each.letters * (each.kind == "text"), -each.left))
    fits = [
        (_fit(asked, column) + _TAUGHT * ((asked.name, key_of(column)) in taught.columns), asked, column)
        for column in columns
        for asked in of.columns
    ]
    sources: dict[str, Source] = {}
    taken: set[Column] = set()
    for fit, asked, column in sorted(fits, key=lambda each: -each[0]):
        # A period has a start and an end.
        is_a_period = asked.type_name == "date" and fit > _GUESS and not wording.role_of(column.heading)
        if fit and asked.name not in sources and (column not in taken or is_a_period):
            rivals = (each for each in columns if each.kind == column.kind and each not in (column, *taken))
            sources[asked.name] = Source([column], fit, fit <= _GUESS and any(rivals))
            taken.add(column)
    sides = [] if listing.with_role("amount") else listing.with_role("debit", "credit")
    for asked in of.columns if len(sides) == 2 else ():
        if _asked_role(asked) == "amount" and sources.get(asked.name, Source([], 0)).fit < _NAME:
            sources[asked.name] = Source(sides, _ROLE)
    return sources


def _words_of(asked: Field) -> str:
    return f"{asked.name} {asked.settings.question}"


def _asked_role(asked: Field) -> str | None:
    named, role = wording.role_of(asked.name), wording.role_of(asked.settings.question)
    if role in ("description", "party") and (named or asked.type_name != "text"):  # "What is the item's position?"
        return named if named not in ("description", "party") or asked.type_name == "text" else None
    return role or named


def _fit(asked: Field, column: Column) -> float:
    kinds = _KINDS.get(asked.type_name)
    if kinds and column.cells and not any(any(map(str.isdecimal, cell.text)) for cell in column.cells):
        return 0.0
    if not kinds and column.kind != "text" and _A_PERSON.match(wording.plain(asked.settings.question)):
        return 0.0
    role, question, heading = _asked_role(asked), _words_of(asked), wording.stems(column.heading)
    is_of_kind = column.kind in (*kinds, None) if kinds else True
    fit = _NAME * (wording.plain(asked.name) == wording.plain(column.heading))
    if role and role == column.role:
        basis = wording.basis_of(column.heading)
        fit += _ROLE + (0.0 if not basis else 0.5 if basis == (wording.basis_of(question) or "net") else -0.5)
    if heading and (role == column.role or not role or column.role in (None, "description", "party", "amount")):
        share = len(heading & wording.stems(question)) / len(heading)
        fit += _WORDS * share * (1 if is_of_kind else 0.5) * (1 if role != "price" or column.role != "amount" else 0.3)
    if fit or not column.cells:
        return fit
    if role in (None, "party", "description") and not kinds:
        return _GUESS * (column.role in ("description", "party"))
    if role in (None, "amount") and asked.type_name in ("money", "text"):
        return _GUESS * (column.kind == "money" and column.role in (None, "amount"))
    if role == "price":  # "What is the price?", but not that of one unit
        return _GUESS * (column.role == "amount" and not {"unit", "one", "each"} & set(wording.plain(question).split()))
    is_alike = kinds is not None and column.kind == kinds[0] and (column.role is None or asked.type_name not in NUMERIC)
    return _GUESS * (is_alike and role in (None, "date"))


def _answers(match: Match, of: Field) -> bool:
    """Any page has some words beside figures, so a list with no header needs a sum under it, or several items."""
    listing = match.listing
    filled = [source for source in match.sources.values() if any(column.cells for column in source.columns)]
    if len(filled) < min(2, len(of.columns)):
        return False
    if listing.has_header:
        return any(source.fit > _GUESS for source in filled)
    return listing.adds_up is not None or len(listing.items) > 1


def _worth(match: Match, of: Field) -> float:
    listing, sample = match.listing, match.listing.items[:SAMPLE]
    answered = 0.0
    for columns, fit, _ in match.sources.values():
        filled = sum(not item.keys().isdisjoint(columns) for item in sample) / len(sample)
        answered += filled * min(fit, 2 * _ROLE if fit >= _TAUGHT else _ROLE) / len(of.columns)
    worth = (
        2 * answered + bool(listing.adds_up) + any(map(listing.multiplies, sample)) + math.log(len(listing.items)) / 2
    )
    if listing.has_header:
        worth += 1.5 + bool(listing.with_role("quantity", "price"))
    first = listing.columns[0].heading  # "VAT" or "Payment" heads a table of sums
    is_asked_for = any(wording.stems(first) & wording.stems(_words_of(each)) for each in of.columns)
    return worth - 4 * (wording.names_a_sum(first) and not is_asked_for)
