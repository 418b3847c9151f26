"""A question that names a field left blank. A model tends to fill the gap with a neighbouring field's value."""

import re

import numpy as np

from rasor._document.views import View

_DOUBT = 2.0  # in log-odds: a guess falls under the threshold, and a sure answer under another label does not
_FIELD = re.compile(r"^([^:\n]{1,60}): (.+)\.$", re.MULTILINE)  # as a view writes one
_WORD = re.compile(r"[^\W_]{2,}")
_ASKING = {
    "what",
    "who",
    "when",
    "where",
    "which",
    "is",
    "are",
    "was",
    "were",
    "the",
    "of",
    "my",
    "his",
    "her",
    "their",
}


def doubts(question: str, view: View, within: tuple[int, int], places: np.ndarray) -> np.ndarray:
    """What to take from the spans that start at these `places`, for the fields `within` these offsets of the view."""
    asked, taken = _subject(question), np.zeros(len(places))
    fields = [(_subject(field[1]), *field.span(2)) for field in _FIELD.finditer(view.text, within[0], within[1] + 1)]
    if asked and any(label == asked and start in view.blanks for label, start, _ in fields):
        for label, start, end in fields:
            if not label & asked:
                taken[(places >= start) & (places < end)] = _DOUBT
    return taken


def _subject(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _ASKING
