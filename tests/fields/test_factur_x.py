"""A PDF with an invoice's XML inside it, with the bundled model."""

from decimal import Decimal

import pytest
from e_invoices import cii
from pdf_files import holding, lines, read

from rasor import extract

FIELDS = {
    "number": "What is the invoice number?",
    "total": {"question": "What is the total amount?", "type": "money"},
    "iban": {"question": "What is the IBAN?", "type": "iban"},
}


def record_of(total):
    page = lines("Invoice number: HF-30-0417", f"Total amount: EUR {total}", step=30)
    [record] = extract(FIELDS, read(page, catalog=holding({"factur-x.xml": cii().encode()})))
    return record


def test_a_value_that_both_give_is_quoted_from_the_page():
    record = record_of("66.30")
    assert (record["total"].value, record["total"].page) == (Decimal("66.30"), 1)
    assert not {"number", "total"} & set(record.check)


def test_a_disagreement_is_flagged_with_both_values():
    record = record_of("96.30")
    assert record["total"].value == Decimal("96.30")
    assert 'the page says "EUR 96.30", but the invoice\'s XML says "66.30 EUR"' in record.check["total"]
    assert "number" not in record.check


def test_the_xml_fills_in_for_a_page_in_another_language():
    page = lines("Rechnung Nr. HF-30-0417", "Nettobetrag: 55,25 EUR", "Gesamtbetrag: 66,30 EUR", step=30)
    [record] = extract(FIELDS, read(page, catalog=holding({"zugferd-invoice.xml": cii().encode()})))
    assert (record["total"].value, record["total"].flag) == (Decimal("66.30"), None)


def test_a_value_that_no_page_shows_is_filled_and_flagged():
    record = record_of("66.30")
    assert (record["iban"].value, record["iban"].page) == ("DE89370400440532013000", None)
    assert "only the invoice's XML says" in record.check["iban"]


@pytest.mark.parametrize("is_in_a_pdf", [True, False])
def test_the_ready_fields_of_a_sound_e_invoice_add_up(is_in_a_pdf, tmp_path):
    page = lines("Rechnung Nr. HF-30-0417", "Netto: 55,25 EUR", "MwSt.: 11,05 EUR", "Gesamt: 66,30 EUR", step=30)
    (path := tmp_path / "invoice.xml").write_text(cii(), encoding="utf-8")
    [record] = extract(
        "invoice", read(page, catalog=holding({"factur-x.xml": cii().encode()})) if is_in_a_pdf else path
    )
    sums = [(str(record[name].value), record[name].flag) for name in ("net", "tax", "total")]
    assert sums == [("55.25", None), ("11.05", None), ("66.30", None)]
