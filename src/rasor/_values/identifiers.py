"""Identifiers, such as the number of an invoice, and IBANs. Each is taken whole."""

import regex

from rasor._values.amounts import find_amounts
from rasor._values.dates import find_dates
from rasor._values.languages import LETTER, LINE_END, plain_characters
from rasor._values.mentions import Mention, apart, blanked, plain

_PART = rf"(?:{LETTER}|[0-9])++"
_LABEL = r"(?i:(?:no|nr|num|ref|nro)\.(?!\S{0,3}\.)|n\.?[º°])"
_TOKEN = regex.compile(rf"(?:{_LABEL})?+(?P<id>{_PART}(?:(?:[-–/._]|__|(?<=[0-9])[,:](?=[0-9])){_PART})*+)")
_NOT_AN_ID = regex.compile(
    r"[0-9]{1,2}(?::[0-9]{2}){1,2}(?i:[ap]m)?|[0-9]{1,2}(?i:st|nd|rd|th)|[0-9]{1,3}(?:,[0-9]{3})+"
    r"|(?:[0-9]{1,3}(?:[.,][0-9]{3})+|[0-9]{1,3})[.,][0-9]{2}|[0-9]+[.,]00"
)
_SHORT_PART = (
    r"(?:(?!(?:NO|NR|ID|REF|NUM|TEL|FAX|DATE|PAGE|OF|BOX)\b)[A-Z]{1,4}\b|[A-Z0-9/.-]{0,20}[0-9][A-Z0-9/.-]{0,20}+)"
)
_SPACED = rf"{_SHORT_PART}(?:(?:[ ][-/][ ]|[ ])(?!(?:[PS]O|VAT|TAX)\b){_SHORT_PART}){{1,7}}"
# Spaces belong to it only where nothing else is in the label's value, as in "Reference: RF18 5390 0754".
_WHOLE_VALUE = regex.compile(
    rf"""(?<=\A|[:\#][ ]{{0,40}}) (?:{_SPACED}|[A-Z]{{5,12}}) {LINE_END}
    | (?<=(?i:\b(?:no|nr|number|n[º°])\.?:?[ ](?:is[ ])?)) {_SPACED} (?:{LINE_END}|(?=[.,;]\s|\.\Z|[ ]\p{{Ll}}))""",
    regex.VERBOSE,
)
_LONGEST = 100

_IBAN = regex.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[ ]?[0-9]{2}(?:(?:[ \u00a0.-]{0,2}|\r?\n)[A-Za-z0-9]){11,30}")


def find_ids(text: str) -> list[Mention]:
    """Words with a digit, but not dates, times or amounts."""
    text = plain_characters(text)
    dates = [each for each in find_dates(text) if each.readings and not _may_be_an_id(text, each)]
    text = blanked(text, [*dates, *(each for each in find_amounts(text) if each.unit and _is_apart(text, each))])
    places = [match.span("id") for match in _TOKEN.finditer(text) if _is_an_id(match["id"])]
    for match in _WHOLE_VALUE.finditer(text):
        words = match[0].split()
        if (len(words) == 1 or any(map(_is_an_id, words))) and not any(map(_NOT_AN_ID.fullmatch, words)):
            places.append(match.span())
    return apart(plain(start, end, text[start:end]) for start, end in places)


def _may_be_an_id(text: str, day: Mention) -> bool:
    """As 20310314 and 31-03-14 may."""
    is_dashed = day.shape is not None and day.shape.mark == "-" and not day.shape.has_century
    return is_dashed or (text[day.start : day.end].isdigit() and not day.range_end)


def _is_apart(text: str, amount: Mention) -> bool:
    """RM2031 and EUR-2031-7 are not sums of money."""
    return not regex.fullmatch(r"[A-Za-z0-9-]+", text[amount.start : amount.end])


def _is_an_id(word: str) -> bool:
    return len(word) <= _LONGEST and any(map(str.isdigit, word)) and not _NOT_AN_ID.fullmatch(word)


def find_ibans(text: str) -> list[Mention]:
    """The value is in capitals, without spaces. One with wrong check digits is flagged."""
    found = (_iban(match) for match in _IBAN.finditer(plain_characters(text), overlapped=True))
    return apart(mention for mention in found if mention)


def _iban(match: regex.Match[str]) -> Mention | None:
    """Its country fixes its length, and so where it ends among the words that follow."""
    from stdnum import iban, numdb

    ends = [match.start() + offset + 1 for offset, character in enumerate(match[0]) if character.isalnum()]
    compact = "".join(filter(str.isalnum, match[0])).upper()
    structure = numdb.get("iban").info(compact)[0][1].get("bban")  # such as 8!n10!n
    if not structure:
        return None
    length = 4 + sum(map(int, regex.findall("[0-9]+", structure)))
    end = ends[min(length, len(ends)) - 1]
    is_whole = not match.string[end : end + 1].isalnum()
    if is_whole and iban.is_valid(compact[:length], check_country=False):
        return plain(match.start(), end, compact[:length])
    written = regex.match(r"[A-Z]{2}[ ]?[0-9]{2}(?:[ ]?(?=[A-Z]{0,4}[ ]?[0-9])[A-Z0-9]+\b)+", match[0])
    if not written or abs(len(written[0].replace(" ", "")) - length) > 4:
        return None
    return Mention(match.start(), match.start() + written.end(), {}, "the IBAN's length or check digits are wrong")
