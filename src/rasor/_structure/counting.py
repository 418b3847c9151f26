"""The one rule for text that does not count, whatever the format.

What is struck out or invisible is left out. Comments and quoted mail are kept, as an `Aside`.
"""

import re
from collections.abc import Iterable

from rasor._formats.marks import END, INVISIBLE, STRUCK, unmarked
from rasor._formats.parts import (
    Aside,
    Cell,
    Control,
    Field,
    Grid,
    Note,
    Paragraph,
    Part,
    Slide,
    Table,
    Worksheet,
)

_MARKED = f"[{STRUCK}{INVISIBLE}][^{STRUCK}{INVISIBLE}{END}]*+{END}"
_STRETCH = re.compile(f"(?<! )( *+){_MARKED}(?: *+{_MARKED})*+( *+)")
_ONE_MARKED = re.compile(_MARKED)


def counted(parts: Iterable[Part]) -> list[Part]:
    """Without what is struck out or invisible. An included file is seen to when its turn comes."""
    kept: list[Part] = []
    for part in parts:
        match part:
            case Paragraph(text) if END in text or END in part.number:
                pieces = [_counted_piece(piece) for piece in part.pieces]
                part = part._replace(text=_counted_text(text).strip(), number=_counted_text(part.number), pieces=pieces)
                if not part.text:
                    continue
            case Field():
                part = part._replace(label=_counted_text(part.label).strip(), value=_counted_text(part.value).strip())
            case Table():
                part = Table(_counted_cells(part.cells))
            case Grid():
                part = Grid([slot._replace(parts=counted(slot.parts)) for slot in part.slots])
            case Worksheet():
                part = part._replace(cells=_counted_cells(part.cells), parts=counted(part.parts))
            case Note() | Aside() | Slide():
                part = part._replace(parts=counted(part.parts))
        kept.append(part)
    return kept


def _counted_piece(piece: str | Control) -> str | Control:
    if isinstance(piece, str):
        return _counted_text(f"|{piece}|")[1:-1] if END in piece else piece  # its ends are not those of a line
    return piece._replace(value=_counted_text(piece.value).strip())


def _counted_cells(cells: list[Cell]) -> list[Cell]:
    cells = [cell._replace(text=_counted_text(cell.text).strip()) if END in cell.text else cell for cell in cells]
    return [cell for cell in cells if cell.text]


def _counted_text(text: str) -> str:
    """A line that had nothing else goes too."""
    if END not in text:
        return text
    lines = ((_STRETCH.sub(_gap, line), line) for line in text.split("\n"))
    return unmarked("\n".join(left for left, line in lines if left.strip() or left == line))


def _gap(stretch: re.Match[str]) -> str:
    """A correction may strike part of a word or a number, whose rest then joins up. Invisible text leaves a gap."""
    is_at_an_end = stretch.start() == 0 or stretch.end() == len(stretch.string)
    is_apart = INVISIBLE in stretch[0] or bool(_ONE_MARKED.sub("", stretch[0]))
    closes = stretch.string[stretch.end() : stretch.end() + 2].rstrip() in (".", ",", ";", ":", ")")
    return " " * (is_apart and not is_at_an_end and not closes)
