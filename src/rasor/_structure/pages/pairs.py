"""Joining each label on a page with the value beside it or beneath it, before anything else can come between them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from statistics import median

from rasor._formats.page import BLANK, Row, Run, rows_of
from rasor._structure.choices import BOXES, with_typed_boxes
from rasor._structure.labels import are_labels, could_be_label, is_usual_label, names_a_total, names_an_addressee
from rasor._text.located import join
from rasor._text.wording import MARKER, breaks_off, ends_a_sentence, is_amount, label_and_value, runs_on

_NEXT_LINE, _UNDER_A_LABEL, _UNDER_AN_ADDRESSEE = 1.65, 2.2, 4.0  # steps, in letter sizes
_NEAR = 12  # in letter sizes; past this, a value beneath its label is the likelier one
_WITHIN_A_STACK = 3.5  # the widest step, in letter sizes
_FEWEST_STACKED = 3
_MOST_LINES = 6  # of a value
_LONGEST_LINE = 55  # characters, of a value that is not a sentence
_CARE_OF = re.compile(r"(?:attn|attention|fao|z\. ?hd?|t\.a\.v)\W+\w", re.IGNORECASE)  # a line of an address
_DIGIT = re.compile(r"\d")


def with_colons_paired(runs: list[Run]) -> list[Run]:
    """A line that holds only "Label: value" is left alone, since it may as well open a paragraph."""
    page = _Neighbours(runs)
    labels = {run: pair for run in page.runs if run.label is None and (pair := _label_in(run.text))}
    page.labels |= labels.keys()
    for run, beside in _bold_labels(page):
        page.labels.add(run)
        page.pair(run, run.text, [beside] if beside else [], wraps=False)
    for run, (label, value) in labels.items():
        if value and page.stands_among_fields(run):
            page.pair(run, label, [], opening=value)
        elif not value and (beside := page.value_beside(run)):
            page.pair(run, label, [beside])
    for run, (label, value) in labels.items():
        if not value and run not in page.fields and not page.heads_figures(run):
            if beneath := page.value_beneath(run):
                page.pair(run, label, [beneath])
            elif run.text.endswith(":") and (page.stands_among_fields(run) or page.is_beside_a_title(run)):
                page.pair(run, label, [])
    return page.result()


def with_words_paired(rows: list[Row]) -> list[Row]:
    """Outside tables, a usual label needs no colon, if a value with a digit in it stands beside or beneath it."""
    labels = [run for row in rows for run in row if run.label is None and _is_worded_as_a_label(run.text)]
    if not labels:
        return rows
    page = _Neighbours([run for row in rows for run in row])
    labels.sort(key=lambda run: run.base)
    page.labels |= {*labels, *(run for run in page.runs if _label_in(run.text))}
    for run in labels:
        if (value := page.value_beside(run)) and _DIGIT.search(value.text) and page.ends_its_field(value):
            page.pair(run, run.text, [value], wraps=False)
    for run in labels:
        value = None if run in page.fields else page.value_beneath(run)
        if value and _DIGIT.search(value.text) and not page.heads_a_column(run, value):
            page.pair(run, run.text, [value], wraps=False)
    return rows_of(page.result()) if page.fields else rows


def _bold_labels(page: "_Neighbours") -> Iterator[tuple[Run, Run | None]]:
    """A stack of bold words, some of them usual labels, beside a stack of plain values and no further column."""
    bold = [run for run in page.runs if run.bold and run not in page.labels and could_be_label(run.text)]
    aligned = _clusters([run for run in bold if not _DIGIT.search(run.text)], lambda run: run.left, 0.25)
    for stack in (stack for runs in aligned for stack in _clusters(runs, lambda run: run.base, _WITHIN_A_STACK)):
        if not are_labels([run.text for run in stack]):
            continue
        beside = {run: value for run in stack if (value := page.value_beside(run))}
        plain = [value for value in beside.values() if not value.bold]
        edge = median(value.left for value in plain) if plain else 0
        pairs = {run: value for run, value in beside.items() if abs(value.left - edge) < run.size}
        ending = sum(page.ends_its_row(value) for value in pairs.values())
        if len(pairs) >= max(_FEWEST_STACKED, len(stack) / 2) and 2 * ending > len(pairs):
            first, *_, last = pairs
            yield from ((run, pairs.get(run)) for run in stack if first.base <= run.base <= last.base)


def _clusters(runs: list[Run], place: Callable[[Run], float], widest_gap: float) -> list[list[Run]]:
    clusters: list[list[Run]] = []
    for run in sorted(runs, key=place):
        if not clusters or place(run) - place(clusters[-1][-1]) > widest_gap * run.size:
            clusters.append([])
        clusters[-1].append(run)
    return clusters


def _label_in(text: str) -> tuple[str, str] | None:
    if _CARE_OF.match(text):
        return None
    return (text.rstrip(": "), "") if names_an_addressee(text) else label_and_value(text)


def _is_worded_as_a_label(text: str) -> bool:
    words = text.split()
    if (
        not 0 < len(words) <= 4
        or not (text[0].isupper() or text[0] == "#")
        or _DIGIT.search(text)
        or ":" in text
        or breaks_off(text)
    ):
        return False
    return _is_a_labels_word(words[0]) or _is_a_labels_word(words[-1])


@lru_cache(maxsize=1024)
def _is_a_labels_word(word: str) -> bool:
    return is_usual_label(word) or names_a_total(word) or word == "#"


class _Neighbours:
    def __init__(self, runs: list[Run]) -> None:
        self._drawn, self.runs = runs, sorted(runs, key=lambda run: run.base)
        self._bases = [run.base for run in self.runs]
        self.labels = {run for run in runs if run.label is not None or not run.text}  # never values
        self.fields: dict[Run, Run] = {}
        self._values: dict[Run, list[Run]] = {}
        self._taken: set[Run] = set()
        self._wrapping: list[Run] = []

    def pair(self, label: Run, name: str, values: list[Run], opening: str = "", wraps: bool = True) -> None:
        self.fields[label], self._values[label] = replace(label, text=opening, label=name), values
        self._taken.update(values)
        if wraps and (values or opening):
            self._wrapping.append(label)

    def result(self) -> list[Run]:
        for label in self._wrapping:
            self._add_further_lines(label)
        for label, field in self.fields.items():
            lines = [field.text] * bool(field.text) + [run.text for run in self._values[label] if run.text != BLANK]
            ends = [" " if runs_on(line, following) else "\n" for line, following in pairwise(lines)]
            field.text = join("", (line + end for line, end in zip(lines, [*ends, ""], strict=False)))
            field.right = max(run.right for run in (label, *self._values[label][:1]))
        return [self.fields.get(run, run) for run in self._drawn if run not in self._taken]

    def _between(self, top: float, bottom: float) -> list[Run]:
        return self.runs[bisect_left(self._bases, top) : bisect_left(self._bases, bottom)]

    def _level(self, run: Run) -> list[Run]:
        """The others on its line, from left to right. Typed values are often a little off their labels' lines."""
        near = self._between(run.base - 0.75 * run.size, run.base + 0.6 * run.size)
        return sorted((other for other in near if other is not run), key=lambda other: other.left)

    def _after(self, run: Run) -> list[Run]:
        return [other for other in self._level(run) if other.left > run.right - run.size]

    def _is_free(self, run: Run) -> bool:
        return run not in self.labels and run not in self._taken and not BOXES.search(with_typed_boxes(run.text))

    def _is_in_prose(self, run: Run) -> bool:
        """It goes on with the line above it, so it belongs to another column."""
        above = self._between(run.base - _NEXT_LINE * run.size, run.base - 0.7 * run.size)
        lines = [line for line in above if abs(line.left - run.left) < run.size and line not in self._taken]
        return any(line.text.count(" ") > 4 and line not in self.labels for line in lines)

    def is_beside_a_title(self, label: Run) -> bool:
        return any(run.size > 1.5 * label.size and not _DIGIT.search(run.text) for run in self._after(label)[:1])

    def heads_figures(self, label: Run) -> bool:
        after = self._after(label)[:2]
        return len(after) == 2 and all(is_amount(run.text) for run in after)

    def heads_a_column(self, label: Run, value: Run) -> bool:
        """It is one of many on its line, and most of the others could be paired with nothing."""
        others = self._level(label)
        return min(len(others), len(self._level(value))) > 2 and 2 * len(self.labels.intersection(others)) <= len(
            others
        )

    def ends_its_field(self, value: Run) -> bool:
        return not any(map(self._is_free, self._after(value)[:1]))

    def ends_its_row(self, value: Run) -> bool:
        return all(run.bold or not self._is_free(run) for run in self._after(value)[:1])

    def stands_among_fields(self, run: Run) -> bool:
        """And not in a column of prose, or in a table's row."""
        level = self._level(run)
        others = [other for other in level if self._is_free(other)]
        is_alone = len(others) == len(level) and not (len(level) == 1 and self._is_in_a_stack_of_labels(run, level[0]))
        if is_alone or len(run.text) > 2 * _LONGEST_LINE or self._is_in_prose(run):
            return False
        below = self._beneath(run, run.left - run.size, _NEXT_LINE)
        is_a_sentence = below is not None and run.text.count(" ") > 4 and runs_on(run.text, below.text)
        return not is_a_sentence and sum(is_amount(other.text) for other in others) < 2

    def _is_in_a_stack_of_labels(self, run: Run, beside: Run) -> bool:
        """As an invoice's number and date are, beside an address."""
        near = self._between(run.base - _UNDER_A_LABEL * run.size, run.base + _UNDER_A_LABEL * run.size)
        labels = (other for other in near if other in self.labels and other is not run)
        is_stacked = any(min(abs(run.left - other.left), abs(run.right - other.right)) < run.size for other in labels)
        return is_stacked and not is_amount(beside.text)

    def value_beside(self, label: Run) -> Run | None:
        after = self._after(label)
        if not after or self.heads_figures(label):
            return None
        value = min((run for run in after if run.left < after[0].right), key=lambda run: abs(run.base - label.base))
        if not self._is_free(value) or self._is_in_prose(value):
            return None
        if is_amount(value.text):
            return value
        is_far = value.left - label.right > _NEAR * label.size or names_an_addressee(label.text)
        return None if self.is_beside_a_title(label) or (is_far and self.value_beneath(label)) else value

    def value_beneath(self, label: Run) -> Run | None:
        is_addressee = names_an_addressee(label.text)
        if label.text.count(" ") > 3 or self._is_in_prose(label):
            return None
        value = self._beneath(label, label.left, _UNDER_AN_ADDRESSEE if is_addressee else _UNDER_A_LABEL)
        if value is None or not self._is_a_short_line(value) or is_usual_label(value.text):
            return None
        after = [run for run in self._after(value) if self._is_free(run)]
        is_a_row = bool(after) and len(self._after(label)) < len(after) and any(is_amount(run.text) for run in after)
        return None if is_a_row and not is_addressee else value

    def _is_a_short_line(self, run: Run) -> bool:
        is_a_sentence = run.text.count(" ") > 4 and ends_a_sentence(run.text)
        return self._is_free(run) and len(run.text) <= _LONGEST_LINE and not (is_a_sentence or MARKER.match(run.text))

    def _beneath(self, run: Run, left: float, step: float) -> Run | None:
        below = self._between(run.base + 0.6 * run.size, run.base + step * run.size)
        return next((other for other in below if other.left < run.right and left < other.right), None)

    def _add_further_lines(self, label: Run) -> None:
        """They begin where the value does. One that has a label of its own before it is no part of the value."""
        values, opening = self._values[label], self.fields[label].text
        last = values[-1] if values else label
        left = last.left if values else label.right - (label.right - label.left) * len(opening) / len(label.text)
        slack = last.size * (0.8 if values else 2)
        while len(values) < _MOST_LINES and not is_amount(last.text):
            line = self._beneath(last, left, _NEXT_LINE)
            if line is None or abs(line.left - left) > slack or (not values and line.left < label.left + label.size):
                return
            if not (self._is_a_short_line(line) or (self._is_free(line) and runs_on(last.text, line.text))):
                return
            if any(label.left < other.right and other.left < line.left for other in self._level(line)):
                return
            if any(is_amount(other.text) and self._is_free(other) for other in self._after(line)[:1]):
                return
            values.append(last := line)
            self._taken.add(line)
