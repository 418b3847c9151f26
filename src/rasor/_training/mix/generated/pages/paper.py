"""The facts of one paper in one language: their values, their labels, and the questions that ask for them."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal

from rasor._training.mix.generated.draft import marked
from rasor._training.mix.generated.values import Values

LANGUAGES = ("de", "fr", "es", "it", "nl", "pt", "en")
_OWN_LANGUAGE = 0.22  # of the questions; the others are in English
_NAMING_LABELS = 2
_SLOT = re.compile(r"<([\w. ]+)>")
_KINDS = {
    "day": "date due delivered ordered born signed starts ends period.start period.end today bought",
    "code": "number order customer contract note reference policy receipt",
    "money": "net tax gross payable paid discount shipping opening closing salary rent deposit fee loan penalty cap",
    "company": "seller employer lender",
    "party": "buyer receiver holder landlord tenant borrower contractor client",
    "person": "contact name employee",
    "city": "city birthplace place court",
    "tax_number": "vat buyer_vat",
    "phone": "phone fax",
    "span": "notice term trial leave renewal secrecy",
    "percentage": "rate interest",
    "swift": "bic",
    "### ### ### 000##|#####|########": "register",
    "{letters}-{letters} ###|##-{letters}-##|#### {letters}": "plate",
    "{last_name} Bank|Banco {city}|{letters} Bank {city}": "bank",
}
_KIND_OF = {key: kind for kind, keys in _KINDS.items() for key in keys.split()}
_CODES = (
    "{letters}-#####|{letters}######|########|######|20##-####|20##/###|{letters}-20##-####|{letters}/20##/####|###|"
    "##########|{letters}20##-##-###|####|{letters} ##/####|20######|{letters}##{letters}#####|"
    "##-######-##|{letters}_#####"
)
_DATES = "dd/MM/y|dd.MM.y|dd-MM-y|y-MM-dd|d/M/yy|dd.MM.yy|d MMM y|d-M-y|short|short|medium|medium|long|long|long"


@cache
def stock(language: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))


@cache
def _facts(language: str) -> dict[str, list[str]]:
    """A rare fact's key is its kind and its place in the list, such as "day 2"."""
    rare = {kind: labels.split("|") for kind, labels in stock(language)["rare"].items()}
    facts = {f"{kind} {at}": [label] for kind, labels in rare.items() for at, label in enumerate(labels)}
    return facts | {key: choices.split("|") for key, choices in stock(language)["facts"].items()}


def _labels(language: str, key: str) -> list[str]:
    return [each for each in _facts(language)[key] if not each.endswith("?")]


def _questions(language: str, key: str, ending: str) -> list[str]:
    names = _labels(language, key)[:_NAMING_LABELS]
    written = [each for each in _facts(language)[key] if each.endswith("?")]
    if language != "en":
        return written + names
    names = [re.sub(r"^\w(?=[a-z])", lambda first: first[0].lower(), name) for name in names]
    return written + names + [f"What is the {name}{ending}?" for name in names]


class Paper(Values):
    """A fact keeps its value throughout the paper."""

    def __init__(self, chance: Random, english: bool = False) -> None:
        super().__init__(chance)
        self.language = "en" if english else chance.choices(LANGUAGES, (4, 3, 3, 3, 3, 3, 2))[0]
        self.locale = self.pick(stock(self.language)["locales"])
        self.fake = self._seeded(self.locale)
        self.sign = self.pick("€|€|€|€|EUR|EUR|EUR|CHF|$|USD|" + ("R$" if self.locale == "pt_BR" else "£"))
        self.currency = self.pick("{0} {1}|{0} {1}|{1} {0}|{1}{0}|{0}{1}|{0}|{0}")
        if self.language == "en" and self.happens(0.7):
            self.sign, self.currency = self.pick("$|$|$|£|Rs."), self.pick("{1}{0}|{1}{0}|{1} {0}|{0}")
        self.known: dict[str, str] = {}
        self._dates, self._figures = self.pick(_DATES), self.pick("#,##0.00|#,##0.00|0.00")
        self._figures_locale = "en" if self.happens(0.12) else self.locale
        self._around = date(2005, 1, 1) + timedelta(chance.randrange(10_000))

    def word(self, name: str) -> str:
        return self.pick(stock(self.language)["words"][name])

    def label(self, key: str) -> str:
        return self.chance.choice(_labels(self.language, key))

    def role(self, key: str) -> str:
        return self.chance.choice(_labels(self.language, key)[:_NAMING_LABELS])

    def value(self, key: str) -> str:
        if key not in self.known:
            self.known[key] = self.make(_KIND_OF.get(key, key.split()[0]))
        return self.known[key]

    def answer(self, key: str) -> str:
        return marked(key, self.value(key))

    def sentences(self, name: str, most: int = 1, **slots: str) -> list[str]:
        choices = stock(self.language)["sentences"][name].split("|")
        chosen = self.chance.sample(choices, self.chance.randint(1, min(most, len(choices))))
        return [_SLOT.sub(lambda slot: slots.get(slot[1]) or self._filled(slot[1]), each) for each in chosen]

    def wordings(self, keys: Iterable[str], called: str = "document") -> dict[str, list[str]]:
        ending = self.maybe(f" {self.pick('on this|on the|of the|of this|given in the|stated on the')} {called}", 0.4)
        return {key: _questions(self.language if self.happens(_OWN_LANGUAGE) else "en", key, ending) for key in keys}

    def rare_keys(self, kinds: str, count: int) -> list[str]:
        return self.chance.sample([key for key in _facts("en") if " " in key and key.split()[0] in kinds], count)

    def period(self) -> str:
        """Marked either as a whole or by its two ends."""
        start = self._around + timedelta(self.chance.randint(-60, 30))
        end = start + timedelta(self.chance.choice((6, 13, 29, 30, 90, 364)))
        self.known |= {"period.start": self._written(start), "period.end": self._written(end)}
        if self.happens(0.25):
            return marked("period", _SLOT.sub(lambda slot: self.value(slot[1]), self.word("range")))
        return _SLOT.sub(lambda slot: self.answer(slot[1]), self.word("range"))

    def day(self) -> str:
        return self._written(self._around + timedelta(self.chance.randint(-45, 45)))

    def figures(self, amount: float) -> str:
        return " ".join(format_decimal(round(amount, 2), self._figures, self._figures_locale).split())

    def priced(self, amount: float) -> str:
        return self.currency.format(self.figures(amount), self.sign)

    def money(self) -> str:
        return self.priced(round(10 ** self.chance.uniform(1.5, 4.3), self.chance.choice((-1, 0, 2))))

    def percentage(self) -> str:
        return self.pick("5|6|7|9|10|13|16|19|19|20|20|21|21|22|23|5,5|7.7|19,00|20,00") + self.pick("%| %")

    def code(self) -> str:
        return self.fill(self.pick(_CODES).replace("20##", str(self._around.year)))

    def tax_number(self) -> str:
        return self.pick(f"{self.locale[3:]}|{self.locale[3:]} |") + self.make(
            "#########|## ### ### ###|#########B01|B########|###########|U########"
        )

    def iban(self) -> str:
        number = self._seeded(self.locale if self.locale[3:] not in ("US", "BR", "MX", "AR") else "en_GB").iban()
        return " ".join(re.findall("..?.?.?", number)) if self.happens(0.6) else number

    def company(self) -> str:
        name = self.make("{last_name}|{last_name}|{last_name} & {last_name}|{noun}{noun}|{letters}|{noun}|{person}")
        trade = self.maybe(self.word("trades"), 0.55)
        parts = (trade, name) if self.language not in ("de", "en") and self.happens(0.5) else (name, trade)
        form = self.word("companies") if self.happens(0.9) else self.pick("Ltd|GmbH|B.V.|S.à r.l.|SE|Inc.")
        whole = " ".join(filter(None, (*parts, self.maybe(form, 0.85))))
        return whole.upper() if self.happens(0.12) else whole

    def shop(self) -> str:
        name = f"{self.word('shops')} {self.make('{last_name}|{last_name}|{first_name}|{city}|{noun}')}"
        return self.company() if self.happens(0.4) else name.upper() if self.happens(0.4) else name

    def party(self) -> str:
        return self.company() if self.happens(0.6) else self.person()

    def address_lines(self) -> list[str]:
        town = f"{self.fake.postcode()} {self.fake.city()}"
        country = self.sometimes([Locale.parse(self.locale).get_territory_name() or ""], 0.25)
        return [" ".join(line.split()) for line in (self.fake.street_address(), town, *country)]

    def job(self) -> str:
        return re.split(r"[,(/]", self.fake.job())[0].strip()

    def law(self) -> str:
        return self.fake.country()

    def span(self) -> str:
        return self.word("spans")

    def terms(self) -> str:
        return self.word("terms")

    def method(self) -> str:
        return self.word("methods")

    def goods(self) -> str:
        return self.word("goods") + self.make("|| {letters}-##| {noun}")

    def _filled(self, slot: str) -> str:
        return self.make(slot.removeprefix("other ")) if slot.startswith("other ") else self.answer(slot)

    def _written(self, day: date) -> str:
        return format_date(day, self.pick(_DATES) if self.happens(0.1) else self._dates, self.locale)
