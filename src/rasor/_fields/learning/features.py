"""What stands around a word: the features of each value that opens there, and of each that closes there.

A template says where to look, and the document says what is there. So none of them names a word or a layout.
"""

import numpy as np

from rasor._document.document import Document
from rasor._fields.learning.hashing import hashed, joined
from rasor._fields.learning.resemblance import Sketch
from rasor._fields.learning.words import Gap, Words

_NEAR = 8  # words of running text on either side
_ABSENCE_SCALE = 8  # or the features that all values share would move in its place


def _steps(words: Words, by: int) -> np.ndarray:
    others = np.arange(words.count + 1) + by
    return np.where((others < 0) | (others >= words.count), -1, others)


def _bins(shares: np.ndarray, count: int, shift: float = 0.0) -> np.ndarray:
    return np.floor(shares.clip(0, 4) * count + shift)


def doubling(counts: np.ndarray) -> np.ndarray:
    """0, 1, 2, 3 to 4, 5 to 8, and so on."""
    return np.ceil(np.log2(2 * np.maximum(counts, 0.5)))


def _table(templates: dict[str, tuple[np.ndarray, ...]], bags: dict[str, list[np.ndarray]]) -> np.ndarray:
    columns = [joined(name, *parts) for name, parts in templates.items()]
    columns += [joined(name, each) for name, members in bags.items() for each in members]
    return np.column_stack(columns)


def _near(words: Words, direction: int) -> list[np.ndarray]:
    return [words.stems[_steps(words, direction * step)] for step in range(1, _NEAR + 1)]


def openings(document: Document, words: Words) -> np.ndarray:
    """`[words, features]`"""
    plain, marks, runs = words.plain, words.marks, words.runs
    before = [plain[_steps(words, -step)] for step in (1, 2, 3)]
    label, numbers = words.label, words.numbers_from_label
    second = label[label]
    third = label[second]
    outer = words.left[words.run_first]
    above, heading = words.above, words.heading
    label_above = above[words.run_first[label]]
    first_page = words.pages[words.pages > 0].min(initial=np.inf)  # a part of a file may begin on any
    page = np.where(
        words.pages <= first_page, 0, np.where(words.pages == words.pages[: words.count].max(initial=0), 1, 2)
    )
    from_end = words.lines.max() - words.lines
    templates = {
        "first word": (words.exact,),
        "first shape": (words.shapes,),
        "gap before": (words.gaps,),
        "marks before": (np.minimum(words.gaps, Gap.CELL), marks),
        "word before": (before[0], marks),
        "two before": (*before[:2],),
        "three before": (*before,),
        "left": (plain[words.left],),
        "label": (plain[label],),
        "label, numbers": (plain[label], numbers),
        "second label word": (plain[second], numbers),
        "two label words": (plain[label], plain[second], numbers),
        "three label words": (plain[label], plain[second], plain[third], numbers),
        "label's run": (runs[label],),
        "run to the left": (runs[outer], marks),
        "numbers, marks": (numbers, marks),
        "line's first": (plain[words.line_first],),
        "above": (plain[above],),
        "run above": (runs[above],),
        "above the label": (runs[label_above], plain[label]),
        "below": (plain[words.below],),
        "run below": (runs[words.below],),
        "heading": (plain[heading],),
        "heading's run": (runs[heading],),
        "heading, label": (runs[heading], plain[label]),
        "opens a run": (words.run_first == np.arange(words.count + 1),),
        "size": (_bins(words.sizes, 3, 0.5),),
        "page": (page,),
        "x": (_bins(words.x, 12),),
        "y": (page, _bins(words.y, 12)),
        "region": (page, _bins(words.x, 3), _bins(words.y, 4)),
        "spot": (page, _bins(words.x, 20), _bins(words.y, 40)),
        "shifted spot": (page, _bins(words.x, 20, 0.5), _bins(words.y, 40, 0.5)),
        "line": (doubling(words.lines),),
        "line from the end": (doubling(from_end),),
        **_structure(document, words),
    }
    bags = {"label words": [plain[label], plain[second], plain[third]], "near before": _near(words, -1)}
    return _table(templates, bags)


def closings(words: Words) -> np.ndarray:
    """`[words, features]`"""
    following = _steps(words, 1)
    plain, gaps, marks = words.plain, words.gaps[following], words.marks[following]
    templates = {
        "last word": (words.exact,),
        "last shape": (words.shapes,),
        "gap after": (gaps,),
        "marks after": (np.minimum(gaps, Gap.CELL), marks),
        "word after": (plain[following],),
        "two after": (plain[following], plain[_steps(words, 2)]),
        "right": (plain[words.right],),
        "run to the right": (words.runs[words.right[words.run_last]],),
        "closes a run": (words.run_last == np.arange(words.count + 1),),
        "right edge": (_bins(words.x_end, 24),),
    }
    return _table(templates, {"near after": _near(words, 1)})


def absence(sketch: Sketch) -> np.ndarray:
    """The features of "not there". Those from the sketch let it be likely on one layout, and not on another."""
    everywhere = np.repeat(joined("not there"), _ABSENCE_SCALE)
    return np.concatenate([everywhere, joined("not there", np.array(sketch[:8], dtype=np.uint64))])


def _structure(document: Document, words: Words) -> dict[str, tuple[np.ndarray, ...]]:
    """What the document says of the block that holds each word."""
    blocks = document.blocks
    if not blocks:
        return {}
    holding = (np.searchsorted([block.start for block in blocks], words.starts, side="right") - 1).clip(min=0)
    used, places = np.unique(holding, return_inverse=True)
    described = [
        (
            f"{block.kind} {block.aside}",
            block.section[-1] if block.section else "",
            " ".join(block.row_headings),
            " ".join(block.column_headings),
            f"{block.sheet} {block.cell} {block.slide}",
        )
        for block in map(blocks.__getitem__, used.tolist())
    ]
    names = "block", "section", "row heading", "column heading", "address"
    return {
        name: (hashed(text.casefold() for text in texts)[places],)
        for name, texts in zip(names, zip(*described, strict=True), strict=True)
    }
