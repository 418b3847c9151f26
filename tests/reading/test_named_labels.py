"""The second view of a page: a label that the question names, with what stands beside it and under it."""

import pytest
from pdf_files import annotation, lines, prose, read, rows, text

from rasor import Reader
from rasor._reading.candidates import all_evidence


def label_view(document, question):
    view = all_evidence([document])[0].view().of_label(question)
    assert view is None or all(document.text.startswith(quote, start) for quote, start in view.quotable())
    return view and view.text


@pytest.mark.parametrize(
    ("page", "question", "expected"),
    [
        (text("Kiln No. 14", 50, 150), "What is the kiln number?", "Kiln No.: 14.\n"),
        (text("Kiln #14", 50, 150), "kiln number", "Kiln #: 14.\n"),
        (text("FIR ING DATE 3 May", 50, 150), "What is the date of the firing?", "FIR ING DATE: 3 May.\n"),
        (text("Fired by Oda, glaze: tenmoku", 50, 150), "What is the glaze?", "glaze: tenmoku.\n"),
        (rows(["Potter", "Glaze"], ["Oda", "Ash"]), "Who is the potter?", "Potter: Glaze.\nPotter:\nOda.\n"),
        (rows(["Potter:", "Glaze:"], ["Oda", "Ash"]), "Who is the potter?", "Potter:\nOda.\n"),
        (
            text("Fault:", 50, 150) + lines("Crazing on the", "upper shelf", x=120),
            "What is the fault?",
            "Fault: Crazing on the\nupper shelf.\n",
        ),
    ],
)
def test_a_label_gets_its_neighbours(page, question, expected):
    assert label_view(read(page), question).split() == expected.split()


def test_a_value_ends_where_the_next_label_begins():
    page = rows(["Fault", "Crazing"], ["Shelf", "Upper"], xs=(50, 120), step=12)
    assert label_view(read(page), "What is the fault?").startswith("Fault: Crazing.\n")


@pytest.mark.parametrize(
    "page",
    [
        text("The fault lies with the kiln.", 50, 150),
        text("Fault lines run through the shelf.", 50, 150),
        text("Faults: none seen", 50, 150),
        text("Fault", 50, 136, font="B") + prose("A pot that cracks in the kiln is made again at no charge. " * 5),
        rows(["Fault:", "Shelf:"]),
    ],
    ids=["inside a sentence", "opening a sentence", "a longer word", "a heading of prose", "left blank"],
)
def test_what_is_no_filled_label_has_no_view(page):
    assert label_view(read(page), "What is the fault?") is None


def test_a_running_header_counts_once():
    page = text("Batch: B-17", 50, 150)
    assert label_view(read(page, page, page), "What is the batch?") == "Batch: B-17.\n"


def test_a_comment_is_no_neighbour_of_the_page():
    comment = annotation("/Subtype /Text /Contents (Batch: B-99)", 200, 150)
    assert (
        label_view(read(text("Batch: B-17", 50, 150), annotations=[comment]), "What is the batch?") == "Batch: B-17.\n"
    )


def test_the_reader_finds_a_value_that_the_structure_gave_to_another_label():
    page = rows(["Potter Oda Brill", "Glaze"], ["Shelf Upper", "Clay"], ["Cone Ten", "Kiln"], xs=(50, 300))
    [answer] = Reader.load().answer("What is the shelf?", read(page), allow_no_answer=True)
    assert (answer.text, answer.page) == ("Upper", 1)


@pytest.mark.parametrize(
    ("answer", "is_cut"),
    [("$3", True), ("off a carton", True), ("$3 off a carton", False), ("in May", False), ("Upper", False)],
)
def test_a_part_of_a_printed_line_of_the_value_is_told_from_the_whole_line(answer, is_cut):
    page = text("Offer:", 50, 150) + lines("$3 off a carton.", "in May", x=120) + text("Shelf: Upper left", 50, 400)
    document = read(page)
    printout, start = all_evidence([document])[0].view().printout, document.text.index(answer)
    assert printout.cuts_a_value("What is the offer?", start, start + len(answer)) == is_cut
