"""A number in one section of a spreadsheet's format code, such as `$#,##0.00`."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)  # room for the largest number in the longest code
_PADDING = {"0": "0", "?": " ", "#": ""}


class Token(NamedTuple):
    kind: str  # text, digit, date, general, exponent, or one of . , % / @
    text: str


class _Layout(NamedTuple):
    whole: list[Token]
    decimals: list[Token]  # from the point on
    exponent: list[Token]  # from the E on
    shift: int  # the power of ten that percent signs and closing commas multiply by
    is_grouped: bool


def general(number: float) -> str:
    """All 15 digits that a spreadsheet keeps, as in its formula bar: a column's width must not change a number."""
    if isinstance(number, int) and abs(number) < 10**21:
        return str(number)
    text = f"{number + 0.0:.15G}"
    return f"{Decimal(text):f}" if "E" in text and 1e-10 <= abs(number) < 1e21 else text


def shown_number(number: float, tokens: tuple[Token, ...]) -> str:
    kinds = [token.kind for token in tokens]
    if "general" in kinds or "digit" not in kinds:
        text = "".join(general(abs(number)) if kind == "general" else text for kind, text in tokens)
        return "-" * (number < 0 and bool(text)) + text
    size = Decimal(f"{abs(number):.15G}")
    if "/" in kinds[1:-1] and kinds[(bar := kinds.index("/", 1)) - 1] == "digit" and _is_figure(tokens[bar + 1]):
        return "-" * (number < 0) + _fraction(Fraction(size), tokens[:bar], tokens[bar + 1 :])
    layout = _layout(tokens)
    size, places, power = size.scaleb(layout.shift), _digits(layout.decimals), 0
    if layout.exponent and size:
        step = max(_digits(layout.whole), 1)
        power = size.adjusted() // step * step
        power += step * (_rounded(size.scaleb(-power), places) >= 10**step)
    size = _rounded(size.scaleb(-power), places)
    whole, _, decimals = f"{size:f}".partition(".")
    text = _from_right(whole.lstrip("0"), layout.whole, layout.is_grouped) + _from_left(decimals, layout.decimals)
    if layout.exponent:
        letter, sign = tuple(layout.exponent[0].text)
        text += letter + ("-" if power < 0 else sign.strip("-")) + _from_right(str(abs(power)), layout.exponent[1:])
    return "-" * (number < 0 and size != 0) + text.lstrip()


@lru_cache(maxsize=1024)
def _layout(tokens: tuple[Token, ...]) -> _Layout:
    whole: list[Token] = []
    decimals: list[Token] = []
    exponent: list[Token] = []
    part, shift, is_grouped = whole, 0, False
    for place, token in enumerate(tokens):
        if token.kind == "," and part and part[-1].kind in ("digit", "."):
            if next((after.kind for after in tokens[place:] if after.kind != ","), None) == "digit":
                is_grouped |= part is whole
            else:
                shift -= 3
            continue
        shift += 2 * (token.kind == "%")
        if token.kind == "." and part is whole:
            part = decimals
        elif token.kind == "exponent":
            part = exponent
        part.append(token)
    return _Layout(whole, decimals, exponent, shift, is_grouped)


def _digits(tokens: Sequence[Token]) -> int:
    return sum(token.kind == "digit" for token in tokens)


def _is_figure(token: Token) -> bool:
    return token.kind == "digit" or (token.text.isascii() and token.text.isdigit())


def _rounded(size: Decimal, places: int) -> Decimal:
    return size.quantize(Decimal(1).scaleb(-places), context=_EXACT)


def _from_right(digits: str, tokens: Sequence[Token], is_grouped: bool = False) -> str:
    """The first placeholder takes all the digits that are left."""
    places, written, pieces = _digits(tokens), 0, [] if _digits(tokens) else [digits]
    for kind, text in reversed(tokens):
        if kind != "digit":
            pieces.append(text)
            continue
        places -= 1
        taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
        for digit in reversed(taken or _PADDING[text]):
            pieces.append(digit + "," * (is_grouped and digit != " " and written > 0 and written % 3 == 0))
            written += 1
    return "".join(reversed(pieces))


def _from_left(digits: str, tokens: Sequence[Token]) -> str:
    left = iter(digits.rstrip("0"))
    return "".join(next(left, _PADDING[text].strip()) if kind == "digit" else text for kind, text in tokens)


def _fraction(size: Fraction, above: Sequence[Token], below: Sequence[Token]) -> str:
    start = max((place + 1 for place, token in enumerate(above) if token.kind != "digit"), default=0)
    end = next((place for place, token in enumerate(below) if not _is_figure(token)), len(below))
    before = [token for token in above[:start] if token.kind != ","]
    written, after = ("".join(token.text for token in part) for part in (below[:end], below[end:]))
    fixed = int(written) if written.isdigit() else 0
    denominator = fixed or size.limit_denominator(10 ** min(end, 7) - 1).denominator
    numerator = int(size * denominator + Fraction(1, 2))
    if not _digits(before):
        return f"{_from_right('', before)}{numerator}/{denominator}{after}"
    whole, numerator = divmod(numerator, denominator)
    text = _from_right(str(whole) if whole or not numerator else "", before, len(before) < start)
    return f"{text}{numerator}/{denominator}{after}".lstrip() if numerator else text + after
