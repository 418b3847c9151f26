import pytest
from e_invoices import cii, ubl
from marked_up import fields, read

from rasor import RasorError

FIELDS = {
    "Invoice number": "HF-30-0417",
    "Invoice date": "2030-04-03",
    "Due date": "2030-05-02",
    "Currency": "EUR",
    "Supplier (seller)": "Hafenfeld GmbH",
    "Supplier address": "Kaiweg 4, 24103 Kiel, DE",
    "Supplier VAT number": "DE123456789",
    "Customer (buyer)": "Skarvik Ferries AS",
    "Purchase order": "PO-5521",
    "Sum of lines": "55.25 EUR",
    "Subtotal (net amount)": "55.25 EUR",
    "VAT (total tax)": "11.05 EUR",
    "Total amount": "66.30 EUR",
    "Already paid": "20.00 EUR",
    "Amount due": "46.30 EUR",
    "VAT rate": "20%",
    "Payment method": "Bank transfer",
    "Bank account (IBAN)": "DE89370400440532013000",
}


@pytest.mark.parametrize("markup", [ubl(), cii()], ids=["UBL", "CII"])
def test_both_syntaxes_give_the_same_fields_and_lines(markup):
    invoice = read(markup, "a.xml")
    *known, (_, without_a_term) = fields(invoice)
    assert (known, without_a_term) == (list(FIELDS.items()), "Berth 7")
    [table] = invoice.tables
    assert [[invoice.text[cell.start : cell.end] for cell in row] for row in table.header + table.rows] == [
        ["Description", "Quantity", "Unit price", "VAT rate", "Amount"],
        ["Mooring rope", "12", "4.50 EUR", "20%", "54.00 EUR"],
        ["Brass cleat", "1", "1.25 EUR", "20%", "1.25 EUR"],
    ]
    assert [block.stored for block in invoice.blocks if block.kind == "value"][:2] == [None, "2030-04-03"]


@pytest.mark.parametrize(
    "content",
    [
        ubl().encode("utf-16"),
        f"\ufeff\r\n{ubl()}".encode(),
        f"<StandardBusinessDocument><Header/>{ubl().partition('?>')[2]}</StandardBusinessDocument>",
        cii()
        .replace("Invoice:100", "Document:invoice:1p0")
        .replace("IndustryInvoice", "IndustryDocument")
        .replace("r:ExchangedDocument>", "r:HeaderExchangedDocument>")
        .replace("r:ExchangedDocument ", "r:HeaderExchangedDocument ")
        .replace("HeaderTrade", "SupplyChainTrade"),
    ],
    ids=["UTF-16", "BOM", "envelope", "ZUGFeRD 1"],
)
def test_other_ways_to_save_one(content):
    assert dict(fields(read(content, "invoice"))).items() >= FIELDS.items()


def test_a_credit_note_says_so():
    note = ubl().replace("Invoice", "CreditNote").replace("CreditNotedQ", "CreditedQ").replace(">380<", ">381<")
    for markup in (note, cii().replace(">380<", ">381<")):
        document = read(markup, "a.xml")
        assert document.text.startswith("Credit note\n")
        assert "Mooring rope | 12 |" in document.text


def test_tax_in_a_second_currency_is_not_the_invoice_s_tax():
    tax = '<a:TaxTotalAmount currencyID="EUR">'
    found = fields(read(cii().replace(tax, f'<a:TaxTotalAmount currencyID="NOK">130</a:TaxTotalAmount>{tax}'), "a.xml"))
    assert [value for label, value in found if label == "VAT (total tax)"] == ["11.05 EUR"]


def test_other_xml_stays_text_and_a_damaged_invoice_is_refused():
    schema = '<schema targetNamespace="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"/>'
    assert read(schema, "a.xsd").text == schema
    with pytest.raises(RasorError, match=r"a\.xml .* damaged in line"):
        read(ubl()[:-200], "a.xml")
