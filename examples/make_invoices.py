"""Write the sample invoices, and their true values into `truth.csv`. Every name and amount is invented.

With the `dev` extra installed: python examples/make_invoices.py
"""

import csv
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from html import escape
from pathlib import Path
from random import Random

import docx
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

HERE = Path(__file__).parent
CUSTOMERS = [
    ("Alder Grove Dental", "7 Quarry Lane", "Easthaven"),
    ("Marlow & Finch LLP", "220 Canal Street", "Port Elwin"),
    ("Bluewater Cycles", "15 Station Road", "Norbridge"),
    ("Oakfield Nursery", "3 Orchard Way", "Little Harwick"),
    ("Redstone Bakery", "88 Market Square", "Caldmoor"),
]


@dataclass(frozen=True)
class Supplier:
    name: str
    address: tuple[str, str]
    number_pattern: str
    currency: str
    tax_percent: int
    prices: dict[str, str]


@dataclass(frozen=True)
class Invoice:
    supplier: Supplier
    customer: tuple[str, str, str]
    number: str
    order: str
    issued: date
    counts: dict[str, int]

    @property
    def due(self):
        return self.issued + timedelta(days=30)

    @property
    def net(self):
        return sum(count * Decimal(self.supplier.prices[item]) for item, count in self.counts.items())

    @property
    def tax(self):
        return round(self.net * self.supplier.tax_percent / 100, 2)

    @property
    def total(self):
        return self.net + self.tax

    def money(self, amount):
        return f"{self.supplier.currency}{amount:,.2f}"

    def item_rows(self):
        for item, count in self.counts.items():
            price = Decimal(self.supplier.prices[item])
            yield item, str(count), self.money(price), self.money(count * price)


class Page:
    """A PDF page on which places are points from the top left."""

    def __init__(self, path):
        self.canvas = Canvas(str(path), pagesize=A4, invariant=True)

    def text(self, x, y, *lines, size=10, bold=False, right=False):
        self.canvas.setFont("Helvetica-Bold" if bold else "Helvetica", size)
        draw = self.canvas.drawRightString if right else self.canvas.drawString
        for number, line in enumerate(lines):
            draw(x, A4[1] - y - 14 * number, line)

    def rule(self, y):
        self.canvas.setLineWidth(0.5)
        self.canvas.line(50, A4[1] - y, 545, A4[1] - y)

    def items(self, y, header, rows, sums):
        """The items, with the sums below them on the right."""
        self.rule(y + 6)
        for row in (header, *rows):
            self.text(50, y, row[0], bold=row is header)
            for x, cell in zip((370, 460, 545), row[1:], strict=True):
                self.text(x, y, cell, bold=row is header, right=True)
            y += 20
        self.rule(y - 12)
        for row in sums:
            y += 18
            self.text(370, y, row[0], bold=row is sums[-1])
            self.text(545, y, row[1], bold=row is sums[-1], right=True)


def labels_beside_values(invoice, path):
    page, supplier = Page(path), invoice.supplier
    page.text(50, 70, supplier.name, size=16, bold=True)
    page.text(50, 88, *supplier.address)
    page.text(545, 70, "INVOICE", size=20, right=True)
    page.text(50, 160, "Bill to:", bold=True)
    page.text(50, 174, *invoice.customer)
    page.text(360, 160, "Invoice no.:", "Invoice date:", "Due date:", "Your order:", bold=True)
    page.text(445, 160, invoice.number, f"{invoice.issued:%b %d, %Y}", f"{invoice.due:%b %d, %Y}", invoice.order)
    sums = [
        ("Subtotal", invoice.net),
        (f"Sales tax {supplier.tax_percent}%", invoice.tax),
        ("Total due", invoice.total),
    ]
    written = [(label, invoice.money(amount)) for label, amount in sums]
    page.items(270, ("Description", "Qty", "Unit price", "Amount"), invoice.item_rows(), written)
    page.text(50, 780, "Please pay within 30 days, and quote the invoice number.", size=9)
    page.canvas.save()


def labels_above_values(invoice, path):
    page, supplier = Page(path), invoice.supplier
    page.text(50, 80, "Tax invoice", size=24, bold=True)
    details = {
        "Invoice number": invoice.number,
        "Date of issue": f"{invoice.issued.day} {invoice.issued:%B %Y}",
        "Payment due": f"{invoice.due.day} {invoice.due:%B %Y}",
        "Purchase order": invoice.order,
    }
    for column, (label, value) in enumerate(details.items()):
        page.text(50 + 130 * column, 125, label, size=8, bold=True)
        page.text(50 + 130 * column, 139, value)
    for x, label, lines in ((50, "From", (supplier.name, *supplier.address)), (310, "Billed to", invoice.customer)):
        page.text(x, 190, label, size=8, bold=True)
        page.text(x, 204, *lines)
    sums = [("Net", invoice.net), (f"VAT at {supplier.tax_percent}%", invoice.tax), ("Amount due", invoice.total)]
    written = [(label, invoice.money(amount)) for label, amount in sums]
    page.items(295, ("Job", "Quantity", "Rate", "Line total"), invoice.item_rows(), written)
    page.canvas.save()


def letter(invoice):
    """Its heading, then paragraphs as strings and tables as lists of rows."""
    supplier = invoice.supplier
    return [
        supplier.name,
        ", ".join(supplier.address),
        [
            ("Customer", invoice.customer[0]),
            ("Invoice", invoice.number),
            ("Date", invoice.issued.isoformat()),
            ("Booking", invoice.order),
        ],
        [("Service", "Units", "Price", "Amount"), *invoice.item_rows()],
        f"The services come to {invoice.money(invoice.net)}, and VAT adds {invoice.money(invoice.tax)}. "
        f"Please pay the total of {invoice.money(invoice.total)} by {invoice.due.isoformat()}.",
    ]


def letter_in_word(invoice, path):
    heading, *parts = letter(invoice)
    document = docx.Document()
    document.add_heading(heading)
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
            continue
        for row, texts in zip(document.add_table(len(part), len(part[0]), "Table Grid").rows, part, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        document.add_paragraph()
    document.save(path)


def letter_in_html(invoice, path):
    heading, *parts = letter(invoice)
    lines = ['<!doctype html>\n<meta charset="utf-8">', f"<h1>{escape(heading)}</h1>"]
    for part in parts:
        if isinstance(part, str):
            lines.append(f"<p>{escape(part)}</p>")
            continue
        rows = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in part)
        lines += ['<table border="1" cellpadding="4">', *(f"<tr>{row}</tr>" for row in rows), "</table><br>"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


HARBOUR = Supplier(
    "Harbour Office Supplies Inc.",
    ("410 Dockside Avenue", "Port Elwin"),
    "HOS-{}",
    "$",
    8,
    {"Copy paper, box": "38.50", "Toner cartridge": "84.00", "Desk lamp": "46.25", "Ring binder": "3.80"},
)
JUNIPER = Supplier(
    "Juniper Print Studio Ltd",
    ("12 Weavers Yard", "Norbridge"),
    "JP{}",
    "£",
    20,
    {"Business cards, 500": "42.00", "Poster, A1": "18.50", "Design, one hour": "65.00", "Leaflets, 1,000": "129.00"},
)
TERN = Supplier(
    "Tern Freight BV",
    ("Kade 54", "Oostvliet"),
    "TF-31-{}",
    "€",
    21,
    {"Pallet delivery": "96.00", "Storage, one week": "22.50", "Customs papers": "55.00", "Waiting time": "40.00"},
)
BATCHES = [
    (HARBOUR, labels_beside_values, "pdf", 4),
    (JUNIPER, labels_above_values, "pdf", 4),
    (TERN, letter_in_word, "docx", 2),
    (TERN, letter_in_html, "html", 2),
]


def invent(supplier, serial, chance):
    items = chance.sample(list(supplier.prices), chance.randint(2, 4))
    return Invoice(
        supplier,
        chance.choice(CUSTOMERS),
        supplier.number_pattern.format(2000 + 37 * serial),
        f"PO-{chance.randint(10_000, 99_999)}",
        date(2031, 1, 1) + timedelta(days=20 * serial + chance.randrange(20)),
        {item: chance.randint(1, 12) for item in items},
    )


def main():
    chance, truth = Random(0), []
    (HERE / "invoices").mkdir(exist_ok=True)
    for supplier, write, ending, count in BATCHES:
        for _ in range(count):
            invoice = invent(supplier, len(truth), chance)
            name = f"invoices/{supplier.name.split()[0].lower()}-{len(truth) % 4 + 1}.{ending}"
            write(invoice, HERE / name)
            values = supplier.name, invoice.customer[0], invoice.number, invoice.issued, invoice.total
            truth.append((f"{HERE.name}/{name}", *values))
    with (HERE / "truth.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("source", "supplier", "customer", "number", "date", "total"), *truth]
        )


if __name__ == "__main__":
    main()
