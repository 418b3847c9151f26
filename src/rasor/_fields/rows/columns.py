"""A table's columns: where its figures and texts line up, which heading each has, and what it holds."""

from collections.abc import Sequence
from itertools import groupby, permutations

from rasor._fields.rows.figures import multiplies
from rasor._fields.rows.lines import Cell, Line
from rasor._fields.rows.listing import MONEY_ROLES, Column
from rasor._fields.rows.wording import plain, role_of

Placed = dict[Column, Cell]

_FIGURE_ROLES = (*MONEY_ROLES, "price", "balance")
_MOST_MULTIPLIED = 8  # columns


def columns_of(header: Sequence[Line], sample: Sequence[Line]) -> list[Column]:
    """The body shows where the columns are. Headings run together, and are aligned in another way."""
    columns: list[Column] = []
    for line in sorted(sample, key=lambda line: -len(line.cells)):
        for cell, column in _parts(line, columns):
            if column is None:
                columns.append(column := Column(cell.left, cell.right))
            if sum(each.overlap(cell.left, cell.right) > 0 for each in columns) == 1:
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
            column.cells.append(cell)
    columns.sort(key=lambda column: column.left)
    for line in header:
        _add_headings(line, columns)
    _add_roles(columns, sample)
    return columns


def placed(line: Line, columns: Sequence[Column]) -> Placed:
    found: Placed = {}
    for cell, column in _parts(line, columns):
        column = column or max(columns, key=lambda each: each.overlap(cell.left, cell.right))
        found[column] = Cell.of(found[column].words + cell.words) if column in found else cell
    return found


def _parts(line: Line, columns: Sequence[Column]) -> list[tuple[Cell, Column | None]]:
    """A column takes only one of a line's cells, unless they are all text."""
    cells = [part for cell in line.cells for part in (_cut(cell, columns) if line.grid is None else [cell])]
    fits = [
        (cell.left - column.left if line.grid is not None else 0, -overlap / width, at, number)
        for at, cell in enumerate(cells)
        for number, column in enumerate(columns)
        if (overlap := column.overlap(cell.left, cell.right)) > 0
        and (width := max(column.right, cell.right) - min(column.left, cell.left))
    ]
    chosen: dict[int, Column] = {}
    for *_, at, number in sorted(fits, key=lambda fit: (abs(fit[0]), *fit[1:])):
        rivals = [cells[other] for other, column in chosen.items() if column is columns[number]]
        if at not in chosen and all(each.kind == cells[at].kind == "text" for each in rivals):
            chosen[at] = columns[number]
    return [(cell, chosen.get(at)) for at, cell in enumerate(cells)]


def _cut(cell: Cell, columns: Sequence[Column]) -> list[Cell]:
    """A text may come so near to the figure beside it that they look like one cell."""
    under = [column for column in columns if column.overlap(cell.left, cell.right) > 0]
    if len(under) < 2 or len(cell.words) < 2:
        return [cell]
    runs = groupby(cell.words, key=lambda word: max(under, key=lambda each: each.overlap(word.left, word.right)))
    parts = [(column, Cell.of(list(words))) for column, words in runs]
    are_whole = all(
        part.kind != "text" or (column.cells and column.cells[0].kind == "text" and part.left - column.left < 2)
        for column, part in parts
    )
    return [part for _, part in parts] if are_whole else [cell]


def _add_headings(line: Line, columns: list[Column]) -> None:
    filled = [column for column in columns if column.cells]
    headed = {column for column in filled for cell in line.cells if column.overlap(cell.left, cell.right) > 0}
    for cell, following in zip(line.cells, [*line.cells[1:], None], strict=True):
        under = [column for column in columns if column.overlap(cell.left, cell.right) > 0]
        if not under:  # its figures are set to the right, or it has none so far
            end = following.left if following else float("inf")
            free = [each for each in filled if each not in headed and not each.heading]
            near = [each for each in free if cell.left < each.left < end or each.overlap(*cell[-2:]) > -2 * line.height]
            under = near[-1:] or [Column(cell.left, cell.right if line.grid is not None else end - line.height)]
            columns += [] if near else under
        for word in cell.words:
            nearest = max(under, key=lambda each: each.overlap(word.left, word.right))
            for column in under if line.grid is not None else [nearest]:
                column.heading = f"{column.heading} {word.text}".strip()
    columns.sort(key=lambda column: column.left)


def _add_roles(columns: list[Column], sample: Sequence[Line]) -> None:
    """By its heading, unless its cells say otherwise."""
    for column in columns:
        role, kind = role_of(column.heading), column.kind
        if role == "tax" and (kind == "percent" or "%" in column.heading):
            role = "tax rate"
        elif role == "description" and kind != "text" and plain(column.heading) == "desc":  # "desconto"
            role = "discount"
        elif role == "description" and kind in ("count", "money"):
            role = "code"
        elif role in _FIGURE_ROLES and kind and not any(cell.is_figure for cell in column.cells):
            role = None
        column.role = role or ("date" if kind == "date" else None)
    unnamed = (each for each in columns if each.role in (None, "code", "unit", "position") and each.letters)
    wordiest = max(unnamed, key=lambda column: column.letters, default=None)
    if wordiest and not any(each.role == "description" for each in columns):
        wordiest.role = "description"
    _add_roles_by_arithmetic(columns, sample)
    prices = [each for each in columns if each.role == "price"]
    if prices and not any(each.role in MONEY_ROLES for each in columns):
        prices[-1].role = "amount"


def _add_roles_by_arithmetic(columns: list[Column], sample: Sequence[Line]) -> None:
    """Two columns whose product is a third are a quantity and a price, whatever they are called."""
    figures = [each for each in columns if each.kind in ("money", "count")][-_MOST_MULTIPLIED:]
    rows = [placed(line, columns) for line in sample[:10]]
    for quantity, price, amount in permutations(figures, 3):
        if quantity.role not in (None, "quantity", "unit") or price.role not in (None, "price", "amount"):
            continue
        if amount.role not in (None, "price", "amount") or amount.left < price.left or price.kind != "money":
            continue
        three = quantity, price, amount
        found = [[row[each].number for each in three] for row in rows if row.keys() >= set(three)]
        is_telling = any(each[0] != 1 for each in found) or (found and not quantity.heading)
        is_swapped = not quantity.role and sum((q % 1 > 0) - (p % 1 > 0) for q, p, _ in found) > 0
        if is_telling and not is_swapped and 2 * sum(multiplies(*each) for each in found) >= len(found):
            quantity.role, price.role, amount.role = "quantity", "price", "amount"
            return
