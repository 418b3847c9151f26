"""What a short text looks like: a label, an amount, or a sentence that breaks off."""

import re
from itertools import pairwise

from rasor._text.located import part

BROKEN = "\x02"  # a hyphen at a line's end, which may or may not belong to the word
BULLETS = "•◦▪▫■□●○‣⁃∙·➢➤►▸✓✔❖◆*–—-"

_NUMERAL = r"(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivxl]{2,6}|[IVXL]{2,6})"
MARKER = re.compile(rf"(?:[{BULLETS}]|\(?{_NUMERAL}\)|{_NUMERAL}\.|\d\d?(?:\.\d\d?)+(?= [A-Z\"“]|$))(?= |$)")

_OPEN_WORDS = re.compile(
    r"an?|and|any|are|as|at|be|been|between|but|by|each|for|from|has|have|in|into|is|its|may|must|not|of|on|or|per"
    r"|shall|such|than|that|the|their|this|to|under|upon|was|were|which|will|with|within|without"
)
_SENTENCE_END = re.compile(r"[.!?:;。！？][\"'”’)\]]*(?:\[\w{1,3}\])?\Z")
_AMOUNT = re.compile(r"[^\w]{0,4}(?:[A-Z]{3} ?)?\d[\d\W]*(?:[A-Za-z]{1,3}\W?)?")
_LABEL = re.compile(r"([^\W_][^:;,!]{0,59}?) ?:(?: +|\Z)")
_LONGEST_LABEL = 6  # words


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def breaks_off(text: str) -> bool:
    """No phrase ends so, except a label such as "Bill to"."""
    before, _, last = text.rpartition(" ")
    return text.endswith((",", BROKEN)) or (
        bool(_OPEN_WORDS.fullmatch(last)) and (" " in before or not before.istitle())
    )


def runs_on(text: str, following: str) -> bool:
    return breaks_off(text) or (following[:1].islower() and not MARKER.match(following))


def flows(lines: list[str]) -> bool:
    """These are the wrapped lines of sentences, and not a stack of names or values."""
    return len(lines) > 1 and sum(runs_on(*pair) for pair in pairwise(lines)) >= 0.4 * (len(lines) - 1)


def is_amount(text: str) -> bool:
    return len(text) < 30 and bool(_AMOUNT.fullmatch(text))


def is_a_label(text: str) -> bool:
    """It could name the blank beside it."""
    return text[:1].isupper() and text.count(" ") < _LONGEST_LABEL and not breaks_off(text) and ": " not in text


def label_and_value(text: str) -> tuple[str, str] | None:
    match = _LABEL.match(text) if ":" in text else None
    if not match or match[1].count(" ") >= _LONGEST_LABEL or match[1][0].islower():
        return None
    return part(text, *match.span(1)), part(text, match.end())
