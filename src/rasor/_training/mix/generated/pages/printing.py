"""From lines of text to runs at places on a page, and on to the document that a PDF with those runs would give."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from random import Random

import numpy as np

from rasor._data.examples import Reference
from rasor._document.document import Document
from rasor._formats.page import Page, Rule, Run
from rasor._formats.parts import Content, Pages
from rasor._structure.content import structure_of
from rasor._text.located import located, packed

BOLD, TITLE = "bold", "title"  # marks of type, which no question asks for
LINE_BY_LINE = "_lines"  # ends the key of a value whose lines are marked one by one
RULE = "─"
_RUN = re.compile(r"\S+(?: \S+)*")
_SIZE, _ADVANCE, _MARGIN, _PAGE = 9.0, 4.5, 50.0, (595.0, 842.0)
_BETWEEN_LINES = re.compile(r"[\s,]*")


def printed(
    text: str, marks: Mapping[str, Sequence[Reference]], chance: Random, wobble: float = 0.0
) -> tuple[Document, dict[str, list[Reference]]]:
    """The document, and where each marked value stands in it. A value that the reading tore apart has no place.

    A run stands up to `wobble` points off its line, as on a scan.
    """
    boxes = np.zeros((len(text), 5))
    styles = {each.start: style for style in (BOLD, TITLE) for each in marks.get(style, ())}
    page, base = Page(1, _PAGE[1], [], shown_size=_PAGE), 3 * _MARGIN
    step, lines = chance.choice((11.0, 12.0, 14.0)), text.split("\n")
    for line, offset in zip(lines, accumulate((len(line) + 1 for line in lines), initial=0), strict=False):
        for match in _RUN.finditer(line):
            start, end = offset + match.start(), offset + match.end()
            size = 1.6 * _SIZE if styles.get(start) == TITLE else _SIZE
            edges = _MARGIN + _ADVANCE * np.arange(match.start(), match.end() + 1)
            left, right = edges[[0, -1]].tolist()
            if RULE in match[0]:
                page.level_rules.append(Rule(base - 0.7 * step, left, right))
                base -= 0.7 * step
                continue
            own = base + chance.uniform(-wobble, wobble)
            boxes[start:end] = [(1, at, own - size, at + _ADVANCE, own) for at in edges[:-1]]
            shown = located(match[0], packed(boxes[start:end]))
            page.runs.append(Run(shown, left, right, own, size, start in styles, len(page.runs)))
        base += step
    found = structure_of(Content([Pages([page])]))
    document = Document(found.text, _blocks=found.blocks, _pages=found.pages, _is_the_file=False, _glyphs=found.glyphs)
    offsets = {glyph: at for at, glyph in enumerate(np.frombuffer(found.glyphs, "V20").tolist())}
    places = [offsets.get(glyph) for glyph in np.frombuffer(packed(boxes), "V20").tolist()]
    return document, {key: _moved(key, values, places, found.text) for key, values in marks.items()}


def _moved(key: str, values: Sequence[Reference], places: list[int | None], text: str) -> list[Reference]:
    spans = []
    for value in values:
        first, last = (places[(value.start or 0) + at] for at in (0, len(value.text) - 1))
        if first is not None and last is not None and text[first : last + 1].split() == value.text.split():
            spans.append((first, last + 1))
    if key.endswith(("_address", LINE_BY_LINE)):
        gaps = (text[earlier[1] : later[0]] for earlier, later in pairwise(spans))
        is_whole = len(spans) == len(values) and spans == sorted(spans) and all(map(_BETWEEN_LINES.fullmatch, gaps))
        spans = [(spans[0][0], spans[-1][1])] if is_whole else []
    return [Reference(text[start:end], start) for start, end in spans]
