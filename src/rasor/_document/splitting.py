"""A file of pages that holds several documents, as one `Content` for each."""

import re
from collections.abc import Iterable
from itertools import pairwise

from rasor._formats.page import Page
from rasor._formats.parts import Content, Pages, Verbatim
from rasor._structure.pages.boundaries import first_pages


def pages_of(content: Content | Verbatim) -> list[Page]:
    """None, unless pages are all that it has."""
    match content:
        case Content([Pages(pages)]):
            return pages
    return []


def page_ranges(pages: list[Page], checked: Iterable[range] = ()) -> list[range]:
    """The page numbers of each document. Those that a person has checked stand, whatever the pages show."""
    end, cuts = len(pages) + 1, set(first_pages(pages))
    for known in checked:
        cuts = cuts.difference(known) | {known.start, known.stop}
    return [range(*edges) for edges in pairwise(sorted({1, end} | {cut for cut in cuts if 1 < cut < end}))]


def only(pages: list[Page], numbers: range) -> Content:
    return Content([Pages(pages[numbers.start - 1 : numbers.stop - 1])])


def written_pages(pages: range) -> str:
    """A spreadsheet would make a date of 3-5, but leaves a dash alone."""
    return str(pages[0]) if len(pages) == 1 else f"{pages[0]}–{pages[-1]}"


def typed_pages(text: str) -> range | None:
    found = re.fullmatch(r"\D*([1-9]\d{0,5})(?:\s*(?:[-–—]|to)\s*(\d{1,6}))?", text)
    return (found and range(int(found[1]), int(found[2] or found[1]) + 1)) or None
