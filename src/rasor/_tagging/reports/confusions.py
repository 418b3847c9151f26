"""A model's mistakes, by kind and by type, with examples."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rasor._tagging.reports import Report
from rasor.crf._corpora.corpus import Mark

_MOST_KINDS, _MOST_EXAMPLES, _AROUND = 20, 3, 30


class Judged(NamedTuple):
    line: int
    text: str
    truth: list[Mark]
    found: list[Mark]  # in order, and with no overlaps


def confusions(judged: list[Judged]) -> list[Report]:
    """The commonest first."""
    groups = defaultdict(list)
    for each in judged:
        for true, found in _mistakes(each):
            groups[_kind(true, found), true and true.type, found and found.type].append((each, true, found))
    return [
        {"kind": kind, "true": true, "predicted": found, "count": len(cases)}
        | {"examples": [_example(*case) for case in cases[:_MOST_EXAMPLES]]}
        for (kind, true, found), cases in sorted(groups.items(), key=lambda group: -len(group[1]))[:_MOST_KINDS]
    ]


def _mistakes(judged: Judged) -> Iterator[tuple[Mark | None, Mark | None]]:
    """Each entity that was missed, with the first wrong one that overlaps it; then the wrong ones that are left."""
    right = set(judged.truth) & set(judged.found)
    wrong, paired = [mark for mark in judged.found if mark not in right], set()
    for true in (mark for mark in judged.truth if mark not in right):
        at = bisect_right(wrong, true.start, key=lambda mark: mark.end)
        found = wrong[at] if at < len(wrong) and wrong[at].start < true.end else None
        paired.add(found)
        yield true, found
    yield from ((None, found) for found in wrong if found not in paired)


def _kind(true: Mark | None, found: Mark | None) -> str:
    if not true or not found:
        return "missed" if true else "spurious"
    if true[:2] == found[:2]:
        return "wrong type"
    return "wrong ends" if true.type == found.type else "wrong type and ends"


def _example(judged: Judged, true: Mark | None, found: Mark | None) -> Report:
    text, marks = judged.text, [mark for mark in (true, found) if mark]
    start, end = min(mark.start for mark in marks), max(mark.end for mark in marks)
    quotes = {"true": true and text[true.start : true.end], "predicted": found and text[found.start : found.end]}
    return {"line": judged.line, **quotes, "context": text[max(start - _AROUND, 0) : end + _AROUND]}
