"""The dates of a text: in digits, with the name of a month, or as an end of a range."""

from collections.abc import Iterator

import regex

from rasor._values.dates.cjk import find_cjk
from rasor._values.dates.parts import (
    EITHER_WAY,
    date_of,
    named_date,
)
from rasor._values.dates.ranges import with_ranges
from rasor._values.dates.worded import find_worded
from rasor._values.languages import LETTER, months, plain_characters
from rasor._values.mentions import DateShape, Mention, apart, stating

_NUMERIC = regex.compile(
    r"""(?=[0-9]) (?: (?<![0-9])(?<![0-9][.,:/])
    (?: (?P<a>[0-9]{4}|[0-9]{1,2}) \ ?(?P<mark>[./-])\ ? (?P<b>[0-9]{1,2}|[IVX]{1,4}) \ ?(?P=mark)\ ?
        (?P<c>[0-9]{4}|[0-9]{1,2}) (?![0-9]|[./][0-9])
      | \b(?P<a>[0-3][0-9])(?P<mark>\ )(?P<b>[0-3][0-9])\ (?P<c>(?:19|20)[0-9]{2})\b(?![.,\ ]?[0-9])
      | \b(?P<a>(?:19|20)[0-9]{2})(?P<b>[01][0-9])(?P<c>[0-3][0-9])\b
      | \b(?P<a>[0-3][0-9])(?P<b>[0-3][0-9])(?P<c>(?:19|20)[0-9]{2})\b )
    | (?<=(?<![0-9])[0-9]{1,12}/) (?P<a>[0-9]{1,2})(?P<mark>\.)(?P<b>[0-9]{1,2})\.(?P<c>[0-9]{4})\b )""",
    regex.VERBOSE,
)
_TIME = regex.compile(r",?\s{1,3}(?:at\s)?[0-9]{1,2}:[0-9]{2}")
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
_JOINED_BEFORE = regex.compile(rf"(?r)(?<![\w])(?P<word>(?:{LETTER}|[0-9]){{1,40}})(?P<mark>[-/_])|\w_")
_JOINED_AFTER = regex.compile(rf"[-/_](?![0-9]{{1,2}}[:.][0-9]{{2}})(?:[0-9]|\p{{Lu}}+\b|{LETTER}+[0-9])|[A-Y]\b")
_LABELS = {"date", "dated", "dt", "datum", "on", "due", "from", "to", "fecha", "data", "dob", "mid", "pre", "post"}


def find_dates(text: str) -> list[Mention]:
    text = plain_characters(text)
    found = [*_numeric(text), *find_worded(text), *find_cjk(text)]
    if not found:
        return []
    whole = _outside_identifiers(text, apart(mention for mention in found if mention.readings))
    taken = {offset for mention in found if mention.readings for offset in range(mention.start, mention.end)}
    partial = [each for each in found if not each.readings and taken.isdisjoint(range(each.start, each.end))]
    return with_ranges(text, apart(whole + partial))


def _numeric(text: str) -> Iterator[Mention]:
    for match in _NUMERIC.finditer(text):
        a, b, c, mark = match["a"], match["b"], match["c"], match["mark"] or ""
        if not b.isdigit():
            if b in _ROMAN and len(c) == 4:
                yield named_date(match.start(), match.end(), c, _ROMAN.index(b) + 1, int(a))
            continue
        orders = {"ymd": date_of(a, b, c) if len(c) < 4 else None}
        if len(a) < 4:
            orders |= {"dmy": date_of(c, b, a), "mdy": date_of(c, a, b)}
        if readings := {order: found for order, found in orders.items() if found}:
            common = [order for order in readings if order != "ymd"]
            is_surely_a_date = mark == "/" or (mark and len(c) == 4) or len(match[0]) == len("13.01.20")
            is_padded = False if 1 in (len(a), len(b)) else True if "0" in (a[0], b[0]) else None
            yield stating(match.start(), match.end(), readings, EITHER_WAY)._replace(
                shows=common[0] if len(common) == 1 and is_surely_a_date else None,  # 1.13.20 may be a version
                shape=DateShape(mark, is_padded, 4 in (len(a), len(c)), bool(_TIME.match(text, match.end()))),
            )


def _outside_identifiers(text: str, dates: list[Mention]) -> list[Mention]:
    """Not the middle of INV/2031/03/14/7. A dash may also join a date to its label, or to the other end of a range."""
    starts, ends = {each.start for each in dates}, {each.end for each in dates}

    def is_a_piece(mention: Mention) -> bool:
        if not mention.shape or not text[mention.start].isdigit() or mention.range_end:
            return False
        if _JOINED_AFTER.match(text, mention.end) and mention.end + 1 not in starts:
            return True
        if mention.shape.mark and text[mention.start - 1 : mention.start].isalpha():
            word = regex.search(rf"(?r){LETTER}+\Z", text[max(0, mention.start - 20) : mention.start])
            return bool(word and word[0].isupper() and len(word[0]) <= 3 and word[0].lower() not in _LABELS)
        joined = _JOINED_BEFORE.match(text, 0, mention.start)
        if not joined or mention.start - 1 in ends:
            return False
        word = joined["word"] or ""
        if word.isdigit():
            is_named = any(map(str.isalpha, text[mention.start : mention.end]))
            return not is_named and joined["mark"] == (mention.shape.mark or joined["mark"])
        is_a_label = word.lower() in _LABELS or (word.istitle() and joined["mark"] != mention.shape.mark)
        return not is_a_label and word.lower() not in months()

    return [mention for mention in dates if not is_a_piece(mention)]
