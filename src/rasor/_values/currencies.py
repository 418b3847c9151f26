"""Currencies, by sign, ISO code or name."""

from functools import cache
from typing import NamedTuple

import regex

from rasor._values.languages import LANGUAGES, LETTER, folded, locale

Codes = tuple[str, ...]

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD")
_PESOS = ("MXN", "ARS", "CLP", "COP", "UYU", "PHP")
_CROWNS = ("SEK", "NOK", "DKK", "ISK")
_RUPEES = ("INR", "PKR", "LKR", "NPR")
# CLDR gives each currency one sign in English. These are the shared ones, and those that only its own country uses.
_SIGNS: dict[str, Codes] = {
    "$": _DOLLARS + _PESOS,
    "¥": ("JPY", "CNY"),
    **dict.fromkeys(("kr", "Kr"), _CROWNS),
    **dict.fromkeys(("Rs", "RS", "₨"), _RUPEES),
    **dict.fromkeys(("US$", "U$S", "U$", "$US"), ("USD",)),
    **dict.fromkeys(("C$", "CAN$", "CDN$", "$CA"), ("CAD",)),
    **dict.fromkeys(("Fr", "SFr", "sFr"), ("CHF",)),
    **dict.fromkeys(("RMB", "元"), ("CNY",)),
    **{"AU$": ("AUD",), "S$": ("SGD",), "SG$": ("SGD",), "JP¥": ("JPY",), "円": ("JPY",), "원": ("KRW",)},
    **{"RM": ("MYR",), "Rp": ("IDR",), "zł": ("PLN",), "Kč": ("CZK",), "Ft": ("HUF",), "TL": ("TRY",)},
    **{"₺": ("TRY",), "₽": ("RUB",), "₴": ("UAH",), "₦": ("NGN",), "฿": ("THB",)},
}
_SHORT_NAMES: dict[str, Codes] = {
    "dollar dollars dolar dolares dollaro dollari": _DOLLARS,
    "usd": ("USD",),
    "eur euri": ("EUR",),
    "gbp": ("GBP",),
    "chf": ("CHF",),
    "pound pounds sterling pfund sterlina sterline": ("GBP",),
    "franc francs franken franchi": ("CHF",),
    "peso pesos": _PESOS,
    "krona kronor krone kroner kronen": _CROWNS,
    "rupee rupees": _RUPEES,
    "dirham dirhams": ("AED", "MAD"),
    "yen": ("JPY",),
    "yuan renminbi": ("CNY",),
    "reais": ("BRL",),
    "ringgit": ("MYR",),
    "zloty": ("PLN",),
}
ALSO_WORDS = set("ALL AMD BAM BHD BOB CUP GEL MOP SOS TOP PEN MAD TRY RUB Fr Ft".split())  # noqa: SIM905

SIGN = (
    rf"(?:(?<!{LETTER})(?:U\$S|[A-Z]{{1,3}}[ ]?\p{{Sc}}|\p{{Latin}}{{2,3}}(?!{LETTER}))"
    rf"|\$[ \u00a0]?(?:US|CA)\b|\p{{Sc}}|[円元원])"
)
_SIGN = regex.compile(SIGN)
_SIGN_BEFORE = regex.compile(
    rf"(?r)(?P<sign>(?<!{LETTER})(?:U\$S|(?P<country>[A-Z]{{1,3}}[ ]?)\p{{Sc}}|\p{{Latin}}{{2,5}}\.?)|\p{{Sc}})"
    r"[ \u00a0]{0,3}"
)
_GAP = regex.compile(r"[ \u00a0]?(?i:d[ei][ ]|d['’])?")  # "3 millions d'euros"
_NAME = regex.compile(r"(?:(\p{L}[\p{L}.]{0,20}+(?<!\p{Ll}\.)|\p{L}{1,20}+)[ '’-]?){1,5}")
_NUMBER_FOLLOWS = regex.compile(r"\.?[ ]?[(-]?[0-9]")
_CENTS_BEFORE, _CENTS_AFTER = regex.compile(r"(?r)[0-9][.,][0-9]{2}[ \u00a0]?"), regex.compile(r"[0-9]+[.,'’][0-9]{2}")


class Currency(NamedTuple):
    start: int
    end: int
    codes: Codes  # those that it may be, the commonest first


@cache
def territories() -> dict[str, list[str]]:
    """Those that pay with each of today's currencies."""
    from babel.core import get_global

    users: dict[str, list[str]] = {}
    for territory, currencies in get_global("territory_currencies").items():
        for code, _, until, is_tender in currencies:
            if is_tender and until is None:
                users.setdefault(code, []).append(territory)
    return users


@cache
def _signs() -> dict[str, Codes]:
    symbols = locale("en").currency_symbols
    return {sign: (code,) for code in territories() for sign in (code, symbols.get(code, code))} | _SIGNS


@cache
def _names() -> dict[str, Codes]:
    from babel.numbers import get_currency_name

    names: dict[str, Codes] = {
        _key(get_currency_name(code, count, locale(language))): (code,)
        for language in reversed(LANGUAGES)
        for code in territories()
        for count in (1, 2)
    }
    names |= dict.fromkeys(("unitedstatesdollar", "unitedstatesdollars"), ("USD",))
    names |= dict.fromkeys(("poundsterling", "poundssterling"), ("GBP",))
    return names | {name: codes for short, codes in _SHORT_NAMES.items() for name in short.split()}


def _key(name: str) -> str:
    return "".join(filter(str.isalpha, folded(name)))


def currency_at(text: str, start: int) -> Currency | None:
    if name := _NAME.match(text, start):
        key, longest = "", None
        for word, end in zip(name.captures(1), name.ends(1), strict=True):
            key += _key(word)
            longest = Currency(start, end, _names()[key]) if key in _names() else longest
        if longest:
            return longest
    sign = _SIGN.match(text, start)
    codes = sign and _signs().get("".join(sign[0].split()))
    return Currency(start, sign.end(), codes) if sign and codes else None


def is_also_a_word(text: str, currency: Currency) -> bool:
    """As in "TOP 10" or "6 Ft". Beside a number that looks like an amount, it is the currency."""
    if text[currency.start : currency.end] not in ALSO_WORDS:
        return False
    after = text[currency.end : currency.end + 16].lstrip(". \u00a0")
    return not (_CENTS_BEFORE.match(text, 0, currency.start) or _CENTS_AFTER.match(after))


def currency_before(text: str, number: int) -> Currency | None:
    """The one that stands just before the number at this offset."""
    match = _SIGN_BEFORE.match(text, 0, max(0, number))
    if not match:
        return None
    (start, end), sign = match.span("sign"), match["sign"].replace(" ", "")
    if match["country"] and sign not in _signs():  # as in "DUE $5"
        start, sign = (start, sign[:-1]) if sign[:-1] in territories() else (end - 1, sign[-1])
    if sign.endswith(".") and sign[:-1] in _SIGNS:  # "Rs. 500", but not a sentence that ends in "USD."
        sign, end = sign[:-1], end - 1
    codes = _signs().get(sign) or (("EUR",) if sign.lower() in ("eur", "euro") else None)
    currency = Currency(start, end, codes) if codes else None
    return None if currency and is_also_a_word(text, currency) else currency


def currency_after(text: str, number_end: int) -> Currency | None:
    """The one that follows this number, unless it belongs to the next."""
    gap = _GAP.match(text, number_end)
    currency = currency_at(text, gap.end()) if gap else None
    if not currency or is_also_a_word(text, currency):
        return None
    following = _NUMBER_FOLLOWS.match(text, currency.end)
    if not following or currency.end - currency.start > 3 or following[0].startswith(". "):
        return currency
    if currency.start == number_end:
        return currency
    # In "5,00 € 10,00 €" each sign follows its number, and in "2 € 10,00" it goes before.
    return currency if " " in following[0] and _CENTS_BEFORE.match(text, 0, currency.start) else None
