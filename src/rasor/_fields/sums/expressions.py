"""The arithmetic of `equals`. It is parsed into a tree, and never run as Python."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from rasor._errors import RasorError

_DEEPEST = 20
_EXAMPLE = 'write it like "net + vat" or "sum(items.amount)"'
_OTHER_SIGNS = {"−": "-", "–": "-", "×": "*", "÷": "/"}


class Operation(NamedTuple):
    sign: str  # + - * / or abs
    left: "Expression"
    right: "Expression" = 0.0


Expression = Operation | float | str  # a text names a field, or the column that is summed, as "items.amount"


class Rounded(NamedTuple):
    """Each value may be off by its slack, since documents print rounded figures."""

    values: np.ndarray
    slack: np.ndarray


def parse(source: str, fields: Collection[str], columns: Collection[str]) -> Expression:
    """A name may hold spaces or dashes, so the known names are looked for first."""
    names = "|".join(map(re.escape, sorted([*fields, *columns], key=len, reverse=True)))
    words = re.findall(rf"(?:sum|abs)(?=\s*\()|(?:{names})(?![\w.])|[\w.]+|\S", source)
    parser = _Parser([word if word in fields else _OTHER_SIGNS.get(word, word) for word in words], fields, columns)
    expression = parser.terms(0)
    parser.expect("")
    return expression


class _Parser:
    def __init__(self, words: list[str], fields: Collection[str], columns: Collection[str]) -> None:
        self._words, self._fields, self._columns = ["", *reversed(words)], fields, columns

    def expect(self, wanted: str) -> None:
        if (word := self._words.pop()) != wanted:
            raise _unexpected(word)

    def terms(self, depth: int) -> Expression:
        expression = self._factors(depth)
        while self._words[-1] in ("+", "-"):
            expression = Operation(self._words.pop(), expression, self._factors(depth))
        return expression

    def _factors(self, depth: int) -> Expression:
        expression = self._operand(depth)
        while self._words[-1] in ("*", "/"):
            expression = Operation(self._words.pop(), expression, self._operand(depth))
        return expression

    def _operand(self, depth: int) -> Expression:
        if depth > _DEEPEST:
            raise RasorError(f"equals is nested more than {_DEEPEST} deep; simplify it")
        word = self._words.pop()
        if word == "-":
            return Operation("-", 0.0, self._operand(depth + 1))
        if word == "(":
            inner = self.terms(depth + 1)
            self.expect(")")
            return inner
        if word == "abs" and self._words[-1] == "(":
            return Operation("abs", self._operand(depth + 1))
        if word == "sum" and self._words[-1] == "(":
            self.expect("(")
            if (column := self._words.pop()) not in self._columns:
                raise RasorError(
                    f"equals sums {column[:60]!r}, which is no column of numbers in a rows field; {_EXAMPLE}"
                )
            self.expect(")")
            return column
        if word in self._fields:
            return word
        if re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,15})?", word):
            return float(word)
        if word in self._columns:
            raise RasorError(f"equals names the column {word}; write sum({word})")
        if word[:1].isalpha():
            raise RasorError(f"equals names {word[:60]!r}; name fields that hold one money, number or percent value")
        raise _unexpected(word)


def _unexpected(word: str) -> RasorError:
    return RasorError(f"equals {f'has an unexpected {word[:60]!r}' if word else 'ends too soon'}; {_EXAMPLE}")


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Operation):
        yield from names_in(expression.left)
        yield from names_in(expression.right)
    elif isinstance(expression, str):
        yield expression


def evaluate(expression: Expression, given: Mapping[str, Rounded]) -> Rounded:
    """For many combinations of values at once. A division by zero gives no number."""
    if isinstance(expression, str):
        return given[expression]
    if not isinstance(expression, Operation):
        return Rounded(np.array(expression), np.array(0.0))
    (left, left_slack), (right, right_slack) = evaluate(expression.left, given), evaluate(expression.right, given)
    match expression.sign:
        case "abs":
            return Rounded(abs(left), left_slack)
        case "+":
            return Rounded(left + right, left_slack + right_slack)
        case "-":
            return Rounded(left - right, left_slack + right_slack)
        case "*":
            return Rounded(left * right, abs(left) * right_slack + abs(right) * left_slack)
    divisor = np.where(right == 0, np.nan, right)
    return Rounded(left / divisor, (left_slack + abs(left / divisor) * right_slack) / abs(divisor))
