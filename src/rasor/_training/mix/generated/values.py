"""Made-up names, places, dates and amounts, in the ways that people write them."""

import re
import string
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import TypeVar

from faker import Faker

Item = TypeVar("Item")

_LOCALES = ("en_US", "en_US", "en_US", "en_GB", "en_GB", "en_CA", "en_AU", "en_NZ", "en_IN", "en_PH", "id_ID", "id_ID")
_FOREIGN_NAMES = ("de_DE", "es_MX", "fr_FR", "it_IT", "pl_PL", "tr_TR", "sw")
_TRADES = (
    "Trading|Hardware|Bakery|Cafe|Restaurant|Pharmacy|Stationery|Books|Market|Supplies|Electrical|Motors|Foods|Kitchen|"
    "Logistics|Consulting|Systems|Holdings|Enterprise|Services|Partners|Properties|Labs|Studio|Mart|Food & Beverage"
)
_COMPANY_FORMS = "Ltd|Ltd.|Limited|LLC|Inc.|Inc|Corp.|GmbH|Pty Ltd|Pte. Ltd.|Sdn Bhd|Sdn. Bhd.|PLC|& Co.|LLP|Pvt Ltd"
_DATES_IN_WORDS = "{B} {d}, {Y}|{B} {d}, {Y}|{d} {B} {Y}|{d} {B} {Y}|{d} {b} {Y}|{b} {d}, {Y}|{th} {B} {Y}"
_DATES_IN_FIGURES = (
    "{dd}/{mm}/{Y}|{dd}/{mm}/{Y}|{mm}/{dd}/{Y}|{dd}/{mm}/{y}|{m}/{d}/{y}|{Y}-{mm}-{dd}|{dd}-{mm}-{Y}|{dd}-{mm}-{y}|"
    "{dd}.{mm}.{Y}|{dd}-{b}-{Y}|{dd} {b} {y}|{Y}/{mm}/{dd}"
)
_MONTHS = "January February March April May June July August September October November December"
_NUMBER_WORDS = {1: "one", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 10: "ten", 12: "twelve"}
_NUMBER_WORDS |= {14: "fourteen", 15: "fifteen", 20: "twenty", 30: "thirty", 45: "forty-five", 60: "sixty"}
_GOODS = (
    "Coffee|Green Tea|Bread|Chicken Rice|Noodle Soup|Mineral Water|Orange Juice|Milk|Eggs|Printer Paper|Ball Pen|Tape|"
    "Cable|Light Bulb|Paint|Screws|Gloves|Notebook|Batteries|Soap|Diesel|Sandwich|Salad|Toner|Pipe|Bracket|Filter|"
    "Design work|Installation|Monthly support|Licence|Repair|Workshop"
)
_SLOT = re.compile(r"\{([^{}]+)\}")


@cache
def _faker(locale: str) -> Faker:
    fake = Faker(locale)
    if locale == "it_IT":  # its cities come from a set, whose order differs between processes
        addresses = fake.provider("faker.providers.address")
        addresses.cities = sorted(addresses.cities)
    return fake


class Values:
    """For one document, which keeps to one country and one currency."""

    def __init__(self, chance: Random) -> None:
        self.chance = chance
        self.fake = self._seeded(chance.choice(_LOCALES))
        self.currency = self.pick("${}|${}|${}|£{}|€{}|USD {}|{} EUR|CHF {}")

    def make(self, kind: str) -> str:
        """`kind` is a list of choices with "|" between them, or the name of a method here or of Faker's."""
        if "|" in kind or "{" in kind or "#" in kind:
            return self.fill(self.pick(kind))
        return str(getattr(self if hasattr(self, kind) else self.fake, kind)())

    def fill(self, template: str) -> str:
        """Makes a value for each "{kind}", and a digit for each "#"."""
        text = re.sub("#", lambda _: self.chance.choice("0123456789"), template)
        return _SLOT.sub(lambda slot: self.make(slot[1]), text)

    def pick(self, choices: str) -> str:
        return self.chance.choice(choices.split("|"))

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def maybe(self, text: str, probability: float) -> str:
        return text if self.happens(probability) else ""

    def sometimes(self, lines: list[Item], probability: float) -> list[Item]:
        return lines if self.happens(probability) else []

    def person(self) -> str:
        fake = self._seeded(self.chance.choice(_FOREIGN_NAMES)) if self.happens(0.2) else self.fake
        return f"{fake.first_name()} {fake.last_name()}"

    def company(self) -> str:
        name = self.fill(self.pick("{last_name}|{last_name} {last_name}|{noun} {noun}|{first_name}'s|{letters}|{noun}"))
        trade = self.maybe(f" {self.pick(_TRADES)}", 0.8)
        branch = self.maybe(f" ({self.pick(self.fill('{letters}|{city}|UK|Asia'))})", 0.1)
        form = f" {self.pick(_COMPANY_FORMS)}"
        return f"{name}{trade}{branch}{self.maybe(form, 0.7) if trade else form}"

    def noun(self) -> str:
        return self._seeded("en_US").word().capitalize()

    def letters(self) -> str:
        return "".join(self.chance.choices(string.ascii_uppercase, k=self.chance.randint(2, 3)))

    def address_lines(self) -> list[str]:
        if self.happens(0.55):
            return self.fake.address().split("\n")
        unit = self.fill(self.pick("No. {count}|No {count} & {count}|Lot {count}##|Unit {count}-{count}|{count}|G-##"))
        street = self.fill(self.pick("{street_name}|{street_name} {count}|{street_name} {count}/{count}"))
        district = self.fill(self.pick("{last_name} Park|{city}|{noun} Industrial Estate|Section {count}"))
        town = self.fill(self.pick("##### {city}|{city} #####"))
        parts = [unit, street, *self.sometimes([district], 0.7), town, *self.sometimes([self.fake.city()], 0.6)]
        text = unit + "".join(self.pick(", |, |,|,\n|,\n|\n") + part for part in parts[1:])
        return (text + self.maybe(".", 0.3)).split("\n")

    def address(self) -> str:
        return ", ".join(line.rstrip(",.") for line in self.address_lines())

    def iban(self) -> str:
        return self._seeded(self.pick("en_GB|de_DE|fr_FR")).iban()

    def swift(self) -> str:
        return self._seeded("en_GB").swift()

    def state(self) -> str:
        return self._seeded("en_US").state()

    def country(self) -> str:
        return self._seeded("en_US").country().partition(" (")[0]

    def job(self) -> str:
        return re.split(r"[,(/]", self._seeded("en_US").job())[0].strip()

    def phone(self) -> str:
        return self.make("(###) ###-####|###-###-####|0##-#### ####|+## ## #### ####|0#### ######|0#-########")

    def email(self) -> str:
        return f"{self.fake.user_name()}@{self.fake.domain_name()}"

    def website(self) -> str:
        return self.pick("www.|https://|https://www.") + self.fake.domain_name()

    def code(self) -> str:
        return self.make(
            "{letters}-#####|{letters}######|########|{letters}/####/###|####-####|{letters}-20##-####|#####"
        )

    def date(self) -> str:
        return self._date(_DATES_IN_FIGURES if self.happens(0.6) else _DATES_IN_WORDS)

    def date_in_figures(self) -> str:
        return self._date(_DATES_IN_FIGURES)

    def day(self) -> str:
        return self._date(_DATES_IN_WORDS)

    def weekday(self) -> str:
        return self.pick("Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday")

    def year(self) -> str:
        return str(self.chance.randint(1985, 2032))

    def time(self) -> str:
        hour, minute = self.chance.randint(1, 11), self.pick("00|00|15|30|45")
        return self.pick(
            f"{hour + 11}:{minute}|0{hour % 9 + 1}:{minute}|{hour}:{minute} pm|{hour} a.m.|{hour}:{minute} AM"
        )

    def count(self) -> str:
        return str(self.chance.randint(2, self.chance.choice((9, 30, 99))))

    def number(self) -> str:
        return f"{round(10 ** self.chance.uniform(1, 5)):,}"

    def money(self) -> str:
        amount = 10 ** self.chance.uniform(1, 4.5)
        return self.currency.format(f"{amount:,.2f}" if self.happens(0.3) else f"{5 * round(amount / 5):,}")

    def percent(self) -> str:
        return self.make("{count}%|{count}%|#.5%|{count} percent")

    def days(self) -> str:
        return self._duration(self.pick("day|day|day|working day|business day|week"), 60)

    def months(self) -> str:
        return self._duration(self.pick("month|year"), 12)

    def hours(self) -> str:
        return self._duration(self.pick("hour|hour|minute"), 45)

    def goods(self) -> str:
        return self.fill(
            self.pick("||{noun} |{letters} ") + self.pick(_GOODS) + self.pick("|| {count}0g| {count}pcs| L")
        )

    def _duration(self, unit: str, most: int) -> str:
        count = self.chance.choice([each for each in _NUMBER_WORDS if each <= most])
        word = _NUMBER_WORDS[count]
        return f"{self.pick(f'{count}|{count}|{word}|{word} ({count})')} {unit}{'s' if count > 1 else ''}"

    def _date(self, patterns: str) -> str:
        day = date(1995, 1, 1) + timedelta(self.chance.randrange(13_500))
        month, ending = (
            _MONTHS.split()[day.month - 1],
            {1: "st", 2: "nd", 3: "rd"}.get(day.day % 20 if day.day < 31 else 1),
        )
        return self.pick(patterns).format(
            d=day.day,
            dd=f"{day.day:02}",
            th=f"{day.day}{ending or 'th'}",
            m=day.month,
            mm=f"{day.month:02}",
            b=month[:3],
            B=month,
            y=f"{day.year % 100:02}",
            Y=day.year,
        )

    def _seeded(self, locale: str) -> Faker:
        fake = _faker(locale)
        fake.seed_instance(self.chance.getrandbits(32))
        return fake
