"""What a person sees on one page."""

from collections.abc import Callable

import numpy as np
import pypdfium2

from rasor._formats.page import Entry, Page
from rasor._formats.pdf.annotations import Annotations
from rasor._formats.pdf.drawings import looks_scanned, rules_of
from rasor._formats.pdf.frame import Frame, middles_within
from rasor._formats.pdf.glyphs import pieces_of
from rasor._formats.pdf.objects import Objects
from rasor._formats.pdf.runs import runs_of
from rasor._formats.pdf.seen import seen_characters
from rasor._formats.pdf.strikes import struck
from rasor._formats.pdf.ticks import Tick, drawn_ticks, with_printed_boxes_ticked
from rasor._text.located import Box, placed

_MOST_TO_LAY_OUT = 100_000  # characters on a page; a fuller one, such as a map, is read as it is drawn


def page_of(
    text: pypdfium2.PdfTextPage, number: int, copy: Callable[[], pypdfium2.PdfDocument], groups_have_layers: bool
) -> tuple[Page, bool]:
    """And whether it looks scanned. `copy` gives the same file, opened again."""
    source = text.page
    shown = Frame.as_shown(source)
    page = Page(number, shown.height, [], shown_size=(shown.width, shown.height))
    if text.count_chars() > _MOST_TO_LAY_OUT:
        page.notes = [placed(" ".join(text.get_text_range().split()), Box(number, 0, 0, *page.shown_size))]
        return page, False
    objects, annotations = Objects(source), Annotations(source, number, shown, copy)
    characters = seen_characters(text, objects, shown, annotations.covers(), groups_have_layers)

    frame = upright = Frame.upright(source, characters.source, characters.indexes)
    boxes = frame.boxes(characters.corners)
    if (frame := upright.levelled(boxes)).skew:
        boxes = frame.boxes(characters.corners)
    level_rules, page.upright_rules = rules_of(objects, frame)
    strokes, marked = annotations.strikes(frame)
    is_struck, page.level_rules = struck(characters, boxes, frame, level_rules + strokes, page.upright_rules, marked)
    added = annotations.marks(frame)
    ticks, is_mark = drawn_ticks(objects, characters, boxes, added, frame)
    characters, is_on_a_printed_box = with_printed_boxes_ticked(characters, boxes, added)
    is_mark |= is_on_a_printed_box

    characters, boxes = characters.without(is_mark), boxes[~is_mark]
    places = boxes if frame == shown else shown.boxes(characters.corners)
    pieces, page.notes = pieces_of(characters, boxes, places, is_struck[~is_mark], number, frame, page.upright_rules)
    page.height, page.runs = frame.height, runs_of(pieces, page.upright_rules)
    annotations.add_to(page, frame)
    _add_ticks(page, ticks, frame, shown)
    return page, looks_scanned(page, objects, shown)


def _add_ticks(page: Page, ticks: list[Tick], frame: Frame, shown: Frame) -> None:
    """A form's own field that lies on a drawn box knows better."""
    fields = np.reshape([(at.left, at.top, at.right, at.bottom) for at in page.entries if at.is_field], (-1, 4))
    for corners, is_ticked in ticks:
        if not middles_within(fields, *(sides := frame.box(*corners))).any():
            page.entries = [each for each in page.entries if not _is_typed_into(each, *sides)]
            page.entries.append(Entry(*sides, Box(page.number, *shown.box(*corners)), "", is_ticked=is_ticked))


def _is_typed_into(entry: Entry, left: float, top: float, right: float, bottom: float) -> bool:
    is_there = entry.left < right and left < entry.right and top < (entry.top + entry.bottom) / 2 < bottom
    return is_there and not entry.is_field and len(entry.value) == 1
