"""One amount, as it grows from its numeral to take in its scale, its unit and its sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import regex

from rasor._values.currencies import Codes, currency_after, currency_at, currency_before
from rasor._values.languages import CJK_SCALES, LINE_END, folded, scales
from rasor._values.mentions import Mention, Unit, stating
from rasor._values.numerals import Numeral
from rasor._values.signs import MINUS, signed

_SCALE = regex.compile(rf"(?P<gap>\s?)(?P<word>{'|'.join(sorted(CJK_SCALES, key=len, reverse=True))}|\p{{Latin}}++)")
_GLUED_SCALE = regex.compile(r"[ \u00a0]?(?P<word>[kKTM]|Mio|Mrd)(?=[A-Z]{3}\b|\p{Sc})")  # TEUR, k€
_GLUED_SCALE_BEFORE = regex.compile(r"(?r)\b(?P<word>[kKTM])(?P<currency>EUR|USD|CHF|SEK|NOK|DKK|€)[ \u00a0]?")
_PERCENT = regex.compile(r"\s?(?:%|(?i:per\s?cento?|pct|pro[zc]ent|pour\s?cent|por\s?ci?ento)\b)")
_CENTS = r"(?:¢|(?i:cents?|pence|centimes?|c[eé]ntimos?|centavos?|centesim[io]|rappen|paise)\b)"
_IN_CENTS = regex.compile(rf"[ \u00a0]?{_CENTS}|(?<=(?<![0-9.,:-])(?:1[3-9]|[2-9][0-9]))p\b")  # 5p is a time
_AND = regex.compile(r",?\s(?i:(?:and|und|et|y|con|e|en)\s)?")
_HUNDREDTHS = regex.compile(r"\s(?i:and|y|con|e|et|und)\s(?P<cents>[0-9]{2}|(?i:no|xx))/100\b")  # as on a cheque
_NO_CENTS = regex.compile(rf"[.,]{MINUS}{{1,2}}(?![0-9])|/[-=](?!\w)|,=")  # 48'300.- and Rs 500/-
_CLOSING = regex.compile(rf"\)|{MINUS}(?=[ ]?(?:\p{{Sc}}|[A-Z]{{3}}\b))")
_CLOSES_SOON = regex.compile(r"[ ]?\p{L}{0,10}\)|\Z")
_INNER_SIGN = regex.compile(rf"(?r)(?:(?P<minus>{MINUS})[ ]?|\([ ]?|\+)?")
_ENDS_A_LINE = regex.compile(LINE_END)
_ENDS_IN_CENTS = regex.compile(r"[.,] ?[0-9]{2}$")
_CRORE = regex.compile(r"[ ]?[Cc]r\b")

_TWO_MARKS = "the mark may be decimal or may group thousands"


@dataclass
class Amount:
    text: str
    numeral: Numeral
    start: int
    end: int
    number_end: int  # with its scale word
    scale: int = 1
    unit: Unit | None = None
    currencies: Codes = ()
    is_negative: bool = False
    is_in_cents: bool = False
    added: Decimal = Decimal(0)
    doubt: tuple[str, Decimal] | None = None  # its cause, and the factor of the other reading

    @property
    def digits(self) -> str:
        return "" if self.numeral.is_words else self.text[self.numeral.start : self.numeral.end]

    @property
    def has_cents(self) -> bool:
        return bool(_ENDS_IN_CENTS.search(self.digits))


def take_currency_before(amount: Amount, taken: int) -> None:
    """A sign may stand between the two, as in "€ -5" and "$(5)"."""
    text = amount.text
    inner = _INNER_SIGN.match(text, 0, amount.start)
    assert inner
    glued = _GLUED_SCALE_BEFORE.match(text, 0, inner.start())
    currency = currency_at(glued["currency"], 0) if glued else currency_before(text, inner.start())
    start = glued.start() if glued else currency.start if currency else -1
    if not currency or start < taken or (amount.numeral.is_words and inner[0]):
        return
    is_bracketed = "(" in inner[0]
    if is_bracketed and not _CLOSES_SOON.match(text, amount.end):
        return
    amount.start, amount.unit, amount.currencies = start, "money", currency.codes
    amount.is_negative = bool(inner["minus"]) or is_bracketed
    if glued:
        amount.scale = 10**6 if glued["word"] == "M" else 1000


def take_scale(amount: Amount, following: Sequence[Numeral], language: str) -> None:
    text = amount.text
    if no_cents := _NO_CENTS.match(text, amount.end):
        amount.end = no_cents.end()
        if (mark := no_cents[0][0]) in amount.numeral.readings:
            amount.numeral = amount.numeral._replace(readings={mark: amount.numeral.readings[mark]})
    elif hundredths := _HUNDREDTHS.match(text, amount.end):
        amount.end, amount.unit = hundredths.end(), "money"
        amount.added = Decimal(hundredths["cents"] if hundredths["cents"].isdigit() else 0) / 100
    elif glued := _GLUED_SCALE.match(text, amount.end):
        if currency_at(text[glued.end() : glued.end() + 4], 0):
            amount.scale = 1000 if glued["word"] == "T" else scales(language)[glued["word"].lower()]
            amount.end = amount.number_end = glued.end()
    elif "INR" in amount.currencies and (crore := _CRORE.match(text, amount.end)):
        if not amount.has_cents:
            amount.scale, amount.end, amount.number_end = 10**7, crore.end(), crore.end()
        elif "," not in amount.digits:
            amount.doubt = ("Cr may mean crore or credit", Decimal(-(10**7)))
    else:
        _take_scale_words(amount, language)
    for part in following:  # 1億2000万
        word = _SCALE.match(text, part.end)
        if text[amount.end - 1] in CJK_SCALES and part.start == amount.end and "." in part.readings:
            scale = CJK_SCALES.get(word["word"], 1) if word else 1
            amount.added += part.readings["."] * scale
            amount.end = amount.number_end = word.end() if word and scale > 1 else part.end


def _take_scale_words(amount: Amount, language: str) -> None:
    """There may be two, as in "3 mil millones"."""
    text = amount.text
    while (match := _SCALE.match(text, amount.end)) and amount.scale < 10**6:
        word = folded(match["word"]) if match["word"] not in CJK_SCALES else match["word"]
        scale = scales(language).get(word, 0)
        is_short = len(word) <= 3 and word not in CJK_SCALES
        has_point = len(word) in (3, 4) and text.startswith(".", match.end())
        end = match.end() + 1 if has_point and currency_after(text, match.end() + 1) else match.end()
        if scale <= amount.scale or (is_short and not _is_a_short_scale(amount, match, end)):
            return
        if word == "mil" and language == "en" and amount.currencies[:1] in (("USD",), ("GBP",)):
            amount.doubt = ("mil may mean a thousand or a million", Decimal(1000))
        if amount.has_cents and (word == "t" or (word == "b" and match["gap"])):
            amount.doubt = ("the letter may be a scale or a tax code", 1 / Decimal(scale))
        amount.scale, amount.end, amount.number_end = amount.scale * scale, end, end


def _is_a_short_scale(amount: Amount, match: regex.Match[str], end: int) -> bool:
    """ "5 m" is a length, "Mia" a name, and the letter after a price on a receipt its rate of tax."""
    word, text = match["word"].lower(), amount.text
    if amount.numeral.is_words or "\n" in match["gap"] or regex.match(r"[²³0-9]", text[end : end + 1]):
        return False
    if word == "l":
        return "INR" in amount.currencies
    if word == "g":
        return match["word"] == "G" and bool(currency_after(text, end))
    if word in ("mio", "mrd", "mln", "mld", "tsd", "bn", "mn", "mil") or currency_after(text, end):
        return True
    if len(word) == 1 and amount.digits.endswith((".00", ",00")):
        return False
    is_rounded = match["word"] in ("M", "B") and bool(regex.search(r"[.,][0-9]$", amount.digits))  # 2.3M
    return amount.unit == "money" or ((word == "k" or is_rounded) and not match["gap"])


def take_unit(amount: Amount, following: Sequence[Numeral]) -> None:
    text, end = amount.text, amount.end
    is_open = "(" in text[amount.start : amount.numeral.start]
    is_bracketed = text[amount.start - 1 : amount.start] == "("
    closing = _CLOSING.match(text, end)
    if closing and is_open:
        amount.end = end = closing.end()
        if amount.scale == 1:  # $(1.2) million
            _take_scale_words(amount, "en")
        return
    if closing and not amount.unit and amount.digits and (is_bracketed or closing[0] != ")"):
        # The sign stands between the number and its unit, as in "(5.2)%" and "145,60- €".
        percent = text.startswith("%", closing.end())
        currency = None if percent else currency_after(text, closing.end())
        if percent or (currency and currency.end - currency.start <= 3):
            amount.start -= 1 if closing[0] == ")" else 0
            amount.is_negative, end = True, closing.end()
    if not amount.currencies and (percent := _PERCENT.match(text, end)):
        amount.end, amount.unit = percent.end(), "percent"
    elif not amount.currencies and (cents := _IN_CENTS.match(text, end)):
        amount.end, amount.unit, amount.is_in_cents = cents.end(), "money", True
    elif after := _currency_after(amount, end):
        amount.end, amount.unit, amount.currencies = after[0], "money", after[1]
        _take_cents(amount, following)


def _currency_after(amount: Amount, end: int) -> tuple[int, Codes] | None:
    """Its end, and its codes. After "$5" only a code or a name says more."""
    text = amount.text
    if _GLUED_SCALE.match(text, amount.numeral.end) and (glued := currency_at(text[end : end + 4], 0)):
        return end + glued.end, glued.codes
    currency = currency_after(text, end)
    if not currency or not amount.currencies:
        return currency and (currency.end, currency.codes)
    is_more_exact = len(currency.codes) == 1 < len(amount.currencies) and currency.codes[0] in amount.currencies
    return (currency.end, currency.codes) if is_more_exact else None


def _take_cents(amount: Amount, following: Sequence[Numeral]) -> None:
    """As in "five dollars and ten cents", and "12€50"."""
    text = amount.text
    for cents in following:
        count, unit = next(iter(cents.readings.values())), _IN_CENTS.match(text, cents.end)
        is_glued = cents.start == amount.end == cents.end - 2 and text[amount.end - 1] == "€"
        if count < 100 and not amount.has_cents:
            if unit and _AND.fullmatch(text, amount.end, cents.start):
                amount.added, amount.end = count / 100, unit.end()
            elif is_glued:
                amount.added, amount.end = count / 100, cents.end


def take_sign(amount: Amount, last: Mention | None) -> None:
    if amount.is_negative:
        return
    is_next = last is not None and amount.start - last.end <= len(" ((")
    may_restate = last is not None and is_next and ("" in last.readings or _are_unlike(last, amount))
    found = signed(amount.text, amount.start, amount.end, is_money=amount.unit == "money", may_restate=may_restate)
    is_joined = last is not None and found.start < last.end
    if is_joined or (amount.numeral.is_words and amount.text[found.start] in "(-–—"):
        return
    amount.start, amount.end, amount.is_negative = found.start, found.end, found.is_negative
    if found.is_doubtful:
        amount.doubt = ("it may or may not be negative", Decimal(-1))


def _are_unlike(last: Mention, amount: Amount) -> bool:
    return bool(last.unit) and last.currencies != amount.currencies


def mention_of(amount: Amount) -> Mention:
    factor = Decimal(-1 if amount.is_negative else 1) / (100 if amount.is_in_cents else 1)
    numbers = amount.numeral.readings
    readings = {mark: _plainly(number, amount.scale, amount.added) * factor + 0 for mark, number in numbers.items()}
    doubt = _TWO_MARKS
    if amount.doubt:  # no convention settles it
        doubt, other = amount.doubt
        readings = {f"{mark}{by}": value * by for mark, value in readings.items() for by in (Decimal(1), other)}
    is_whole = not amount.is_in_cents and not amount.added
    return stating(amount.start, amount.end, readings, doubt)._replace(
        shows=next(iter(numbers)) if len(numbers) == 1 and _is_telling(amount) else None,
        unit=amount.unit,
        numeral=(amount.numeral.start, amount.number_end) if is_whole else None,
        currencies=amount.currencies,
        scale=amount.scale,
    )


def _plainly(number: Decimal, scale: int, added: Decimal) -> Decimal:
    """2.5 million is 2500000, not 2500000.0."""
    value = number * scale + added
    return value.to_integral_value() if scale > 1 and value == value.to_integral_value() else value


def _is_telling(amount: Amount) -> bool:
    """Whether its marks are those of an amount, and not of a clause's number such as 3.10."""
    if not amount.digits:
        return False
    ends_a_line = amount.has_cents and _ENDS_A_LINE.match(amount.text, amount.end)
    return bool(amount.unit or ends_a_line) or amount.scale > 1 or sum(map(amount.digits.count, ".,")) > 1
