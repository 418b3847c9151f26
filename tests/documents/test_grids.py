"""The same grid, written in each format by another library."""

import io

import docx
import openpyxl
import pdf_files
import pptx
import pytest
from marked_up import fields, headings_of, read


def saved(file):
    file.save(stream := io.BytesIO())
    return stream.getvalue()


def filled(table, rows):
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text


def word(rows):
    file = docx.Document()
    filled(file.add_table(len(rows), len(rows[0])), rows)
    return read(saved(file), "a.docx")


def slide(rows):
    deck = pptx.Presentation()
    filled(
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(len(rows), len(rows[0]), 0, 0, 900, 900).table,
        rows,
    )
    return read(saved(deck), "a.pptx")


def sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return read(saved(book), "a.xlsx")


def page(rows):
    return read("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows), "a.html")


def pdf(rows):
    return pdf_files.read(pdf_files.rows(*rows))


def labels_of(document, value):
    """Whether it is a field or a cell."""
    return [label for label, text in fields(document) if text == value] or [*sum(headings_of(document, value), ())]


each_format = pytest.mark.parametrize("written", [word, slide, sheet, page, pdf])


@each_format
def test_labels_with_no_colon_in_every_other_column(written):
    document = written(
        [
            ["Name", "Mara Jones", "Date of birth", "3 Feb 1990"],
            ["Spouse", "", "Phone", "555-0101"],
            ["City", "Leeds", "Zip", "12345"],
        ]
    )
    assert [labels_of(document, value) for value in ("Mara Jones", "", "555-0101")] == [["Name"], ["Spouse"], ["Phone"]]


@each_format
def test_a_name_above_amounts_is_no_heading(written):
    assert labels_of(written([["Tenant", "Mara Jones"], ["Rent", "$1,850"], ["Deposit", "$900"]]), "$900") == [
        "Deposit"
    ]


@each_format
def test_a_header_stays_one_above_such_words(written):
    document = written(
        [["Account", "Paid", "Payee", "Owed"], ["Rent", "$5", "Landlord", "$6"], ["Deposit", "$7", "Owner", "$8"]]
    )
    assert labels_of(document, "$8") == ["Deposit", "Owed"]


@each_format
def test_addresses_side_by_side(written):
    text = written([["Bill To", "Ship To"], ["Acme", "Birch"], ["Leeds", "Hull"]]).text
    assert sorted(["Ship To", "Leeds", "Hull", "Birch"], key=text.index) == ["Leeds", "Ship To", "Birch", "Hull"]


@each_format
def test_a_total_names_its_row(written):
    document = written(
        [
            ["Item", "Qty", "Price", "Amount"],
            ["Bolt", "3", "$2", "$6"],
            ["Nut", "1", "$1", "$1"],
            ["", "", "Total", "$7"],
        ]
    )
    assert labels_of(document, "$7") == ["Total", "Amount"]


@pytest.mark.parametrize("written", [word, page])
def test_each_party_signs_under_its_own_name(written):
    document = written([["LANDLORD", "TENANT"], ["Name: Roe", "Name: Jones"], ["Date: 1 May", "Date: 2 May"]])
    assert document.text.split("\n\n") == [
        "LANDLORD",
        "Name: Roe",
        "Date: 1 May",
        "TENANT",
        "Name: Jones",
        "Date: 2 May",
    ]


def test_fields_beside_a_letterhead():
    document = sheet(
        [["Acme", None, None, "INVOICE"], ["High St", None, "Date", "4 May"], ["Leeds", None, "Invoice #", "1042"]]
    )
    assert labels_of(document, "1042") == ["Invoice #"]


@each_format
def test_lists_side_by_side_under_the_same_heading(written):
    document = written(
        [
            ["Earnings", "Amount", "Deductions", "Amount"],
            ["Pay", "3,000", "Tax", "600"],
            ["Bonus", "200", "Pension", "150"],
        ]
    )
    assert (labels_of(document, "200"), labels_of(document, "150")) == (["Bonus", "Amount"], ["Pension", "Amount"])


@each_format
def test_a_repeated_heading_between_figures_parts_nothing(written):
    document = written([["Shop", "Change", "Sales", "Change"], ["Oslo", "1%", "30", "2%"], ["Kiel", "3%", "40", "4%"]])
    assert labels_of(document, "4%") == ["Kiel", "Change"]


@each_format
def test_two_people_in_one_row_stay_together(written):
    document = written([["Employee", "Age", "Spouse", "Age"], ["Ann", "30", "Bo", "31"], ["Cy", "40", "Di", "41"]])
    assert labels_of(document, "Di") == ["Cy", "Spouse"]
