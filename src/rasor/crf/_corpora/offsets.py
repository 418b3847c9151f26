"""Checks the offsets of labelled entities, and repairs those that a tool counted in its own way."""

import re
from bisect import bisect_left
from itertools import accumulate, zip_longest

from rasor._data.examples import Reference
from rasor._data.repair import repair, splits_a_word
from rasor._errors import RasorError
from rasor.crf._corpora.corpus import Mark
from rasor.crf._corpora.records import Notes, Record

# What each way of counting gets wrong. A browser counts an emoji as two, and a text box drops carriage returns.
_WIDE, _RETURN = "[\U00010000-\U0010ffff]", "\r(?=\n)"
_COUNTINGS = {
    _WIDE: "in UTF-16 units",
    _RETURN: "without carriage returns",
    f"{_WIDE}|{_RETURN}": "in UTF-16 units and without carriage returns",
}


def recounted(records: list[Record], notes: Notes) -> list[Record]:
    """One tool wrote the whole file, so the way of counting that fits it best holds for every record."""
    best, most_gain, counting, rival = records, 0, "", None
    for pattern, name in _COUNTINGS.items():
        other = [_counted(record, pattern) for record in records]
        moved = [(old, new) for old, new in zip(records, other, strict=True) if old != new]
        before, after = (sum(_misfits(pair[side]) for pair in moved) for side in (0, 1))
        if before - after > most_gain and 2 * after <= before:
            best, most_gain, counting = other, before - after, name
        elif moved and after <= before and not rival:
            rival = moved[0][0].where, name
    for old, new in zip(records, best, strict=True):
        if old != new:
            notes.add(old.where, f"offsets that were counted {counting} are repaired")
    if rival and not counting:
        notes.add(rival[0], f"offsets are read as characters, but would fit as well if counted {rival[1]}; check them")
    return best


def _counted(record: Record, pattern: str) -> Record:
    places = [match.start() for match in re.finditer(pattern, record.text)] if record.marks else []
    if not places:
        return record
    extra = [0, *accumulate(-1 if record.text[place] == "\r" else 1 for place in places)]
    theirs = [place + before for place, before in zip(places, extra, strict=False)]

    def ours(offset: int) -> int:
        before = bisect_left(theirs, offset)
        halves_a_character = before and theirs[before - 1] == offset - 1 and extra[before] > extra[before - 1]
        return -1 if halves_a_character else offset - extra[before]

    return record._replace(marks=[Mark(ours(start), ours(end), name) for start, end, name in record.marks or ()])


def _misfits(record: Record) -> int:
    text, count = record.text, 0
    for (start, end, _), quote in zip_longest(record.marks or (), record.quotes):
        words = text[start:end]
        if quote is not None:
            signs = [words != quote]
        else:
            signs = [words != words.strip(), splits_a_word(text, start), splits_a_word(text, end)]
            if not 0 <= start < end <= len(text):
                count += 3
        count += signs.count(True)
    return count


def checked(record: Record, notes: Notes) -> Record:
    """With its marks in order, each once, on the words that they quote, and with no white space at their ends."""
    text, marks = record.text, set()
    for (start, end, name), quote in zip_longest(record.marks or (), record.quotes):
        if quote and quote.strip() and text[start:end] != quote:
            found, _ = repair(Reference(quote, max(start, 0)), text, "")
            if found.start is None:
                raise RasorError(f"{record.where}: the text does not hold {quote!r:.40}; mend the span")
            if text[start:end].strip() != found.text:
                notes.add(record.where, "a span whose offsets miss its words is moved to the nearest occurrence")
            start, end = found.start, found.start + len(found.text)
        words = text[start:end]
        if not (0 <= start < end <= len(text) and words.strip() and name):
            raise RasorError(
                f"{record.where}: [{start}, {end}, {name!r:.40}] is not a labelled part of a text of {len(text)} "
                "characters; mend the span"
            )
        marks.add(Mark(end - len(words.lstrip()), start + len(words.rstrip()), name))
    return record if record.marks is None else record._replace(marks=sorted(marks), quotes=())
