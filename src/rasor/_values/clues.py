"""What a document shows of where it comes from: its language, addresses, phone numbers and currencies."""

import re
from functools import cache, cached_property

import regex

from rasor._values.currencies import Codes, territories
from rasor._values.languages import language_of, locale, plain_characters

_STATES = (
    "AL AK AZ AR CA CO CT DC FL GA HI IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA RI "
    "SC SD TN TX UT VT VA WA WV WI WY"
).replace(" ", "|")
_ADDRESSES = {
    # DE and ID also stand before a German postcode and any number, so they need the comma.
    "US": rf"(?:[A-Za-z],? (?:{_STATES})|[a-z], (?:DE|ID)|New York|California|Texas|Illinois)\.?,? {{1,3}}\d{{5}}\b"
    r"|\bU\.?S\.?A\b",
    "GB": r"\b[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b",
    "CA": r"\b[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b",
    "AU": r"\b(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT),? {1,2}\d{4}\b(?![-.,]\d)|\bABN:? \d\d|\bPty\.? Ltd",
    "NL": r"\b[1-9]\d{3} [A-Z]{2} {1,2}[A-Z][a-z]{3}",
    "DE": r"(?:[Ss]tra(?:ß|ss)e|[a-z]str\.) \d|\bGmbH\b",
}
_CALLING_CODES = (
    "27ZA 30GR 31NL 32BE 33FR 34ES 39IT 41CH 43AT 44GB 45DK 46SE 47NO 48PL 49DE 52MX 54AR 55BR 56CL 57CO 60MY 61AU "
    "62ID 63PH 64NZ 65SG 81JP 82KR 86CN 90TR 91IN 351PT 352LU 353IE 358FI 852HK 886TW 971AE"
)
_CALLED = {each[:-2]: each[-2:] for each in _CALLING_CODES.split()}
_PHONE = re.compile(rf"\+ ?({'|'.join(_CALLED)})[ (.-]{{0,2}}\d[\d ().-]{{6}}")
_IBAN = re.compile(r"\bIBAN:? {1,3}([A-Z]{2})\d\d")
_ENDS_AN_ADDRESS = regex.compile(
    r"(?:^|, |\| |\d )(\p{Lu}\p{L}+(?: \p{Lu}\p{L}+){0,2})(?= \d{4,6}\b| \||\.?$)", regex.M
)
_CJK_SCRIPTS = {"JP": r"[\p{Hiragana}\p{Katakana}]", "KR": r"\p{Hangul}"}


class Clues:
    def __init__(self, text: str) -> None:
        self.text = plain_characters(text)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.text)

    @cached_property
    def countries(self) -> set[str]:
        """Those of its addresses, phone numbers and bank accounts."""
        text = self.text
        found = {country for country, address in _ADDRESSES.items() if re.search(address, text)}
        found |= {country for country, script in _CJK_SCRIPTS.items() if regex.search(script, text)}
        found |= {_CALLED[code] for code in _PHONE.findall(text)}
        found |= {_countries_by_name().get(name.lower(), "") for name in _ENDS_AN_ADDRESS.findall(text)}
        return (found | set(_IBAN.findall(text))) & set(_countries_by_name().values())


@cache
def _countries_by_name() -> dict[str, str]:
    """But for those that are also a person's name, or a place in the United States."""
    names = {name.lower(): code for code, name in locale("en").territories.items() if code.isalpha()}
    in_use = {territory for users in territories().values() for territory in users}
    others = ("georgia", "jordan", "chad", "jersey", "lebanon", "jamaica", "panama", "turkey")
    return {name: code for name, code in names.items() if code in in_use and name not in others} | {"hong kong": "HK"}


def date_orders(country: str) -> set[str]:
    """How it writes a date that ends in the year."""
    if country in ("CA", "PH", "ZA", "KE", "PR", "PA"):  # both are in daily use
        return {"dmy", "mdy"}
    if country in ("JP", "CN", "KR", "TW"):
        return {"ymd"}
    return {"mdy" if country == "US" else "dmy"}


def home_countries(codes: Codes) -> set[str]:
    """Those that a currency points to. Dollars are used everywhere, and point nowhere."""
    return set() if "USD" in codes else {territories()[code][0] for code in codes[:1]}
