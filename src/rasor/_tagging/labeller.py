"""What a tagger of either kind is: scores for tokens, the labels that they stand for, and how its input is cut."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rasor._chain.constraints import Constraints
from rasor._errors import RasorError
from rasor._text.words import encodable
from rasor.crf._corpora.corpus import Corpus
from rasor.crf._corpora.cutting import rules_of
from rasor.crf._corpora.examples import inputs_of, labels_of
from rasor.crf._decoder import DecoderWithLabels
from rasor.crf._saving.model_file import FileColumns
from rasor.crf._text import Span, TextRules, unit_starts


class Examples(NamedTuple):
    """Training data, and what a tagger remembers of its form."""

    X: list[list[tuple[str, ...]]]
    y: list[list[str | None]]
    columns: FileColumns
    rules: TextRules
    source: str | None = None


def examples_of(corpus: Corpus, columns: FileColumns, mend: bool = True, unknown: str | None = None) -> Examples:
    y = labels_of(corpus, columns, mend, unknown)
    return Examples(inputs_of(corpus, columns), y, columns, rules_of(corpus), corpus.source)


class Labeller(DecoderWithLabels):
    """It decodes lists of words. `constraints` may be set, as on a `CRF`."""

    def __init__(
        self, labels: list[str], scheme: str | None, constraints: Constraints, columns: FileColumns, rules: TextRules
    ) -> None:
        self._labels, self._scheme, self._columns, self._rules = labels, scheme, columns, rules
        self.constraints = constraints

    def _to_bytes(self) -> bytes:
        raise NotImplementedError

    def _require_words_alone(self) -> None:
        if len(self._columns.inputs) > 1:
            raise RasorError(
                f"the model reads {len(self._columns.inputs)} columns, and raw text has only words: "
                "train with --columns 0 to work on words alone"
            )

    def _pieces(self, text: str, spans: list[Span]) -> list[Sequence]:
        """The words at these offsets, in sentences or lines if the model learned from those."""
        words = [encodable(text[start:end]) for start, end in spans]
        starts = unit_starts(text, self._rules.unit, spans[0][0], spans[-1][1]) if spans else []
        cuts = sorted({0, len(spans), *(bisect_left(spans, (start, start)) for start in starts)})
        return [words[first:stop] for first, stop in pairwise(cuts)]
