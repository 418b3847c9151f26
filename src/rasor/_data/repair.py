"""Finding an answer in its passage when its offset is wrong or missing."""

import re
import string
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from itertools import product

from rasor._data.examples import Reference
from rasor._data.wordings import Place, stated_places

_NEAR = 3  # characters; so close to its offset, an answer is believed even inside a word
_AROUND = 120  # characters on each side of an occurrence that are compared with the question
_MOST_COMPARED = 200
_SPACE = r"(?:\s|\\n)+"  # Label Studio writes a line end in an answer as a backslash and an n
_LOOK_ALIKES = {mark: f"[{marks}]" for marks in ("'‘’`´", '"“”„', "-‐‑–—−") for mark in marks}


class Repair(StrEnum):
    """Each value completes "N answers ..."."""

    CARRIAGE_RETURNS = "had an offset that counts line ends another way"
    UTF16 = "had an offset in UTF-16 units"
    BYTES = "had an offset in UTF-8 bytes"
    MOVED = "had a wrong offset, and moved to the nearest occurrence"
    RESPELLED = "differed from the passage in case, spacing or punctuation"
    REWORDED = "were a number, date or time that the passage words otherwise"
    FOUND = "had no offset, and occur once"
    CHOSEN = "had no offset, and took the occurrence nearest to the question's words"


def repair(answer: Reference, context: str, question: str) -> tuple[Reference, Repair | None]:
    """The answer as the passage spells it, at its offset; or with no offset, if the passage does not hold it."""
    stated = stated_places(answer.typed, context) if answer.typed else []
    places = [_with_unit(place, answer.text, context) for place in stated]
    if answer.start is not None and context.startswith(answer.text, answer.start) and answer.start not in dict(places):
        return answer, None
    if places:
        return _as_stated(answer, _whole_words(context, iter(places)) or places, context, question)
    text = answer.text.strip()
    if answer.start is None:
        places = _whole_words(context, _exact(context, text)) or _whole_words(context, _loose(context, text))
        place = max(places[:_MOST_COMPARED], key=lambda place: _shared_words(context, place, question), default=None)
        how = Repair.CHOSEN if len(places) > 1 else Repair.FOUND
    else:
        place, how = _near_offset(context, text, answer.start, answer.text.index(text))
    if place is None:
        return Reference(answer.text), None
    found = context[place[0] : place[1]]
    return Reference(found, place[0]), how if found == text or how is Repair.CHOSEN else Repair.RESPELLED


def _as_stated(answer: Reference, places: list[Place], context: str, question: str) -> tuple[Reference, Repair | None]:
    """A typed value, at one of the places that state it. 200 is not in "1,200", nor 12.5 the whole of "12.50"."""
    how: Repair | None
    if answer.start is None:
        places = [(start, end) for start, end in places if context[start:end] == answer.text] or places
        start, end = max(places[:_MOST_COMPARED], key=lambda place: _shared_words(context, place, question))
        how = Repair.CHOSEN if len(places) > 1 else Repair.FOUND
    else:
        choices = product(_readings(context, answer.start), places)
        (_, how), (start, end) = min(choices, key=lambda choice: abs(choice[0][0] - choice[1][0]))
        how = None if start == answer.start else how
    return Reference(context[start:end], start), how if context[start:end] == answer.text else Repair.REWORDED


def _with_unit(place: Place, shown: str, context: str) -> Place:
    """A cell may show more than its value, as in "12 kg", and the passage may too."""
    start = context.find(shown, max(0, place[1] - len(shown)), place[0] + len(shown))
    return place if start < 0 else (start, start + len(shown))


def _near_offset(context: str, text: str, start: int, indent: int) -> tuple[Place | None, Repair]:
    readings = list(_readings(context, start))
    for offset, how in readings:
        for shifted in (offset + indent, offset):
            if context.startswith(text, shifted):
                return (shifted, shifted + len(text)), how

    def distance(place: Place) -> int:
        return min(abs(place[0] - offset) for offset, _ in readings)

    places = [*_exact(context, text), *_loose(context, text)]
    near = [place for place in places if distance(place) <= _NEAR]
    believed = _whole_words(context, iter(near)) or near or _whole_words(context, iter(places))
    return min(believed, key=distance, default=None), Repair.MOVED


def _readings(context: str, start: int) -> Iterator[tuple[int, Repair]]:
    """Where the offset points under each way of counting that annotation tools use."""
    start = min(start, 4 * len(context))
    yield start, Repair.MOVED
    unix = context.replace("\r\n", "\n")
    if len(unix) < len(context):
        yield _with_carriage_returns(context, start), Repair.CARRIAGE_RETURNS
    elif "\n" in context:
        yield len(context.replace("\n", "\r\n")[:start].replace("\r", "")), Repair.CARRIAGE_RETURNS
    if not context.isascii():
        for encoding, unit, how in (("utf-16-le", 2, Repair.UTF16), ("utf-8", 1, Repair.BYTES)):
            yield len(context.encode(encoding)[: unit * start].decode(encoding, "ignore")), how
            if len(unix) < len(context):
                characters = len(unix.encode(encoding)[: unit * start].decode(encoding, "ignore"))
                yield _with_carriage_returns(context, characters), how


def _with_carriage_returns(context: str, offset: int) -> int:
    for line_end in re.finditer("\r\n", context):
        if line_end.start() >= offset:
            break
        offset += 1
    return offset


def _exact(context: str, text: str) -> Iterator[Place]:
    start = -1
    while (start := context.find(text, start + 1)) >= 0:
        yield start, start + len(text)


def _loose(context: str, text: str) -> Iterator[Place]:
    """Occurrences in any case, spacing, Unicode form and style of quotes; failing that, without outer punctuation."""
    for wanted in dict.fromkeys([text, text.strip(string.punctuation + string.whitespace)]):
        forms = dict.fromkeys(unicodedata.normalize(form, wanted) for form in ("NFC", "NFD"))
        pattern = "|".join(map(_pattern, forms))
        if pattern and (places := [match.span() for match in re.finditer(pattern, context, re.IGNORECASE)]):
            yield from places
            return


def _pattern(text: str) -> str:
    words = filter(None, re.split(_SPACE, text))
    return _SPACE.join("".join(_LOOK_ALIKES.get(letter) or re.escape(letter) for letter in word) for word in words)


def splits_a_word(context: str, offset: int) -> bool:
    """Scripts without letter case often join words, so there any offset is fine."""
    pair = context[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and all(letter.islower() or letter.isupper() or letter.isdigit() for letter in pair)


def _whole_words(context: str, places: Iterator[Place]) -> list[Place]:
    return [place for place in places if not any(splits_a_word(context, offset) for offset in place)]


def _shared_words(context: str, place: Place, question: str) -> float:
    """Words of the question count for more the longer they are, and the nearer to the occurrence."""
    asked = set(re.findall(r"\w+", question.casefold()))
    nearness: dict[str, float] = {}
    for word in re.compile(r"\w+").finditer(context, max(0, place[0] - _AROUND), place[1] + _AROUND):
        gap = max(place[0] - word.end(), word.start() - place[1], 0)
        if (key := word[0].casefold()) in asked:
            nearness[key] = max(nearness.get(key, 0), len(key) * (1 - gap / _AROUND))
    return sum(nearness.values())
