"""Running headers and footers, page numbers and line numbers, which are no part of any sentence."""

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise

from rasor._formats.page import BLANK, Page, Row, Run, joined, rows_of
from rasor._structure.pages.fields import fields_of
from rasor._text.wording import ends_a_sentence, flows, label_and_value

_MOST_ROWS = 4  # at each edge
_MARGIN, _NARROW_MARGIN = 0.14, 0.075  # of the page's height
_NEARBY = (-1, 1, -2, 2)  # left and right pages may differ, and each chapter may have its own header
_FEWEST_LINE_NUMBERS = 10
_NUMBER = re.compile(r"(?<![\d.,$€£])\d{1,9}(?![\d%]|[.,]\d)")
_PAGE_NUMBER = re.compile(
    r"(?:page|p\.|seite|página)?[-–—\[( ]*(?:(?:[a-z]-)?\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))[-–—\]). ]*"
    r"(?:(?:of|/|von|de|sur) ?\d{1,4}|\| ?p ?a ?g ?e)?",
    re.IGNORECASE,
)


def take_margins(pages: list[Page], body_size: float) -> list[str]:
    """Remove them from the pages. The result has each text once, as it stands on its first page."""
    for page in pages:
        _drop_line_numbers(page)
    rows = [rows_of(page.runs) for page in pages]
    edges = _Edges(pages, rows, body_size)
    kept: dict[Hashable, str] = {}
    for page, own in zip(pages, rows, strict=True):
        header = edges.running(own[: _MOST_ROWS + 1], page)
        footer = edges.running(own[len(header) :][::-1][: _MOST_ROWS + 1], page)
        page.runs = [run for row in own[len(header) : len(own) - len(footer)] for run in row]
        for row in header + footer[::-1]:
            fields = fields_of(row) if len(row) > 1 else []
            for text in ((field.label + ": " + field.value).strip() for field in fields):
                kept.setdefault(text, text)
            for run in row * (not fields):
                key = edges.recurring(run, page)
                if run.text != BLANK and not (key and _PAGE_NUMBER.fullmatch(run.text)):
                    kept.setdefault(key if key and "page" in run.text.lower() else run.text, run.text)
    return list(kept.values())


class _Edges:
    """The text at the top and the bottom of every page."""

    def __init__(self, pages: list[Page], rows: list[list[Row]], body_size: float) -> None:
        self._body_size, self._several_pages = body_size, len(pages) > 1
        self._places = {
            (key, page.number): (_depth(run, page), run.size)
            for page, own in zip(pages, rows, strict=True)
            for row in own[:_MOST_ROWS] + own[_MOST_ROWS:][-_MOST_ROWS:]
            for run in row
            for key in self._keys(run, page)
        }

    def running(self, inward: list[Row], page: Page) -> list[Row]:
        """Those of these rows, counted from the page's edge, that stand outside its body."""
        count = 0
        for number, (row, inner) in enumerate(pairwise(inward), 1):
            line = joined(row)
            gap = abs(inner[0].base - line.base) / max(line.size, inner[0].size)
            depth = min(line.base, page.height - line.base) / page.height
            is_plain = line.size < 1.1 * self._body_size and not ends_a_sentence(line.text)
            is_numbered = any(_PAGE_NUMBER.fullmatch(run.text) and self.recurring(run, page) for run in row)
            is_numbered &= number == 1 and len(row) < 4 and (len(row) == 1 or len(row) != len(inner) or gap > 3)
            recurs = is_numbered or all(self.recurring(run, page) for run in row)
            is_number = bool(_PAGE_NUMBER.fullmatch(line.text))
            is_far_out = depth < _NARROW_MARGIN and self._several_pages and not line.bold and len(row) < 3
            is_far_out &= not label_and_value(line.text)
            stands_out = gap > 2.2 and is_plain and number == 1 and (is_number or is_far_out)
            if any(run.label for run in row) or not (
                stands_out or (recurs and (is_numbered or depth < _MARGIN or (gap > 2 and is_plain)))
            ):
                break
            heads_a_table = len(row) > 1 and len(inner) > 1 and gap < 3.5  # such a header recurs too
            is_apart = gap > 1.5 and not heads_a_table
            if is_numbered or is_apart or (recurs and depth < _NARROW_MARGIN and line.size < 0.9 * inner[0].size):
                count = number
        return inward[:count]

    def recurring(self, run: Run, page: Page) -> Hashable | None:
        """What it shares with a run at the same height on a page nearby."""
        for key in self._keys(run, page):
            for step in _NEARBY:
                depth, size = self._places.get((key, page.number + step), (0, 0))
                is_alike = size and (key != run.text or 0.8 < size / run.size < 1.25)  # unlike a title and its echo
                if is_alike and abs(depth - _depth(run, page)) < 2 * run.size:
                    return key
        return None

    def _keys(self, run: Run, page: Page) -> Iterator[Hashable]:
        """The text, and the text around any number that may rise with the page's."""
        yield run.text
        if run.size < 1.1 * self._body_size or _PAGE_NUMBER.fullmatch(run.text):  # not "Article 2" atop page 2
            for match in _NUMBER.finditer(run.text[:200]):
                yield run.text[: match.start()], int(match[0]) - page.number, run.text[match.end() :]


def _depth(run: Run, page: Page) -> float:
    """From the page's top, or as a negative number from its bottom, since pages differ in height."""
    return run.base if run.base < page.height / 2 else run.base - page.height


def _drop_line_numbers(page: Page) -> None:
    """Court papers and drafts count their lines in the left margin."""
    edge = min((run.left for run in page.runs if not run.text.isdecimal()), default=0.0)
    numbers = [run for run in page.runs if run.right < edge and run.text.isdecimal() and len(run.text) < 5]
    numbers.sort(key=lambda run: run.base)
    if len(numbers) >= _FEWEST_LINE_NUMBERS and all(int(b.text) == int(a.text) + 1 for a, b in pairwise(numbers)):
        rest = [run for run in page.runs if run.right >= edge]
        rows = rows_of(rest)
        if len(rest) < 1.5 * len(rows) and flows([joined(row).text for row in rows]):  # not a table's numbered rows
            page.runs = rest
