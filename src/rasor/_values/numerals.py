"""Numbers in digits and in English words."""

from decimal import Decimal

import regex

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL_NUMBERS = {word: number for number, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
SMALL_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
_IRREGULAR |= {"twelve": "twelfth", "twenty": "twentieth", "thirty": "thirtieth"}
_ORDINALS = {_IRREGULAR.get(word, f"{word}th"): number for word, number in SMALL_NUMBERS.items() if 0 < number <= 30}

_DIGIT_WORD = "|".join(_UNITS.split()[1:10])
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS.split())})[\s-](?:{_DIGIT_WORD})\b|(?:{'|'.join(SMALL_NUMBERS)})\b)"
_UNDER_1000 = rf"(?:(?:{_UNDER_100}|a)[\s-]hundred\b(?:\s(?:and\s)?{_UNDER_100})?|{_UNDER_100})"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
SPELLED = (
    rf"(?i:\b(?:(?:{_UNDER_1000}|a)\s{_SCALE}(?:,?\s{_UNDER_1000}\s{_SCALE}){{0,3}}(?:\s(?:and\s)?{_UNDER_1000})?"
    rf"|{_UNDER_1000})(?:\sand\s(?:a|one)[\s-]half\b)?)"
)
ORDINAL = rf"(?i:(?:(?:twenty|thirty)[\s-])?(?:{'|'.join(_ORDINALS)})\b)"

# A plain space also parts a count from a price, as in "2 150.00", so it groups digits only where more says so.
_SPACED = (
    r"(?:(?:\ [0-9]{3}){1,5},[0-9]{1,2}|(?:\ [0-9]{3}){2,5}|\ 000|\ [0-9]{3}(?=\s?(?:\p{Sc}|kr\b|zł))(?!\s?\p{Sc}\d))"
)
DIGITS = (
    rf"(?:[1-9][0-9]{{0,2}}{_SPACED}(?![0-9])|[0-9]{{1,30}}+(?:[.,'’][0-9]{{1,30}}+|[\u00a0\u202f\u2009][0-9]{{3}}\b){{0,8}}+"
    r"|(?<![\w.])\.[0-9]{1,30}+)"
)
_WELL_GROUPED = {
    point: regex.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}})(?:[{point}]\d+)?")
    for point, group in (".,", ",.")
}


def digit_readings(digits: str) -> dict[str, Decimal]:
    """The value with a decimal point and with a decimal comma, as far as each is possible. India groups by two."""
    return {
        point: Decimal(regex.sub(rf"[^\d{point}]", "", digits).replace(",", "."))
        for point, pattern in _WELL_GROUPED.items()
        if pattern.fullmatch(digits)
    }


def spelled_value(words: str) -> Decimal:
    """Of a match of `SPELLED` or `ORDINAL`."""
    whole, halves = regex.subn(r"and\s(?:a|one)[\s-]half$", "", words.casefold())
    total = group = 0
    for word in regex.findall(r"\w+", whole):
        if word in SCALES:
            total, group = total + max(group, 1) * SCALES[word], 0
        elif word == "hundred":
            group = max(group, 1) * 100
        else:
            group += SMALL_NUMBERS.get(word) or _ORDINALS.get(word, 0)
    return total + group + Decimal(halves) / 2
