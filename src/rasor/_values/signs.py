"""Whether an amount is negative: a minus before or after it, brackets around it, or a mark of credit."""

from typing import NamedTuple

import regex

from rasor._values.languages import LINE_END
from rasor._values.numerals import LEAD_IN

MINUS = "[-−–—]"
_MINUS_BEFORE = regex.compile(rf"(?r)(?<![\w.)%\p{{Sc}}/+\0]|{MINUS})(?P<sign>{MINUS})|(?P<sign>[▲△])[ ]?")
# A dash and a space also make a bullet, and part a label from its value, as in "Rent - $950" and "Rent:- $950".
_SPACED_MINUS_BEFORE = regex.compile(
    rf"""(?r)(?: (?:{LEAD_IN}|(?P<alone>\A)|\S[ ]{{2,80}}) (?<!:)
                 (?P<sign>{MINUS}|(?i:minus|negative|moins|menos|meno))
             | (?<![0-9][ ]?)(?P<sign>−) ) [ \u00a0]""",
    regex.VERBOSE,
)
_MINUS_AFTER = regex.compile(rf"{MINUS}(?![\w\p{{Sc}}(]|{MINUS})")
_SPACED_MINUS_AFTER = regex.compile(rf"[ ]{MINUS}(?=[ ]{{0,80}}(?:[\r\n]|\Z))")
CREDIT = r"(?:(?:CR|Cr|cr)\b(?![/-]\w)|\((?i:cr|credit)\))"
_CREDIT = regex.compile(
    rf"""[ ]{{0,2}}{CREDIT}
    | [ ](?i: in[ ]credit | a[ ](?:su[ ]|seu[ ])?favor\b(?![ ]d) | en[ ]votre[ ]faveur | zu[ ]Ihren[ ]Gunsten )
    | [ ](?: [Cc]r[eé]dit(?:eur|o)? | a[ ]credito | credor | Haben | Guthaben | Gutschrift | [Tt]egoed ) {LINE_END}""",
    regex.VERBOSE,
)
_CREDIT_BEFORE = regex.compile(r"(?r)(?:\A|:[ ]{0,80})(?P<sign>CR|Cr\.?)[ ]")
_DEBIT_OR_CREDIT = regex.compile(rf"[ ]?[SH]{LINE_END}")  # Soll and Haben: which is negative depends on whose books
_LED_IN = regex.compile(rf"(?r){LEAD_IN}")
_OPENS_A_COLUMN = regex.compile(r"(?r)\A|\n|[ ]{2}")
_ENDS_A_COLUMN = regex.compile(LINE_END)
_AMONG_FIGURES = regex.compile(r"(?r)[0-9]\)?[ ]")
_FIGURE_FOLLOWS = regex.compile(r"[ ]\(?\p{Sc}?[0-9]")
_A_YEAR_OR_A_NOTE = regex.compile(r"(?:19|20)[0-9]{2}|0[0-9]*")
_AFTER_A_CONJUNCTION = regex.compile(r"(?r)\b(?:and|or|und|et|y|e|en)[ ]")
_A_SENTENCE_GOES_ON = regex.compile(r"[ ](?:is|was|are|has|will|shall|must)\b|[^\n]{0,60}[.,;]|[^\n]{61}")
_A_LINE_WRAPS = regex.compile(r"[ ]?\r?\n\p{Ll}+[ ]")
_MAY_BE_A_LOSS = regex.compile(
    r"(?ri)\b(?:result|income|profit|loss|earnings|variance|ergebnis|résultat)[ ](?:\w{1,20}[ ]){0,3}"
)
_HAS_MARKS = regex.compile(r"[0-9][.,'’\s][0-9]{2}")
_HAS_CENTS = regex.compile(r"[.,][0-9]{2}(?![0-9])")


class Signed(NamedTuple):
    """An amount's place with its sign."""

    start: int
    end: int
    is_negative: bool = False
    is_doubtful: bool = False


def signed(text: str, start: int, end: int, *, is_money: bool, may_restate: bool) -> Signed:
    """`may_restate`: brackets here may hold the amount before it in other words, or in another currency."""
    amount = text[start:end]
    if minus := _MINUS_BEFORE.match(text, 0, start):
        return Signed(minus.start("sign"), end, not amount.startswith(","))  # in "-,50 €" the dash stands for a zero
    minus = _SPACED_MINUS_BEFORE.match(text, 0, start)
    if minus and (minus["alone"] is None or not text[end : end + 20].strip()):
        return Signed(minus.start("sign"), end, True)
    if (is_money or _HAS_CENTS.search(amount)) and (credit := _CREDIT_BEFORE.match(text, 0, start)):
        return Signed(credit.start("sign"), end, True)
    brackets = text[start - 1 : start] + text[end : end + 1]
    if brackets in ("()", "<>") and start and not may_restate:
        is_a_loss = _is_a_loss(text, start - 1, end + 1, is_money)
        if is_a_loss is not False:
            return Signed(start - 1, end + 1, bool(is_a_loss), is_doubtful=is_a_loss is None)
    if brackets == "(" and start == 1:  # a table that sets the closing bracket in a column of its own
        return Signed(0, end, True)
    if amount.endswith("%"):
        return Signed(start, end)
    has_cents = bool(_HAS_CENTS.search(amount))
    if (minus := _MINUS_AFTER.match(text, end)) and (has_cents or _ENDS_A_COLUMN.match(text, minus.end())):
        return Signed(start, minus.end(), True)
    if not has_cents and not is_money and not _HAS_MARKS.search(amount):
        return Signed(start, end)
    if credit := _CREDIT.match(text, end):
        return Signed(start, credit.end(), True)
    if has_cents and (minus := _SPACED_MINUS_AFTER.match(text, end)):
        is_a_value = start == 0 or text[max(0, start - 20) : start].rstrip().endswith(":")
        return Signed(start, minus.end(), is_a_value, is_doubtful=not is_a_value)
    if regex.search(r",[0-9]{2}\b", amount) and (letter := _DEBIT_OR_CREDIT.match(text, end)):
        return Signed(start, letter.end(), is_doubtful=True)
    return Signed(start, end)


def _is_a_loss(text: str, start: int, end: int, is_money: bool) -> bool | None:
    """Accounts put a loss in brackets where a value belongs. Prose puts a remark in them. None: it may be either."""
    inside = text[start + 1 : end - 1]
    is_led_in, opens = _LED_IN.match(text, 0, start), _OPENS_A_COLUMN.match(text, 0, start)
    ends = _ENDS_A_COLUMN.match(text, end)
    if inside.endswith("%"):
        return bool(is_led_in or (opens and ends))
    if not is_money and not _HAS_MARKS.search(inside):
        is_in_a_row = _AMONG_FIGURES.match(text, 0, start) and len(inside) > 2
        return bool((is_led_in or opens or is_in_a_row) and ends) and not _A_YEAR_OR_A_NOTE.fullmatch(inside)
    if is_led_in or _AMONG_FIGURES.match(text, 0, start) or _FIGURE_FOLLOWS.match(text, end):
        return True
    if opens and (ends or start == 0 or text[start - 1] == " "):
        return True
    if _AFTER_A_CONJUNCTION.match(text, 0, start):
        return True
    is_a_result, has_cents = _MAY_BE_A_LOSS.match(text, 0, start), _HAS_CENTS.search(inside)
    if (_A_LINE_WRAPS if ends else _A_SENTENCE_GOES_ON).match(text, end):
        return None if is_a_result else False
    if is_a_result or has_cents or (ends and not is_money):
        return True
    return None if ends else False
