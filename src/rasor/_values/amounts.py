"""The numbers, sums of money, percentages and currencies of a text."""

from collections.abc import Sequence
from decimal import Decimal

import regex

from rasor._values.affixes import Amount, mention_of, take_currency_before, take_scale, take_sign, take_unit
from rasor._values.currencies import ALSO_WORDS, currency_at, territories
from rasor._values.dates import find_dates
from rasor._values.durations import durations_at
from rasor._values.languages import LETTER, plain_characters
from rasor._values.mentions import Mention, apart, blanked, stating
from rasor._values.numerals import Numeral, find_numerals

_GLUED_BEFORE = regex.compile(rf"(?r){LETTER}|[0-9][.,:/]|_")
_JOINED_BEFORE = regex.compile(rf"(?r)(?:{LETTER}|[0-9])[-/]")
_JOINED_AFTER = regex.compile(rf"[:/][0-9]|_\w|[-/]\p{{Lu}}+\b|-[0-9]|[-/]?{LETTER}{{1,20}}+[-/]?[0-9]")
_RANGE = regex.compile(r"(?<![\w/.-])(?P<low>[1-9][0-9,.]{0,11})-(?P<high>[1-9][0-9,.]{0,11})(?<![.,])(?![\w/-])")
_TO = regex.compile(r" ?[-–] ?| (?:to|bis|à|a|tot) |(?<=\b[Bb]etween \S{1,12}) and ")
_GARBLED = regex.compile(r"(?:[.,]?[OoIlSB]{1,2}[.,]?[0-9]+|[.,][0-9]?[OoIl]{1,2}\b)+")  # by OCR
_EXPONENT = regex.compile(r"(?<=[0-9])[eE][-+][0-9]")
_MORE_DIGITS = regex.compile(r"[:/][0-9]")
_ORDINAL = regex.compile(r"(?i:st|nd|rd|th)\b")
_MAY_OPEN_A_CURRENCY = regex.compile(rf"(?<!{LETTER}|[0-9_]){LETTER}++(?![0-9_])|\p{{Sc}}")


def find_numbers(text: str, language: str = "en") -> list[Mention]:
    return find_amounts(_without_dates(text), language)


def find_percentages(text: str, language: str = "en") -> list[Mention]:
    """A number that stands alone counts too, since a table has the sign in its heading."""
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    amounts = find_amounts(text, language)
    return [each for each in amounts if each.unit == "percent" or (not each.unit and each[:2] == whole)]


def find_money(text: str, language: str = "en") -> list[Mention]:
    """Receipts and tables often leave the currency out, so a number in digits with no unit counts too."""
    text = plain_characters(_without_dates(text))
    if not (numerals := list(find_numerals(text, language))):
        return []
    in_durations = {offset for each in durations_at(text, numerals) for offset in range(each.start, each.end)}
    return [
        each
        for each in _amounts(text, numerals, language)
        if each.unit == "money" or (not each.unit and each.start not in in_durations and _may_be_money(text, each))
    ]


def find_currencies(text: str, language: str = "en") -> list[Mention]:
    """The value is an ISO code. One that stands beside a number is quoted with it."""
    text = plain_characters(text)
    places = [(each.start, each.end, each.currencies) for each in find_amounts(text, language) if each.currencies]
    for word in _MAY_OPEN_A_CURRENCY.finditer(text):
        currency = currency_at(text, word.start())
        if currency and (text[currency.start : currency.end] not in ALSO_WORDS or text.strip() in territories()):
            places.append(currency)
    doubt = "several currencies have this sign or name"
    return apart(
        stating(start, end, {code: code for code in codes}, doubt)._replace(currencies=codes)
        for start, end, codes in places
    )


def find_amounts(text: str, language: str = "en") -> list[Mention]:
    text = plain_characters(text)
    return _amounts(text, list(find_numerals(text, language)), language)


def _without_dates(text: str) -> str:
    return blanked(text, (each for each in find_dates(text) if each.readings))


def _may_be_money(text: str, mention: Mention) -> bool:
    return "" not in mention.readings and not _ORDINAL.match(text, mention.end)


def _amounts(text: str, numerals: Sequence[Numeral], language: str) -> list[Mention]:
    found: list[Mention] = []
    ranges = filter(_is_a_range, _RANGE.finditer(text))
    in_ranges = {match.start(end) for match in ranges for end in ("low", "high")}
    for index, numeral in enumerate(numerals):
        last = found[-1] if found else None
        taken = last.end if last else 0
        if numeral.start < taken:
            continue
        amount = Amount(text, numeral, numeral.start, numeral.end, numeral.end)
        take_currency_before(amount, taken)
        take_scale(amount, numerals[index + 1 : index + 4], language)
        take_unit(amount, numerals[index + 1 : index + 2])
        if numeral.needs_unit and (not amount.unit or amount.start < numeral.start or amount.is_in_cents):
            continue
        if numeral.start not in in_ranges and _is_a_piece(amount):
            continue
        take_sign(amount, last)
        mention = mention_of(amount)
        if amount.unit and (garbled := _GARBLED.match(text, amount.numeral.end)) and amount.end == numeral.end:
            mention = mention._replace(end=garbled.end(), readings={}, flag="a letter stands among its digits")
        found[-1:] = _with_the_one_before(text, last, mention) if last else [mention]
    return found


def _with_the_one_before(text: str, before: Mention, mention: Mention) -> list[Mention]:
    """ "5 million 300 thousand" is one amount. In "$2-3 million" and "10 to 20%", the second speaks for both."""
    first, second = before.value, mention.value
    if not isinstance(first, Decimal) or not isinstance(second, Decimal) or first <= 0:
        return [before, mention]
    is_next = mention.numeral and mention.numeral[0] == before.end + 1 and text[before.end] == " "
    if is_next and 1 < mention.scale < before.scale and not text[before.end - 1].isupper():
        whole = dict.fromkeys(mention.readings, first + second)
        unit, currencies = before.unit or mention.unit, before.currencies or mention.currencies
        return [before._replace(end=mention.end, readings=whole, numeral=None, unit=unit, currencies=currencies)]
    if before.scale > 1 or first >= second / mention.scale or not _TO.fullmatch(text, before.end, mention.start):
        return [before, mention]
    if mention.unit == "percent":
        return [before._replace(unit=before.unit or mention.unit), mention]
    return [before.times(mention.scale) if mention.scale > 1 and before.unit != "percent" else before, mention]


def _is_a_range(match: regex.Match[str]) -> bool:
    low, high = (int(regex.sub(r"\D", "", match[end])) for end in ("low", "high"))
    return low < high and (len(match[0]) < len("555-0104") or (low % 10 == 0 and high % 10 == 0))


def _is_a_piece(amount: Amount) -> bool:
    """Of an identifier, a time or a fraction."""
    text, start, end = amount.text, amount.start, amount.end
    if amount.numeral.is_words:
        return False
    if _EXPONENT.match(text, end) or _EXPONENT.match(text, max(0, start - 2)):  # 1.23E+11, which has lost its digits
        return True
    if start == amount.numeral.start and _GLUED_BEFORE.match(text, 0, start):
        return True
    if amount.digits.startswith(",") and not amount.unit:  # ",25 €", but not a list's comma
        return start > 0 and not text[max(0, start - 3) : start].rstrip().endswith((":", "|"))
    if amount.unit:
        return end == amount.numeral.end and bool(_MORE_DIGITS.match(text, end)) and text[end] == ":"
    if amount.has_cents:
        return bool(_MORE_DIGITS.match(text, end))
    return bool(_JOINED_BEFORE.match(text, 0, start) or _JOINED_AFTER.match(text, end))
