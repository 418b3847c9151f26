"""Justified lines, which fall apart into words when their spaces are stretched far."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from rasor._formats.page import BLANK, Run, joined
from rasor._text.wording import is_amount

_MOST_WORDS = 30  # on a line
_WIDEST, _WIDEST_IN_PROSE = 9.0, 2.5  # spaces, in letter sizes


def unstretched(runs: list[Run]) -> list[Run]:
    """The runs are in the order of drawing. A stretched line's spaces are all alike, which a table's are not."""
    if any(run.text[0].islower() and " " not in run.text for run in runs):
        runs = _rejoined(runs, _reads_as_prose)
    measures = Counter((round(run.left), round(run.right)) for run in runs if run.text.count(" ") > 1)
    usual = [measure for measure, count in measures.most_common(8) if count > 1]

    def fills_a_column(words: list[Run]) -> bool:
        first, last = words[0], words[-1]
        if not any(abs(last.right - right) < 1.5 and -1 < first.left - left < 4 * first.size for left, right in usual):
            return False
        is_a_pair = len(words) == 2 and (first.text.endswith(":") or (is_amount(last.text) and not _is_narrow(words)))
        return not is_a_pair and not (len(words) > 2 and all(is_amount(word.text) for word in words[1:]))

    return _rejoined(runs, fills_a_column) if usual else runs


def _rejoined(runs: list[Run], is_a_line: Callable[[list[Run]], bool]) -> list[Run]:
    whole, start = [], 0
    for at in [at for at, (run, after) in enumerate(pairwise(runs)) if " " not in run.text and " " not in after.text]:
        if at >= start and len(words := _evenly_spaced(runs[at : at + _MOST_WORDS])) > 1 and is_a_line(words):
            whole += [*runs[start:at], joined(words)]
            start = at + len(words)
    return whole + runs[start:]


def _evenly_spaced(runs: list[Run]) -> list[Run]:
    """The single words that these runs begin with."""
    for count, (before, run) in enumerate(pairwise(runs), 1):
        gap = run.left - before.right
        is_next = 0 < gap < _WIDEST * run.size and abs(run.base - before.base) < 1
        is_even = abs(gap - (runs[1].left - runs[0].right)) < 0.12 * run.size
        if not (is_next and is_even) or " " in run.text or BLANK in (before.text, run.text):
            return runs[:count]
    return runs


def _is_narrow(words: list[Run]) -> bool:
    return words[1].left - words[0].right < _WIDEST_IN_PROSE * words[0].size


def _reads_as_prose(words: list[Run]) -> bool:
    return len(words) > 3 and _is_narrow(words) and sum(word.text[0].islower() for word in words) >= len(words) / 2
