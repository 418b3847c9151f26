"""What checked documents have taught. It holds no document, so it is small enough to send to other processes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasor._fields.doubts import SURE, SURE_VERDICT
from rasor._fields.fields import Field
from rasor._fields.learning.figures import Figures
from rasor._fields.learning.learned import Learned
from rasor._fields.precedents import Precedents
from rasor._fields.reading import Reading, identity
from rasor._fields.rows.matching import RowLesson

# What a person vouches for, by field. A field with nothing is "not there".
Cells = Mapping[str, Sequence[Any]]  # `Typed` values, or a `rows` field's `TypedRow`s


@dataclass(frozen=True, eq=False)
class Lessons:
    ranked: frozenset[str] = frozenset()  # the fields that the ranker fills, with the reader's help
    learned: Learned | None = None
    figures: Mapping[str, Figures] = field(default_factory=dict)
    max_error: float | None = None
    cells: Mapping[str, Cells] = field(default_factory=dict)  # by each document's identity
    parts: Mapping[str, Sequence[range]] = field(default_factory=dict)  # the checked pages, by each file's identity
    warnings: tuple[str, ...] = ()  # about the examples
    rows: Mapping[str, RowLesson] = field(default_factory=dict)
    precedents: Mapping[str, Precedents] = field(default_factory=dict)  # of the judged fields that they help

    def checked_in(self, reading: Reading) -> Cells:
        return self.cells.get(identity(reading), {}) if self.cells else {}

    def threshold(self, of: Field, is_measured: bool = True) -> float:
        """A cell with a lower score needs a look. Nothing is promised of a document unlike all that were measured."""
        if self.max_error is None:
            return SURE if of.asks_the_reader else SURE_VERDICT
        proved = self.figures[of.name].threshold if is_measured and of.name in self.figures else None
        return math.inf if proved is None else proved
