"""A field's `equals`, and whether some values meet it, allowing for how they were rounded."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rasor._errors import RasorError
from rasor._fields.sums.expressions import Expression, Rounded, evaluate, names_in, parse
from rasor._reading.answers import Answer
from rasor._values.types import NUMERIC

_HALF_A_CENT, _SMALLEST_COIN = 0.005, 0.05
_FLOAT_ERROR = 1e-14


class Term(NamedTuple):
    """A field or a summed column, with the answers that it may hold."""

    values: np.ndarray  # 0 if it is empty, and NaN if its quote has no value
    places: np.ndarray  # the worth of its last printed digit
    starts: np.ndarray  # where it is quoted, or -1 if it is empty
    amounts: int = 1  # that are summed in it

    def at(self, options: np.ndarray) -> "Term":
        return Term(self.values[options], self.places[options], self.starts[options], self.amounts)


class Equation(NamedTuple):
    target: str
    source: str
    expression: Expression
    types: Mapping[str, str]  # of each name in it, the target first

    def difference(self, terms: Mapping[str, Term]) -> np.ndarray:
        """By how much the target is greater. It is 0 if rounding explains it, and NaN if it cannot be computed."""
        computed = evaluate(self.expression, {name: self._operand(name, terms[name]) for name in self.types})
        target = terms[self.target]
        slack = computed.slack + target.places / 2 + _FLOAT_ERROR * abs(target.values)
        if self.types[self.target] == "money":
            is_in_coins = np.round(100 * target.values, 3) % 5 == 0
            slack = np.maximum(slack, np.where(is_in_coins, _SMALLEST_COIN / 2, _HALF_A_CENT))
        difference = target.values - computed.values
        return np.where(abs(difference) <= slack + 1e-9, 0.0, difference)

    def _operand(self, name: str, term: Term) -> Rounded:
        """A count or a rate is exact, and so is "$100", but "$1.2 million" is not. Many roundings mostly cancel."""
        finest = np.minimum(term.places / 2, _HALF_A_CENT) if self.types[name] == "money" else 0.0
        slack = np.where(term.places > 1, term.places / 2, finest)
        return Rounded(term.values, slack * min(term.amounts, 2 * math.sqrt(term.amounts)))


def read_equations(sources: Mapping[str, str], fields: Mapping[str, str], columns: Mapping[str, str]) -> list[Equation]:
    """`fields` has the type of each field that holds one value, and `columns` that of each "field.column" of rows."""
    fields, columns = ({name: of for name, of in each.items() if of in NUMERIC} for each in (fields, columns))
    equations = []
    for target, source in sources.items():
        try:
            if target not in fields:
                raise RasorError("equals needs one value of the type money, number or percent; set type, without many")
            expression = parse(source, fields, columns)
            if target in (names := list(names_in(expression))) or not names:
                raise RasorError("equals must name other fields, and not the field itself")
        except RasorError as error:
            raise RasorError(f"field {target}: {error}") from None
        types = {name: fields.get(name) or columns[name] for name in (target, *names)}
        equations.append(Equation(target, " ".join(source.split()), expression, types))
    return equations


def term_of(options: Sequence[Answer | None]) -> Term:
    return Term(
        np.array([0.0 if each is None else _number(each) for each in options]),
        np.array([0.0 if each is None else _place(each) for each in options]),
        np.array([-1 if each is None else each.start for each in options]),
    )


def sum_of(cells: Sequence[Answer]) -> Term:
    """It has one option."""
    total, place = math.fsum(map(_number, cells)), max(map(_place, cells), default=0.0)
    return Term(np.array([total]), np.array([place]), np.array([cells[0].start if cells else -1]), len(cells))


def _number(answer: Answer) -> float:
    return float(answer.value) if isinstance(answer.value, Decimal) else math.nan


def _place(answer: Answer) -> float:
    """The quote's digits show it, whatever a scale word or a heading has made of them."""
    if not isinstance(answer.value, Decimal):
        return 0.0
    exponent, digits = int(answer.value.as_tuple().exponent), "".join(filter(str.isdecimal, answer.text)).lstrip("0")
    is_scaled = digits and str(abs(int(answer.value))).startswith(digits) and answer.value % 1 == 0
    return 10.0 ** (answer.value.adjusted() + 1 - len(digits) if is_scaled else min(exponent, 0))
