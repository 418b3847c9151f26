"""One invoice, saved as PDF, Word, HTML and a workbook, is one document."""

import datetime
import io
import random
from html import escape
from typing import NamedTuple

import docx
import openpyxl
import pdf_files
import pytest
from faker import Faker
from openpyxl.styles import Font

import rasor
from rasor._document.read import extract
from rasor._formats.file import File

LABELS = [
    ["Invoice number", "Invoice no.", "Reference"],
    ["Invoice date", "Date", "Date of issue"],
    ["Customer", "Client"],
    ["Order number", "Account"],
]
FIELDS = {
    "number": "What is the invoice number?",
    "date": {"question": "What is the invoice date?", "type": "date"},
    "customer": "Who is the customer?",
    "total": {"question": "What is the total?", "type": "money"},
}


class Invoice(NamedTuple):
    title: str
    form: list[list[str]]  # labels and values in turn
    has_bold_labels: bool
    items: list[list[str]]  # under a header
    is_ruled: bool
    closing: str


def invoice(seed):
    choose, fake = random.Random(seed), Faker("en_GB")
    fake.seed_instance(seed)
    day = datetime.date(2031, 1, 1) + datetime.timedelta(choose.randrange(1000))
    values = [
        fake.bothify(choose.choice(["INV-#####", "####", "??/####"])).upper(),
        day.strftime(choose.choice(["%d %B %Y", "%Y-%m-%d"])),
        f"{fake.last_name()} Ltd",
        fake.numerify("PO-%###"),
    ]
    colon, per_row = choose.choice(["", ":"]), choose.choice([2, 4])
    cells = [
        text for labels, value in zip(LABELS, values, strict=True) for text in (choose.choice(labels) + colon, value)
    ]
    lines = [(choose.randint(1, 9), choose.randint(100, 90_000) / 100) for _ in range(choose.randint(2, 8))]
    items = [[choose.choice(["Description", "Item"]), choose.choice(["Quantity", "Qty"]), "Price", "Amount"]]
    items += [
        [f"{fake.color_name()} paint", str(count), f"{price:.2f}", f"{count * price:,.2f}"] for count, price in lines
    ]
    items += [["Total", "", "", f"{sum(count * price for count, price in lines):,.2f}"]]
    form = [cells[at : at + per_row] for at in range(0, len(cells), per_row)]
    return Invoice(
        "Invoice", form, choose.random() < 0.5, items, choose.random() < 0.5, "Please pay within thirty days."
    )


def grids(bill):
    """The form and the table, with whether each cell is bold."""
    yield [[(text, bill.has_bold_labels and at % 2 == 0) for at, text in enumerate(row)] for row in bill.form]
    yield [[(text, row is bill.items[0]) for text in row] for row in bill.items]


def as_pdf(bill):
    page, y, xs = pdf_files.text(bill.title, 50, 110, size=18, font="B"), 150, (50, 190, 330, 450)
    for grid in grids(bill):
        top = y
        for row in grid:
            for (text, is_bold), x in zip(row, xs, strict=False):
                page += pdf_files.text(text, x, y, font="B" if is_bold else "F")
            y += 18
        if bill.is_ruled:
            sides = [x - 5 for x in (*xs, 560)[: len(grid[0]) + 1]]
            page += "".join(pdf_files.rule(x, top - 13, x, y - 13) for x in sides)
            page += "".join(pdf_files.rule(sides[0], at, sides[-1], at) for at in range(top - 13, y, 18))
        y += 40
    return pdf_files.pdf(page + pdf_files.text(bill.closing, 50, y))


def as_docx(bill):
    document = docx.Document()
    document.add_heading(bill.title, 1)
    for grid in grids(bill):
        table = document.add_table(len(grid), len(grid[0]))
        for row, drawn in zip(grid, table.rows, strict=True):
            for (text, is_bold), cell in zip(row, drawn.cells, strict=True):
                cell.paragraphs[0].add_run(text).bold = is_bold
        document.add_paragraph()
    document.add_paragraph(bill.closing)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def as_html(bill):
    def cell(text, is_bold):
        return f"<td><b>{escape(text)}</b></td>" if is_bold else f"<td>{escape(text)}</td>"

    tables = ("".join(f"<tr>{''.join(cell(*each) for each in row)}</tr>" for row in grid) for grid in grids(bill))
    return f"<h1>{bill.title}</h1>{''.join(f'<table>{rows}</table>' for rows in tables)}<p>{bill.closing}</p>".encode()


def as_xlsx(bill):
    book = openpyxl.Workbook()
    sheet, number = book.active, 1
    for grid in ([[(bill.title, True)]], *grids(bill), [[(bill.closing, False)]]):
        for row in grid:
            for column, (text, is_bold) in enumerate(row, 1):
                sheet.cell(number, column, text or None).font = Font(bold=is_bold)
            number += 1
        number += 1
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def documents_of(bill):
    writers = {"a.pdf": as_pdf, "a.docx": as_docx, "a.html": as_html, "a.xlsx": as_xlsx}
    return [extract(File(write(bill), name)) for name, write in writers.items()]


def blocks_of(document):
    return [
        (block.kind, document.text[block.start : block.end], block.section, block.row_headings, block.column_headings)
        for block in document.blocks
    ]


@pytest.mark.parametrize("seed", range(24))
def test_the_blocks_are_the_same_and_are_those_that_were_written(seed):
    bill = invoice(seed)
    first, *others = map(blocks_of, documents_of(bill))
    written = [text.rstrip(":") for row in bill.form for text in row]
    assert [block[:2] for block in first[1:9]] == list(zip(["label", "value"] * 4, written, strict=True))
    assert ("cell", bill.items[1][3], (bill.title,), (bill.items[1][0],), ("Amount",)) in first
    assert others == [first] * 3


@pytest.mark.parametrize("seed", range(3))
def test_the_cells_are_the_same(seed):
    records = list(rasor.extract(FIELDS, documents_of(invoice(seed))))
    first, *others = ([(record[name].text, record[name].value) for name in FIELDS] for record in records)
    assert others == [first] * 3
    # A page's boxes give the model a second view of each label, which moves the scores a little.
    on_a_page, *scores = ([record[name].score for name in FIELDS] for record in records)
    assert scores == [scores[0]] * 3
    assert on_a_page == pytest.approx(scores[0], abs=0.1)
