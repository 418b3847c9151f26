"""Values written by ICU and by num2words, in each language's conventions, are read back right and unflagged."""

import json
import random
import subprocess
from datetime import date, timedelta
from decimal import Decimal

import pytest
from num2words import num2words
from playwright._impl._driver import compute_driver_executable

from rasor import Document
from rasor._values.document import DocumentValues
from rasor._values.types import value_type

SENTENCES = {
    "en": "The value that we agreed on is {} and no other.",
    "de": "Der Wert, den wir vereinbart haben, ist {} und kein anderer.",
    "fr": "La valeur convenue avec vous est {} pour le moment.",
    "es": "El valor acordado con los clientes es {} por ahora.",
    "it": "Il valore concordato è {} dal principio.",
    "nl": "Het bedrag voor het werk is {} volgens ons.",
    "pt": "O valor combinado pelo serviço é {} até hoje.",
}
CURRENCIES = {
    **{"en-US": "USD", "en-GB": "GBP", "en-IN": "INR", "en-AU": "AUD", "de-DE": "EUR", "de-AT": "EUR", "de-CH": "CHF"},
    **{"fr-FR": "EUR", "fr-CH": "CHF", "fr-CA": "CAD", "es-ES": "EUR", "es-MX": "MXN", "es-AR": "ARS", "it-IT": "EUR"},
    **{"nl-NL": "EUR", "nl-BE": "EUR", "pt-PT": "EUR", "pt-BR": "BRL"},
}
FORMATTER = """
const jobs = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(jobs.map(([locale, options, ...values]) => {
  if (typeof values[0] === "number") return new Intl.NumberFormat(locale, options).format(values[0]);
  const format = new Intl.DateTimeFormat(locale, {timeZone: "UTC", ...options}), days = values.map(v => new Date(v));
  return days.length === 1 ? format.format(days[0]) : format.formatRange(...days);
})));
"""


def written_by_icu(jobs):
    node, _ = compute_driver_executable()  # Playwright brings a Node with all of ICU
    done = subprocess.run([node, "-e", FORMATTER], input=json.dumps(jobs).encode(), capture_output=True, check=True)
    return zip(jobs, json.loads(done.stdout), strict=True)


def read(kind, locale, written, form=None):
    text = (form or SENTENCES.get(locale[:2], "{}")).format(written)
    [mentions] = DocumentValues.of(Document(text)).mentions(value_type(kind))
    return [each.flag or each.value for each in mentions]


def a_day(rng):
    return date(1990, 1, 1) + timedelta(rng.randrange(20_000))


def test_amounts():
    rng, jobs = random.Random(0), []
    for locale, currency in CURRENCIES.items():
        for _ in range(40):
            digits = rng.choice([0, 2])
            options = {"style": "currency", "currency": currency}
            options |= {"minimumFractionDigits": digits, "maximumFractionDigits": digits}
            options["currencyDisplay"] = rng.choice(["symbol", "narrowSymbol", "code", "name"])
            options["currencySign"] = rng.choice(["standard", "accounting"])
            number = rng.choice([1, -1]) * rng.randrange(1, 10 ** rng.randrange(1, 11))
            jobs.append([locale, options, number / 10**digits])
    wrong = [
        (locale, text, found)
        for (locale, _, number), written in written_by_icu(jobs)
        for text in {written, " ".join(written.split())}  # a PDF keeps no space unbreakable
        if (found := read("money", locale, text)) != [Decimal(str(number))]
    ]
    assert not wrong, "\n".join(map(str, wrong))


def test_scale_words_and_percentages():
    rng, jobs = random.Random(0), []
    for locale, currency in CURRENCIES.items():
        for power in (3, 6, 9, 12):
            number = rng.randrange(11, 99) * 10 ** (power - 1)
            jobs.append([locale, {"notation": "compact", "compactDisplay": "long"}, number])
            if power < 12:  # the short names of a trillion are those of a billion in other languages
                jobs.append([locale, {"notation": "compact", "style": "currency", "currency": currency}, number])
        for digits in (0, 1, 2, 3):
            number = rng.choice([1, -1]) * rng.randrange(1, 10 ** (digits + 2)) / 10 ** (digits + 2)
            jobs.append([locale, {"style": "percent", "maximumFractionDigits": digits}, number])
    wrong = []
    for (locale, options, number), written in written_by_icu(jobs):
        kind = {"percent": "percent", "currency": "money"}.get(options.get("style"), "number")
        if (found := read(kind, locale, written)) != [Decimal(str(number)) * (100 if kind == "percent" else 1)]:
            wrong.append((locale, written, found))
    assert not wrong, "\n".join(map(str, wrong))


def test_dates():
    rng = random.Random(0)
    styles = [{"dateStyle": style} for style in ("full", "long", "medium", "short")] + [{}]
    locales = [*CURRENCIES, "ja-JP", "zh-CN", "zh-TW", "ko-KR"]
    jobs = [[locale, style, str(a_day(rng))] for locale in locales for style in styles for _ in range(8)]
    jobs = [job for job in jobs if job[:2] != ["ko-KR", {"dateStyle": "short"}]]  # alone, 31. 3. 14. shows no country
    others = ["ja-JP-u-ca-japanese", "zh-TW-u-ca-roc", "sv", "da", "fi", "pl", "cs", "hu", "ro", "tr", "el", "ru", "id"]
    jobs += [[locale, {"dateStyle": "long"}, str(a_day(rng))] for locale in others for _ in range(8)]
    wrong = []
    for (locale, _, iso), written in written_by_icu(jobs):
        day, found = date.fromisoformat(iso), read("date", locale, written)
        is_english_in_digits = locale.startswith("en") and not any(map(str.isalpha, written))
        has_two_readings = is_english_in_digits and day.day <= 12 and day.day != day.month
        if found != ["the day and the month may be either way round" if has_two_readings else day]:
            wrong.append((locale, written, found))
    assert not wrong, "\n".join(map(str, wrong))


def test_both_ends_of_a_range():
    rng, jobs = random.Random(0), []
    for locale in CURRENCIES:
        for month in ("long", "short"):
            for days in (1, 9, 40, 200):
                first = a_day(rng)
                options = {"day": "numeric", "month": month, "year": "numeric"}
                jobs.append([locale, options, str(first), str(first + timedelta(days))])
    wrong = [
        (locale, written, found)
        for (locale, _, *ends), written in written_by_icu(jobs)
        if (found := read("date", locale, written)) != list(map(date.fromisoformat, ends))
    ]
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("language", [*SENTENCES, "pt_BR", "en_IN"])
def test_number_words(language):
    rng = random.Random(0)
    numbers = [*range(2, 32), *(rng.randrange(2, 10 ** rng.randrange(2, 11)) for _ in range(80))]
    spelled = [num2words(number, lang=language).replace("dicotto", "diciotto") for number in numbers]  # its typo
    found = [read("number", language, words) for words in spelled]
    wrong = [each for each in zip(numbers, spelled, found, strict=True) if each[2] != [each[0]]]
    assert not wrong, "\n".join(map(str, wrong))
