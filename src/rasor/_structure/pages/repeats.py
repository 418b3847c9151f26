"""The head of a form that is printed again on each of its pages, which is read once."""

import re

from rasor._formats.parts import Field
from rasor._structure.forms import form_of
from rasor._structure.pages.cells import PageTable
from rasor._structure.pages.paragraphs import Paragraph, Part

_FEWEST_PARTS = 3
_LONGEST_OWN_TEXT = 60  # characters, such as "Page 2 of 3", among the repeated parts
_PAGE = re.compile(r"page|seite|blad|p[aá]gina", re.IGNORECASE)


class Heads:
    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()
        self._labels: set[str] = set()

    def without_repeats(self, columns: list[list[Part]]) -> list[list[Part]]:
        """Give it each page's parts in turn."""
        parts = [part for column in columns for part in column]
        repeated = {id(part) for part in self._repeated(parts)}
        self._seen.update(map(_texts, parts))
        self._labels.update(part.label for part in parts if isinstance(part, Field))
        return [[part for part in column if id(part) not in repeated] for column in columns]

    def _repeated(self, parts: list[Part]) -> list[Part]:
        """A field with a new value shows that the page is another record of the same form, which needs all its own."""
        repeated: list[Part] = []
        own = 0
        for part in parts:
            if isinstance(part, PageTable) and len(part.cells) > len(part.columns) and not form_of(part.cells):
                break
            if _texts(part) in self._seen:
                repeated.append(part)
            elif isinstance(part, Field) and part.label in self._labels and not _PAGE.search(part.label):
                return []
            elif isinstance(part, PageTable) or len("".join(_texts(part))) > _LONGEST_OWN_TEXT:
                break
            else:
                own += 1
        return repeated if len(repeated) >= max(_FEWEST_PARTS, own) else []


def _texts(part: Part) -> tuple[str, ...]:
    if isinstance(part, PageTable):
        return tuple(cell.text for cell in part.cells)
    return (part.text,) if isinstance(part, Paragraph) else (part.label, part.value)
