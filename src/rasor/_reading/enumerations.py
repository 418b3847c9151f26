"""The parts of a list in a sentence, and whether a question's wording asks for several."""

from typing import Literal, NamedTuple

import regex

from rasor._reading.list_words import FOREIGN_FOR_ONE, FOREIGN_FOR_SEVERAL, ListWords, list_words
from rasor._text.language import language_of
from rasor._text.words import sentence_around
from rasor._values.dates import find_dates

Place = tuple[int, int]
Number = Literal["one", "several", "unknown"]

_MOST_WORDS_A_PART = 8  # of a part that lies outside the given span
_MOST_WORDS_A_TERM = 4
_NAME = r"[\p{Lu}\d][\w.'’-]*(?:\s(?:(?:of|the|de|van|von|da|del|la)\s){0,2}[\p{Lu}\d][\w.'’-]*){0,6}"
_CLOSING_NAME = regex.compile(rf"(?<!\w){_NAME}(?:\s\([^()]*\))?$")
_LEADING_NAME = regex.compile(rf"\p{{Sc}}?{_NAME}(?<!\w\w\.)")
_TITLED_NAME = regex.compile(r"(?:(?!(?:an?|in|on|at|of|to|by|from|with|is|was|\w+ed)\b)[\p{Ll}-]+\s){1,4}\p{Lu}")
_MARKER = regex.compile(r"\s*(?:[^\w\s]|\(?\w{1,4}[.)]|(?:\d+\.)+\d+)\s+(?:\[.\]\s+)?")
_INDEFINITE = regex.compile(r"an?\s")
_YEAR = regex.compile(r"[12]\d{3}")
_WORDS = regex.compile(r"\w[\w.'’-]*")

_ASKS_FOR_SEVERAL = regex.compile(
    r"""^\W*(?:list|name\ (?:all|the|some)|all|every|examples)\b
      | \b(?:what|which|name|identify)\ (?:the\ )?(?:other\ )?(?:all|two|three|four|five|six|seven|[2-9])\b
      | \b(?:who|what|which|where)\ (?:are|were|have)\b
      | \b(?:what|which)\ (?!(?:was|does|has|caus|happen|mak|mean|come|goe|giv|hold|keep)e?s?\b)\w+[^\Wsui]s
        \ (?!(?:an?|the|to|it|up|is|was)\b)
      | (?:\b(?:what|which)|^)\ ?(?:(?!(?:is|was|does|did|do|has|had|can|of|in|the|a|to|wh\w+|how)\b)[\w-]+\ ){0,2}
        (?:(?!(?:was|does|has|is|its|this|his)\b)\w+[^\Wsui]s|people|children|men|women)
        (?:\ (?:are|were|do|does|did|have|has|can|must|will|should|may|of|in|is|was|\w+ed)\b|\W*$)""",
    regex.VERBOSE | regex.IGNORECASE,
)
_ASKS_FOR_ONE = regex.compile(
    r"\b(?:when|why|how|(?:what|which)(?:'s|\ is|\ was)|(?:what|which)\ (?!d[oi])\w+\ \w+)\b",
    regex.IGNORECASE,
)


class Enumeration(NamedTuple):
    parts: list[Place]
    whole: Place


def words_for(question: str, text: str) -> ListWords:
    """A sentence that is mostly names may say too little of its language without the question."""
    return list_words(language_of(text) or language_of(f"{question} {text}"))


def without_marks(words: ListWords, text: str, start: int, end: int) -> Place:
    """An item without its bullet or number, and without the punctuation or the "and" that closes it."""
    opening, closing = _MARKER.match(text, start, end), words.closing.search(text, start, end)
    left, right = opening.end() if opening else start, closing.start() if closing else end
    return (left, right) if left < right else (start, end)


def number_asked(question: str) -> Number:
    if (several := FOREIGN_FOR_SEVERAL.search(question)) or FOREIGN_FOR_ONE.match(question):
        return "several" if several else "one"
    return "several" if _ASKS_FOR_SEVERAL.search(question) else "one" if _ASKS_FOR_ONE.search(question) else "unknown"


class _Part(NamedTuple):
    start: int
    end: int
    follows_and: bool


def enumeration_around(words: ListWords, text: str, start: int, end: int) -> Enumeration:
    """The list that `text[start:end]` is, or is part of. If there is none, its only part is the span itself."""
    parts = _parts(words, text, *sentence_around(text, start, end))
    inside = [number for number, part in enumerate(parts) if part.start < end and part.end > start]
    if not inside:
        return Enumeration([(start, end)], (start, end))
    first, last = inside[0], inside[-1]
    kind = _kind(words, text, start)
    chosen = [part._replace(start=max(part.start, start), end=min(part.end, end)) for part in parts[first : last + 1]]
    if len(chosen) == 1 or not chosen[-1].follows_and:
        later = _later(words, text, parts[last + 1 :], kind, _words(text[end : parts[last].end]))
        chosen += later
    title = _TITLED_NAME.match(text, parts[first].start) if kind == "name" else None
    if (title and title.end() > start) or words.opening.fullmatch(text[parts[first].start : start]):
        chosen = _earlier(words, text, parts[:first], kind) + chosen
    places = _without_descriptions(words, text, chosen, kind)
    is_closed = any(part.follows_and for part in chosen[1:])
    is_run = len(places) > 2 and all(_is_short(text, part) for part in chosen)  # "Austin, Texas" is one place
    if len(places) < 2 or not (is_closed or is_run):
        return Enumeration([(start, end)], (start, end))
    return Enumeration(places, (chosen[0].start, chosen[-1].end))


def is_plain_list(words: ListWords, text: str, enumeration: Enumeration) -> bool:
    """Whether it joins nothing but names, or nothing but years. Such items nearly always play one role."""
    if all(_YEAR.fullmatch(text, start, end) for start, end in enumeration.parts):
        return True
    return all(_kind(words, text, start, titles=True) == "name" for start, _ in enumeration.parts)


def has_short_parts(text: str, enumeration: Enumeration) -> bool:
    return all(len(_words(text[start:end])) <= _MOST_WORDS_A_TERM for start, end in enumeration.parts)


def is_one_phrase(words: ListWords, text: str, enumeration: Enumeration, number: Number) -> bool:
    """Whether two parts are likelier one answer, as in "Trinidad and Tobago" or "Office of Trade and Industry"."""
    if len(enumeration.parts) != 2:
        return False
    first, second = (_words(text[start:end]) for start, end in enumeration.parts)
    kinds = {_kind(words, text, start) for start, _ in enumeration.parts}
    are_names = kinds == {"name"}
    if not are_names and any(map(words.is_or, _words(text[enumeration.parts[0][1] : enumeration.parts[1][0]]))):
        return True  # the second is mostly another word for the first
    if are_names and {"of", "for"} & set(first) and len(second) == 1:
        return True
    return number == "one" and kinds != {"number"} and not (are_names and max(len(first), len(second)) > 1)


def _parts(words: ListWords, text: str, left: int, right: int) -> list[_Part]:
    dates = [(left + each.start, left + each.end) for each in find_dates(text[left:right])]
    parts, start, follows_and = [], left, False
    for match in words.separator.finditer(text, left, right):
        if not any(opens < match.start() < closes for opens, closes in dates):
            parts.append(_Part(start, match.start(), follows_and))
            start, follows_and = match.end(), bool(match["last"])
    return [part for part in (*parts, _Part(start, right, follows_and)) if part.start < part.end]


def _kind(words: ListWords, text: str, start: int, titles: bool = False) -> str:
    """With `titles`, "the drummer Tom Reed" is a name too."""
    is_name = words.name_opens.match(text, start) or (titles and _TITLED_NAME.match(text, start))
    return "name" if is_name else "number" if words.number_opens.match(text, start) else "words"


def _is_alike(words: ListWords, text: str, part: _Part, kind: str) -> bool:
    return _kind(words, text, part.start, titles=kind == "name") == kind and not words.describes.match(text, part.start)


def _words(text: str) -> list[str]:
    return _WORDS.findall(regex.sub(r"\([^()]*\)", "", text))


def _is_short(text: str, part: _Part) -> bool:
    return len(_words(text[part.start : part.end])) <= _MOST_WORDS_A_PART


def _later(words: ListWords, text: str, parts: list[_Part], kind: str, between: list[str]) -> list[_Part]:
    """Those of the same kind up to the one after "and". A name may have a description after it."""
    # Words after an item must recur, as in "Ann as Juliet and Tom as Romeo". Otherwise "and" joins two clauses.
    if between and (kind == "words" or all(between[0] not in _words(text[slice(*each[:2])]) for each in parts[:2])):
        return []
    taken: list[_Part] = []
    for part in parts:
        is_alike = _is_alike(words, text, part, kind)
        if is_alike and part.follows_and:
            name = _leading_name(words, text, part) if kind != "words" else None
            return [*taken, part._replace(end=name.end()) if name and not _is_short(text, part) else part]
        describes = kind == "name" and not part.follows_and and (not taken or _is_alike(words, text, taken[-1], kind))
        is_parallel = bool(between) and between[0] in _words(text[part.start : part.end])
        if not (is_alike and (is_parallel or _is_short(text, part))) and not (describes and not is_alike):
            break
        taken.append(part)
    return taken if all(_is_alike(words, text, part, kind) for part in taken) else []


def _leading_name(words: ListWords, text: str, part: _Part) -> regex.Match[str] | None:
    opening = words.opening.match(text, part.start, part.end)
    return _LEADING_NAME.match(text, opening.end() if opening else part.start, part.end)


def _earlier(words: ListWords, text: str, parts: list[_Part], kind: str) -> list[_Part]:
    """The first of them also holds the words that lead in to the list."""
    taken: list[_Part] = []
    for part in reversed(parts):
        name = _CLOSING_NAME.search(text, part.start, part.end) if kind != "words" else None
        opens_sentence = part is parts[0]
        if _is_alike(words, text, part, kind) and _is_short(text, part) and not opens_sentence and not part.follows_and:
            taken.insert(0, part)
        else:
            if name and _kind(words, text, name.start()) == kind:
                taken.insert(0, part._replace(start=name.start()))
            break
    return taken


def _without_descriptions(words: ListWords, text: str, parts: list[_Part], kind: str) -> list[Place]:
    """In "Acme, a maker of anvils, and Birch", the second part only describes the first."""
    return [
        (part.start, without_marks(words, text, part.start, part.end)[1])
        for number, part in enumerate(parts)
        if not number
        or part.follows_and
        or not (words.describes.match(text, part.start) or (kind == "name" and _INDEFINITE.match(text, part.start)))
    ]
