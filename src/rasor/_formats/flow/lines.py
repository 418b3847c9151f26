"""A paragraph's runs of text, joined so that no number changes its value."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from rasor._formats.flow.symbols import Signs
from rasor._formats.marks import Colour, Mark, is_invisible, marked
from rasor._formats.parts import Control, Kind, Paragraph, Part, filled_in
from rasor._formats.scripts import lowered, note_mark, raised

# Text that is set "apart", such as an equation, never joins a number beside it.
Shift = Literal["", "raised", "lowered", "apart"]

_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff\x00-\x08\x0e-\x1f]")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_BREAKS = re.compile(r" ?\n[ \n]*")
_PAGE_COUNT = re.compile(r"\W*(?:(?:page|of)\b\W*)*", re.IGNORECASE)
_REACH = 40  # characters before a script that say what it is


class Look(NamedTuple):
    """How a run of text is set."""

    is_hidden: bool = False
    is_bold: bool = False
    is_struck: bool = False
    shift: Shift = ""
    height: int = 0  # above the line, in half points
    signs: Signs | None = None
    is_tiny: bool = False
    ink: Colour | None = None
    paper: Colour | None = None  # what is behind it

    @property
    def mark(self) -> Mark:
        if self.is_struck:
            return "struck"
        return "invisible" if self.is_tiny or is_invisible(self.ink, self.paper) else ""


class _Run(NamedTuple):
    text: str
    shift: Shift
    mark: Mark = ""


class Line:
    """Collects one paragraph. With `collapses`, white space shrinks as it does in a browser."""

    def __init__(self, collapses: bool = False) -> None:
        self.after: list[Part] = []  # the notes and text boxes that are anchored in it
        self.has_page_number = False
        self._collapses = collapses
        self._pieces: list[_Run | Control] = []
        self._is_bold = True

    def __len__(self) -> int:
        return len(self._pieces)

    def add(self, text: str, shift: Shift = "", is_bold: bool = False, mark: Mark = "") -> None:
        if text:
            self._pieces.append(_Run(text, shift, mark))
            if self._is_bold and not (is_bold or shift or mark):
                self._is_bold = not any(map(str.isalnum, text))

    def write(self, text: str, look: Look) -> None:
        if not look.is_hidden:
            self.add(text.translate(look.signs) if look.signs else text, look.shift, look.is_bold, look.mark)

    def gap(self) -> None:
        """Something stands here that is not read, such as a picture."""
        self._pieces.append(_Run("", "apart"))

    def mark(self, mark: str) -> None:
        if mark.strip():
            self._pieces.append(_Run(note_mark(mark), ""))

    def ends_with(self, pattern: str) -> bool:
        last = self._pieces[-1] if self._pieces else None
        return isinstance(last, _Run) and bool(re.fullmatch(pattern, last.text[-1:]))

    def take(self, start: int) -> str:
        """Remove what was added since the line's length was `start`, and give its text."""
        taken, self._pieces[start:] = self._pieces[start:], []
        return self._tidy(filled_in(_joined(taken)))

    def control(self, value: str, name: str = "") -> None:
        """A form's field, with what was filled in."""
        self._pieces.append(Control(value.strip(), name.strip()))

    def parts(self, kind: Kind = "paragraph", level: int = 0, number: str = "") -> list[Part]:
        """The paragraph, and then what is anchored in it."""
        pieces = _joined(self._pieces)
        text = self._tidy(filled_in(pieces))
        if not text or (self.has_page_number and _PAGE_COUNT.fullmatch(text)):
            return [Paragraph(number, kind, level), *self.after] if kind == "heading" and number else self.after
        pieces = [self._collapsed(piece) if isinstance(piece, str) else piece for piece in pieces]
        return [Paragraph(text, kind, level, self._is_bold, number, pieces if len(pieces) > 1 else ()), *self.after]

    def _collapsed(self, text: str) -> str:
        return _BREAKS.sub("\n", _SPACES.sub(" ", text)) if self._collapses else text

    def _tidy(self, text: str) -> str:
        return self._collapsed(text).strip()


def _joined(pieces: list[_Run | Control]) -> list[str | Control]:
    """Stretches of text, with a control between each two."""
    joined: list[str | Control] = []
    runs: list[_Run] = []
    for piece in pieces:
        if isinstance(piece, Control):
            joined += ["".join(_written(runs)), piece]
            runs = []
        else:
            runs.append(piece)
    return [*joined, "".join(_written(runs))]


def _written(runs: list[_Run]) -> Iterator[str]:
    # Editors cut a run wherever they like, so those that look alike are put together first.
    merged = [
        _Run(_INVISIBLE.sub("", "".join(run.text for run in alike)), *setting)
        for setting, alike in groupby(runs, key=lambda run: (run.shift, run.mark))
    ]
    if sum(bool(run.text.strip()) for run in merged) == 1:  # a whole paragraph is raised for its looks
        yield from (marked(run.text, run.mark) for run in merged)
        return
    before, keeps_apart = "", False
    for text, shift, mark in _with_fractions(merged):
        if mark:
            yield marked(text, mark)
            continue
        if shift == "raised":
            text = raised(before, text)
        elif shift == "lowered":
            text = lowered(before, text)
        if (keeps_apart or shift == "apart") and before[-1:].isdigit() and text[:1].isdigit():
            text = f" {text}"
        before, keeps_apart = (before + text[-_REACH:])[-_REACH:], shift in ("apart", "lowered")
        yield text


def _with_fractions(runs: list[_Run]) -> Iterator[_Run]:
    """A raised number, a slash and a lowered number are a fraction."""
    index = 0
    while index < len(runs):
        run, step = runs[index], 1
        if run.shift == "raised":
            three = runs[index : index + 3]
            written = "".join(each.text for each in three)
            if three[-1].shift == "lowered" and re.fullmatch(r" ?\d+[/⁄∕]\d+ ?", written):
                run, step = _Run(re.sub("[⁄∕]", "/", written), "apart", run.mark), len(three)
            elif run.text.isdigit() and written[len(run.text) :].startswith("⁄"):
                run = _Run(run.text, "apart", run.mark)
        yield run
        index += step
