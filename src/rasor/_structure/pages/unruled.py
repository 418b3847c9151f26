"""Tables that only the alignment of their text holds together."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from rasor._formats.page import Row, Rule, Run, joined
from rasor._formats.parts import Cell
from rasor._structure.forms import form_of
from rasor._structure.pages.cells import PageTable, Places, table_rows
from rasor._structure.pages.fields import fields_of
from rasor._structure.pages.pairs import with_words_paired
from rasor._structure.tables import is_regular
from rasor._text.wording import BULLETS, MARKER, ends_a_sentence, flows, is_amount, runs_on

_WIDEST_STEP = 3.3  # between rows, in letter sizes
_MOST_LONE_LINES = 6  # in a row, within a table
_MOST_COLUMNS = 60
_END = itemgetter(1)

Columns = list[tuple[float, float]]


def with_tables(rows: list[Row], rules: list[Rule]) -> Iterator[Row | PageTable]:
    rows = [_with_signs(row) for row in rows]
    start = 0
    loose: list[Row] = []
    while start < len(rows):
        end = _reach(rows, start) if _has_cells(rows[start]) else start + 1
        first, table = start, _table(rows[start:end], rules) if end - start > 1 else None
        if not table and end - start > 2:
            first, table = start + 1, _table(rows[start + 1 : end], rules)
        if table and (_is_sure(table) or with_words_paired(rows[first:end]) == rows[first:end]):
            yield from map(_alone, with_words_paired(loose + rows[start:first]))
            yield table
            loose = []
        else:
            loose += rows[start:end]
        start = end
    yield from map(_alone, with_words_paired(loose))


def _is_sure(table: PageTable) -> bool:
    cells = [cell for cell in table.cells if cell.text]
    return is_regular(cells) or bool(form_of(cells))


def _alone(row: Row) -> Row | PageTable:
    """Texts far apart on one line are cells, so that they are not read as one phrase or one number."""
    is_spread = all(right.left - left.right > 2 * left.size for left, right in pairwise(row))
    if not (is_spread and _has_cells(row)) or any(run.text[:1].islower() for run in row):
        return row
    places = {run: (column, 1) for column, run in enumerate(row)}
    return PageTable(table_rows([row], places, []), [(run.left, run.right) for run in row])


def _with_signs(row: Row) -> Row:
    """Accountants set a currency's sign at the left of its cell. A bullet belongs to its text, too."""
    if len(row) == 1:
        return row
    whole = row[:1]
    for run in row[1:]:
        sign = whole[-1].text
        if (
            len(sign) == 1
            and not (run.label or whole[-1].label)
            and (sign in "$€£¥" or (sign in BULLETS[:-4] and run.text[:1].isalpha()))
        ):
            whole[-1] = joined([whole[-1], run])
        else:
            whole.append(run)
    return whole


def _has_cells(row: Row) -> bool:
    if len(row) < 2:
        return False
    if len(row) == 2 and not is_amount(row[1].text):
        is_a_clause = row[0].text.isdigit() and len(row[0].text) < 3 and (row[1].bold or row[1].text.count(" ") > 3)
        if is_a_clause or MARKER.fullmatch(row[0].text):
            return False
    return not fields_of(row)


def _reach(rows: list[Row], start: int) -> int:
    """Where a table that begins at this row would end."""
    end = start + 1  # after the last row that surely belongs
    for number in range(start + 1, len(rows)):
        above, row, model = rows[number - 1], rows[number], rows[end - 1]
        step = (row[0].base - above[0].base) / max(row[0].size, above[0].size)
        if step > _WIDEST_STEP or number - end > _MOST_LONE_LINES:
            break
        if _has_cells(row):
            is_apart = end - start > 1 and (step > 2 or number > end)
            if is_apart and (_is_new_header(row, model) or not _fits(row, rows[max(start, end - 6) : end])):
                break
            end = number + 1
        elif _ends_the_table(row, model):
            break
    while end < len(rows) and _is_last_line(rows[end - 1], rows[end], rows[start:end][-6:]):
        end += 1
    return end


def _ends_the_table(line: Row, model: Row) -> bool:
    """A field, a heading or prose. Any other line without cells may be a part of one."""
    if line[0].label or (len(line) > 1 and fields_of(line) and not _are_aligned(line[-1], model[-1])):
        return True
    return line[0].size > 1.15 * model[0].size or _bridges(joined(line), model)


def _bridges(line: Run, row: Row) -> bool:
    return len([run for run in row if run.left < line.right and line.left < run.right]) > 1


def _fits(row: Row, rows: list[Row]) -> bool:
    """Its cells stand under theirs, so it does not begin another table."""
    model = max(reversed(rows), key=len)
    return not any(_bridges(run, model) for run in row) and (
        len(row) > len(model) or not any(_bridges(run, row) for run in model)
    )


def _is_new_header(row: Row, above: Row) -> bool:
    return all(run.bold and not is_amount(run.text) for run in row) and not all(run.bold for run in above)


def _is_last_line(above: Row, line: Row, rows: list[Row]) -> bool:
    """It ends a wrapped cell of the last row."""
    run, model = line[0], max(rows, key=len)
    if len(line) > 1 or not run.text or run.base - above[0].base > 1.45 * run.size or _bridges(run, model):
        return False
    upper = next((each for row in rows[::-1] for each in row if _are_aligned(run, each)), None)
    if upper is None or len(rows) < 2:
        return False
    return run.left > model[0].right or run.order < above[-1].order or runs_on(upper.text, run.text)


def _are_aligned(one: Run, other: Run) -> bool:
    left, right, slack = one.left - other.left, one.right - other.right, 0.35 * one.size
    return abs(left) < slack or abs(right) < slack or abs(left + right) < 2 * slack


def _table(rows: list[Row], rules: list[Rule]) -> PageTable | None:
    split = [row for row in rows if len(row) > 1]
    if len(split) < 2 or max(map(len, split)) > _MOST_COLUMNS:
        return None
    fullest = max(map(len, rows))
    first_full = next(number for number, row in enumerate(rows) if len(row) > 0.6 * fullest)
    upper = rows[:first_full] if first_full < 4 else []
    columns = _columns(rows[len(upper) :])
    places = {run: _place(run, columns) for row in rows for run in row}
    if not 1 < len(columns) <= _MOST_COLUMNS or not _is_a_table(split, columns, places):
        return None
    for row, below in zip(upper, rows[1:], strict=False):
        if below[0].base - row[0].base > 0.8 * row[0].size and not below[-1].text[:1].islower():  # or else it wraps
            _widen_headings(row, columns, places)
    wide = [rule for rule in rules if rule.start < columns[-1][0] and rule.end > columns[1][0]]
    cells = table_rows(rows, places, wide)
    return None if all(_flows_down(cells, column) for column in range(len(columns))) else PageTable(cells, columns)


def _flows_down(cells: list[Cell], column: int) -> bool:
    """Its cells are the lines of a paragraph."""
    texts = [cell.text for cell in cells if cell.column == column]
    return len(texts) > 2 and sum(text.count(" ") > 2 for text in texts) > len(texts) / 2 and flows(texts)


def _columns(rows: list[Row]) -> Columns:
    """The fullest rows come first, so that a cell over several columns does not make them one."""
    columns: Columns = []
    for run in (run for row in sorted(rows, key=len, reverse=True) for run in row):
        first, end = _overlapped(run, columns)
        if first == end:
            columns.insert(first, (run.left, run.right))
        elif first + 1 == end:
            left, right = columns[first]
            if run.left < left or right < run.right:
                columns[first] = min(left, run.left), max(right, run.right)
    # A heading at the left of its column may not reach the short figures at the right of it.
    ends = [end for _, end in columns]
    used = [{bisect_right(ends, run.left) for run in row} for row in rows]
    for number in range(len(columns) - 1, 1, -1):
        users = [[at for at, each in enumerate(used) if column in each] for column in (number - 1, number)]
        if [0] in users and all(users) and users[0][0] != users[1][0] and len(used[0]) < len(columns):
            columns[number - 1 : number + 1] = [(columns[number - 1][0], columns[number][1])]
            used = [{column - (column >= number) for column in each} for each in used]
    return columns


def _overlapped(run: Run, columns: Columns) -> tuple[int, int]:
    first = bisect_right(columns, run.left, key=_END)
    return first, bisect_left(columns, (run.right,), first)


def _place(run: Run, columns: Columns) -> tuple[int, int]:
    first, end = _overlapped(run, columns)
    if first < end:
        return first, end - first
    return (first - 1, 2) if 1 < first < len(columns) else (min(first, len(columns) - 1), 1)


def _is_a_table(rows: list[Row], columns: Columns, places: Places) -> bool:
    """Justified prose has wide gaps too, but they do not line up."""
    stacks: dict[int, list[Run]] = defaultdict(list)
    for run in (run for row in rows for run in row if places[run][1] == 1):
        stacks[places[run][0]].append(run)
    later = [stack for column, stack in stacks.items() if column]
    count = sum(len(row) - (places[row[0]][0] == 0) for row in rows)
    gaps = sorted((right[0] - left[1]) / rows[0][0].size for left, right in pairwise(columns))
    if gaps[len(gaps) // 2] <= 0.7:
        return False
    is_tight = len(rows) < 4 and gaps[-1] < 2
    if is_tight and (flows([joined(row).text for row in rows]) or any(ends_a_sentence(row[0].text) for row in rows)):
        return False
    if sum(map(_count_aligned, later)) >= 0.6 * count:
        return True
    has_figures = sum(is_amount(run.text) for stack in later for run in stack) >= count / 2
    return has_figures and gaps[0] > 1 and sum(map(len, later)) > 0.8 * count


def _count_aligned(stack: list[Run]) -> int:
    count = 0
    for at, run in enumerate(stack):
        for other in stack[max(at - 2, 0) : at + 3]:
            if other is not run and _are_aligned(run, other):
                count += 1
                break
    return count


def _widen_headings(row: Row, columns: Columns, places: Places) -> None:
    """A heading above several columns is centred over them, or begins with the first."""
    headings = [run for run in row if places[run][0] > 0]
    starts = [places[run][0] for run in headings]
    if len(headings) < 2 or 2 * len(headings) >= len(columns):
        return
    free = 1
    for run, limit in zip(headings, [*starts[1:], len(columns)], strict=True):
        first, count = places[run]
        if abs(run.left - columns[first][0]) < 0.35 * run.size and starts[0] == 1:
            places[run] = first, max(limit - first, 1)
        else:
            spans = [(a, b) for a in range(free, first + 1) for b in range(first + count - 1, limit) if b > a]
            off = {(a, b): abs(columns[a][0] + columns[b][1] - run.left - run.right) / 2 for a, b in spans}
            if centred := [span for span in spans if off[span] < min(off.values()) + run.size < 4 * run.size]:
                a, b = max(centred, key=lambda span: span[1] - span[0])
                places[run] = a, b - a + 1
        free = sum(places[run])
