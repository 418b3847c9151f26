"""Blocks of lines, in which a gap of several spaces parts two columns."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from rasor._training.mix.generated.draft import marked, unmarked
from rasor._training.mix.generated.pages.paper import Paper
from rasor._training.mix.generated.pages.printing import BOLD, RULE

Block = list[str]
Rows = Sequence[Sequence[str]]

WIDTH = 96
_WORD = re.compile("(?:\x02[^\x03]*\x03|\\S)+")  # a marked value is not broken


def bold(text: str) -> str:
    return marked(BOLD, text) if text and text == unmarked(text) else text


def width_of(block: Sequence[str]) -> int:
    return max((len(unmarked(line)) for line in block), default=0)


def columns(rows: Rows, gap: int = 3, flush_right_from: int = WIDTH) -> Block:
    table = list(zip_longest(*rows, fillvalue=""))
    padded = []
    for index, column in enumerate(table):
        rooms = [" " * (width_of(column) - len(unmarked(cell))) for cell in column]
        pairs = zip(column, rooms, strict=True)
        padded.append([room + cell if index >= flush_right_from else cell + room for cell, room in pairs])
    return [(" " * gap).join(row).rstrip(" ") for row in zip(*padded, strict=True)]


def beside(left: Block, right: Block) -> Block:
    gap = max(5, WIDTH - width_of(left) - width_of(right))
    return columns(list(zip_longest(left, right, fillvalue="")), gap)


def at_right(block: Block) -> Block:
    return beside([""], block)


def wrapped(text: str, width: int = WIDTH) -> Block:
    lines = [""]
    for word in _WORD.findall(text):
        if width_of([lines[-1] + word]) >= width:
            lines.append("")
        lines[-1] += " " * bool(lines[-1]) + word
    return lines


def table(paper: Paper, headings: Sequence[str], rows: Rows, flush_right_from: int) -> Block:
    head = [bold(heading) for heading in headings] if paper.happens(0.6) else headings
    first, *rest = columns([head, *rows], paper.chance.randint(3, 8), flush_right_from)
    rule = paper.sometimes([RULE * width_of([first, *rest])], 0.5)
    return [first, *rule, *rest, *rule]


def fields(paper: Paper, rows: Rows, narrow: bool = False) -> Block:
    """Labels and values in one of the usual arrangements. A narrow block has room beside it."""
    colon = paper.pick(" :|:|" if paper.language == "fr" else ":|:|")
    is_bold = paper.happens(0.3)
    rows = [((bold if is_bold else str)(label + colon), value) for label, value in rows]
    style = paper.pick("lines|lines|aligned|aligned|flush|stacked" + ("" if narrow else "|above|above|grid|grid|line"))
    if style == "lines":
        return [f"{label} {value}" for label, value in rows]
    if style == "stacked":
        return [line for row in rows for line in (*row, "")][:-1]
    if style == "above":
        across = paper.chance.randint(3, 5)
        bands = (columns(list(zip(*rows[at : at + across], strict=True)), 5) for at in range(0, len(rows), across))
        return [line for band in bands for line in (*band, "")][:-1]
    if style == "grid":
        return columns([(*left, *right) for left, right in zip_longest(rows[::2], rows[1::2], fillvalue=())], 4)
    if style == "line":
        return wrapped(paper.pick(" - | · |, | / ").join(f"{label} {value}" for label, value in rows))
    return columns(rows, paper.chance.randint(3, 10), 1 if style == "flush" else WIDTH)
