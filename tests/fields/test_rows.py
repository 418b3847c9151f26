"""Finding the rows of a table or a list, in any format."""

from datetime import date
from decimal import Decimal

import docx
import openpyxl
import pytest
from e_invoices import cii
from pdf_files import holding, lines, read, rows, text, turned

from rasor import Document, RasorError, Reader, extract


def money(question):
    return {"question": question, "type": "money"}


ITEMS = {
    "description": "What is the item?",
    "quantity": {"question": "What is the quantity?", "type": "number"},
    "amount": money("What is the line's amount?"),
}
HEADER = ("Description", "Qty", "Unit price", "Amount")
GOODS = [
    ("Oak shelf", "2", "45.00", "90.00"),
    ("Tax advice", "3", "20.00", "60.00"),
    ("Total Care wax", "1", "7.50", "7.50"),
]
SUMS = [("Subtotal", "", "", "157.50"), ("VAT 20%", "", "", "31.50"), ("Total", "", "", "189.00")]
BOUGHT = [("Oak shelf", 2, 90), ("Tax advice", 3, 60), ("Total Care wax", 1, Decimal("7.5"))]
XS = (50, 260, 330, 430)


def record_of(document, columns=ITEMS, **options):
    [record] = extract(
        {"items": {"rows": columns}}, Document(document) if isinstance(document, str) else document, **options
    )
    assert not record.error
    return record


def values(record):
    return [tuple(c and (c.text if c.value is None else c.value) for c in row.values()) for row in record["items"]]


def save(path, table):
    if path.suffix == ".docx":
        document = docx.Document()
        for target, row in zip(document.add_table(len(table), len(table[0])).rows, table, strict=True):
            for cell, words in zip(target.cells, row, strict=True):
                cell.text = words
        document.save(path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append([float(cell) if cell[:1].isdigit() else cell for cell in row])
        book.save(path)
    else:
        line = {
            ".html": lambda row: "<tr><td>" + "</td><td>".join(row) + "</td></tr>",
            ".md": lambda row: "| " + " | ".join(row) + " |" + "\n|---|---|---|---|" * (row == table[0]),
            ".csv": ",".join,
            ".txt": lambda row: row[0].ljust(24) + "".join(cell.rjust(12) for cell in row[1:]),
        }[path.suffix]
        path.write_text("<table>" * (path.suffix == ".html") + "\n".join(map(line, table)))
    return path


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "html", "md", "csv", "txt"])
def test_each_format_gives_the_items_and_not_the_sums(tmp_path, suffix):
    record = record_of(save(tmp_path / f"a.{suffix}", [HEADER, *GOODS, *SUMS]))
    assert (values(record), record.check) == (BOUGHT, {})


@pytest.mark.parametrize(
    ("header", "total"),
    [
        (("Bezeichnung", "Menge", "Einzelpreis", "Gesamt"), "Zwischensumme"),
        (("Désignation", "Qté", "P.U. HT", "Montant HT"), "Total HT"),
        (("Concepto", "Cant.", "Precio", "Importe"), "Base imponible"),
        (("Descrizione", "Q.tà", "Prezzo", "Importo"), "Imponibile"),
        (("Omschrijving", "Aantal", "Prijs", "Bedrag"), "Subtotaal"),
        (("Descrição", "Qtd.", "Preço unit.", "Valor"), "Total líquido"),
        (("Vare", "Antall", "Pris", "Beløp"), "Sum"),  # only the arithmetic says which is which
    ],
)
def test_headings_in_other_languages(header, total):
    body = [[cell.replace(".", ",") for cell in row] for row in [*GOODS, (total, "", "", "157.50")]]
    assert values(record_of(read(rows(header, *body, xs=XS)))) == BOUGHT


def test_a_cell_quotes_its_words_and_has_the_boxes_of_each_line():
    document = read(rows(HEADER, ("Oak shelf, oiled, with\nbrass brackets", *GOODS[0][1:]), *GOODS[1:], *SUMS, xs=XS))
    record = record_of(document)
    name, _, amount = record["items"][0].values()
    assert values(record)[0][0] == "Oak shelf, oiled, with brass brackets"
    assert [round(box.left) for box in (*name.boxes, *amount.boxes)] == [50, 50, 430]
    assert all(document.text[cell.start : cell.end] == cell.text for row in record["items"] for cell in row.values())


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_runs_over_pages(repeats_header):
    carried = ("Carried forward", "", "", "150.00")
    first = rows(HEADER, *GOODS[:2], carried, xs=XS) + text("Larch Joinery, page 1", 50, 770)
    second = rows(*[HEADER] * repeats_header, carried, GOODS[2], *SUMS, xs=XS)
    record = record_of(read(first, second))
    assert (values(record), [row["amount"].page for row in record["items"]]) == (BOUGHT, [1, 1, 2])


def test_a_page_on_its_side_or_askew():
    page = rows(HEADER, *GOODS, *SUMS, xs=XS)
    assert values(record_of(read(page, rotate=90))) == values(record_of(read(turned(page, 3)))) == BOUGHT


def test_a_receipt_has_no_header():
    receipt = """Corner Cafe
Tel 020 7946 0958
2 x Flat white        7.00 A
Rye loaf
  3 @ 2.10            6.30 B
Apple juice           2.20 A
T0TAL                15.50
Cash                 20.00
Change                4.50"""
    bought = [("Flat white", 2, 7), ("Rye loaf", 3, Decimal("6.3")), ("Apple juice", None, Decimal("2.2"))]
    record = record_of(receipt)
    assert (values(record), record.check) == (bought, {})


def test_a_table_of_taxes_under_a_receipt_is_not_its_items():
    receipt = """MILCH 3,8%        1,29 B
BANANEN           1,87 B
 0,940 kg x 1,99 EUR/kg
SUMME      EUR    3,16
Steuer    Netto   Steuer   Brutto
B 7,0%     2,95     0,21     3,16"""
    bought = [("MILCH 3,8%", None, Decimal("1.29")), ("BANANEN", Decimal("0.94"), Decimal("1.87"))]
    assert values(record_of(receipt)) == bought


def test_an_empty_column_or_row_does_not_end_a_sheet_s_table(tmp_path):
    table = [(name, "", *rest) for name, *rest in (HEADER, GOODS[0], ("",), *GOODS[1:], *SUMS)]
    assert values(record_of(save(tmp_path / "a.xlsx", [("Larch Joinery",), (), *table]))) == BOUGHT


@pytest.mark.parametrize("offset", [6, 12])
def test_figures_may_stand_beside_the_middle_or_the_end_of_a_name(offset):
    page = rows(HEADER, xs=XS, y=120)
    for top, (name, *figures) in zip((150, 190, 230), GOODS, strict=True):
        page += lines(name, "as ordered", y=top) + rows(figures, xs=XS[1:], y=top + offset)
    assert values(record_of(read(page))) == [(f"{name} as ordered", *figures) for name, *figures in BOUGHT]


def test_a_statement_s_debits_and_credits_are_one_amount():
    statement = rows(
        ("Date", "Details", "Paid out", "Paid in", "Balance"),
        ("", "Balance brought forward", "", "", "100.00"),
        ("14 May 2031", "Total Fuels", "40.00", "", "60.00"),
        ("15 May 2031", "Payment", "", "25.00", "85.00"),
        ("", "Closing balance", "", "", "85.00"),
        xs=(50, 140, 320, 400, 480),
    )
    columns = {"day": {"question": "When was it?", "type": "date"}, "who": "Who was paid?", "sum": money("How much?")}
    wanted = [(date(2031, 5, 14), "Total Fuels", -40), (date(2031, 5, 15), "Payment", 25)]
    assert values(record_of(read(statement), columns)) == wanted


def test_the_questions_choose_among_tables_and_columns(tmp_path):
    schedule = (
        "| Lease year | Annual rent | Monthly rent |\n|---|---|---|\n| 1 | $12,000 | $1,000 |\n| 2 | $13,200 | $1,100 |"
    )
    path = save(tmp_path / "lease.md", [HEADER, *GOODS])
    path.write_text(f"{path.read_text()}\n\nThe rent is as follows.\n\n{schedule}")
    columns = {"year": "Which year of the lease is it?", "rent": money("What is the monthly rent?")}
    assert values(record_of(path, columns)) == [("1", 1000), ("2", 1100)]
    assert values(record_of(path)) == BOUGHT


def test_rows_that_do_not_add_up_are_named():
    record = record_of(read(rows(HEADER, GOODS[0], ("Hinges", "3", "2.00", "9.00"), *SUMS, xs=XS)))
    assert len(record["items"]) == 2
    assert "low score" in record.check["items"]
    assert record.check["items"].endswith("(row 2)")


def test_a_missing_row_is_noticed():
    record = record_of(read(rows(HEADER, *GOODS[:2], *SUMS, xs=XS)))
    assert record.check["items"] == "the rows that end here do not add up to the sum under them (row 2)"


@pytest.mark.parametrize(
    ("subtotal", "fault"), [("157.50", None), ("175.50", "net is 18.00 more than sum(items.amount)")]
)
def test_a_field_may_equal_a_column_s_sum(subtotal, fault):
    fields = {"net": money("What is the subtotal?") | {"equals": "sum(items.amount)"}, "items": {"rows": ITEMS}}
    [record] = extract(fields, read(rows(HEADER, *GOODS, ("Subtotal", "", "", subtotal), xs=XS)))
    assert (record["net"].text, record["net"].flag) == (subtotal, fault)


def test_prose_has_no_rows():
    record = record_of("The rent is $1,850 a month.\nThe deposit is $900.\n\nIt is due on 1 May 2031.")
    assert (record["items"], record.check) == ([], {"items": "no rows were found"})


def test_an_invoice_s_xml_gives_its_lines_once(tmp_path):
    (tmp_path / "a.xml").write_text(cii(), encoding="utf-8")
    stated = values(record_of(tmp_path / "a.xml"))
    assert sum(amount for *_, amount in stated) == Decimal("55.25")
    embedded = holding({"factur-x.xml": cii().encode()})
    shown = [(name, str(count), "", f"{amount:.2f}") for name, count, amount in stated]
    record = record_of(read(rows(HEADER, *shown, xs=XS), catalog=embedded))
    assert (values(record), record["items"][0]["amount"].page, record.check) == (stated, 1, {})
    record = record_of(read(lines("Invoice", "Total: 66.30"), catalog=embedded))
    assert values(record) == stated
    assert "only the invoice's XML says" in record.check["items"]


def test_the_model_is_not_run(monkeypatch):
    reader = Reader.load()
    monkeypatch.setattr("onnxruntime.InferenceSession.run", None)
    table = "\n".join(f"Part {number:<20}{2:>6}{1.5:>14.2f}{3:>12.2f}" for number in range(300))
    record = record_of(f"{'Description':<25}{'Qty':>6}{'Unit price':>14}{'Amount':>12}\n{table}", reader=reader)
    assert values(record) == [(f"Part {number}", 2, 3) for number in range(300)]


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"rows": {}}, "length >= 1"),
        ({"rows": {"a": "What?"}, "type": "money"}, "belong to its columns"),
        ({"rows": {"a": {"rows": {"b": "What?"}}}}, "holds one value"),
        ({"rows": {"a": {"type": "money"}}}, "field items: field a: the question is empty"),
    ],
)
def test_a_wrong_field_is_refused(field, message):
    with pytest.raises(RasorError, match=message):
        extract({"items": field}, [])
