"""The lines of one column, as headings, paragraphs, list items, fields and footnotes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Literal

from rasor._formats.page import BLANK, Row, Run, joined
from rasor._formats.parts import Field
from rasor._structure.blocks import LONGEST_HEADING
from rasor._structure.choices import BOXES, with_lists_chosen
from rasor._structure.pages.cells import PageTable
from rasor._structure.pages.columns import untangled
from rasor._structure.pages.fields import fields_of
from rasor._text.wording import BROKEN, BULLETS, MARKER, breaks_off, ends_a_sentence, label_and_value, runs_on

_PARAGRAPH_STEP = 1.25  # times the usual distance between lines
_WIDEST_STEP = 2.7  # in letter sizes; double spacing is less
_LARGER, _SMALLER = 1.12, 0.93  # times the size of the body's letters
_NOTE_MARK = re.compile(r"\[\w{1,3}\]|\d{1,3}[.)]?(?= ?[^\W\d])|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]")
_NO_HEADING = re.compile(r"\A[•▪]|[$€£] ?\d|\d[.,]\d\d\Z")  # a list's item, or a total
_WORD = re.compile(r"[^\W\d]{2}")


@dataclass(slots=True)
class Paragraph:
    lines: list[Run]
    text: str
    kind: Literal["heading", "paragraph", "item", "note"] = "paragraph"
    is_full: bool = False  # its last line reaches the column's edge


Part = Paragraph | Field | PageTable


@dataclass(frozen=True)
class Body:
    """The type that most of the document is set in."""

    size: float
    step: float  # between lines, in letter sizes
    bold: bool


def parts_of(items: list[Row | PageTable], body: Body) -> list[Part]:
    edge = max((item[-1].right for item in items if isinstance(item, list)), default=0.0)
    parts: list[Part] = []
    rows: list[Row] = []
    for item in items:
        if isinstance(item, PageTable):
            parts += [*_text_parts(rows, body, edge), item]
            rows = []
        else:
            rows.append(item)
    parts += _text_parts(rows, body, edge)
    _mark_footnotes(parts, body)
    return with_lists_chosen(parts)


def joint(text: str) -> str:
    """What stands between a line and the next, where a sentence wraps."""
    return "" if text.endswith((BROKEN, "—")) or (text.endswith(("-", "–", "/")) and text[-2:-1].strip()) else " "


def _text_parts(rows: list[Row], body: Body, edge: float) -> Iterator[Part]:
    parts: list[Paragraph | list[Field]] = []
    stacked = untangled(rows)
    for row, following in zip_longest(stacked, stacked[1:]):
        line, last = joined(row), parts[-1] if parts else None
        fields = fields_of(row)
        is_sure = bool(fields) and (any(run.label or run.text == BLANK for run in row) or bool(BOXES.search(line.text)))
        if not is_sure and isinstance(last, Paragraph) and _wraps(last, line, row, body, edge):
            last.text += joint(last.text) + line.text
            last.lines.append(line)
        elif fields and (is_sure or len(row) > 1 or _stands_alone(line, following, last, body, edge)):
            parts.append(fields)
        elif isinstance(last, Paragraph) and _is_next_line(last, line, body) and not _has_a_marker(row, line):
            last.text += "\n" + line.text
            last.lines.append(line)
        elif line.text:
            parts.append(Paragraph([line], line.text, "item" if _has_a_marker(row, line) else "paragraph"))
    for part in parts:
        if isinstance(part, Paragraph):
            part.kind = "heading" if _is_a_heading(part, body) else part.kind
            part.is_full = _is_full(part.lines[-1], "word", edge)
        yield from part if isinstance(part, list) else [part]


def _has_a_marker(row: Row, line: Run) -> bool:
    """A bare number counts only where it hangs apart from the text."""
    return bool(MARKER.match(line.text)) or (len(row) == 2 and row[0].text.isdigit() and len(row[0].text) < 3)


def _is_full(line: Run, following: str, edge: float) -> bool:
    """The next word would not have fitted."""
    word = len(following.partition(" ")[0]) + 2
    is_long = line.text.count(" ") > 3 or line.right - line.left > 18 * line.size
    return is_long and line.right + 0.6 * line.size * word > edge - 0.04 * (edge - line.left)


def _is_next_line(above: Paragraph, line: Run, body: Body) -> bool:
    last = above.lines[-1]
    step = (line.base - last.base) / max(last.size, line.size)
    if not 0 < step <= _PARAGRAPH_STEP * body.step or abs(line.size / last.size - 1) > _LARGER - 1:
        return False
    hangs = above.kind == "item" and len(above.lines) == 1
    return not (len(above.lines) < 3 and last.bold and not line.bold) and (hangs or not _is_indented(last, line))


def _is_indented(last: Run, line: Run) -> bool:
    return line.left - last.left > 0.8 * line.size and ends_a_sentence(last.text)


def _wraps(above: Paragraph, line: Run, row: Row, body: Body, edge: float) -> bool:
    """Does the line above end only because it had no more room?"""
    last = above.lines[-1]
    step = (line.base - last.base) / max(last.size, line.size)
    if not 0 < step < _WIDEST_STEP:
        return False
    if last.text.endswith(BROKEN):
        return True
    is_full, has_ended = _is_full(last, line.text, edge), ends_a_sentence(last.text)
    if _has_a_marker(row, line) and (has_ended or len(row) > 1 or _opens_an_item(above, line, is_full)):
        return False
    goes_on = not has_ended and runs_on(last.text, line.text)
    if goes_on and is_full and abs(line.size / last.size - 1) < 0.2:
        return True
    if not _is_next_line(above, line, body):
        return False
    if label_and_value(line.text) and not breaks_off(last.text):
        return is_full and not has_ended and len(row) == 1 and len(above.lines) > 1
    is_narrow_prose = goes_on and " " in last.text and (breaks_off(last.text) or ":" not in line.text[:20])
    return is_full or is_narrow_prose or (last.size > _LARGER * body.size and line.bold == last.bold)


def _opens_an_item(above: Paragraph, line: Run, is_full: bool) -> bool:
    """A wrapped line may begin with "(30)" or "2." too."""
    last = above.lines[-1].text
    if line.text[0] in BULLETS or last.endswith(("; and", "; or", ", and", ", or")):
        return True
    first = MARKER.match(above.text)
    is_a_sibling = first and abs(line.left - above.lines[0].left) < 2 and (first[0][0] == "(") == (line.text[0] == "(")
    return bool(is_a_sibling) or not (is_full or breaks_off(last))


def _stands_alone(line: Run, following: Row | None, last: object, body: Body, edge: float) -> bool:
    """A line with a colon is a field, unless it opens a paragraph or a list, or is a heading."""
    _, value = label_and_value(line.text) or ("", "")
    if (
        value.endswith(":")
        or line.size > _LARGER * body.size
        or (line.bold and value and not body.bold and not isinstance(last, list))
    ):
        return False
    if following is None or fields_of(following):
        return bool(value or following or isinstance(last, list)) and not breaks_off(value)
    return bool(value) and not _wraps(Paragraph([line], line.text), joined(following), following, body, edge)


def _is_a_heading(paragraph: Paragraph, body: Body) -> bool:
    text, lines = paragraph.text, paragraph.lines
    if len(text) > LONGEST_HEADING or len(lines) > 3 or not _WORD.search(text) or _NO_HEADING.search(text):
        return False
    if breaks_off(text) or (text.endswith(".") and text.count(" ") > 5):
        return False
    is_bold = not body.bold and all(line.bold for line in lines) and lines[0].size > _SMALLER * body.size
    is_in_capitals = text.isupper() and sum(map(str.isalpha, text)) > max(4, len(text) / 2)
    is_a_title = text.count(" ") < 12 and "\n" not in text and not text.endswith(";") and not text[0].islower()
    return lines[0].size > _LARGER * body.size or ((is_bold or is_in_capitals) and is_a_title)


def _mark_footnotes(parts: list[Part], body: Body) -> None:
    """They end a column, begin with a mark, and are in small type unless the mark is raised."""
    foot: list[Paragraph] = []
    for part in reversed(parts[1:]):
        if not isinstance(part, Paragraph):
            break
        if part.lines[0].size > _SMALLER * body.size and not (part.text[0] == "[" and _NOTE_MARK.match(part.text)):
            break
        foot.append(part)
    while foot and not _NOTE_MARK.match(foot[-1].text):
        foot.pop()
    for part in foot:
        part.kind = "note"


def usual_step(pages: Iterable[list[Run]], size: float) -> float:
    """Measured where a sentence surely wraps, between lines as the file draws them."""
    steps = sorted(
        step
        for runs in pages
        for above, below in pairwise(runs)
        if 0.8 < (step := (below.base - above.base) / size) < 3
        and abs(above.size / size - 1) < 0.1
        and len(above.text) > 25
        and runs_on(above.text, below.text)
    )
    return max(steps[len(steps) // 2], 1.15) if steps else 1.3
