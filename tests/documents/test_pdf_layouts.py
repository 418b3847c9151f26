"""Labels, values and blocks on pages that are laid out, as orders and invoices are."""

import io

import docx
import pytest
from pdf_files import box, fields, lines, read, rows, rule, text

from rasor import Document, Reader
from rasor._document.passages import whole_parts
from rasor._document.read import extract
from rasor._document.views import view_of
from rasor._formats.file import File

ITEMS = [["Item", "Hours", "Amount"], ["Tuning", "2", "90.00"], ["New felts", "3", "140.00"]]


def view(document):
    return view_of(whole_parts(document)[0]).text


def test_addresses_side_by_side_stay_apart():
    page = rows(["Sold to", "Deliver to"], xs=(50, 300), font="B")
    page += rows(["Oda Brill", "Harbour School"], ["2 Mill Row", "9 Quay Street"], xs=(50, 300), y=164, step=12)
    assert fields(read(page)) == {"Sold to": "Oda Brill\n2 Mill Row", "Deliver to": "Harbour School\n9 Quay Street"}


@pytest.mark.parametrize("towns", [("4021 Weirdorf", "1012AB Kade"), ("Weir, DE 19901", "Eastholm EH4 2PL")])
def test_addresses_with_no_titles_stay_apart(towns):
    document = read(
        rows(["Oda Brill", "Harbour School"], ["2 Mill Row", "9 Quay Street"], towns, xs=(50, 300), step=12)
    )
    assert document.text == f"Oda Brill\n2 Mill Row\n{towns[0]}\n\nHarbour School\n9 Quay Street\n{towns[1]}"


def test_a_row_of_labels_stands_above_its_values():
    page = rows(["Job number:", "Booked on:", "Tuner:"], ["J-208", "4 May 2031", "Oda Brill"], step=13)
    assert fields(read(page)) == {"Job number": "J-208", "Booked on": "4 May 2031", "Tuner": "Oda Brill"}


def test_bold_labels_need_no_colon_beside_an_address():
    form = {"Job number": "J-208", "Instrument": "Upright piano", "Maker": "", "Pitch": "Concert", "Room": "Hall"}
    page = lines("Brill and Sons", "2 Mill Row", "Eastholm", y=155, step=11)
    page += lines(*form, x=250, step=15, font="B") + lines(*form.values(), x=350, step=15)
    document = read(page)
    assert fields(document) == form
    assert "Brill and Sons\n2 Mill Row\nEastholm" in document.text


def test_a_table_whose_row_names_are_bold_is_no_form():
    page = lines("Name", "Oda Brill", "Ivo Marsh", "Una Kell", font="B", step=16)
    page += rows(["Trade", "Town"], ["Tuner", "Eastholm"], ["Joiner", "Weir"], ["Carter", "Quay"], xs=(200, 350))
    assert fields(read(page)) == {}


@pytest.mark.parametrize("is_underlined", [False, True])
def test_each_box_holds_a_caption_and_its_value(is_underlined):
    form = {"Job number": "J-208", "Tuner": "Oda Brill", "Room": "", "Pitch": "Concert"}
    page = ""
    for number, (label, value) in enumerate(form.items()):
        x, y = 50 + 70 * (number % 2), 150 + 30 * (number // 2)
        page += box(x, y, x + 70, y + 30) + lines(label, value, x=x + 2, y=y + 11, step=14)
    page += rule(51, 163, 105, 163) * is_underlined
    assert fields(read(page)) == form


def test_a_head_that_shares_its_outline_with_a_table_is_no_row_of_it():
    form = {"Job number": "J-208", "Tuner": "Oda Brill", "Room": "Hall", "Pitch": "Concert"}
    page = rows(*([f"{label}:", value] for label, value in form.items()), xs=(50, 150)) + rows(*ITEMS, y=262, step=20)
    page += box(45, 130, 400, 310) + "".join(rule(45, y, 400, y) for y in (250, 270, 290))
    page += rule(195, 250, 195, 310) + rule(295, 250, 295, 310)
    document = read(page)
    assert fields(document) == form
    assert "the Amount of Tuning is 90.00" in view(document)


def head(number):
    return rows(["Job number:", number], ["Tuner:", "Oda Brill"], ["Room:", "Hall"], ["Pitch:", "Concert"], y=200)


def test_a_head_on_every_page_is_read_once():
    document = read(*(head("J-208") + rows(ITEMS[0], item, item, y=320) for item in ITEMS[1:]))
    assert document.text.count("Oda Brill") == 1
    assert "New felts" in document.text


def test_pages_that_are_different_records_keep_their_heads():
    assert read(head("J-208"), head("J-209")).text.count("Oda Brill") == 2


@pytest.mark.parametrize(
    "names", [("Carried over", "Brought over"), ("Übertrag", "Übertrag"), ("A reporter", "Report")]
)
def test_a_sum_that_is_carried_to_the_next_page_is_set_aside(names):
    first = rows(*ITEMS, [names[0], "", "230.00"], y=300)
    second = rows(ITEMS[0], [names[1], "", "230.00"], ["Travel", "1", "20.00"], ["Total", "", "250.00"], y=300)
    document = read(first, second)
    aside = [document.text[block.start : block.end] for block in document.blocks if block.aside]
    assert [each for each in aside if each] == [names[0], "230.00", names[1], "230.00"]


def test_a_closing_balance_is_not_set_aside():
    document = read(rows(*ITEMS, y=300), rows(*ITEMS, ["Balance carried forward", "", "460.00"], y=300))
    assert not any(block.aside for block in document.blocks)


def test_options_listed_under_a_label_are_a_choice():
    word = docx.Document()
    for line in ("Piano:", "☐ Grand", "☒ Upright", "Tuner: Oda Brill"):
        word.add_paragraph(line)
    word.save(saved := io.BytesIO())
    assert fields(extract(File(saved.getvalue(), "a.docx"))) == {
        "Piano": "Upright",
        "Grand": "No",
        "Tuner": "Oda Brill",
    }


@pytest.mark.parametrize(
    ("line", "read_as"),
    [
        ("Job / day: J-208 / 04/05/2031", "Job: J-208.\nday: 04/05/2031."),
        ("Phone/Fax: 0141 496 / 0141 497", "Phone: 0141 496.\nFax: 0141 497."),
        ("Job/order: J/208", "Job/order: J/208."),
        ("Job: J-208 / B", "Job: J-208 / B."),
    ],
)
def test_a_field_with_two_labels_and_two_values_is_read_as_two(line, read_as):
    assert read_as in view(Document(f"Tuner: Oda Brill\n{line}\nRoom: Hall"))


@pytest.mark.parametrize("dates", [("01.05.2031", "09.05.2031"), ("May 1, 2031", "May 9, 2031")])
def test_each_end_of_a_range_of_dates_can_be_asked_for(dates):
    form = f"Tuner: Oda Brill\nHire period: {' - '.join(dates)}\nBooked: 2 April 2031"
    questions = ["When does the hire start?", "When does the hire end?", "What is the hire period?"]
    assert [Reader.load().answer(question, form)[0].text for question in questions] == [*dates, " - ".join(dates)]


def test_fields_beside_an_address_are_no_part_of_it():
    address, form = ["Brill and Sons", "2 Mill Row", "Eastholm"], {"Job": "J-208", "Day": "4.5.2031", "Room": "Hall"}
    document = read(rows(*zip(address, map(": ".join, form.items()), strict=True), xs=(50, 350), step=12))
    assert fields(document) == form
    assert "\n".join(address) in document.text


def test_a_title_is_not_the_value_of_a_label():
    assert fields(read(text("Notes:", 50, 150) + text("INVOICE", 300, 150, size=24))).get("Notes", "") == ""
