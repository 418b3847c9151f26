"""Boxes to tick that are printed characters, each at the head of a line of its own."""

import re

from rasor._formats.page import Entry, Page, rows_of
from rasor._text.located import boxes_of, glyphs_of, part

_EMPTY = r"[☐□❑\uf0a8\uf06f\uf071]|\[ \]|\( \)"  # with the private codes of Wingdings
_TICKED = r"[☑☒\uf0fe\uf0fd\uf078]|\[ ?[xX✓✔] ?\]|\( ?X ?\)"
_BOX = re.compile(f"(?:{_EMPTY}|(?P<tick>{_TICKED})) ?")


def take_listed_boxes(page: Page) -> None:
    """They become entries, so that those under one question are read as one choice."""
    boxes = {run: box for run in page.runs if (box := _BOX.match(run.text))}
    if len({bool(box["tick"]) for box in boxes.values()}) < 2:  # they may be bullets, or marks of notes
        return
    for row in rows_of(page.runs):
        run = row[0]
        if run not in boxes or sum(len(_BOX.findall(each.text)) for each in row) > 1:
            continue
        end, top, bottom = boxes[run].end(), run.base - 0.85 * run.size, run.base + 0.15 * run.size
        is_under_a_field = any(
            entry.left < run.left + run.size and run.left < entry.right and entry.top < bottom and top < entry.bottom
            for entry in page.entries
            if entry.value or entry.name
        )
        if not is_under_a_field and (places := boxes_of(glyphs_of(part(run.text, 0, end)))):
            is_ticked = bool(boxes[run]["tick"])
            page.entries.append(Entry(run.left, top, run.left + run.size, bottom, places[0], "", is_ticked=is_ticked))
            run.text, run.left = part(run.text, end), min(run.left + 1.2 * run.size, run.right)
    page.runs = [run for run in page.runs if run.text]
