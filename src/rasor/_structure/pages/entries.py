"""Putting each value of a filled form beside its printed label."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby, islice
from statistics import median

from rasor._formats.page import BLANK, Entry, Page, Run
from rasor._formats.parts import TICKED, UNTICKED
from rasor._structure.choices import Option, answer_of, choice
from rasor._structure.pages.listed_boxes import take_listed_boxes
from rasor._text.located import part, placed
from rasor._text.wording import breaks_off, is_a_label

_MOST_ENTRIES = 2000  # on one page; the values of any more are listed under their own names
_FARTHEST = 25  # a label from its field, in letter sizes
_LONGEST_LABEL = 150  # characters
_MOST_OPTIONS = 8  # in a row
_HAS_A_VALUE = re.compile(r": \d")
_QUESTION = re.compile(r".*[:?] (?=\S)")
_PRINTED_BOXES = "☐□❑"


def fill_in(page: Page) -> None:
    take_listed_boxes(page)
    page.notes += [entry.named() for entry in page.entries[_MOST_ENTRIES:]]
    if not (entries := page.entries[:_MOST_ENTRIES]):
        return
    size = median([run.size for run in page.runs] or [10.0])
    entries.sort(key=lambda entry: (round(entry.top / size), entry.left))
    form = _Form(page.runs, entries, size)
    form.tick([entry for entry in entries if entry.is_ticked is not None])
    form.write([entry for entry in entries if entry.is_ticked is None])
    page.runs = list(form.printed) + form.filled
    page.comments += form.comments


def _option(box: Entry, label: Run | None = None) -> Option:
    return Option(
        label.text if label else box.value, answer_of(placed(TICKED if box.is_ticked else UNTICKED, box.place))
    )


def _split_off(run: Run, at: int) -> Run:
    """The end of the run, as one of its own."""
    rest = replace(run, text=part(run.text, at), left=run.left + (run.right - run.left) * at / len(run.text))
    run.text, run.right = part(run.text, 0, at).rstrip(), rest.left
    return rest


def _is_placeholder(run: Run, entry: Entry) -> bool:
    """A line or a box that is printed where the entry stands, or the value itself."""
    is_there = run.left < entry.right and entry.left < run.right and _is_level(run, entry)
    return is_there and (run.text in (BLANK, entry.value) or run.text in _PRINTED_BOXES)


def _is_level(run: Run, entry: Entry) -> bool:
    return entry.top - 0.1 * run.size < run.base - 0.3 * run.size < entry.bottom + 0.1 * run.size


class _Form:
    def __init__(self, runs: list[Run], entries: list[Entry], size: float) -> None:
        self.filled: list[Run] = []
        self.comments: list[str] = []
        self._size, self._runs = size, sorted(runs, key=lambda run: run.base)
        near = {entry: self._between(entry.top, entry.bottom + size) for entry in entries}
        covered = {run for entry in entries for run in near[entry] if _is_placeholder(run, entry)}
        self.printed = dict.fromkeys(run for run in runs if run not in covered)  # and not yet taken as labels
        self._level: dict[Entry, list[Run]] = {}
        self._entries_by: dict[Run, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._level[entry] = [run for run in near[entry] if run not in covered and _is_level(run, entry)]
            for run in self._level[entry]:
                self._entries_by[run].append(entry)

    def tick(self, boxes: list[Entry]) -> None:
        """Boxes after one question are one field, whose value is the ticked option."""
        options = self._options(boxes)
        taken = set(options.values())
        groups: dict[Run | Entry, list[Entry]] = defaultdict(list)
        asked: dict[Entry, Run | None] = {}
        for box in boxes:
            before = [run for run in self._level[box] if run.right < box.left + 2 and run not in taken]
            asking = max(before, key=lambda run: run.right, default=None)
            if options[box] and not (asking and asking.text.endswith((":", "?"))):
                asking = self._question_above(box, asked)
            asked[box] = asking = None if asking in taken else asking
            groups[asking or box].append(box)
        for question, group in groups.items():
            self._answer(question, group, [options[box] for box in group])

    def _options(self, boxes: list[Entry]) -> dict[Entry, Run | None]:
        """Each follows its box, unless a row of boxes begins with an option and ends with a box."""
        options = {box: self._beside(box, 1, 3) for box in boxes}
        for _, group in groupby(boxes, key=lambda box: round(box.top / self._size)):
            row = list(group)
            if len(row) > 1 and not options[row[-1]] and all(before := [self._beside(box, -1, 3) for box in row]):
                options |= zip(row, before, strict=True)
                if before[0] and (asked := _QUESTION.match(before[0].text)):
                    options[row[0]] = _split_off(before[0], asked.end())
        return options

    def _answer(self, question: Run | Entry, group: list[Entry], labels: list[Run | None]) -> None:
        if isinstance(question, Entry):
            self._field(labels[0], group[0], _option(question).answer)
        elif labels == [None]:
            self._field(question, group[0], _option(group[0]).answer)
        elif not any(labels):  # a table, whose headings name the options
            self.filled += [self._value(box, _option(box).answer) for box in group]
        else:
            ticked, *others = choice(question.text, list(map(_option, group, labels)))
            self._field(question, group[0], ticked.value)
            self.filled += [replace(self.filled[-1], label=other.label, text=other.value) for other in others]
            for label in filter(None, labels):
                self.printed.pop(label, None)

    def _question_above(self, box: Entry, asked: dict[Entry, Run | None]) -> Run | None:
        """The line above the box, or else the question of the box just before it."""
        over = self._stacked(replace(box, left=box.left - 2 * self._size), -1)
        if over and over.text.endswith((":", "?")):
            return over
        for other in islice(reversed(asked), _MOST_OPTIONS):
            is_above = abs(other.left - box.left) < 2 and box.top - other.bottom < 1.2 * self._size
            if is_above or abs(other.top - box.top) < 2:
                return asked[other]
        return None

    def write(self, entries: list[Entry]) -> None:
        above = {entry: self._stacked(entry, -1) for entry in entries}
        in_tables = self._in_tables(entries, above)
        for entry in entries:
            before, after, over = self._beside(entry, -1, _FARTHEST), self._beside(entry, 1, 2), above[entry]
            if not entry.is_field:
                self._typed(entry, before, after, over)
            elif self._is_in_a_sentence(before, after) or entry in in_tables:
                self.filled.append(self._value(entry, entry.value or BLANK))
            elif before and (before.text.endswith(":") or not over or (entry.left - before.right < 3 * self._size)):
                self._field(before, entry, entry.value)
            elif label := over or self._stacked(entry, 1):
                self._field(label, entry, entry.value)
            elif entry.value:
                self._field(None, entry, entry.value)

    def _typed(self, entry: Entry, before: Run | None, after: Run | None, over: Run | None) -> None:
        """Text typed onto the page fills in a blank, or else is a comment."""
        if before and after and self._is_in_a_sentence(before, after):
            self.filled.append(self._value(entry, entry.value))
        elif before and (before.text.endswith(":") or self._is_a_lone_label(before, entry)):
            self._field(before, entry, entry.value)
        elif over and over.text.endswith(":"):
            self._field(over, entry, entry.value)
        else:
            self.comments.append(entry.value)

    def _is_a_lone_label(self, run: Run, entry: Entry) -> bool:
        """After other text it may as well be a value."""
        return is_a_label(run.text) and not any(
            each.left < run.left and each in self.printed for each in self._level[entry]
        )

    def _field(self, label: Run | None, entry: Entry, value: str) -> None:
        if label and label in self.printed:
            del self.printed[label]
            right = max(label.right, entry.right)
            self.filled.append(replace(label, text=value, right=right, label=label.text.rstrip(": ") or entry.name))
        else:
            self.filled.append(replace(self._value(entry, value), label=entry.name or None))

    def _value(self, entry: Entry, text: str) -> Run:
        near = min(self._level[entry], key=lambda run: abs(run.right - entry.left), default=None)
        if near:
            return Run(text, entry.left + 1, entry.right - 1, near.base, near.size, order=near.order)
        earlier = [run.order for run in self._between(entry.top - 20 * self._size, entry.top)]
        base = min(entry.top + 1.2 * self._size, entry.bottom)
        return Run(text, entry.left + 1, entry.right - 1, base, self._size, order=max(earlier, default=0))

    def _between(self, top: float, bottom: float) -> list[Run]:
        start, end = (bisect_left(self._runs, y, key=lambda run: run.base) for y in (top, bottom))
        return self._runs[start:end]

    def _beside(self, entry: Entry, side: int, reach: float) -> Run | None:
        """The nearest text to the left (-1) or right (1), unless another entry is nearer."""

        def gap(other: Run | Entry) -> float:
            return other.left - entry.right if side > 0 else entry.left - other.right

        near = [run for run in self._level[entry] if -run.size < gap(run) < reach * run.size and run in self.printed]
        near = [run for run in near if not _HAS_A_VALUE.search(run.text)]
        run = min(near, key=lambda run: (round(gap(run) / (3 * run.size)), run.base, gap(run)), default=None)
        if run and not any(-2 < gap(other) < gap(run) - 1 for other in self._entries_by[run]):
            return run
        return None

    def _stacked(self, entry: Entry, side: int) -> Run | None:
        """The text just above (-1) or below (1)."""

        def gap(run: Run) -> float:
            return run.base - run.size - entry.bottom if side > 0 else entry.top - run.base

        edge = entry.bottom if side > 0 else entry.top
        near = [
            run
            for run in self._between(edge - 3 * self._size, edge + 3 * self._size)
            if run in self.printed
            and -0.7 * run.size < gap(run) < (1.3 if side < 0 else 0.6) * run.size
            and entry.left - 2 * run.size < run.left < entry.right
            and len(run.text) < _LONGEST_LABEL
            and not _HAS_A_VALUE.search(run.text)
        ]
        return min(near, key=lambda run: (round(gap(run) / run.size), run.left), default=None)

    def _is_in_a_sentence(self, before: Run | None, after: Run | None) -> bool:
        if before and before.text.endswith(":"):
            return False
        return bool(after and (after.text[0].islower() or after.text[0] in ",.;")) or bool(
            before and breaks_off(before.text) and before.text.count(" ") > 2
        )

    def _in_tables(self, entries: list[Entry], above: dict[Entry, Run | None]) -> set[Entry]:
        """Those that stand in rows and columns, with no label of their own between them."""
        unlabelled = (entry for entry in entries if not above[entry] and not self._stacked(entry, 1))
        bare = [entry for entry in unlabelled if not self._beside(entry, -1, _FARTHEST)]
        columns = Counter(round(entry.left) for entry in entries)
        rows = {round(entry.top) for entry in bare if columns[round(entry.left)] > 1}
        gridded = {round(entry.left) for entry in entries if round(entry.top) in rows}
        widths = Counter(round(entry.top) for entry in entries if round(entry.left) in gridded)
        return {entry for entry in entries if round(entry.left) in gridded and widths[round(entry.top)] > 1}
