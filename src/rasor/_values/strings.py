"""Values that are texts: email addresses, phone numbers, URLs, one of some choices, or a user's own pattern."""

import math
import re
from collections.abc import Callable, Sequence

import regex

from rasor._errors import RasorError, first_line
from rasor._values.dates import find_dates
from rasor._values.mentions import Mention, plain

Finder = Callable[[str], list[Mention]]

_LONGEST_PATTERN, _MOST_REPEATS = 2000, 100_000
_PATTERN_SECONDS, _PATTERN_SECONDS_A_CHARACTER = 1.0, 2e-6

_LABEL = r"[\p{L}\p{N}][\p{L}\p{N}-]{0,62}+"
_EMAIL = regex.compile(rf"(?<![\w+%-])\w[\w.+%'-]{{0,63}}+@(?:{_LABEL}\.){{1,8}}\p{{L}}{{2,24}}\b")
_URL_PART = r"""(?:[^\s<>"“”()\[\]|]|\([^\s()]{0,200}\))"""
_URL = regex.compile(
    rf"""(?<![\w@.-])
    (?: (?:(?:https?|s?ftp)://|www\.) {_URL_PART}{{1,2000}}
      | (?:{_LABEL}\.){{1,8}} (?:com|org|net|edu|gov|int|info|biz|io|ai|app|dev|co|eu|uk|us|ca|au|de|fr|nl|example)
        \b(?![@-]|\.\w) (?:/{_URL_PART}{{0,2000}})?
    ) (?<![.,;:!?'’*])""",
    regex.VERBOSE | regex.IGNORECASE,
)
_PHONE = regex.compile(
    r"""(?<![\w+])(?<![0-9][.,/-]) (?<!(?<!\p{L})(?!(?i:tel|fax|ph|mob|cell))\p{Lu}{1,6}[/-])
    (?P<number> (?:\+\ ?)? (?:\(\+?[0-9]{1,5}\)|[0-9]{1,15}+)
      (?: (?:\ ?[-–]\ ?|[.\ \u00a0/])? (?:\([0-9]{1,5}\)|[0-9]{1,12}+) ){0,6} )
    (?: ,?\ ?(?i:ext\.?|extension|x)\ ?(?P<extension>[0-9]{1,6}) )? (?!\w|[:,][0-9]|[/-]\p{Lu}+\b)""",
    regex.VERBOSE,
)
_NOT_A_PHONE = regex.compile(r"[0-9]+\.[0-9]{1,2}(?: .*)?|(?:19|20)\d\d ?[-–/] ?(?:19|20)\d\d|\d{1,3}(?:\.\d{1,3}){3}")
_PHONE_DIGITS = range(7, 16)  # E.164 allows 15


def find_emails(text: str) -> list[Mention]:
    return [plain(match.start(), match.end(), match[0]) for match in _EMAIL.finditer(text)] if "@" in text else []


def find_urls(text: str) -> list[Mention]:
    return [plain(match.start(), match.end(), match[0]) for match in _URL.finditer(text)]


def find_phones(text: str) -> list[Mention]:
    """The value is the digits, after a plus if the text has one. No country is assumed."""
    dates = {mention.start for mention in find_dates(text) if not text[mention.start : mention.end].isdigit()}
    found = []
    for match in _PHONE.finditer(text):
        number, plus = match["number"], "+" * ("+" in match["number"])
        digits = regex.sub(r"\D", "", number.replace("(0)", "") if plus else number)
        if len(digits) in _PHONE_DIGITS and match.start() not in dates and not _NOT_A_PHONE.fullmatch(number):
            found.append(
                plain(
                    match.start(), match.end(), plus + digits + (f"x{match['extension']}" if match["extension"] else "")
                )
            )
    return found


def choice_finder(choices: Sequence[str]) -> Finder:
    """Whole words in any letter case, but a short choice in capitals, such as "US" or "IT", only as it is written."""
    longest_first = sorted(choices, key=len, reverse=True)
    forms = [
        r"[\s-]{1,20}".join(map(re.escape, re.split(r"(?<=\w)[\s-]+(?=\w)", each.strip()))) for each in longest_first
    ]
    cased = [
        form if choice.isupper() and len(choice) <= 2 else f"(?i:{form})"
        for choice, form in zip(longest_first, forms, strict=True)
    ]
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(f'({form})' for form in cased)})(?!\w)")
    return lambda text: [
        plain(match.start(), match.end(), longest_first[(match.lastindex or 1) - 1]) for match in pattern.finditer(text)
    ]


def pattern_finder(source: str) -> Finder:
    counts = regex.findall(r"\{\s*(\d+)", source[:_LONGEST_PATTERN])
    nests = regex.search(r"\)\s*\{", source)
    if (
        len(source) > _LONGEST_PATTERN
        or (math.prod if nests else sum)(max(1, int(each)) for each in counts) > _MOST_REPEATS
    ):
        raise RasorError(
            f"the pattern has over {_LONGEST_PATTERN} characters or {_MOST_REPEATS:,} repeats; simplify it"
        )
    try:
        pattern = regex.compile(source, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError) as error:
        raise RasorError(f"the pattern is not a regular expression ({first_line(error)}); correct it") from error

    def find(text: str) -> list[Mention]:
        matches = pattern.finditer(text, timeout=_PATTERN_SECONDS + _PATTERN_SECONDS_A_CHARACTER * len(text))
        try:
            return [plain(match.start(), match.end(), match[0]) for match in matches if match[0].strip()]
        except TimeoutError:
            raise RasorError(f"the pattern {source[:60]} takes too long on this text; simplify it") from None

    return find
