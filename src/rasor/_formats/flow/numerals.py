"""The ways in which a list writes its numbers, under the names that Word gives them."""

_LARGEST_SPELT = 3999  # larger numbers, and those of a style that is not known, are written in digits

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "lowerGreek": "αβγδεζηθικλμνξοπρστυφχψω",
    "chicago": "*†‡§",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}
_CIRCLED = {"decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①"}
_ENCLOSED = {"decimalEnclosedParen": "({})", "decimalEnclosedFullstop": "{}.", "numberInDash": "- {} -"}
_COUNTING = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
_ROMAN = {1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL", 10: "X", 9: "IX"}
_ROMAN |= {5: "V", 4: "IV", 1: "I"}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_UNITS = [*_SMALL.split(), "seventeen", "eighteen", "nineteen"]
_TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
_ORDINALS |= {"twelve": "twelfth", "ty": "tieth", "": "th"}

# As HTML's `type` and OpenDocument's `num-format` name them.
BY_FIRST = {"1": "decimal", "a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman"}


def numeral(number: int, style: str) -> str:
    """After z, the "Letter" styles go on with aa and bb, and the "Alpha" styles with aa and ab."""
    if style == "none":
        return ""
    if style.startswith("decimalZero"):
        return str(number).zfill(int(style.removeprefix("decimalZero") or 2))
    if not 0 < number <= _LARGEST_SPELT:
        return str(number)
    if style in _ALPHABETS:
        rounds, place = divmod(number - 1, len(_ALPHABETS[style]))
        return _ALPHABETS[style][place] * (rounds + 1)
    if style in _CIRCLED and number <= 20:
        return chr(ord(_CIRCLED[style]) + number - 1)
    if style in _COUNTING and number < 100:
        tens, units = divmod(number, 10)
        return ("  二三四五六七八九"[tens] + "十" * bool(tens) + " 一二三四五六七八九"[units]).strip()
    match style:
        case "lowerAlpha" | "upperAlpha" | "lowerRoman" | "upperRoman":
            written = _alpha(number) if style.endswith("Alpha") else _roman(number)
            return written.lower() if style.startswith("lower") else written.upper()
        case "ordinal":
            return f"{number}{_ordinal(number)[-2:]}"
        case "cardinalText":
            return _words(number).capitalize()
        case "ordinalText":
            return _ordinal(number).capitalize()
        case "hex":
            return f"{number:X}"
    return _ENCLOSED.get(style, "{}").format(number)


def _alpha(number: int) -> str:
    return _alpha((number - 1) // 26) + _LATIN[(number - 1) % 26] if number else ""


def _roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN.items():
        count, number = divmod(number, value)
        written += letters * count
    return written


def _words(number: int) -> str:
    if number < 20:
        return _UNITS[number]
    if number < 100:
        return _TENS[number // 10] + f"-{_UNITS[number % 10]}" * bool(number % 10)
    size, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    return f"{_UNITS[number // size]} {name}" + f" {_words(number % size)}" * bool(number % size)


def _ordinal(number: int) -> str:
    words = _words(number)
    ending = next(ending for ending in _ORDINALS if words.endswith(ending))
    return words.removesuffix(ending) + _ORDINALS[ending]
