"""Which lines of text make one row of a table, where no drawn line says so."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from rasor._formats.page import BLANK, Row, Rule, Run, drawn_together, joined
from rasor._formats.parts import Cell
from rasor._text.located import join, substitute
from rasor._text.wording import breaks_off, is_amount, runs_on

_LEADER = re.compile(r"(?: ?\.){2,4}\Z")  # a longer one is gone already

Places = dict[Run, tuple[int, int]]  # each run's first column, and how many it covers


@dataclass(slots=True)
class PageTable:
    cells: list[Cell]
    columns: list[tuple[float, float]]


def cell_text(lines: list[Row]) -> str:
    return join(" ", [_shown(run) for line in lines for run in line]).strip()


def cell_of(lines: list[Row], row: int, column: int, rows: int, columns: int) -> Cell:
    return Cell(cell_text(lines), row, column, rows, columns, all(run.bold for line in lines for run in line))


def _shown(run: Run) -> str:
    if run.label:
        return run.label + ": " + run.text
    if run.text.endswith("."):
        return substitute(_LEADER, "", run.text)
    return "" if run.text == BLANK else run.text


def table_rows(lines: list[Row], places: Places, rules: list[Rule]) -> list[Cell]:
    cells = []
    for number, row in enumerate(_rows(lines, places, rules)):
        held: dict[int, list[Run]] = defaultdict(list)
        for run in (run for line in row for run in line):
            held[places[run][0]].append(run)
        for column, end in pairwise([*sorted(held), 1_000]):
            run, *others = runs = held[column]
            if others:
                cells.append(cell_of([runs], number, column, 1, min(max(places[run][1] for run in runs), end - column)))
            else:
                cells.append(Cell(_shown(run).strip(), number, column, 1, min(places[run][1], end - column), run.bold))
    return cells


def _rows(lines: list[Row], places: Places, rules: list[Rule]) -> list[list[Row]]:
    steps = [min(run.base for run in below) - max(run.base for run in above) for above, below in pairwise(lines)]
    width = len({column for column, _ in places.values()})
    # The order of drawing shows a wrapped cell, unless the file draws whole columns.
    band_of = {
        id(line): number
        for number, band in enumerate(drawn_together(lines))
        if len(band) < len(lines) and not _has_stacked_amounts(band, places)
        for line in band
    }
    full_steps = [step for step, line in zip(steps, lines[1:], strict=True) if len(line) >= width]
    usual = median(full_steps or steps or [0])
    rows, heights = [[lines[0]]], sorted(rule.at for rule in rules)
    for step, (above, line) in zip(steps, pairwise(lines), strict=True):
        is_ruled_off = bisect_right(heights, above[0].base) < bisect_left(heights, line[0].base - 0.4 * line[0].size)
        is_drawn_with = band_of.get(id(above), -1) == band_of.get(id(line), -2)
        if not is_ruled_off and (is_drawn_with or _wraps(rows[-1], line, places, step, usual, width)):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _has_stacked_amounts(lines: list[Row], places: Places) -> bool:
    columns = [places[run][0] for line in lines for run in line if is_amount(run.text)]
    return len(set(columns)) < len(columns)


def _wraps(row: list[Row], line: Row, places: Places, step: float, usual: float, width: int) -> bool:
    """Does this line go on with the cells of the row above it?"""
    if step > 1.55 * line[0].size:
        return False
    above = {places[run][0]: run for each in row for run in each}
    pairs = [(above[places[run][0]], run) for run in line if places[run][0] in above]
    if any(places[upper][1] > 1 or (is_amount(upper.text) and is_amount(lower.text)) for upper, lower in pairs):
        return False
    if step < 0.8 * line[0].size:  # cells of different heights, each centred
        return True
    if len(above) == 1 and len(line) > 1:  # a long name, with its figures beside its last line
        return bool(pairs) and runs_on(pairs[0][0].text, pairs[0][1].text)
    if len(pairs) < len(line):
        return False
    if len(line) >= width:
        return step < 0.8 * usual and joined(line).bold == joined(row[-1]).bold
    if any(is_amount(lower.text) and not breaks_off(upper.text) for upper, lower in pairs):
        return False
    lacks_a_name = places[line[0]][0] > min(above)
    goes_on = any(runs_on(upper.text, lower.text) or lower.text[0] == "(" for upper, lower in pairs if lower.text)
    return step < 0.85 * usual or goes_on or (lacks_a_name and len(line) <= (width + 1) // 2)
