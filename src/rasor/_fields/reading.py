"""A document on its way to a record."""

import hashlib
import os
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from rasor._document.document import Document
from rasor._document.folders import Skipped
from rasor._fields.clauses import Clauses
from rasor._fields.learning.rankings import Ranking
from rasor._fields.learning.resemblance import Sketch
from rasor._fields.verdicts import Recalled, Verdict
from rasor._reading.answers import Answer, found_in
from rasor._reading.candidates import Evidence
from rasor._reading.queries import Query
from rasor._reading.softmax import Span
from rasor._values.document import DocumentValues


@dataclass
class Reading:
    """Unless it fails, it gets its values, and then a query and the reader's decision for each field, by name."""

    document: Document
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    path: Path | None = None  # if it was read from this machine's disk
    pages: range | None = None  # its own, if its file was split
    is_last: bool = True  # of its file's documents
    holds_several: bool = False  # documents, and was not split
    evidence: list[Evidence] = field(default_factory=list)
    values: DocumentValues = field(default_factory=lambda: DocumentValues([], []))
    queries: dict[str, Query] = field(default_factory=dict)
    decisions: dict[str, Verdict] = field(default_factory=dict)
    settled: dict[str, Ranking] = field(default_factory=dict)  # by examples alone; these need no decision
    sketch: Sketch = ()

    @cached_property
    def clauses(self) -> Clauses:
        return Clauses(self.document)

    def is_undecided(self, name: str) -> bool:
        return name in self.queries and name not in self.decisions and name not in self.settled

    def cuts_a_value(self, name: str, span: Span) -> bool:
        query = self.queries[name]
        printout = query.views[span.document].printout
        return bool(printout and printout.cuts_a_value(query.question, span.start, span.end))

    def answer(self, span: Span) -> Answer:
        part = bisect_right(self.evidence, span.start, key=lambda each: each.passage.start) - 1
        return found_in(self.evidence[part], span).answer


Input = Document | Path | Skipped | Recalled | Reading


def name_of(given: Input) -> str:
    """What a table's `source` column calls it."""
    if isinstance(given, Path | Skipped | Recalled):
        return str(given if isinstance(given, Path) else given.path)
    document = given.document if isinstance(given, Reading) else given
    return document.source or ("" if document.id is None else str(document.id))


def identity(given: Input, pages: range | None = None) -> str:
    """The same for one file by any path, or for one text under one name. A part of a file goes by its first page."""
    if pages and pages.start > 1:
        return f"{identity(given)}\0{pages.start}"
    if isinstance(given, Reading):
        return identity(given.path or given.document, given.pages)
    if isinstance(given, Document):
        named = ascii(PurePath(name_of(given)).name) + given.text
        return hashlib.sha256(named.encode(errors="surrogatepass")).hexdigest()
    return os.path.realpath(name_of(given))
