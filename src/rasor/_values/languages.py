"""The words that values are written with. Most come from Unicode's CLDR, through Babel, on first use."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_MONTHS_ONLY = ("sv", "da", "nb", "fi", "pl", "cs", "sk", "hu", "ro", "tr", "el", "ru", "uk", "id", "ms", "ca")

LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"  # Chinese, Japanese and Korean put no space before a number
LINE_END = r"(?=[ ]{0,80}(?:[\r\n\t|]|\Z)|[ ]{2})"  # or a column's

# Forms have too few sentences for a language model, so the words of their labels count too.
_TELLING_WORDS = {
    "en": "the and of to for with is are was this that from by shall be on at invoice amount number your please",
    "de": "der und ist für mit von vom bis zum zur wir sie ihre nicht wird beträgt rechnung betrag summe mwst gesamt "
    "rechnungsdatum rechnungsnummer gesamtbetrag fällig zahlbar miete",
    "fr": "le les et est du au aux pour une sur avec vous votre nous être facture montant tva ttc échéance loyer",
    "es": "el los las y es por para con una su factura fecha importe pago vencimiento número precio alquiler",
    "it": "il gli di della dei è che sono alla dal fattura importo totale scadenza pagamento prezzo canone",
    "nl": "het een van voor met zijn wij uw op te bedraagt factuur factuurdatum factuurnummer bedrag totaal btw huur",
    "pt": "os não são uma ao em é pelo pela fatura emissão vencimento preço aluguel você até serviço",
}
_LANGUAGE_OF_WORD = {word: language for language, words in _TELLING_WORDS.items() for word in words.split()}
_SAMPLE_CHARACTERS = 20_000

_OTHER_MONTHS = {
    "janner": 1,
    "jaenner": 1,
    "feber": 2,
    "maerz": 3,
    "mrz": 3,
    "fevr": 2,
    "juill": 7,
    "setiembre": 9,
    "sett": 9,
}
_OTHER_SCALES = {
    10**3: "k tsd",
    10**5: "l lakh lakhs lac lacs",
    10**6: "m mm mn mln mill mio",
    10**7: "crore crores",
    10**9: "b g bn bln mia mds mrd",
    10**12: "t tn trn biliao bilioes",
}
CJK_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "만": 10**4, "百万": 10**6, "千万": 10**7, "兆": 10**12}
CJK_SCALES |= dict.fromkeys("億亿억", 10**8)

_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_PLAIN |= {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
_PLAIN |= str.maketrans("\u3000\u202f\u2009\u2007‐‑‒﹣￥\u066b\u066c", " \u00a0\u00a0\u00a0--–-¥.,")


def plain_characters(text: str) -> str:
    """The same length, with one form of each digit, narrow space and hyphen."""
    return text if text.isascii() else text.translate(_PLAIN)


def folded(word: str) -> str:
    """Without letter case and accents, which capitals and OCR often drop."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def language_of(text: str) -> str | None:
    """One of `LANGUAGES`, or None if no word tells. Short words in capitals may be codes or initials."""
    words = re.findall(r"[^\W\d_]+", text[:_SAMPLE_CHARACTERS])
    telling = (word.lower() for word in words if len(word) > 3 or word.islower())
    counts = Counter(_LANGUAGE_OF_WORD[word] for word in telling if word in _LANGUAGE_OF_WORD)
    return max(LANGUAGES, key=lambda language: counts[language]) if counts else None


@cache
def locale(name: str) -> "Locale":
    from babel import Locale

    return Locale.parse(name)


def _month_names(languages: tuple[str, ...], widths: tuple[str, ...]) -> dict[str, int]:
    return {
        folded(name).rstrip("."): number
        for language in languages
        for use in ("format", "stand-alone")
        for width in widths
        for number, name in locale(language).months[use][width].items()
    }


@cache
def months() -> dict[str, int]:
    """By folded name, whole or short."""
    return _month_names(LANGUAGES, ("wide", "abbreviated")) | _OTHER_MONTHS


@cache
def rarer_months() -> dict[str, int]:
    """Only whole names, since the short ones of so many languages are often other words."""
    return _month_names(_MONTHS_ONLY, ("wide",))


@cache
def scales(language: str) -> dict[str, int]:
    """By folded word, in all languages. Where they differ, as on "billion", this one decides, and then English."""
    words: dict[str, int] = {}
    for each in reversed(LANGUAGES):
        words |= _scale_words(each, "short") | _scale_words(each, "long")
    words |= {word: scale for scale, others in _OTHER_SCALES.items() for word in others.split()}
    words |= {"millions": 10**6, "billions": 10**9}
    words |= {"mm": 10**9} if language == "pt" else {}  # mil milhões
    return words | _scale_words(language, "long") | CJK_SCALES


def _scale_words(language: str, width: str) -> dict[str, int]:
    return {
        folded(match[1]): int(scale)
        for patterns in locale(language).compact_decimal_formats[width].values()
        for scale, pattern in patterns.items()
        if (match := re.fullmatch(r"0\s?([^\W\d]+)(?:'\.')?", pattern.pattern))
    }


@cache
def time_units() -> dict[str, str]:
    """The English singular, by folded word."""
    from babel.units import format_unit

    units = {"fortnight": "fortnight", "yr": "year", "mo": "month", "wk": "week", "hr": "hour", "h": "hour"}
    units |= {"min": "minute", "sec": "second", "jaren": "year", "uren": "hour", "annee": "year"}
    for unit in ("year", "month", "week", "day", "hour", "minute", "second"):
        for language in LANGUAGES:
            for count in (1, 2):
                word = folded(format_unit(count, f"duration-{unit}", "long", locale=locale(language)).split()[-1])
                units[word] = unit
                if language == "de" and word.endswith("e"):  # "in 30 Tagen"
                    units[f"{word}n"] = unit
    return units
