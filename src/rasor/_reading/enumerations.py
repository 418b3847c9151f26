"""The parts of a list in a sentence, and whether a question's wording asks for several."""

from typing import Literal, NamedTuple

import regex

from rasor._text.words import sentence_around
from rasor._values.dates import find_dates

Place = tuple[int, int]
Number = Literal["one", "several", "unknown"]

_MOST_WORDS_A_PART = 8  # of a part that lies outside the given span
_MOST_WORDS_A_TERM = 4
_SEPARATOR = regex.compile(
    r"""(?: \([^()]{0,200}\) | \[[^\[\]]{0,200}\] | “[^“”]{0,120}” | (?<!\w)"[^"]{0,120}"(?!\w) | ``.{0,120}?''
          | \bbetween\s(?:\S+\s){0,3}?\S*\d\S*\s(?:\S+\s)?and\b
          | ,\s*(?:Inc|Ltd|LLC|L\.?L\.?[CP]|L\.?P|Jr|Sr|Esq|Ph\.?D|N\.A|S\.A|P\.C|D\.C|etc|respectively)\b
        ) (*SKIP)(*FAIL)
      | \s{0,9}[,;]?\s{1,9} (?P<last>and/or|and|or|as\ well\ as|along\ with) \s{1,9}
      | \s{0,9}(?:,(?!\d{3}\b)|;)\s{1,9}""",
    regex.VERBOSE | regex.DOTALL,
)
_OPENING = r"""(?:(?:the|by|both|later|then|\(\w{1,3}\))\s+|["“'‘`]+\s*)*"""
_NAME_OPENS, _NUMBER_OPENS = regex.compile(rf"{_OPENING}\p{{Lu}}"), regex.compile(rf"{_OPENING}\p{{Sc}}?\d")
_NAME = r"[\p{Lu}\d][\w.'’-]*(?:\s(?:(?:of|the|de|van|von|da|del|la)\s){0,2}[\p{Lu}\d][\w.'’-]*){0,6}"
_CLOSING_NAME = regex.compile(rf"(?<!\w){_NAME}(?:\s\([^()]*\))?$")
_LEADING_NAME = regex.compile(rf"{_OPENING}\p{{Sc}}?{_NAME}(?<!\w\w\.)")
_TITLED_NAME = regex.compile(r"(?:(?!(?:an?|in|on|at|of|to|by|from|with|is|was|\w+ed)\b)[\p{Ll}-]+\s){1,4}\p{Lu}")
_DESCRIBES = regex.compile(r"(?:who|which|whose|where|with|including|such as|but|while|although|as|in|on|at)\b")
_MARKER = regex.compile(r"\s*(?:[^\w\s]|\(?\w{1,4}[.)]|(?:\d+\.)+\d+)\s+(?:\[.\]\s+)?")
_CLOSING = regex.compile(r"(?r)(?:[,;](?:\s+(?:and|or))?|(?<!\b(?:\p{L}|Inc|Ltd|Co|Corp|Jr|Sr))\.)\s*$")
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


def without_marks(text: str, start: int, end: int) -> Place:
    """An item without its bullet or number, and without the punctuation or the "and" that closes it."""
    opening, closing = _MARKER.match(text, start, end), _CLOSING.search(text, start, end)
    left, right = opening.end() if opening else start, closing.start() if closing else end
    return (left, right) if left < right else (start, end)


def number_asked(question: str) -> Number:
    return "several" if _ASKS_FOR_SEVERAL.search(question) else "one" if _ASKS_FOR_ONE.search(question) else "unknown"


class _Part(NamedTuple):
    start: int
    end: int
    follows_and: bool


def enumeration_around(text: str, start: int, end: int) -> Enumeration:
    """The list that `text[start:end]` is, or is part of. If there is none, its only part is the span itself."""
    parts = _parts(text, *sentence_around(text, start, end))
    inside = [number for number, part in enumerate(parts) if part.start < end and part.end > start]
    if not inside:
        return Enumeration([(start, end)], (start, end))
    first, last = inside[0], inside[-1]
    kind = _kind(text, start)
    chosen = [part._replace(start=max(part.start, start), end=min(part.end, end)) for part in parts[first : last + 1]]
    if len(chosen) == 1 or not chosen[-1].follows_and:
        later = _later(text, parts[last + 1 :], kind, _words(text[end : parts[last].end]))
        chosen += later
    title = _TITLED_NAME.match(text, parts[first].start) if kind == "name" else None
    if (title and title.end() > start) or regex.fullmatch(_OPENING, text[parts[first].start : start]):
        chosen = _earlier(text, parts[:first], kind) + chosen
    places = _without_descriptions(text, chosen, kind)
    is_closed = any(part.follows_and for part in chosen[1:])
    is_run = len(places) > 2 and all(_is_short(text, part) for part in chosen)  # "Austin, Texas" is one place
    if len(places) < 2 or not (is_closed or is_run):
        return Enumeration([(start, end)], (start, end))
    return Enumeration(places, (chosen[0].start, chosen[-1].end))


def is_plain_list(text: str, enumeration: Enumeration) -> bool:
    """Whether it joins nothing but names, or nothing but years. Such items nearly always play one role."""
    if all(_YEAR.fullmatch(text, start, end) for start, end in enumeration.parts):
        return True
    return all(_kind(text, start, titles=True) == "name" for start, _ in enumeration.parts)


def has_short_parts(text: str, enumeration: Enumeration) -> bool:
    return all(len(_words(text[start:end])) <= _MOST_WORDS_A_TERM for start, end in enumeration.parts)


def is_one_phrase(text: str, enumeration: Enumeration, number: Number) -> bool:
    """Whether two parts are likelier one answer, as in "Trinidad and Tobago" or "Office of Trade and Industry"."""
    if len(enumeration.parts) != 2:
        return False
    first, second = (_words(text[start:end]) for start, end in enumeration.parts)
    kinds = {_kind(text, start) for start, _ in enumeration.parts}
    are_names = kinds == {"name"}
    if not are_names and "or" in _words(text[enumeration.parts[0][1] : enumeration.parts[1][0]]):
        return True  # the second is mostly another word for the first
    if are_names and {"of", "for"} & set(first) and len(second) == 1:
        return True
    return number == "one" and kinds != {"number"} and not (are_names and max(len(first), len(second)) > 1)


def _parts(text: str, left: int, right: int) -> list[_Part]:
    dates = [(left + each.start, left + each.end) for each in find_dates(text[left:right])]
    parts, start, follows_and = [], left, False
    for match in _SEPARATOR.finditer(text, left, right):
        if not any(opens < match.start() < closes for opens, closes in dates):
            parts.append(_Part(start, match.start(), follows_and))
            start, follows_and = match.end(), bool(match["last"])
    return [part for part in (*parts, _Part(start, right, follows_and)) if part.start < part.end]


def _kind(text: str, start: int, titles: bool = False) -> str:
    """With `titles`, "the drummer Tom Reed" is a name too."""
    is_name = _NAME_OPENS.match(text, start) or (titles and _TITLED_NAME.match(text, start))
    return "name" if is_name else "number" if _NUMBER_OPENS.match(text, start) else "words"


def _is_alike(text: str, part: _Part, kind: str) -> bool:
    return _kind(text, part.start, titles=kind == "name") == kind and not _DESCRIBES.match(text, part.start)


def _words(text: str) -> list[str]:
    return _WORDS.findall(regex.sub(r"\([^()]*\)", "", text))


def _is_short(text: str, part: _Part) -> bool:
    return len(_words(text[part.start : part.end])) <= _MOST_WORDS_A_PART


def _later(text: str, parts: list[_Part], kind: str, between: list[str]) -> list[_Part]:
    """Those of the same kind up to the one after "and". A name may have a description after it."""
    # Words after an item must recur, as in "Ann as Juliet and Tom as Romeo". Otherwise "and" joins two clauses.
    if between and (kind == "words" or all(between[0] not in _words(text[slice(*each[:2])]) for each in parts[:2])):
        return []
    taken: list[_Part] = []
    for part in parts:
        is_alike = _is_alike(text, part, kind)
        if is_alike and part.follows_and:
            name = _LEADING_NAME.match(text, part.start, part.end) if kind != "words" else None
            return [*taken, part._replace(end=name.end()) if name and not _is_short(text, part) else part]
        describes = kind == "name" and not part.follows_and and (not taken or _is_alike(text, taken[-1], kind))
        is_parallel = bool(between) and between[0] in _words(text[part.start : part.end])
        if not (is_alike and (is_parallel or _is_short(text, part))) and not (describes and not is_alike):
            break
        taken.append(part)
    return taken if all(_is_alike(text, part, kind) for part in taken) else []


def _earlier(text: str, parts: list[_Part], kind: str) -> list[_Part]:
    """The first of them also holds the words that lead in to the list."""
    taken: list[_Part] = []
    for part in reversed(parts):
        name = _CLOSING_NAME.search(text, part.start, part.end) if kind != "words" else None
        opens_sentence = part is parts[0]
        if _is_alike(text, part, kind) and _is_short(text, part) and not opens_sentence and not part.follows_and:
            taken.insert(0, part)
        else:
            return [part._replace(start=name.start()), *taken] if name and _kind(text, name.start()) == kind else taken
    return taken


def _without_descriptions(text: str, parts: list[_Part], kind: str) -> list[Place]:
    """In "Acme, a maker of anvils, and Birch", the second part only describes the first."""
    return [
        (part.start, without_marks(text, part.start, part.end)[1])
        for number, part in enumerate(parts)
        if not number
        or part.follows_and
        or not (
            _DESCRIBES.match(text, part.start) or (kind == "name" and regex.match(r"an?\s", text[part.start :][:3]))
        )
    ]
