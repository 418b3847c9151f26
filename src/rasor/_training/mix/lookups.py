"""Questions that one cell of a real table answers, from WikiTableQuestions (Pasupat and Liang 2015)."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import msgspec

from rasor._data.examples import Example
from rasor._errors import RasorError, first_line
from rasor._text.files import read_lines
from rasor._training.mix.generated.draft import Draft, aligned, markdown, marked

Rows = list[list[str]]

_NEEDS_REASONING = re.compile(
    r"\b(?:\w+est|most|least|more|less|fewer|than|first|last|next|previous|before|after|above|below|top|bottom|same|"
    r"other|only|total|number of|times|difference|between|besides|or|not|consecutive|prior|preced\w+|follow\w+)\b"
)
_BY_NAME = (
    "What is the {column} of {name}?|What was the {column} for {name}?|Which {column} does {name} have?|"
    "{name} {column}|What is {name}'s {column}?|What {column} is listed for {name}?"
)
_BY_VALUE = (
    "Which {key} has a {column} of {value}?|Which {key} had {value} as its {column}?|{key} with {column} {value}"
)
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 6, 4, 40
_DRAWS_A_TABLE = 2


class _Question(msgspec.Struct):
    question: str
    answers: list[str]


class Table(msgspec.Struct):
    rows: Rows  # the header first
    questions: list[_Question] = []


def read_tables(path: Path) -> list[Table]:
    try:
        return [msgspec.json.decode(line, type=Table) for line in read_lines(path) if line.strip()]
    except msgspec.DecodeError as error:
        raise RasorError(
            f"{path} does not hold tables ({first_line(error)}); "
            'give one JSON object a line, with "rows" and "questions"'
        ) from error


def lookups(table: Table, number: int, chance: Random, whole: bool = False) -> Iterator[Example]:
    """The table's own questions that need no counting or comparing, and more that are made from its headings."""
    rows = [[" ".join(cell.replace("|", "/").split()) for cell in row] for row in table.rows]
    rows = [row for row in rows if len(row) == len(rows[0])]
    columns = [
        at
        for at, column in enumerate(zip(*rows, strict=True))
        if len(column[0]) > 1 and rows[0].count(column[0]) == 1 and max(map(len, column)) <= _LONGEST_CELL
    ]
    if len(rows) < 4 or len(columns) < 2:
        return
    rows = [[row[at] for at in columns] for row in rows]
    asked = [*_own_questions(table, rows), *(each for _ in range(_DRAWS_A_TABLE) for each in _made(rows, chance))]
    for turn, (question, row, clue, answer) in enumerate(asked):
        lines = _whole(rows, row, answer) if whole else _excerpt(rows, row, clue, answer, chance)
        draft = Draft(lines, {"cell": [question]})
        for _, text, answers in draft.each_question(chance):
            yield Example(f"table-{number}-{turn}", question, text, answers, number)


def _is_unique(rows: Rows, row: int, column: int) -> bool:
    cell = rows[row][column]
    return any(map(str.isalnum, cell)) and sum(cell.lower() in other[column].lower() for other in rows) == 1


def _own_questions(table: Table, rows: Rows) -> Iterator[tuple[str, int, int, int]]:
    """Each with its row, the column of the cell that it names, and the column of its answer."""
    for own in table.questions:
        asked = own.question.lower()
        if len(own.answers) != 1 or _NEEDS_REASONING.search(asked):
            continue
        found = [
            (own.question, row, clue, rows[row].index(own.answers[0]))
            for row in range(1, len(rows))
            for clue, cell in enumerate(rows[row])
            if own.answers[0] in rows[row] and cell != own.answers[0] and len(cell) > 2 and cell.lower() in asked
            if _is_unique(rows, row, clue)
        ]
        yield from found[:1]


def _made(rows: Rows, chance: Random) -> Iterator[tuple[str, int, int, int]]:
    row, header = chance.randrange(1, len(rows)), [heading.lower() for heading in rows[0]]
    names = [at for at, cell in enumerate(rows[row]) if cell[:1].isalpha() and _is_unique(rows, row, at)]
    others = [at for at, cell in enumerate(rows[row]) if any(map(str.isalnum, cell)) and at not in names[:1]]
    if names and others:
        key, column = names[0], chance.choice(others)
        words = {"name": rows[row][key], "key": header[key], "column": header[column], "value": rows[row][column]}
        if chance.random() < 0.3 and _is_unique(rows, row, column):
            yield chance.choice(_BY_VALUE.split("|")).format(**words), row, column, key
        else:
            yield chance.choice(_BY_NAME.split("|")).format(**words), row, key, column


def _whole(rows: Rows, row: int, answer: int) -> list[str]:
    own = [marked("cell", cell) if column == answer else cell for column, cell in enumerate(rows[row])]
    return markdown([*rows[:row], own, *rows[row + 1 :]])


def _excerpt(rows: Rows, row: int, clue: int, answer: int, chance: Random) -> list[str]:
    """A few rows and columns. In a third of them the answer's row or column is left out, or its cell is blank."""
    lacking = chance.choice(("row", "row", "row", "column", "cell", *[""] * 11))

    def some(count: int, first: int, wanted: set[int], most: int) -> list[int]:
        rest = [at for at in range(first, count) if at not in wanted]
        return sorted(wanted | set(chance.sample(rest, min(len(rest), chance.randint(3, most) - len(wanted)))))

    kept_rows = [at for at in some(len(rows), 1, {row}, _MOST_ROWS) if (at, lacking) != (row, "row")]
    columns = some(len(rows[0]), 0, {clue, answer}, _MOST_COLUMNS)
    columns = [at for at in columns if (at, lacking) != (answer, "column")]
    cell = "" if lacking == "cell" else marked("cell", rows[row][answer])
    kept = [
        [cell if (at, column) == (row, answer) else rows[at][column] for column in columns] for at in (0, *kept_rows)
    ]
    return (markdown if chance.random() < 0.85 else aligned)(kept)
