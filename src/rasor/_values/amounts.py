"""Numbers, sums of money, percentages and durations."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from rasor._values.dates import find_dates
from rasor._values.mentions import Mention, Unit, apart, plain
from rasor._values.numerals import DIGITS, ORDINAL, SCALES, SPELLED, digit_readings, spelled_value

_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|ILS|AED|SAR|QAR|EGP|ZAR|NGN|"
    "KES|BRL|MXN|ARS|CLP|COP|SGD|HKD|TWD|KRW|MYR|IDR|THB|PHP|VND|PKR|BDT|RM|Rs|Rp|kr|zł|Kč"
)
_SIGN = rf"(?:(?:\b[A-Z]{{1,3}})?\p{{Sc}}|(?<!\p{{L}})(?:{_CODES})(?!\p{{L}}))"
_NAMES = r"(?i:(?:(?:US|U\.S\.)\s)?(?:dollar|euro|pound|rupee|franc|peso|ringgit|dirham)s?|yen|yuan|kron[eo]r)\b"
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_AMOUNT = regex.compile(
    rf"""
    (?P<minus> (?<![\w.)-])[-−] )?
    (?: (?P<sign>{_SIGN}) \.?(?<!\p{{Sc}}\.) [ \u00a0]{{0,3}} (?P<minus>[-−])? (?P<bracket>\()?
      | (?<!\w)(?<![0-9][.,:/]) )
    (?: (?P<digits>{DIGITS}) (?![:/][0-9]) | (?P<spelled>{SPELLED}) )
    (?: \s?(?P<scale>(?i:{"|".join(SCALES)}|bn|mn))\b
      | (?P<scale>[kK]|(?(sign)(?:MM|[mMbB])|(?!)))\b )?
    (?(bracket)\)|)
    (?: \s?(?P<percent> %|(?i:per\s?cent|pct)\b )
      | (?(sign)(?!)|) [ \u00a0]?(?: (?P<cents>¢|(?i:cents?|pence)\b) | (?P<after>{_SIGN}(?!\ ?[0-9])|{_NAMES}) )
        (?: \sand\s (?P<change>[0-9]{{1,2}}|{SPELLED}) \s (?i:cents?|pence)\b )?
    )?""",
    regex.VERBOSE,
)
_TWO_MARKS = "the mark may be decimal or may group thousands"
_LOSS_OPENS = regex.compile(r"(?<=(?:^|[\n\t|:]|  ) ?\()")  # accounts put a loss in brackets, in a column of its own
_BARE_NUMBER = regex.compile(rf"[(−-]?{DIGITS}(?!(?i:st|nd|rd|th)\b)")
_LINE_ENDS = regex.compile(r"[^\S\n]{0,80}(?:\n|$)")

_COUNT = (
    rf"(?:(?P<count>{SPELLED})(?:\s?\([0-9.]{{1,6}}\))?"
    rf"|\(?(?<![\w.,])(?P<count>{DIGITS})\)?|\b(?P<count>half\san?|an?)\s)"
)
_TIME_UNITS = {"yr": "year", "mo": "month", "wk": "week", "hr": "hour", "h": "hour", "min": "minute", "sec": "second"}
_PERIOD = (
    rf"{_COUNT}[\s-]{{0,3}}(?:(?:calendar|full|consecutive|additional)\s{{1,3}})?(?P<unit>(?:business|working)\s{{1,3}}day"
    rf"|year|month|fortnight|week|day|hour|minute|(?<!\ba\s)second|{'|'.join(_TIME_UNITS)})(?:s\b|\(s\)|\b)"
)
_DURATION = regex.compile(rf"{_PERIOD}(?:,?\s(?:and\s)?(?!an?\s){_PERIOD}){{0,3}}", regex.IGNORECASE)
_ANNIVERSARY = regex.compile(
    rf"\b(?:(?P<count>{ORDINAL})(?:\s\(\w{{1,5}}\))?|(?P<count>[0-9]{{1,3}})(?:st|nd|rd|th))\s{{1,3}}anniversary\b",
    regex.IGNORECASE,
)
_SHRINKING = ("year", "month", "fortnight", "week", "day", "hour", "minute", "second")


def find_numbers(text: str) -> list[Mention]:
    return _outside(find_dates(text), list(find_amounts(text)))


def find_percentages(text: str) -> list[Mention]:
    """A number that stands alone counts too, since a table has the sign in its heading."""
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    return [each for each in find_amounts(text) if each.unit == "percent" or (not each.unit and each[:2] == whole)]


def find_money(text: str) -> list[Mention]:
    """Receipts and tables often leave the currency out, so a number with no unit counts too."""
    amounts = [
        mention
        for mention in find_amounts(text)
        if mention.unit == "money" or (not mention.unit and _BARE_NUMBER.match(text, mention.start))
    ]
    return _outside([*find_dates(text), *find_durations(text)], amounts)


def decimal_marks(text: str) -> set[str]:
    """Those that the text's amounts prove."""
    return {mention.shows for mention in find_amounts(text) if mention.shows}


def _outside(others: list[Mention], mentions: list[Mention]) -> list[Mention]:
    taken = {offset for other in others if other.readings for offset in range(other.start, other.end)}
    return [mention for mention in mentions if mention.start not in taken]


def find_amounts(text: str) -> Iterator[Mention]:
    for match in _AMOUNT.finditer(text):
        (start, end), digits = match.span(), match["digits"]
        is_money = match["sign"] or match["after"] or match["cents"]
        unit: Unit | None = "percent" if match["percent"] else "money" if is_money else None
        is_loss = text.startswith(")", end) and _LOSS_OPENS.match(text, start) and _LINE_ENDS.match(text, end + 1)
        start, end = (start - 1, end + 1) if is_loss else (start, end)
        scale = (SCALES | _SHORT_SCALES).get((match["scale"] or "").casefold(), 1)
        factor = Decimal(-scale if is_loss or match["minus"] or match["bracket"] else scale)
        factor /= 100 if match["cents"] else 1
        change = _count(match["change"]) / 100 if match["change"] else 0
        numbers = digit_readings(digits) if digits else {"": spelled_value(match["spelled"])}
        readings = {mark: (number + change) * factor for mark, number in numbers.items()}
        if readings:
            shows = next(iter(readings)) if digits and len(readings) == 1 and _is_telling(match, unit) else None
            usual = "." if digits and "," in digits else None  # English groups thousands by commas
            first, last = match.span("digits" if digits else "spelled")
            numeral = None if match["cents"] or match["change"] else (first, max(last, match.end("scale")))
            yield Mention(start, end, readings, _TWO_MARKS, shows, usual, unit=unit, numeral=numeral)


def _is_telling(match: regex.Match[str], unit: Unit | None) -> bool:
    """Whether its marks are those of an amount, and not of a clause's number such as 3.10."""
    digits = match["digits"]
    ends_a_line_with_cents = digits[-3:-2] in (".", ",") and _LINE_ENDS.match(match.string, match.end())
    return bool(unit or ends_a_line_with_cents) or sum(map(digits.count, ".,")) > 1


def _count(written: str) -> Decimal:
    if written.casefold().startswith("half"):
        return Decimal("0.5")
    if written[-1].isdigit():
        return next(iter(digit_readings(written).values()), Decimal(0))
    return Decimal(1) if written.casefold() in ("a", "an") else spelled_value(written)


def _period(count: Decimal, unit: str) -> str:
    return f"{count:f} {unit}{'s' * (count != 1)}"


def find_durations(text: str) -> list[Mention]:
    """Months and years have no fixed length, so a duration's value is a text such as "1 year 6 months"."""
    found = [
        plain(match.start(), match.end(), _period(_count(match["count"]), "year"))
        for match in _ANNIVERSARY.finditer(text)
    ]
    position = 0
    while match := _DURATION.search(text, position):
        units = [" ".join(unit.casefold().split()) for unit in match.captures("unit")]
        units = [_TIME_UNITS.get(unit, unit) for unit in units]
        sizes = [_SHRINKING.index(unit.split()[-1]) for unit in units]
        # "2 years and 6 months" is one duration, and "2 years and 3 years" are two.
        parts = next((number for number in range(1, len(sizes)) if sizes[number] <= sizes[number - 1]), len(sizes))
        position = match.end() if parts == len(sizes) else match.ends("unit")[parts - 1]
        position += parts < len(sizes) and text[position] in "sS"
        periods = map(_period, map(_count, match.captures("count")), units[:parts])
        found.append(plain(match.start(), position, " ".join(periods)))
    return apart(found)
