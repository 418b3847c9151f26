"""Numbers in digits and in words, without their signs and units."""

import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import regex
from text_to_num import text2num

from rasor._values.currencies import currency_after, currency_before
from rasor._values.languages import LANGUAGES, LINE_END, folded, scales

# What stands before a value, as against before a remark or the next column's value.
LEAD_IN = (
    r"(?:[:=|\t]|(?i:\b(?:is|was|were|are|be|of|at|to|by|totall?ed|totals|beträgt|betrug|von|auf|ist|war|de|est|était"
    r"|à|es|fue|di|è|van|bedraagt|é|foi))[ ])[ ]{0,80}"
)

_TOKEN = regex.compile(r"(?P<digits>[0-9]|(?<![\w.,)])[.,](?=[0-9]))|\p{Latin}+")
_DIGITS = regex.compile(r"[.,]?[0-9]++(?:[.,'’][0-9]++|\u00a0[0-9]{3}(?![0-9]))*+")
_LONGEST = 40  # characters of a number in digits
_SPACED = regex.compile(
    r"""[1-9][0-9]{0,2}
    (?: (?P<groups>[ ][0-9]{3}){1,5} | (?P<split>[ ]?[.,][ ]?[0-9]{3}){0,5} )
    (?P<cents>[.,][0-9]{1,2}|[ ]?[.,][ ]?[0-9]{2})? (?![0-9%]|[.,:/][0-9])""",
    regex.VERBOSE,
)
_LED_IN = regex.compile(rf"(?r){LEAD_IN}")
_OPENS_A_LINE = regex.compile(r"(?r)(?:\A|\n|[ ]{2}|(?i:\b(?:total|sum|balance|due|amount))[ ])[(−–-]?")
_ENDS_A_LINE = regex.compile(rf"[)-]?{LINE_END}")
_WELL_GROUPED = {
    point: regex.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}})(?:[{point}]\d+)?")
    for point, group in (".,", ",.")
}
_MARK = regex.compile(r" ?([.,]) ?")
_NOT_OF_THE_VALUE = {point: regex.compile(rf"[^\d{point}]") for point in ".,"}

_NEXT_WORD = regex.compile(r"(?:,?\s{1,3}|-)?(\p{Latin}+)")
_MOST_WORDS = 40
_JOINING = {"en": "and", "de": "und", "fr": "et", "es": "y", "it": "e", "nl": "en", "pt": "e"}
_ARTICLES = {
    "en": ("a", "an"),
    "de": ("ein", "eine", "einem", "einen", "einer", "eines"),
    "fr": ("un", "une"),
    "es": ("un", "una"),
    "it": ("un", "uno", "una"),
    "nl": ("een",),
    "pt": ("um", "uma"),
}
_NOT_ALONE = {"o", "oh", "nought", "hundred", "hundreds", "thousand", "thousands", "cents"}
_AND_A_HALF = regex.compile(r"(?i)\s(?:and\s(?:a|one)[\s-]half|y\smedi[oa]|et\sdemie?|e\smezz[oa]|e\smei[oa])\b")
_PART_OF = regex.compile(r"(?ri)\b(?:(?P<half>half)|(?:(?P<three>three)[\s-]|a\s|one[\s-])?quarters?)\s(?:of\s)?")
_FRACTION = regex.compile(r"[ ]?(?P<sign>[¼½¾⅛⅜⅝⅞])|[ -](?P<above>[1-7])/(?P<below>[248])(?![0-9]|[/.-][0-9])")
_SIX_CENTS = regex.compile(r"six cents?", regex.IGNORECASE)  # or, in French, six hundred


class Numeral(NamedTuple):
    start: int
    end: int
    readings: dict[str, Decimal]  # by decimal mark; "" for words
    needs_unit: bool = False  # "a", or the Italian "due" in an English text, is a number only before a unit

    @property
    def is_words(self) -> bool:
        return "" in self.readings


def find_numerals(text: str, language: str) -> Iterator[Numeral]:
    position = 0
    for token in _TOKEN.finditer(text):
        if token.start() < position:
            continue
        if token["digits"]:
            position = _digits_end(text, token.start())
            digits = text[token.start() : position]
            readings = digit_readings(digits)
            if digits.isdecimal() and (fraction := _FRACTION.match(text, position)) and (part := _part(fraction)) < 1:
                position, readings = fraction.end(), {mark: whole + part for mark, whole in readings.items()}
            if readings:
                yield Numeral(token.start(), position, readings)
        elif _languages_with(token[0].lower()) and (numeral := _spelled(text, token.start(), language)):
            position = numeral.end
            yield numeral


def digit_readings(digits: str) -> dict[str, Decimal]:
    """The value with a decimal point and with a decimal comma, as far as each is possible. India groups by two."""
    if len(digits) > _LONGEST:
        return {}
    if digits.isdecimal():
        return dict.fromkeys(".,", Decimal(digits))
    digits = _MARK.sub(r"\1", digits) if " " in digits else digits
    return {
        point: Decimal(_NOT_OF_THE_VALUE[point].sub("", digits).replace(",", "."))
        for point, pattern in _WELL_GROUPED.items()
        if pattern.fullmatch(digits)
    }


def _part(fraction: regex.Match[str]) -> Decimal:
    if fraction["sign"]:
        return Decimal(unicodedata.numeric(fraction["sign"]))
    return Decimal(fraction["above"]) / Decimal(fraction["below"])


def _digits_end(text: str, start: int) -> int:
    tight, spaced = _DIGITS.match(text, start), _SPACED.match(text, start)
    assert tight
    if spaced and spaced.end() > tight.end() and digit_readings(spaced[0]) and _is_one_number(spaced):
        return spaced.end()
    return tight.end()


def _is_one_number(spaced: regex.Match[str]) -> bool:
    """A space groups thousands, or is OCR's. But it also parts a count from a price, a list, or two sentences."""
    text, (start, end), cents = spaced.string, spaced.span(), spaced["cents"] or ""
    ends_a_line = bool(_ENDS_A_LINE.match(text, end))
    has_currency = bool(currency_before(text, start - 1 if text[start - 1 : start] in "(-−" else start))
    has_currency = has_currency or bool(currency_after(text, end))
    is_led_in = bool(_LED_IN.match(text, 0, start))
    stands_alone = ends_a_line and (is_led_in or bool(_OPENS_A_LINE.match(text, 0, start)))
    if " " in cents:
        return (has_currency and (ends_a_line or cents.endswith("00"))) or stands_alone
    groups = spaced.captures("groups") + spaced.captures("split")
    has_leading_zero = any(group[-3] == "0" for group in groups)
    if spaced["split"]:
        return (bool(cents) and (has_currency or stands_alone or has_leading_zero)) or groups[-1].endswith(", 000")
    return has_currency or stands_alone or is_led_in or has_leading_zero or len(groups) > 1 or cents[:1] == ","


@lru_cache(maxsize=50_000)
def _languages_with(word: str) -> tuple[str, ...]:
    """Those in which a number may start with this word, which is in lower case."""
    return tuple(each for each in LANGUAGES if word in _ARTICLES[each] or _number(word, each) is not None)


def _number(words: str, language: str) -> int | None:
    try:
        return int(text2num(words.replace("centott", "centoott"), language))  # it misses some Italian elisions
    except ValueError:
        return None


def _spelled(text: str, start: int, language: str) -> Numeral | None:
    """The longest number that starts here, in any language."""
    first = _NEXT_WORD.match(text, start)
    assert first
    found = [(*number, each) for each in _languages_with(first[1].lower()) if (number := _longest(first, each))]
    if not found:
        return None
    end, value, written_in = max(found, key=lambda each: (each[0], each[2] == language, each[2] == "en"))
    words = text[start:end].lower()
    if language != "fr" and _SIX_CENTS.fullmatch(words) and not currency_after(text, end):
        return Numeral(start, first.end(), {"": Decimal(6)})
    if words in _NOT_ALONE:
        return None
    if half := _AND_A_HALF.match(text, end):
        unit = scales(written_in).get(folded(words.split()[-1]), 1)  # "a million and a half"
        return Numeral(start, half.end(), {"": value + Decimal(unit) / 2})
    if words.split()[0] in ("a", "an") and (part := _PART_OF.match(text, 0, start)):
        quarters = 2 if part["half"] else 3 if part["three"] else 1
        return Numeral(part.start(), end, {"": Decimal(value) * quarters / 4}, needs_unit=value == 1)
    may_be_another_word = written_in not in (language, "en") and len(words) <= len("quattro")
    return Numeral(start, end, {"": Decimal(value)}, may_be_another_word or words in _ARTICLES[written_in])


def _longest(first: regex.Match[str], language: str) -> tuple[int, int] | None:
    """Its end and its value. A joining word, or half of "dix-sept", may stand between two that make a number."""
    words: list[str] = []
    longest, misses = None, 0
    match: regex.Match[str] | None = first
    while match and misses < 2 and len(words) < _MOST_WORDS:
        if match[0].startswith(",") and folded(words[-1]) not in scales(language):
            break
        words.append(match[1].lower())
        value = _value(words, language)
        if value is None:
            misses += 1
        else:
            longest, misses = (match.end(), value), 0
        match = _NEXT_WORD.match(first.string, match.end())
    return longest


def _value(words: Sequence[str], language: str) -> int | None:
    """text2num reads what stands between the millions. It knows neither "eine Million" nor a lakh or a trillion."""
    if words[-1] == _JOINING[language]:
        return None
    total, group, last_scale = 0, list[str](), 10**15
    for word in words:
        scale = scales(language).get(folded(word), 0) if len(word) > 3 else 0
        if scale > 1000:
            count = _group(group, language)
            if not count or count * scale >= last_scale:
                return None
            total, group, last_scale = total + count * scale, [], scale
        elif group or word != _JOINING[language]:
            group.append(word)
    rest = _group(group, language) if group else 0
    if rest is None or rest >= last_scale or (total and group == ["a"]):  # "a million a year"
        return None
    return total + rest


def _group(words: Sequence[str], language: str) -> int | None:
    if words and words[0] in _ARTICLES[language]:
        if len(words) == 1:
            return 1
        if language == "en":
            return _number(" ".join(["one", *words[1:]]), language)
    return _number(" ".join(words), language) if words else None
