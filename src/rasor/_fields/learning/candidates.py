"""The places that may hold a field's value, each with the features of the value itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasor._fields.learning.features import doubling
from rasor._fields.learning.hashing import hashed, joined, of_stretches
from rasor._fields.learning.words import Gap, Words, bare
from rasor._values.mentions import Mention

_MOST_WORDS = 10  # of a part of a line; whole lines may have more
_MOST_RUNS, _MOST_WORDS_IN_RUNS = 5, 50
_WORDS_OF_A_FULL_LINE = 8  # a line with so many words may have been wrapped in the middle of a value


class Candidates(NamedTuple):
    first: np.ndarray  # words
    last: np.ndarray
    values: np.ndarray  # equal where two candidates state the same
    features: np.ndarray  # [candidates, features]
    only_proposed: np.ndarray = np.empty(0, dtype=np.int64)  # those that are here because the reader found them


def text_values(texts: Sequence[str]) -> np.ndarray:
    """As `text_candidates` numbers them."""
    letters = [_letters(bare(text)) for text in texts]
    ends = np.cumsum([len(each) for each in letters], dtype=np.int64)
    return of_stretches(np.concatenate([*letters, _letters(" ")]), ends - [len(each) for each in letters], ends - 1)


def _letters(text: str) -> np.ndarray:
    return joined("letter", np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32))


def _text_spans(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last word of each short part of a line, and of each few whole lines or cells."""
    count = words.count
    opens = np.flatnonzero(words.gaps >= Gap.CELL)
    fences = words.gaps >= Gap.CELL
    fences[opens[1:][(np.diff(opens) >= _WORDS_OF_A_FULL_LINE) & (words.gaps[opens[1:]] == Gap.LINE)]] = False
    parts = np.cumsum(fences)
    first = np.repeat(np.arange(count), _MOST_WORDS)
    last = np.minimum(first + np.tile(np.arange(_MOST_WORDS), count), count)
    is_short = parts[first] == parts[last]
    starts = np.flatnonzero(((words.gaps >= Gap.CELL) | words.follows_colon)[:count])
    following = np.searchsorted(opens, starts, side="right")[:, None] + np.arange(_MOST_RUNS)
    ends = opens[following.clip(max=len(opens) - 1)].ravel() - 1
    starts = np.repeat(starts, _MOST_RUNS)
    is_whole = ends - starts < _MOST_WORDS_IN_RUNS
    return np.concatenate([first[is_short], starts[is_whole]]), np.concatenate([last[is_short], ends[is_whole]])


def text_candidates(words: Words, first: np.ndarray, last: np.ndarray) -> Candidates:
    """With the reader's proposals, whose first and last words are given."""
    stride = words.count + 1
    own_first, own_last = _text_spans(words)
    own, proposed = own_first * stride + own_last, first * stride + last
    spans = np.unique(np.concatenate([own, proposed]))
    first, last = np.divmod(spans, stride)
    lengths = np.array([len(word) for word in words.folded])
    ends = np.cumsum(lengths)
    values = of_stretches(_letters("".join(words.folded) + " "), (ends - lengths)[first], ends[last] - 1)
    only_proposed = np.searchsorted(spans, proposed[~np.isin(proposed, own)])
    return Candidates(first, last, values, np.column_stack(_own(words, first, last, values)), only_proposed)


def typed_candidates(words: Words, mentions: Sequence[Mention], first: np.ndarray, last: np.ndarray) -> Candidates:
    values = hashed(value_name(mention) for mention in mentions)
    ordered = sorted({mention.value for mention in mentions if mention.value is not None})
    ranks = {value: rank for rank, value in enumerate(ordered)}
    rank = np.array([ranks.get(mention.value, -1) for mention in mentions], dtype=np.int64)  # type: ignore[arg-type]
    from_top = np.where(rank < 0, -1, len(ordered) - 1 - rank)
    number = np.arange(len(mentions))
    typed = [
        joined("from the smallest", doubling(rank + 1)),
        joined("from the largest", doubling(from_top + 1)),
        joined("from the first", doubling(number)),
        joined("from the last", doubling(number[::-1])),
        joined("end of a range", hashed(str(mention.range_end) for mention in mentions)),
        joined("unit", hashed(str(mention.unit) for mention in mentions)),
    ]
    return Candidates(first, last, values, np.column_stack([*_own(words, first, last, values), *typed]))


def value_name(mention: Mention) -> str:
    readings = [mention.value] if mention.value is not None else mention.readings.values()
    named = sorted(str(each.normalize() if hasattr(each, "normalize") else each) for each in readings)
    return " ".join(named) or f"unread at {mention.start}"


def _own(words: Words, first: np.ndarray, last: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    def within(marks: np.ndarray) -> np.ndarray:
        """How many of a candidate's words after its first are marked."""
        return np.cumsum(marks)[last] - np.cumsum(marks)[first]

    _, firsts, groups, repeats = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
    size = last - first + 1
    numbers = within(~words.is_lettered) + np.where(words.is_lettered[first], 0, 1)
    kind = np.where(numbers == 0, 0, np.where(numbers == size, 1, 2))
    edges = np.minimum(words.gaps[first], Gap.CELL), np.minimum(words.gaps[last + 1], Gap.CELL)
    marked = joined("marked", words.shapes, words.marks)
    shape = joined("shape", words.shapes[first], of_stretches(marked, first + 1, last))
    characters = words.ends[last] - words.starts[first]
    return [
        joined("value", values),
        shape,
        joined("shape, length", shape, characters),
        joined("kind", kind),
        joined("words", doubling(size)),
        joined("kind, characters", kind, doubling(characters)),
        joined("edges", *edges),
        joined("cells", np.minimum(within(words.gaps >= Gap.CELL), 2)),
        joined("spaces", within(words.gaps >= Gap.SPACE) > 0),
        joined("colon", within(words.follows_colon) > 0),
        joined("repeats", doubling(repeats[groups])),
        joined("first time", firsts[groups] == np.arange(len(values))),
    ]
