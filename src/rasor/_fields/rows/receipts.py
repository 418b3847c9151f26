"""Items with no header, as a till prints them: names and amounts, down to their sum."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import regex

from rasor._fields.rows import wording
from rasor._fields.rows.figures import is_among, kind_of, multiplies
from rasor._fields.rows.lines import Line
from rasor._fields.rows.listing import Column, Listing, figures_in
from rasor._fields.rows.till_lines import Entry, entry_of

_A_TOTAL = regex.compile(r"(?:total){s<=1}|(?:subtotal){e<=2}")  # as OCR may read it
_AN_OPTION = regex.compile(r"[-+*>#]")
_MOST_BETWEEN, _SUMS_WITHIN, _MOST_BEFORE = 5, 8, 6  # lines
_LONGEST_NAME = 200
_ROLES = ("date", "code", "description", "quantity", "price", "amount")


def till_listings(lines: Sequence[Line]) -> Iterator[Listing]:
    ends = sorted(line.cells[-1].right for line in lines if kind_of(line.words[-1].text) == "money")
    ends = ends or sorted(line.cells[-1].right for line in lines if line.cells[-1].is_figure)
    entries = [entry_of(at, line, ends[len(ends) // 2] if ends else math.inf) for at, line in enumerate(lines)]
    run: list[Entry] = []
    last_sum = -math.inf
    for entry in [*_without_breakdowns(_joined(entries, lines), lines), None]:
        is_sum = entry is not None and _is_sum(entry)
        if run and (not entry or is_sum or _are_apart(run[-1], entry, lines)):
            # What follows a sum closely is a tax, a payment or the change.
            if run[0].at - last_sum > 2 and (listing := _listing(run, lines)):
                yield listing
                last_sum = run[-1].at
            last_sum, run = run[-1].at if run[0].at - last_sum <= 2 else last_sum, []
        if entry and is_sum and entry.at - last_sum <= 2:
            last_sum = entry.at
        elif entry and not is_sum:
            run.append(entry)


def _are_apart(above: Entry, below: Entry, lines: Sequence[Line]) -> bool:
    return below.at - above.at > _MOST_BETWEEN or lines[above.at].grid != lines[below.at].grid


def _is_sum(entry: Entry) -> bool:
    name = entry.name
    is_counted = "quantity" in entry.parts and ("price" in entry.parts or len(name.split()) > 2)
    is_a_total = wording.mentions_a_total(name) or _A_TOTAL.search(wording.plain(name))
    return wording.names_a_sum(name) or (
        not is_counted and bool(is_a_total or ("%" in name and wording.mentions_a_sum(name)))
    )


def _joined(entries: list[Entry], lines: Sequence[Line]) -> list[Entry]:
    """The lines with amounts, each with the other lines of its item."""
    runs = [list(run) for _, run in groupby(entries, key=lambda each: "amount" in each.parts)]
    names_come_first = False
    for number, between in enumerate(runs):
        if "amount" in between[0].parts:
            continue
        above = runs[number - 1][-1] if number else None
        below = runs[number + 1][0] if number + 1 < len(runs) else None
        if above and not above.name and between[0].name and not (below and not below.name and len(between) == 1):
            above.take(between.pop(0))
        if below and not below.name and (named := [each for each in between[-3:] if each.name]):
            first = between.index(named[0] if above and names_come_first and not _is_sum(named[-1]) else named[-1])
            for each in between[first:][::-1]:
                below.take(each)
            del between[first:]
            names_come_first = True
        for each in between[-1:]:
            if below and _explains(each, below) and not (above and _explains(each, above) and number > 2):
                below.take(between.pop())
        for each in between[:2] if above and not _is_sum(above) else ():
            is_near = lines[each.at].distance(lines[each.at - 1]) < 2 and len(between) < 4
            if not is_near or wording.mentions_a_sum(each.name) or (each.name and "quantity" in each.parts):
                break
            above.take(each)  # type: ignore[union-attr]
    return [each for each in entries if "amount" in each.parts]


def _explains(line: Entry, item: Entry) -> bool:
    return "price" not in item.parts and multiplies(line.number("quantity"), line.number("price"), item.number())


def _without_breakdowns(entries: list[Entry], lines: Sequence[Line]) -> Iterator[Entry]:
    """Indented lines that add up to the one above them are its parts."""
    at = 0
    while at < len(entries):
        yield (item := entries[at])
        at, line = at + 1, lines[item.at]
        parts = []
        for each in entries[at : at + _MOST_BETWEEN]:
            if not 0.5 < (lines[each.at].cells[0].left - line.cells[0].left) / line.height < 3:
                break
            parts.append(each)
        if len(parts) > 1 and not any(wording.mentions_a_total(each.name) for each in parts):
            at += len(parts) * is_among(sum(each.number() for each in parts), [item.number()])


def _listing(run: list[Entry], lines: Sequence[Line]) -> Listing | None:
    """Its sum shows where it starts and ends, even if the words that call it a sum cannot be read."""
    below = lines[run[-1].at + 1 : run[-1].at + 1 + _SUMS_WITHIN]
    amounts = [0.0 if math.isnan(each.number()) else each.number() for each in run]
    sums, stated = [0.0, *accumulate(amounts)], figures_in(below)
    is_sum = [at > 0 and is_among(sums[at], [amounts[at]]) and not _is_like(run[at], run[0]) for at in range(len(run))]
    starts = [at for at in range(min(len(run) - 1, _MOST_BEFORE)) if is_among(sums[-1] - sums[at], stated)]
    if any(is_sum) and not (0 in starts and is_sum.index(True) == 1):
        end = is_sum.index(True)
        run, below = run[:end], lines[run[end].at : run[end].at + 1]
    elif starts:
        run = run[starts[0] :]
    elif is_among(sum(each for each in amounts if each > 0), stated):  # its reductions are counted after its sum
        run = [each for each in run if not each.number() < 0]
    elif not any(wording.mentions_a_sum(cell.text) for line in below for cell in line.cells):
        below = []
    columns = {role: Column(role=role) for role in _ROLES}
    run = [each for each in run if 0 < len(each.name) < _LONGEST_NAME and not _is_an_option(each)]
    items = [{columns[role]: cells for role, cells in each.parts.items()} for each in run]
    return Listing(list(columns.values()), items, list(below)).sampled() if items else None


def _is_like(entry: Entry, first: Entry) -> bool:
    return "quantity" in entry.parts and "quantity" in first.parts


def _is_an_option(entry: Entry) -> bool:
    return entry.number() == 0 and bool(_AN_OPTION.match(entry.name))
