"""Answers that a spreadsheet has turned into numbers, dates and times."""

from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from rasor._data.labelled import load
from rasor._data.repair import Repair

DAY = datetime(2031, 9, 2)
# The value, its format, and the passage with the answer in brackets.
CASES = [
    (0.07, "0%", "It pays 7 people [7%] a year."),
    (0.07, "0.00%", "It pays [7 per cent] a year."),
    (0.0725, "0%", "It pays [7.25%] a year."),
    (0.0725, "0%", "It pays about [7%] a year."),
    (3400, '"$"#,##0', "It costs [$3,400]."),
    (3400, '"$"#,##0.00', "It costs [$3400]."),
    (3400, "General", "It costs $[3,400]."),
    (3400.5, "General", "Es kostet [3.400,50] Euro."),
    (3400000, "#,##0", "It costs [3.4 million]."),
    (3400000, "General", "It has [3 400 000] parts."),
    (340000, "General", "It costs [3,40,000] rupees."),
    (400, "General", "Of 3,400 parts, [400] broke."),
    (8.5, "General", "It costs [8.50] euros."),
    (12, '0 "kg"', "It weighs [12 kg]."),
    (-4, "General", "From 4 it fell to [−4]."),
    (-40, "0;(0)", "The loss is [(40)]."),
    (21, "General", "It takes [twenty-one] days."),
    (123456789012, "General", "Call [123456789012]."),
    (7, "000", "Room [007] is free."),
    (0.5, "# ?/?", "Add [1/2] a cup."),
    (DAY, "d mmmm yyyy", "It ends on [2 September 2031]."),
    (DAY, "d-mmm-yy", "Not 12 September 2031 but [Sept. 2nd, 2031]."),
    (DAY, "mm-dd-yy", "It ends on [02/09/2031]."),
    (DAY, "mm-dd-yy", "It ends on the [2nd day of September, 2031]."),
    (DAY, "d-mmm", "It is due on [September 2] each year."),
    (datetime(2031, 9, 1), "mmm-yy", "It opens in [September 2031]."),
    (datetime(2031, 9, 2, 14, 5), "m/d/yy h:mm", "It left on [2 September 2031 at 2:05 pm]."),
    (time(8, 15), "h:mm:ss", "Not 8:15 pm but [08:15]."),
    (time(17), "h:mm AM/PM", "It shuts at [5pm] sharp."),
    (timedelta(hours=26, minutes=5), "[h]:mm:ss", "It took [26:05]."),
    (0.07, "0%", "It pays 17% or 7.5%."),
    (DAY, "d mmmm yyyy", "It ends on 2 September 2032."),
]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    book = openpyxl.Workbook()
    book.active.append(["id", "question", "context", "answer"])
    for row, (value, code, marked) in enumerate(CASES, 2):
        book.active.append([1000 + row, "What?", marked.replace("[", "").replace("]", ""), value])
        book.active.cell(row, 1).number_format, book.active.cell(row, 4).number_format = "#,##0", code
    book.save(path := tmp_path_factory.mktemp("typed") / "a.xlsx")
    return load(path).examples


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_cell_is_found_as_the_passage_words_it(examples, number):
    marked = CASES[number][2]
    expected = [(marked[marked.index("[") + 1 : marked.index("]")], marked.index("["))] if "[" in marked else []
    assert [(answer.text, answer.start) for answer in examples[number].spans] == expected
    assert examples[number].id == str(1002 + number)


def test_values_from_python_keep_a_right_offset():
    text = "On 2 May 2031 it cost 8.50, and later 8.50."
    given = [(date(2031, 5, 2), None), (8.5, 38), (8.5, 23), (2031, 9)]
    data = load([{"question": "What?", "context": text, "answer": it, "start": start} for it, start in given])
    found = [(answer.text, answer.start) for row in data.examples for answer in row.spans]
    assert found == [("2 May 2031", 3), ("8.50", 38), ("8.50", 22), ("2031", 9)]
    assert data.repairs == {Repair.REWORDED: 3}
