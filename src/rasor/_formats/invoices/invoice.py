"""An invoice's elements as the fields and the table of lines that a printed one has. No element is lost."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from lxml import etree

from rasor._formats.archives import Element, local_name
from rasor._formats.invoices import terms
from rasor._formats.invoices.terms import Term
from rasor._formats.parts import Cell, Field, Paragraph, Part, Table

_NUMBER = re.compile(r"[-+]?(?:\d{1,18}(?:\.\d{0,10})?|\.\d{1,10})")
_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_WORD = re.compile(r"[A-Z][a-z]+|[A-Z]+(?![a-z])")
_NOT_SAID = {"Specified", "Applicable", "Trade", "Header", "Supply", "Chain", "Transaction", "Included", "Associated"}
_NOT_SAID |= {"Settlement", "Agreement", "Referenced", "Universal", "Communication", "Time", "String", "Exchanged"}
_NAMES_IN_A_LABEL = 3

_path = cache(etree.XPath)


class _Value(NamedTuple):
    text: str
    stored: str | None = None


class Invoice:
    def __init__(self, root: Element) -> None:
        for element in root.iter("*"):
            element.tag = terms.OLD_NAMES.get(name := local_name(element), name)
        self._root, self._is_ubl = root, not root.tag.startswith("Cross")
        self._taken: set[Element] = set()
        self._currency = ""
        self._currency = next((_text(each) for each in self._found(terms.CURRENCY, root)), "")
        for element in root.xpath(terms.TECHNICAL.ubl if self._is_ubl else terms.TECHNICAL.cii):
            self._taken.update(element.iter())

    def parts(self) -> list[Part]:
        root = self._root
        kinds = (terms.KINDS.get(code.text) for code in self._take(terms.KIND, root))
        title = next(filter(None, kinds), "Credit note" if root.tag == "CreditNote" else "Invoice")
        return [
            Paragraph(title, "heading"),
            *self._fields(terms.HEAD, root),
            Table(self._lines()),
            *self._fields(terms.TOTALS, root),
            *self._taxes(),
            *self._fields(terms.PAYMENT, root),
            *(_field(label, value) for label, value in self._rest(root)),
        ]

    def _fields(self, wanted: Iterable[Term], holder: Element, group: str = "") -> Iterator[Field]:
        for term in wanted:
            if term.parts:
                for each in self._found(term, holder):
                    yield from self._fields(term.parts, each, term.label)
            else:
                label = group if term.label == "{}" else term.label.format(group.partition(" ")[0])
                yield from (_field(label, value) for value in self._take(term, holder))

    def _taxes(self) -> Iterator[Field]:
        """With one rate, its amounts are those of the totals."""
        rate, *amounts = terms.TAXES.parts
        taxes = self._found(terms.TAXES, self._root)
        for tax in taxes:
            rates = self._take(rate, tax)
            split = list(self._fields(amounts, tax, rates[0].text if rates else "0%"))
            yield from [*(_field(rate.label, each) for each in rates), *split * (len(taxes) > 1)]

    def _lines(self) -> list[Cell]:
        columns, rows = terms.LINES.parts, []
        for line in self._found(terms.LINES, self._root):
            values = [next(iter(self._take(term, line)), _Value("")) for term in columns]
            rows.append([*values, _Value("; ".join(f"{label}: {value.text}" for label, value in self._rest(line)))])
        labels = [*(term.label for term in columns), "Remarks"]
        used = [column for column in range(len(labels)) if any(row[column].text for row in rows)]
        cells = [Cell(labels[column], 0, place, is_heading=True) for place, column in enumerate(used)]
        for number, row in enumerate(rows, 1):
            cells += [
                Cell(row[column].text, number, place, stored=row[column].stored) for place, column in enumerate(used)
            ]
        return cells

    def _rest(self, holder: Element) -> Iterator[tuple[str, _Value]]:
        """What no term has taken, under the names of its elements."""
        for leaf in holder.iterdescendants("*"):
            if leaf not in self._taken and not len(leaf) and (value := self._value(leaf)).text:
                yield _label(leaf, holder), value

    def _found(self, term: Term, holder: Element) -> list[Element]:
        paths = (term.ubl if self._is_ubl else term.cii).split("|")
        return next(filter(None, (_path(path)(holder, currency=self._currency) for path in paths)), [])

    def _take(self, term: Term, holder: Element) -> list[_Value]:
        """Each element is read once."""
        values = [self._value(each) for each in self._found(term, holder) if each not in self._taken]
        return [value for value in dict.fromkeys(values) if value.text]

    def _value(self, element: Element) -> _Value:
        self._taken.update(element.iter())
        name, text = element.tag, _text(element)
        if len(element):
            return _Value(_address(element))
        if "Date" in name and element.get("format", "102") == "102" and (day := _DAY.match(text)):
            return _Value("-".join(day.groups()), "-".join(day.groups()))
        if name == "PaymentMeansCode" or (name == "TypeCode" and element.getparent().tag.endswith("PaymentMeans")):
            return _Value(terms.PAYMENT_METHODS.get(text) or element.get("name") or text)
        if not _NUMBER.fullmatch(text):
            return _Value(text)
        if name.endswith("Percent"):
            return _Value(f"{_without_zeros(text)}%")
        if name.endswith("Quantity"):
            return _Value(_without_zeros(text), text)
        if name.endswith("Amount"):
            whole, _, cents = _without_zeros(text).partition(".")
            shown = f"{whole}.{cents:0<2}" if "." in text else whole
            return _Value(f"{shown} {element.get('currencyID', self._currency)}".strip(), text)
        return _Value(text)


def _field(label: str, value: _Value) -> Field:
    return Field(label, value.text, stored=value.stored)


def _text(element: Element) -> str:
    return " ".join((element.text or "").split())


def _without_zeros(number: str) -> str:
    """XML writes a quantity of one as 1.000, which a reader could take for a thousand."""
    return f"{Decimal(number).normalize():f}"


def _address(holder: Element) -> str:
    """In the order of an envelope, with the postcode beside its town."""
    order = {name: place for place, name in enumerate(terms.ADDRESS_ORDER)}
    leaves = sorted(
        (each for each in holder.iter("*") if _text(each)), key=lambda each: order.get(each.tag, len(order))
    )
    text = ""
    for before, leaf in pairwise([holder, *leaves]):
        goes_on = before.tag in ("PostalZone", "PostcodeCode") or leaf.tag == "BuildingNumber"
        text += (" " if goes_on else ", ") * bool(text) + _text(leaf)
    return text


def _label(leaf: Element, holder: Element) -> str:
    above = takewhile(lambda each: each is not holder, islice(leaf.iterancestors(), _NAMES_IN_A_LABEL - 1))
    words = _WORD.findall("".join(each.tag for each in [*list(above)[::-1], leaf]))
    said = dict.fromkeys(word if word.isupper() else word.lower() for word in words if word not in _NOT_SAID)
    label = " ".join(said) or leaf.tag
    return label[0].upper() + label[1:]
