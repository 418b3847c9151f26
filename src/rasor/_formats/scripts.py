"""Raised and lowered text, written so that no number changes its value."""

import re

_RAISED = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_EXPONENT = re.compile(r"[-−–+]?(?:\d{1,3}|n)")
_BASE = re.compile(
    r"(?:(?<![\w$€£¥.,])(?:10|\d)|[\d.]\s?[x×·*]\s?10|(?<![^\W\d])(?:[cdkmµμ]?m|ft|in|yd|mi|[srxyzeR]))\Z"
)
_LONG_EXPONENT = re.compile(r"[-−–+]?\d+[./]\d+|\d*[a-z] ?[-−–+] ?\d+")
_CHARGE = re.compile(r"\d?[-−–+]")
_PART_OF_THE_WORD = re.compile(r"(?:st|nd|rd|th|e|er|re|ème)[.,]?|[ºª]|\W+", re.IGNORECASE)
_REACH = 24


def raised(before: str, text: str) -> str:
    """What to put after the text `before` for a superscript: an exponent, an ending, or else a note's mark."""
    mark, before = text.strip(), before[-_REACH:]
    if _CHARGE.fullmatch(mark) and before[-1:].isalnum():
        return text.translate(_RAISED)
    if not mark or _PART_OF_THE_WORD.fullmatch(mark):
        return text
    if mark == "o" and before.rstrip()[-1:].isdigit():
        return text.replace("o", "°")
    if _LONG_EXPONENT.fullmatch(mark) and _BASE.search(before):
        return text.replace(mark, f"^({mark})")
    if (
        _EXPONENT.fullmatch(mark)
        and (mark != "1" or before.endswith("10"))
        and (_BASE.search(before) or mark[0] in "-−–")
    ):
        return text.translate(_RAISED)
    return text.replace(mark, note_mark(mark))


def note_mark(mark: str) -> str:
    """A reference to a footnote, which must not fuse with the word or number before it."""
    return f"[{mark.strip().strip('[]')}]"


def lowered(before: str, text: str) -> str:
    """What to put after the text `before` for a subscript. After a letter it stays plain, so "CO2" finds it."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text
