"""What the examples say of a run: how often each field is right, what can be promised, and what to check next."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rasor._errors import printable
from rasor._fields.extraction import Extractor
from rasor._fields.learning.figures import CONFIDENCE, Figures
from rasor._fields.learning.next_checks import Outlook, to_check_next


@dataclass(frozen=True)
class Accuracy:
    """Of one field's checked cells, each filled by what the other examples teach."""

    checked: int
    right: int
    right_untaught: int
    low: float  # the interval of the share that is right
    high: float
    threshold: float | None  # the least score that keeps `max_error`; None: nothing is promised
    more_needed: int | None  # about how many more checked documents would prove `max_error`, if more can

    @classmethod
    def of(cls, figures: Figures) -> "Accuracy":
        threshold = None if figures.threshold == math.inf else figures.threshold
        counts = figures.checked, figures.right, figures.reader_right
        return cls(*counts, figures.low, figures.high, threshold, figures.more_needed)


@dataclass(frozen=True)
class Report:
    accuracy: dict[str, Accuracy | None]  # by field; None if it has no checked cell
    check_next: dict[str, str]  # the documents that would teach the most, each with the reason
    max_error: float | None
    confidence: float = CONFIDENCE  # of each interval, and of each field's promise

    def __str__(self) -> str:
        width = max(map(len, self.accuracy))
        lines = ["Checked cells that rasor gets right, with each left out in turn:"]
        lines += [f"  {name:{width}}  {self._share(each)}" for name, each in self.accuracy.items()]
        if self.max_error is not None:
            promise = f"at most {self.max_error * 100:g}% of the filled, unflagged cells are wrong"
            lines.append(f"With {self.confidence:.0%} confidence, {promise}:")
            lines += [f"  {name:{width}}  {_promise(each)}" for name, each in self.accuracy.items()]
        if self.check_next:
            lines += ["Check these next:", *(f"  {source}: {why}" for source, why in self.check_next.items())]
        return "\n".join(map(printable, lines))

    def _share(self, of: Accuracy | None) -> str:
        if of is None:
            return "no checked cell"
        interval = f"{self.confidence:.0%} interval {math.floor(of.low * 100)}% to {math.ceil(of.high * 100)}%"
        return f"{of.right} of {of.checked} ({interval}); {of.right_untaught} without examples"


def _promise(of: Accuracy | None) -> str:
    if of is None:
        return "all flagged; check some of its cells"
    if of.threshold is not None:
        return f"flagged under a score of {of.threshold:.3f}"
    if of.more_needed is None:
        return "all flagged; so far it is wrong too often to prove that"
    return f"all flagged; check about {of.more_needed} more {'document' if of.more_needed == 1 else 'documents'}"


def report_of(extractor: Extractor, outlooks: Mapping[str, Outlook]) -> Report | None:
    """`outlooks` are those of the documents that nobody has checked, by source. There is no report without examples."""
    figures = extractor.lessons.figures
    if not figures:
        return None
    accuracy = {of.name: Accuracy.of(figures[of.name]) if of.name in figures else None for of in extractor.fields}
    check_next = {each.source: each.reason for each in to_check_next(outlooks)} if outlooks else {}
    return Report(accuracy, check_next, extractor.lessons.max_error)
