"""A document's text, a page at a time, as the frameworks keep it."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from rasor._document.document import Document


def page_runs(document: Document) -> Iterator[tuple[int | None, str]]:
    """They join to the whole text. A page comes again where its notes were moved after a paragraph that runs on."""
    turns = document._pages or ((0, 0),)
    edges = pairwise([0, *(start for start, _ in turns[1:]), len(document.text)])
    parts = ((page or None, document.text[start:end]) for (_, page), (start, end) in zip(turns, edges, strict=True))
    for page, run in groupby(parts, key=lambda part: part[0]):
        yield page, "".join(text for _, text in run)
