"""A second opinion on a net amount, a tax or a total, from the labels of a document's amounts.

The reader often cannot tell a net amount from a total, and gives most amounts no probability at all. Arithmetic alone
cannot either, since a line of an invoice adds up as well as its foot does.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from rasor._document.document import Document
from rasor._reading.decision import Span
from rasor._structure.blocks import block_at
from rasor._text.words import is_prose
from rasor._values.languages import folded
from rasor._values.mentions import Mention

_TAX = (
    r"(?:vat|tax(?:es?)?|[cis]?gst|[hpqs]st|mwst|ust|\w*steuer\w*|tva|iva|btw|impuestos?|impost[aeo]s?|taxe?betrag"
    r"|v\.a\.t|t\.v\.a|i\.v\.a)"
)
# The first that fits counts, so that "Total before tax" is net, and "Total tax" is tax.
_ROLES = {
    "other": rf"{_TAX}\W{{0,2}}(?:no|nr|n°|number|nummer|id\w*|reg\w*|rate|satz)|forward|ubertrag|change|qty|quantity",
    "net": rf"(?:ex|ex[ck]l\w*|before|pre|without|net\sof|ohne|hors|sin|sem|senza|zonder)\W{{1,2}}(?:\w+\W+)?{_TAX}"
    r"|sub\W?tota+le?|sous\Wtotal|zwischensumme|\w*netto\w*|h\.?t|taxable|untaxed|imponib\w+|base|liquido",
    "gross": r"in[ck]l\w*|ttc|t\.t\.c|gross|\w*brutto\w*|(?:with|after|con|com)\s" + _TAX,
    "discount": r"discounts?|rabatt\w*|skonto|nachlass|remise|descuento|sconto|korting|desconto|savings?",
    "shipping": r"shipping|delivery|freight|postage|carriage|versand\w*|fracht|livraison|envio|spedizione|verzend\w*",
    "tax": _TAX,
    "paid": r"paid|prepaid|deposit|cash|received|bezahlt|anzahlung|acompte|pagado|pagato|betaald|pago",
    "due": r"due|balance|payable|to\spay|outstanding|zahlbetrag|zu\szahlen|a\spa[yg][ea]r|da\spagare|te\sbetalen",
    "net ": r"net|neto",
    "total": r"tota+le?\w*|\w*gesamt\w*|summe|rechnungsbetrag|endbetrag|factuurbedrag|invoice\samount",
}
_PATTERNS = [(role.strip(), regex.compile(rf"\b(?:{words})\b")) for role, words in _ROLES.items()]
_PERHAPS = "perhaps "  # in a sentence, the words may belong to another amount
_WORD = regex.compile(r"\w{3,}")
_PLAIN_WORDS = set(
    _WORD.findall(
        "what which how much the was were are this that for with and all any has does amount sum value cost charge "
        "charged price invoice invoiced bill billed receipt order grand final before after without excluding sales pay"
    )
)
_REACH = 60  # characters of a label
_LONGEST_LINE = 400
_LAST_CLAUSE = regex.compile(r"(?r)(?:(?![,;] |\p{Ll}{5}\. ).)*\Z")
_BETWEEN_CELLS = regex.compile(r" *[|\t] *| {2,}")
_ENDS_IN_A_WORD = regex.compile(r"\p{Ll} \Z")
_HAS_CENTS = regex.compile(r"[.,][0-9]{2}(?![0-9])")

# How much each counts, against a label that says what the field asks for.
_UNKNOWN, _UNLIKE, _EMPTY = 0.05, 1e-4, 0.01
_AKIN = {
    "total": {"gross": 1.0, "due": 0.2, "paid": 0.02},
    "gross": {"total": 1.0, "due": 0.2, "paid": 0.02},
    "due": {"total": 0.2, "gross": 0.2},
    "net": {"total": 0.02},
}
_BARE_NUMBER = 0.05
_UNREAD = 0.03  # the reader's opinion of an amount that it passed over


def _role_of(words: str) -> str | None:
    plain = folded(words.replace("_", " "))
    return next((role for role, pattern in _PATTERNS if pattern.search(plain)), None)


def asked_role(name: str, question: str) -> str | None:
    """What a field asks for, unless its name and its question disagree."""
    named, asked = _role_of(name), _role_of(question)
    if named and asked and _fit(asked, named) <= _UNKNOWN:
        return None
    return None if "other" in (named, asked) else asked or named


def asks_plainly(question: str) -> bool:
    """For a bill's net amount, tax, total or amount due, and not for the rent that is due, or for a deposit."""
    return _role_of(question) in ("net", "tax", "total", "gross", "due") and not _other_words(question)


def _other_words(question: str) -> set[str]:
    return {word for word in _WORD.findall(folded(question)) if word not in _PLAIN_WORDS and not _role_of(word)}


class Labels:
    """What each amount of a document is called."""

    def __init__(self, document: Document, amounts: Sequence[Mention]) -> None:
        self._document, text = document, document.text
        self._amounts = amounts = sorted(amounts, key=lambda each: each.start)
        lines = groupby(amounts, key=lambda each: self._line_start(each.start))
        self._roles = [role for start, line in lines for role in self._roles_in_line(start, list(line))]
        named = [text[max(self._line_start(each.start), each.start - _REACH) : each.end] for each in amounts]
        headings = {heading for block in document.blocks for heading in (*block.row_headings, *block.column_headings)}
        self._words = set(_WORD.findall(folded(" ".join([*named, *headings]))))
        looks = [bool(each.unit or _HAS_CENTS.search(text, each.start, each.end)) for each in amounts]
        self._looks = [1.0 if look or not any(looks) else _BARE_NUMBER for look in looks]

    def suit(self, question: str) -> bool:
        """Not if it asks for the total of something that the document names, such as a year or an item."""
        return self._words.isdisjoint(_other_words(question))

    def correction(self, role: str, read: Sequence[Span], answers: bool) -> Span | None:
        """A value with the right label, if the reader has no answer, or one with the label of something else."""
        fits: dict[object, list[float]] = {}
        for amount, own in zip(self._amounts, self._roles, strict=True):
            fit = _fit(role, own)
            fits.setdefault(_key(amount), []).append(min(fit, _UNKNOWN) if own and own.startswith(_PERHAPS) else fit)
        if answers and read[0].mention and max(fits.get(_key(read[0].mention), [1.0])) >= _UNKNOWN / 2:
            return None
        best = next(iter(self.opinion(role, read)), None)
        is_clear = best and best.mention and best.probability > 0.5 and max(fits[_key(best.mention)]) > _UNKNOWN
        return best if is_clear else None

    def opinion(self, role: str, read: Sequence[Span]) -> list[Span]:
        """The likeliest values of a field with this role, given the reader's own. The rest goes to an empty cell."""
        chances = {_key(span.mention): span.probability for span in read if span.mention}
        weighted: dict[object, tuple[float, Mention]] = {}
        for amount, own, look in zip(self._amounts, self._roles, self._looks, strict=True):
            key = _key(amount)
            weight = _fit(role, own) * look * (chances.get(key, 0.0) ** 0.5 + _UNREAD)
            weighted[key] = max(weighted.get(key, (0.0, amount)), (weight, amount), key=lambda each: each[0])
        total = sum(weight for weight, _ in weighted.values())
        total += _EMPTY * (max(0.0, 1 - sum(chances.values())) ** 0.5 + _UNREAD)
        spans = [Span(0, each.start, each.end, 0.0, weight / total, each) for weight, each in weighted.values()]
        return sorted(spans, key=lambda span: -span.probability)

    def _line_start(self, offset: int) -> int:
        earliest = max(0, offset - _LONGEST_LINE)
        return max(earliest, self._document.text.rfind("\n", earliest, offset) + 1)

    def _roles_in_line(self, start: int, amounts: list[Mention]) -> Iterator[str | None]:
        text, name = self._document.text, self._document.text[start : amounts[0].start]
        is_a_sentence = is_prose(text[start : amounts[-1].end])
        blocks = [block_at(self._document.blocks, each.start) for each in amounts]
        columns = [" ".join(block.column_headings) if block and block.kind == "cell" else "" for block in blocks]
        by_column = [_role_of(column) for column in columns]
        befores = [start, *(each.end for each in amounts[:-1])]
        for amount, before, block, column, role in zip(amounts, befores, blocks, columns, by_column, strict=True):
            clause = _LAST_CLAUSE.match(text[max(before, amount.start - _REACH) : amount.start])
            beside = clause[0] if clause else ""
            stands_alone = len(amounts) == 1 and block and block.columns and block.columns[0] > 1  # under the items
            if not column and is_a_sentence and _ENDS_IN_A_WORD.search(beside):
                hint = _role_of(" ".join(beside.split()[-3:]))
                yield hint and _PERHAPS + hint
            elif not column or stands_alone:
                yield _role_of(beside if any(map(str.isalpha, beside)) else self._above(start, amount.start))
            elif _role_of(beside) and (len(amounts) == 1 or amount is not amounts[0]):
                yield _role_of(beside)
            elif _role_of(name) or not any(map(str.isalpha, name)):
                yield role if any(by_column) else _role_of(name)
            else:
                yield "item"

    def _above(self, line_start: int, offset: int) -> str:
        """The words over it, in a table whose header was not recognised, or over a line of its own."""
        text = self._document.text
        end = len(text[max(0, line_start - 2) : line_start].rstrip()) + max(0, line_start - 2)
        cells = _BETWEEN_CELLS.split(text[self._line_start(end) : end].strip())
        column = len(_BETWEEN_CELLS.findall(text[line_start:offset].lstrip()))
        return cells[column] if column < len(cells) and not _HAS_CENTS.search(cells[column]) else ""


def _key(amount: Mention) -> object:
    return amount[:2] if amount.value is None else amount.value


def _fit(asked: str, label: str | None) -> float:
    if label is None:
        return _UNKNOWN
    if label.startswith(_PERHAPS):
        return max(_fit(asked, label.removeprefix(_PERHAPS)), _UNKNOWN / 2)
    return 1.0 if label == asked else _AKIN.get(asked, {}).get(label, _UNLIKE)
