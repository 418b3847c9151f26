"""Learns from training data how raw text must be cut, so that a model meets it as it met that data."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from rasor.crf._corpora.corpus import Corpus
from rasor.crf._corpora.records import Notes, Record
from rasor.crf._text import TextRules, Unit, joint_at, unit_starts

_LEAST_STEMS, _LEAST_SHARE = 3, 0.2  # for an ending to be a rule, and not a slip of the mouse
_MOST_LONGER = 0.1  # the share of examples that may be longer than the unit
_UNITS: tuple[Unit, ...] = ("sentence", "line", "text")


def rules_for_marks(records: list[Record], rules: TextRules, notes: Notes) -> TextRules:
    """A cut between two kinds of character holds for all words. One between letters holds if it is a common ending."""
    words: Counter[str] = Counter()
    needed = [cut for record in records for cut in _cuts_needed(record, words)]
    joints = {*rules.joints, *filter(None, (joint_at(word, place) for _, word, place in needed))}
    by_ending = defaultdict(list)
    for where, word, place in needed:
        if not joint_at(word, place):
            by_ending[word[place:]].append((where, word, place))
    endings, single = set(rules.endings), dict(rules.words)
    for ending, cuts in by_ending.items():
        has_stems = len({word for _, word, _ in cuts}) >= _LEAST_STEMS
        if has_stems and len(cuts) >= _LEAST_SHARE * sum(n for word, n in words.items() if word.endswith(ending)):
            endings.add(ending)
        for where, word, place in () if ending in endings else cuts:
            single[word] = tuple(sorted({*single.get(word, ()), place}))
            notes.add(where, "a span begins or ends inside a word, which is cut there; check its offsets")
    return replace(rules, joints=tuple(sorted(joints)), endings=tuple(sorted(endings)), words=single)


def _cuts_needed(record: Record, words: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """The record's place, a word, and an offset inside that word. All its words are counted in `words`."""
    spans = list(TextRules().tokens(record.text))
    words.update(record.text[start:end] for start, end in spans)
    for edge in (edge for mark in record.marks or () for edge in mark[:2]):
        start, end = spans[max(bisect_right(spans, edge, key=lambda span: span[0]) - 1, 0)] if spans else (0, 0)
        if start < edge < end:
            yield record.where, record.text[start:end], edge - start


def rules_of(corpus: Corpus) -> TextRules:
    """The smallest unit that nearly all examples are. Columns that set "'s" or "n't" apart have raw text cut so."""
    texts = [sentence.as_text()[0].strip() for sentence in corpus.sentences]
    unit = next(
        unit
        for unit in _UNITS
        if sum(bool(unit_starts(text, unit, 0, len(text))) for text in texts) <= _MOST_LONGER * len(texts)
    )
    words = {row[0].lower().replace("’", "'") for each in corpus.sentences if each.text is None for row in each.rows}
    apart = [ending for ending in ("'s", "'re", "'ve", "'ll", "'m", "'d", "n't") if ending in words]
    endings = {*corpus.rules.endings, *apart, *(ending.replace("'", "’") for ending in apart)}
    return replace(corpus.rules, endings=tuple(sorted(endings)), unit=unit)
