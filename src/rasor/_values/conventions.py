"""Settling a value that has several readings, as a person does: by its own kind first, then by the whole document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property

import regex

from rasor._values.clues import Clues, date_orders, home_countries
from rasor._values.currencies import Codes, territories
from rasor._values.mentions import DateShape, Mention, settled

Amounts = Callable[[], Sequence[Mention]]

_FORMAT_NOTES = {
    "dmy": r"dd?[./-]mm?[./-](?:yy|aa|jj)|tt\.mm\.jj|jj/mm/aa|gg/mm/aa",
    "mdy": r"mm?[./-]dd?[./-]yy",
    "ymd": r"(?<!y)yy[./-]mm[./-]dd",
}
_BIRTH = regex.compile(
    r"(?i)birth|\bborn\b|\bd\.?o\.?b\b|\bgeb(?:\.|oren|urt|oort)|naissance|\bnée?\b|\bnaci|\bnasc|\bnat[oa]\b"
)
_ENDING = regex.compile(r"(?i)expir|\bmatur|\buntil\b|\bend(?:s|ing)?\b|terminat|\bvalid\b|ablauf|gültig|scadenza")
_SAME_ERA, _LONGEST_TERM = 10, 50  # years

_DECIMAL_COMMA = set("EUR BRL SEK NOK DKK PLN CZK HUF RON TRY IDR VND ARS CLP COP".split())  # noqa: SIM905
_THOUSANDTHS = {"BHD", "JOD", "KWD", "LYD", "OMR", "TND"}  # these have three decimals
_STRAY_SHARE = 0.25  # a mark that is rarer is a slip of the pen, or of OCR
_A_RATE = regex.compile(r"(?i)\s?(?:/|(?:per|a|an|pro|je|par|por|al)\s(?:l\b|lit|gal|kwh|km|mile|unit|share|min))")


class DateConventions:
    def __init__(self, labelled: Sequence[tuple[Mention, str]], clues: Clues, amounts: Amounts) -> None:
        """Each of the document's dates comes with the words that introduce it."""
        self._dates = [_without_short_year_first(each) for each, _ in labelled]
        self._labelled, self._clues, self._amounts = labelled, clues, amounts
        self._orders: dict[DateShape, set[str]] = {}

    def settle(self, mention: Mention, order: str | None, label: str) -> Mention:
        if mention.shape is None:
            return mention
        if mention.value is None:
            orders = {order} if order else self._orders_of(mention.shape)
            mention = settled(mention if orders == {"ymd"} else _without_short_year_first(mention), orders)
        return mention if mention.shape is None or mention.shape.has_century else self._in_its_century(mention, label)

    def _orders_of(self, shape: DateShape) -> set[str]:
        if shape not in self._orders:
            alike = [each for each in self._dates if each.shape and _look_alike(each.shape, shape)]
            self._orders[shape] = (
                {each.shows for each in alike if each.shows and each.shape and each.shape.has_time <= shape.has_time}
                or self._noted
                or self._restated(alike)
                or self._local(shape)
            )
        return self._orders[shape]

    @cached_property
    def _noted(self) -> set[str]:
        """A form may say DD/MM/YYYY beside its blank."""
        return {order for order, note in _FORMAT_NOTES.items() if regex.search(f"(?i){note}", self._clues.text)}

    def _restated(self, alike: Iterable[Mention]) -> set[str]:
        certain = {each.value for each in self._dates if each.value}
        return {order for each in alike if not each.value for order, day in each.readings.items() if day in certain}

    def _local(self, shape: DateShape) -> set[str]:
        """The orders of the countries that the document points to. Dots are a habit of those that put the day first."""
        clues, currencies = self._clues, {each.currencies for each in self._amounts()}
        is_english = clues.language in (None, "en")
        countries = clues.countries.union(*map(home_countries, currencies))
        orders = set[str]().union(*map(date_orders, countries))
        if not is_english or (shape.mark == "." and "ymd" not in orders):
            orders.add("dmy")
        dollars = [codes for codes in currencies if "USD" in codes]
        if orders and is_english and shape.mark != "." and any(not _used_in(codes, countries) for codes in dollars):
            orders.add("mdy")  # the address may be that of an American's customer
        return orders

    @cached_property
    def _years(self) -> set[int]:
        """Those that the document writes in full, but not for a birth."""
        full = [(each, label) for each, label in self._labelled if each.shape and each.shape.has_century]
        days = [day for each, label in full if not _BIRTH.search(label) for day in each.readings.values()]
        return {day.year for day in days if isinstance(day, date)}

    def _in_its_century(self, mention: Mention, label: str) -> Mention:
        day, today = mention.value, date.today().year
        if not isinstance(day, date) or day.year % 100 == 0:
            return mention
        past = 1900 + day.year % 100
        future, latest = past + 100, max(self._years, default=today)
        near = [year for year in (past, future) if any(abs(year - other) <= _SAME_ERA for other in self._years)]
        is_in_reach = day.year == past and future <= max(latest, today) + _LONGEST_TERM
        flag = None
        if _BIRTH.search(label):
            year = future if future <= latest else past
        elif len(near) == 1:
            year = near[0]
        elif is_in_reach and latest >= 2000 and _ENDING.search(label):
            year, flag = future, None if self._years else "the year has no century"
        else:
            year, flag = day.year, "the year has no century" if is_in_reach and self._years and latest >= 2000 else None
        moved = day.replace(year=year)
        readings = {order: moved if each == day else each for order, each in mention.readings.items()}
        return mention._replace(readings=readings, chosen=moved, flag=flag)


def _look_alike(one: DateShape, other: DateShape) -> bool:
    return one.mark == other.mark and {one.is_padded, other.is_padded} != {True, False}


def _without_short_year_first(mention: Mention) -> Mention:
    """Few write 25/12/18 for a day in 2025, so that reading counts only if it is the only one, or is asked for."""
    others = {order: value for order, value in mention.readings.items() if order != "ymd"}
    if not others or len(others) == len(mention.readings):
        return mention
    return mention._replace(readings=others, flag=None if len(set(others.values())) == 1 else mention.flag)


def _used_in(codes: Codes, countries: set[str]) -> list[str]:
    return [code for code in codes if not countries.isdisjoint(territories()[code])]


class AmountConventions:
    def __init__(self, clues: Clues, amounts: Amounts) -> None:
        self._clues, self._amounts = clues, amounts

    @cached_property
    def _marks(self) -> dict[tuple[str | None, Codes], Counter[str]]:
        """The decimal marks that the document's amounts prove, by their unit and currency."""
        marks: dict[tuple[str | None, Codes], Counter[str]] = defaultdict(Counter)
        for each in self._amounts():
            if each.shows:
                marks[each.unit, each.currencies[:1]][each.shows] += 1
        return dict(marks)

    @cached_property
    def _counts_in_thousandths(self) -> bool:
        codes = regex.findall(r"\b(?<!SDN\.? ?)[A-Z]{3}\b", self._clues.text)  # SDN BHD is a Malaysian company
        return not _THOUSANDTHS.isdisjoint(codes)

    @cached_property
    def _has_round_thousands(self) -> bool:
        """Nobody writes several prices with three decimals that end in a zero."""
        unsettled = (each for each in self._amounts() if each.value is None and each.unit != "percent")
        values = {value for each in unsettled if isinstance(value := each.readings.get(","), Decimal)}
        return 2 * sum(value % 10 == 0 for value in values) > max(2, len(values))

    def settle(self, mention: Mention, mark: str | None, words: str, is_money: bool) -> Mention:
        """`words` start at the mention, and go on a little after it."""
        if mention.value is not None or set(mention.readings) != {".", ","}:
            return mention
        return settled(mention, {mark} if mark else self._shown(mention) or self._usual(mention, words, is_money))

    def _shown(self, mention: Mention) -> set[str]:
        """A price in dollars says nothing of one in euros, nor a percentage of either."""
        marks = self._marks.get((mention.unit, mention.currencies[:1]))
        if not marks and mention.currencies:
            marks = self._marks.get((None, ()), Counter())
        elif not marks:
            marks = sum((each for (unit, _), each in self._marks.items() if unit != "percent"), Counter[str]())
        return {mark for mark, count in marks.items() if count > _STRAY_SHARE * marks.total()}

    def _usual(self, mention: Mention, words: str, is_money: bool) -> set[str]:
        """Nothing else in the document has a mark, and this one has three digits after it."""
        written, after = words[: mention.end - mention.start], words[mention.end - mention.start :]
        language, has_comma = self._clues.language, bool(regex.search("[0-9] ?, ?[0-9]", written))
        is_foreign, is_precise = language not in (None, "en"), mention.scale > 1 or bool(_A_RATE.match(after))
        is_continental = not _DECIMAL_COMMA.isdisjoint(mention.currencies[:1])
        if mention.unit == "percent":
            return {"," if has_comma and is_foreign else "."}
        if is_money and self._counts_in_thousandths and _THOUSANDTHS.issuperset(mention.currencies):
            return {"," if is_foreign and has_comma else "."}
        if has_comma:
            is_a_dollar_price = bool(mention.currencies) and not is_continental and not is_precise
            if not is_foreign:
                return set() if is_continental and is_precise else {"."}
            return {"."} if is_a_dollar_price else {","} if is_precise or not (is_money or mention.unit) else set()
        if is_foreign:
            return {","} if "CH" not in self._clues.countries or not is_precise else set()
        if is_continental:
            return set() if is_precise else {","}
        if is_money and not is_precise and self._has_round_thousands:
            return {","}
        is_a_fraction = language == "en" and not is_money and not mention.unit and not written.endswith("00")
        return {"."} if is_precise or is_a_fraction else set()


def settled_currency(mention: Mention, named: set[str], clues: Clues) -> Mention:
    """Which dollar or crown it is: one that the document names, or else that of its addresses."""
    codes = mention.currencies
    if len(codes) < 2:
        return mention
    for fitting in ([code for code in codes if code in named], _used_in(codes, clues.countries)):
        if len(fitting) == 1:
            return mention._replace(chosen=fitting[0], flag=None)
        if fitting:
            return mention._replace(chosen=fitting[0])
    return mention._replace(chosen=codes[0]) if codes[0] in ("USD", "JPY", "INR") else mention
