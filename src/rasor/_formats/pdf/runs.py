"""Pieces of a line joined into runs, with raised and lowered text marked, and text drawn twice read once."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from rasor._formats.page import BLANK, Rule, Run, rows_of
from rasor._formats.pdf.combs import with_combs_joined
from rasor._formats.pdf.justified import unstretched
from rasor._formats.scripts import lowered, note_mark, raised
from rasor._text.located import reworded
from rasor._text.wording import is_a_label

_WIDEST_SPACE, _NARROWEST_SPACE = 0.8, 0.15  # in letter sizes, as are the next three
_WIDEST_SPACE_OUT_OF_TURN = 0.45  # between pieces that are not drawn one after the other
_RISE, _DROP = 0.18, 0.08
_LONGEST_SCRIPT = 12  # characters


def runs_of(pieces: list[Run], walls: list[Rule]) -> list[Run]:
    """In the order of drawing."""
    walls = sorted(walls)
    drawn = _joined(
        _whole_scripts([piece for piece in pieces if piece.text and not piece.text.isspace()]), walls, _WIDEST_SPACE
    )
    runs: list[Run] = []
    for row in rows_of(unstretched(drawn)):
        if any(after.left - run.right <= max(run.size, after.size) for run, after in pairwise(row)):
            row = _joined(_once(row), walls, _WIDEST_SPACE_OUT_OF_TURN)
        runs += with_combs_joined(row, walls)
    return sorted(runs, key=attrgetter("order"))


def _whole_scripts(pieces: list[Run]) -> list[Run]:
    """A fraction becomes one piece, and so does an exponent whose sign is in another font than its digits."""
    whole = pieces[:1]
    for piece in pieces[1:]:
        last = whole[-1]
        if len(last.text) > 5 or abs(piece.size / last.size - 1) > 0.05 or piece.text.strip() == BLANK:
            whole.append(piece)
        elif abs(piece.base - last.base) < 0.03 * piece.size and abs(piece.left - last.right) < 0.05 * piece.size:
            last.text, last.right = last.text + piece.text, piece.right
        elif len(whole) > 1 and _is_fraction(whole[-2], last, piece):
            text = " " + last.text.strip() + "/" + piece.text.strip()
            whole[-1] = replace(whole[-2], text=text, left=min(last.left, piece.left), right=piece.right)
        else:
            whole.append(piece)
    return whole


def _is_fraction(before: Run, upper: Run, lower: Run) -> bool:
    is_stacked = abs(upper.left + upper.right - lower.left - lower.right) < 0.3 * upper.size
    is_in_line = upper.base < before.base - 1 and before.base + 1 < lower.base < upper.base + 1.5 * before.size
    is_next = -1 < min(upper.left, lower.left) - before.right < _WIDEST_SPACE * before.size
    return is_stacked and is_in_line and is_next and (upper.text.strip() + lower.text.strip()).isdigit()


def _joined(pieces: list[Run], walls: list[Rule], widest: float) -> list[Run]:
    runs: list[Run] = []
    for number, piece in enumerate(pieces, 1):
        run = runs[-1] if runs else None
        if run is None or piece.left - run.right > max(run.size, piece.size):  # as between a table's cells
            runs.append(_begun_by(piece))
        elif _simply_follows(run, piece) and not (walls and _is_walled_off(run, piece, walls)):
            run.bold = _is_bold(run, piece)
            spaced = piece.text[0] != " " and piece.left - run.right > _NARROWEST_SPACE * run.size
            run.text, run.right = run.text + " " * spaced + piece.text, piece.right
        elif _touches(run, piece, walls, widest):
            _append(run, piece, pieces[number].text if number < len(pieces) else "")
        else:
            runs.append(_begun_by(piece))
    return runs


def _begun_by(piece: Run) -> Run:
    piece.text = piece.text.strip()
    return piece


def _simply_follows(run: Run, piece: Run) -> bool:
    """The usual case, which needs no more thought: another font after an ordinary space, or none."""
    return (
        -0.1 < (piece.left - run.right) / run.size < 0.35
        and -0.2 < piece.base - run.base < 0.2
        and -0.2 < piece.size - run.size < 0.2
        and run.text != BLANK
        and not piece.text.endswith(BLANK)
    )


def _is_initial(run: Run, piece: Run) -> bool:
    """A large first letter that hangs down beside several lines."""
    return len(run.text) == 1 and run.text.isupper() and run.size > 1.9 * piece.size and piece.base < run.base - 1


def _touches(run: Run, piece: Run, walls: list[Rule], widest: float) -> bool:
    size, gap = max(run.size, piece.size), piece.left - run.right
    if not -size < gap < widest * min(size, 1.5 * run.size, 1.5 * piece.size):
        return False
    if BLANK in (run.text, piece.text.strip()) or abs(piece.base - run.base) > (0.6 + _is_initial(run, piece)) * size:
        return False
    if gap < -0.3 * size and len(piece.text) > 1 and run.text.endswith(piece.text.strip()):
        return False
    if gap > 0.5 * size and run.text[-1].isdigit() and piece.text.lstrip()[0].isdigit():  # figures in a tight table
        return gap < 1.05 * (run.right - run.left) / len(run.text)  # a typewriter's space is as wide as its letters
    return not (walls and _is_walled_off(run, piece, walls))


def _is_walled_off(run: Run, piece: Run, walls: list[Rule]) -> bool:
    if abs(piece.left - run.right) < 0.03 * run.size:  # a word that overflows its cell
        return False
    between = walls[bisect_left(walls, (run.right - 1,)) : bisect_left(walls, (piece.left + 1,))]
    return any(wall.start < run.base - 0.6 * run.size and run.base < wall.end for wall in between)


def _append(run: Run, piece: Run, following: str) -> None:
    text, rise = piece.text.strip(), run.base - piece.base
    gap = (piece.left - run.right) / max(run.size, piece.size)
    space = " " * (piece.text[0] == " " or gap > _NARROWEST_SPACE)
    is_short, is_smaller = len(text) <= _LONGEST_SCRIPT, piece.size < 0.92 * run.size
    takes_its_type = False
    if _is_initial(run, piece):
        space, takes_its_type = " " * (piece.text[0] == " " and run.text in "AI"), True
    elif is_short and rise > _RISE * run.size and (is_smaller or (len(text) < 3 and not space)):
        if following[:1] in ("/", "⁄"):  # a numerator
            space = " "
        elif not run.text.endswith("(") or text.isdigit():
            space, text = space * (gap > 0.22), reworded(text, raised(run.text, text))
    elif is_short and is_smaller and -rise > _DROP * run.size:
        text = reworded(text, lowered(run.text, text))
    elif -rise > _RISE * piece.size and run.size < 0.92 * piece.size and len(run.text) < 4:
        if text[0] not in "/⁄":
            run.text, space = reworded(run.text, note_mark(run.text)), " "
        takes_its_type = True
    elif (
        piece.size < 0.8 * run.size and text[0].isdigit() and run.text[-1].isdigit() and not space
    ):  # cents, or a mark set level
        text = reworded(text, note_mark(text))
    else:
        takes_its_type = len(text) > len(run.text)
        run.bold = _is_bold(run, piece)
    if takes_its_type:
        run.base, run.size = piece.base, piece.size
    run.text += space + text
    run.right = max(run.right, piece.right)


def _is_bold(run: Run, piece: Run) -> bool:
    """All of it, but for a stray sign."""
    return (run.bold and (piece.bold or len(piece.text) < 2)) or (piece.bold and len(run.text) < 2)


def _once(row: list[Run]) -> list[Run]:
    """Without text that is drawn over itself to look bold, and without blanks that have been written on."""
    kept = row[:1]
    for run, after in zip(row[1:], [*row[2:], None], strict=True):
        last = kept[-1]
        if min(run.right, last.right) - run.left < 0.5 * min(run.right - run.left, last.right - last.left):
            kept.append(run)
        elif run.text in last.text or run.text == BLANK:
            last.bold |= run.text == last.text
        elif last.text in run.text or last.text == BLANK:
            kept[-1] = replace(run, left=last.left)
            is_a_field = last.text == BLANK and len(kept) > 1 and not (after and not after.text[0].isupper())
            if is_a_field and is_a_label(kept[-2].text) and kept[-2].text[-1].isalpha():
                kept[-2].text += ":"
        else:
            kept.append(run)
    return kept
