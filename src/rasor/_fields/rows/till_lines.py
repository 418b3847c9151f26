"""One line of a list with no header. Figures are taken from its two ends, and what is left is a name."""

import math
from dataclasses import dataclass, field

import regex

from rasor._fields.rows.figures import CURRENCY, is_bare, kind_of, multiplies, number_in
from rasor._fields.rows.lines import Cell, Line, Word

_TIMES = regex.compile(r"[xX×*@à=]|(?i:pcs?|stk|ea|kg|lbs?|ltr?|for)\.?|(?i:\p{L}{0,3}/(?:kg|lb|l))")
_COUNT = regex.compile(r"[*xX×]?[0-9]{1,3}(?:[.,]00?)?(?:[xX×*@]|(?i:pcs?))?")
_GLUED = regex.compile(
    r"(?|([0-9]{1,3}[xX×@])[0-9][0-9.,]*|([0-9.,]{4,})[xX×][0-9]{1,2}|([0-9]{1,3}[.,][0-9]{3})[0-9]{1,3}[.,][0-9]{3}"
    r"|([0-9]{1,2}[xX]?)\p{Lu}\p{L}{2,}(?<!PCS))"
)
_SIGN = regex.compile(CURRENCY)
_MARK = regex.compile(rf"\p{{L}}|[A-Z]{{2}}|[^\w%]{{1,2}}|{CURRENCY}(?:/\p{{L}}+)?")  # of a tax class, after an amount
_CODE = regex.compile(r"[A-Z]{0,2}[0-9]{4,}")
_MISREAD = regex.compile(r"[0-9]{1,3}[:;-][0-9]{3}")
_LAST_OF_THOUSANDS = regex.compile(r"[0-9]{3},[0-9]{2}")


@dataclass
class Entry:
    """A line, and then an item. Its parts go by their roles."""

    at: int
    parts: dict[str, list[Cell]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return " ".join(cell.text for cell in self.parts.get("description", ()))

    def number(self, role: str = "amount") -> float:
        return self.parts[role][0].number if role in self.parts else math.nan

    def take(self, other: "Entry") -> None:
        first, second = (each.parts.get("description", []) for each in sorted([self, other], key=lambda each: each.at))
        self.parts = other.parts | self.parts | ({"description": first + second} if first or second else {})


def entry_of(at: int, line: Line, edge: float) -> Entry:
    """`edge`: where the amounts of most lines end."""
    if len(line.cells) == 1 and line.cells[0].text.endswith((".", ",", ";")) and len(line.words) > 3:  # a sentence
        return Entry(at)
    words = [part for word in line.words for part in _unglued(word)]
    while len(words) > 1 and _MARK.fullmatch(words[-1].text) and any(map(_is_money, words[-3:-1])):
        words.pop()
    figures, parts = _figures_at_end(words, line.height), {}
    if figures and _is_an_amount(figures, abs(figures[-1].right - edge) < 2 * line.height):
        parts["amount"] = figures.pop()
    parts |= _factors(figures, parts["amount"].number if parts else math.nan)
    if len(words) > 2 and words[0].text in "-•*" and _COUNT.fullmatch(words[1].text):
        del words[0]
    if words and words[-1].text.endswith(":") and len(words[-1].text) > 1:
        words[-1] = _halves(words[-1], len(words[-1].text) - 1)[0]
    if words and kind_of(words[0].text) == "date":
        parts["date"] = Cell.of([words.pop(0)])
    elif len(words) > 1 and _COUNT.fullmatch(words[0].text) and "quantity" not in parts:
        size = 1 + (len(words) > 2 and bool(_TIMES.fullmatch(words[1].text)))
        parts["quantity"], words = Cell.of(words[:size]), words[size:]
    if figures and "quantity" not in parts and _is_a_count(figures[-1], words, line.height):
        parts["quantity"] = figures.pop()
    words += [word for cell in figures for word in cell.words]
    if words and _CODE.fullmatch(words[0].text):
        parts["code"] = Cell.of([words.pop(0)])
    if sum(map(str.isalpha, "".join(word.text for word in words))) > 1:
        parts["description"] = Cell.of(words)
    return Entry(at, {role: [cell] for role, cell in parts.items()})


def _is_a_count(cell: Cell, name: list[Word], height: float) -> bool:
    """And not the end of the name, as in "Room 12"."""
    is_apart = not name or cell.left - name[-1].right > 0.8 * height
    return bool(_COUNT.fullmatch(cell.text)) and cell.kind != "money" and (is_apart or not cell.number > 2)


def _is_money(word: Word) -> bool:
    return kind_of(word.text) == "money" and is_bare(word.text)


def _halves(word: Word, size: int) -> list[Word]:
    middle = word.left + (word.right - word.left) * size / len(word.text)
    first = Word(word.text[:size], word.start, word.start + size, word.left, middle)
    return [first, Word(word.text[size:], first.end, word.end, middle, word.right)]


def _unglued(word: Word) -> list[Word]:
    """OCR often loses a space."""
    return _halves(word, len(match[1])) if (match := _GLUED.fullmatch(word.text)) else [word]


def _figures_at_end(words: list[Word], height: float) -> list[Cell]:
    """Up to three, which are taken out of `words`. Each has its currency, or its sign for "times"."""
    figures: list[Cell] = []
    while len(figures) < 3:
        signs = (each for each in range(len(words) - 1, -1, -1)[:4] if not _is_a_sign(words[each], figures))
        if (at := next(signs, None)) is None:
            break
        text = words[at].text
        is_figure = kind_of(text) in ("money", "count") and (is_bare(text) or (figures and kind_of(text) == "money"))
        if not (is_figure or _COUNT.fullmatch(text) or _MISREAD.fullmatch(text)):
            break
        if at and _SIGN.fullmatch(words[at - 1].text) and not (at > 1 and _is_money(words[at - 2])):
            at -= 1
        elif at > 1 and _LAST_OF_THOUSANDS.fullmatch(text) and words[at].left - words[at - 1].right < 0.6 * height:
            at -= words[at - 1].text.isdecimal()
        figures.insert(0, Cell.of(words[at:]))
        del words[at:]
    return figures


def _is_a_sign(word: Word, figures: list[Cell]) -> bool:
    return bool(figures and (_TIMES.fullmatch(word.text) or _SIGN.fullmatch(word.text)))


def _is_an_amount(figures: list[Cell], is_flush: bool) -> bool:
    last = figures[-1]
    if last.kind == "money":  # but "2 x 1.50" only explains one
        return is_flush or len(figures) != 2 or not regex.search("[xX×*@à]", figures[0].text + last.text)
    return is_flush and (2 < len(last.text) < 9 or last.text == "0") and not last.text[0].isalpha()


def _factors(figures: list[Cell], amount: float) -> dict[str, Cell]:
    """A price and perhaps a quantity, which are taken out of `figures`."""
    pair = figures[-2:]
    if len(pair) == 2:
        quantity, price = pair[::-1] if _COUNT.fullmatch(pair[1].text) and pair[0].kind == "money" else pair
        is_counted = quantity.kind == "count" or regex.search("[xX×@]", quantity.text)
        if multiplies(count_in(quantity), price.number, amount) or (is_counted and price.kind == "money"):
            del figures[-2:]
            return {"quantity": quantity, "price": price}
    if not figures:
        return {}
    last, *others = figures[-1].words
    for size in () if others or number_in(last.text) == amount else range(1, min(3, len(last.text) - 2)):
        quantity, price = (Cell.of([half]) for half in _halves(last, size))
        if price.text[0].isdecimal() and quantity.number * price.number == amount > 0:
            figures.pop()
            return {"quantity": quantity, "price": price}
    is_a_price = figures[-1].number == amount or (figures[-1].kind == "money" and not _COUNT.fullmatch(last.text))
    return {"price": figures.pop()} if is_a_price else {}


def count_in(cell: Cell) -> float:
    return number_in(cell.words[0].text)
