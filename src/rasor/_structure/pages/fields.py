"""Labels with their values, side by side on a line."""

from bisect import bisect_left
from dataclasses import replace

from rasor._formats.page import BLANK, Page, Row, Run, joined
from rasor._formats.parts import Field
from rasor._structure.choices import BOXES, ticked_fields, with_typed_boxes
from rasor._structure.labels import are_labels
from rasor._text.located import join
from rasor._text.wording import is_a_label, label_and_value

_SHORTEST_LINE, _ABOVE_A_LINE = 70.0, 7.0  # points
_MOST_LINES = 300
_MOST_LINES_IN_A_BOX = 6
_LARGER = 1.15  # a value's letters than its caption's
_LONGEST_CAPTION = 150  # characters


def join_lined_fields(page: Page) -> None:
    """A label with a line to write on beside it becomes one run with whatever is written there."""
    rules = [rule for rule in page.level_rules if rule.end - rule.start > _SHORTEST_LINE]
    if not rules:
        return
    runs = sorted(page.runs, key=lambda run: run.base)
    written: set[Run] = set()
    for at, start, end in rules[:_MOST_LINES]:
        first, last = (bisect_left(runs, at + off, key=lambda run: run.base) for off in (-_ABOVE_A_LINE, 2))
        level = sorted((run for run in runs[first:last] if run not in written), key=lambda run: run.left)
        before = [run for run in level if run.right < start + 2]
        values = [run for run in level[len(before) :] if run.left < end]
        after = level[len(before) + len(values) :]
        if not before or len(values) > 1 or (after and not after[0].text[:1].isupper()):
            continue
        *earlier, label = before
        is_free = all(run.label for run in earlier) and not any(run.label or not run.text for run in (label, *values))
        is_free &= bool(values) or not label.text[-1].isdigit()
        if is_free and is_a_label(label.text) and start - label.right < 15 * label.size:
            label.label, label.text, label.right = label.text.rstrip(": "), values[0].text if values else "", end
            written.update(values)
    page.runs = [run for run in page.runs if run not in written]


def captioned_boxes(boxes: list[list[Row]]) -> list[Run]:
    """The fields of a form whose boxes each have a caption, and under it a value. Else nothing."""
    # A table's first cell is a heading, with no value under it in its own box.
    has_values = bool(boxes) and len(boxes[0]) > 1 and 2 * sum(len(lines) > 1 for lines in boxes) >= len(boxes)
    are_worded = has_values and are_labels([joined(lines[0]).text for lines in boxes])
    fields, filled = [], 0
    for lines in boxes:
        runs = [run for line in lines for run in line]
        larger = (at for at, run in enumerate(runs) if run.size >= _LARGER * runs[0].size)
        cut = next(larger, len(lines[0]) if are_worded else len(runs))
        caption, value = runs[:cut], runs[cut:]
        label = join(" ", (run.text for run in caption))
        if any(run.label for run in runs) or len(label) > _LONGEST_CAPTION or not any(map(str.isalpha, label)):
            return []
        if len(lines) > _MOST_LINES_IN_A_BOX or (value and value[0].base <= caption[-1].base):
            return []
        filled += bool(value)
        text, right = join(" ", (run.text for run in value)), max(run.right for run in runs)
        fields.append(replace(runs[0], text=text, right=right, label=label.rstrip(": ")))
    is_one_type = all(field.size < _LARGER * fields[0].size for field in fields)
    return fields if is_one_type and filled >= max(2, len(fields) / 4) else []


def fields_of(row: Row) -> list[Field]:
    """The row's fields, if it consists of them. Other text beside a form's own field has no label."""
    line, is_filled_in = " ".join([run.text for run in row]), any(run.label for run in row)
    if not is_filled_in and BOXES.search(with_typed_boxes(line)):
        return ticked_fields(joined(row).text, may_follow_a_question=False)
    if not (is_filled_in or ":" in line or BLANK in line):
        return []
    fields: list[Field] = []
    is_open = False  # the last label still lacks its value
    for number, run in enumerate(row):
        following = row[number + 1].text if number + 1 < len(row) else ""
        if run.label:
            fields.append(Field(run.label, run.text))
            is_open = False
        elif pair := label_and_value(run.text):
            fields.append(Field(*pair))
            is_open = not pair[1]
        elif run.text == BLANK and fields:
            is_open = False
        elif is_open:
            fields[-1], is_open = Field(fields[-1].label, run.text), False
        elif following == BLANK and is_a_label(run.text):
            fields.append(Field(run.text, ""))
        elif is_filled_in:
            fields.append(Field("", run.text))
        else:
            return []
    return fields
