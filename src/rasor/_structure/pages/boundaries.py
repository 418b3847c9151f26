"""Where one document ends and the next begins, in a file that holds several. Only the pages' text and places tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from rasor._formats.page import Page, Row, Run, joined, rows_of

_PAGE = r"(?:page|pg|seite|blatt|p[aá]gina|p[aá]g|blad)"
_OF = r"\s*(?:of|/|von|de|sur|di|van)\s*"
_NAMED_COUNT = re.compile(rf"{_PAGE}\W*(?:n[or]\W*)?(\d{{1,3}})(?:{_OF}(\d{{1,3}}))?(?![\d.,/-]?\d)", re.IGNORECASE)
_BARE_COUNT = re.compile(rf"[-–( ]*(\d{{1,3}})(?:{_OF}(\d{{1,3}}))?[-–) ]*", re.IGNORECASE)
_COUNT_LABEL = re.compile(rf"{_PAGE}\W*(?:n[or]\W*)?", re.IGNORECASE)

# A document's own number outranks those that it only refers to.
_KINDS = (
    r"invoice|inv|bill|receipt|credit\s?note|rechnung|gutschrift|quittung|facture|factura|fattura|factuur|fatura|recibo",
    r"statement|quote|quotation|contract|agreement|policy|order|angebot|auftrag|vertrag|contrat|commande|pedido|ordine",
)
_NUMBER = r"(?:#|n[°º]|(?:no|nr|num|number|nummer|n[uú]m[eé]ro|id)\b)"
_LABELS = [
    re.compile(rf"(?:\w+ )??(?:{_NUMBER}\W*(?:d[aeio] )?)?({kinds})s?(?:[-. ]*{_NUMBER}|\b)[\s:.#]*", re.IGNORECASE)
    for kinds in _KINDS
]
_TITLE = re.compile(rf"\b(?:{'|'.join(_KINDS)})(?:s?datum)?\b", re.IGNORECASE)
_CODE = re.compile(r"(?=[\w/-]*\d)\w[\w/-]{2,}(?![.,]?\w)")
_DATE = re.compile(
    r"\b\d{1,4} ?([-./]) ?(?:\d{1,2}|[^\W\d]{3}) ?\1 ?\d{1,4}\b"
    r"|\b\d{1,2}\w{0,2}\W{1,3}(?:[^\W\d]{3,9}\W{1,2})?(?:19|20)\d\d\b"
)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹] ?\d")
_GOES_ON = re.compile(r"continued|cont'd|(?:carried|brought) (?:forward|over)|übertrag|à reporter", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{3,}")
_LONG_LINE, _LONGEST_TITLE = 60, 35  # characters
_HEAD_ROWS = 6


class _Count(NamedTuple):
    """Page `number` of `total`."""

    number: int
    total: int | None


class _Signs(NamedTuple):
    text: str
    numbering: _Count | None
    codes: dict[tuple[int, str], str]  # by rank and kind, such as an invoice's number
    date: str  # its first
    head: set[str]  # the words at its top
    is_titled: bool
    has_amounts: bool  # in a form or a table, and not in prose

    @classmethod
    def of(cls, page: Page) -> Self:
        rows = rows_of(page.runs)
        top = [row for row in rows if row[0].base < page.height / 2]
        text = "\n".join(run.text for row in rows for run in row)
        prose = sum(len(run.text) for run in page.runs if len(run.text) > _LONG_LINE)
        date = _DATE.search(text)
        return cls(
            text,
            _count(rows),
            dict(reversed(list(_codes(top)))),
            date[0] if date else "",
            {word.casefold() for row in rows[:_HEAD_ROWS] for run in row for word in _WORD.findall(run.text)},
            any(len(run.text) < _LONGEST_TITLE and _TITLE.search(run.text) for row in top for run in row),
            bool(_AMOUNT.search(text)) and prose < 0.75 * len(text),
        )


class _Open:
    """What the pages of the document so far have shown."""

    def __init__(self, first: _Signs) -> None:
        self._first = self._last = first
        self._codes, self._count, self._has_amounts = first.codes, first.numbering, first.has_amounts

    def add(self, page: _Signs) -> None:
        self._last, self._codes = page, page.codes | self._codes
        self._has_amounts |= page.has_amounts
        if page.numbering:
            self._count = page.numbering
        elif self._count and page.text:
            self._count = _Count(self._count.number + 1, self._count.total)

    def ends_before(self, page: _Signs) -> bool:
        if shared := self._codes.keys() & page.codes.keys():
            code, is_own = self._codes[min(shared)], min(shared)[0] == 0
            if code == page.codes[min(shared)] and (is_own or not page.numbering):
                return False
            if is_own and code not in page.text:  # even if a batch's pages are numbered through
                return True
        if not (self._codes or self._count or self._has_amounts):  # it is only a cover
            return False
        if page.numbering:  # terms and annexes are numbered anew too
            return page.numbering.number == 1 and (
                bool(page.codes) or sum([bool(page.date), page.has_amounts, page.is_titled]) > 1
            )
        return self._may_have_ended() and self._is_another(page)

    def _may_have_ended(self) -> bool:
        if self._count and self._count.total:
            return self._count.number >= self._count.total
        return (self._has_amounts or bool(self._codes)) and not _GOES_ON.search(self._last.text)

    def _is_another(self, page: _Signs) -> bool:
        """A later page may repeat the title, but then it repeats the number, or the date and the letterhead."""
        if not (page.has_amounts and (page.date or page.codes)) or (
            self._codes and self._codes[min(self._codes)] in page.text
        ):
            return False
        if page.codes or (self._count and self._count.number == self._count.total):
            return True
        is_alike = 2 * len(page.head & self._first.head) > len(page.head)
        return page.is_titled and not (is_alike and page.date in self._first.text) and not _GOES_ON.search(page.text)


def first_pages(pages: list[Page]) -> Iterator[int]:
    """The numbers of the pages on which another document begins."""
    if len(pages) < 2:
        return
    current = _Open(_Signs.of(pages[0]))
    for page in pages[1:]:
        if current.ends_before(signs := _Signs.of(page)):
            yield page.number
            current = _Open(signs)
        else:
            current.add(signs)


def _count(rows: list[Row]) -> _Count | None:
    for number, row in enumerate(rows):
        for place, run in enumerate(row):
            if _COUNT_LABEL.fullmatch(run.text):
                found = next(
                    filter(None, (_BARE_COUNT.fullmatch(each.text) for each in _near(rows, number, place))), None
                )
            else:
                found = _NAMED_COUNT.search(run.text)
                if found and not found[2] and not (found.start() == 0 and found.end() >= len(run.text) - 1):
                    found = None  # "see page 2"
            if found and (count := _counted(found)):
                return count
    for row in rows[-1:] + rows[:1]:
        if (found := _BARE_COUNT.fullmatch(joined(row).text)) and (count := _counted(found)):
            return count
    return None


def _counted(found: re.Match[str]) -> _Count | None:
    count = _Count(int(found[1]), int(found[2]) if found[2] else None)
    return count if 0 < count.number <= (count.total or count.number) else None


def _codes(rows: list[Row]) -> Iterator[tuple[tuple[int, str], str]]:
    for number, row in enumerate(rows):
        for place, run in enumerate(row):
            for rank, pattern in enumerate(_LABELS):
                if label := pattern.match(run.text):
                    rest = run.text[label.end() :]
                    for text in [rest] if rest else (each.text for each in _near(rows, number, place)):
                        if (code := _CODE.match(text)) and not _DATE.fullmatch(code[0]):
                            yield (rank, label[1].casefold()), code[0]
                            break


def _near(rows: list[Row], number: int, place: int) -> Iterator[Run]:
    """Where a label's value may stand: to its right, or under it."""
    label = rows[number][place]
    yield from rows[number][place + 1 : place + 2]
    for row in rows[number + 1 : number + 4]:
        if row[0].base - label.base < 3 * label.size:
            yield from (
                run for run in row if run.left < label.right + label.size and label.left - label.size < run.right
            )
