"""Signs, scales, identifiers, and what the rest of a document says of a value. None stands for a flagged one."""

from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from rasor import Document, read_document
from rasor._values.document import DocumentValues
from rasor._values.types import value_type


def values(kind, document):
    [mentions] = DocumentValues.of(Document(document) if isinstance(document, str) else document).mentions(
        value_type(kind)
    )
    return [None if each.flag else each.value for each in mentions]


def decimals(written):
    return [None if each == "?" else Decimal(each) for each in written.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(f"Balance: {amount}", "-71.2") for amount in ("£71.20 CR", "71.20CR", "71.20 Cr.", "71.20-", "$71.20-")],
        *[(f"Balance: {amount}", "-71.2") for amount in ("—$71.20", "− 71.20", "- €71,20", "$ -71.20", "71.20 -")],
        *[(f"Balance: {amount}", "-71.2") for amount in ("minus $71.20", "<71.20>", "£71.20 in credit", "▲71.20")],
        *[(f"Saldo: {amount}", "-71.2") for amount in ("71,20- €", "71,20 €-", "€ 71,20-", "71,20 EUR Guthaben")],
        *[(f"Saldo: {amount}", "-71.2") for amount in ("(71,20) €", "(71,20 €)", "71,20 € a su favor", "EUR-71,20")],
        ("Balance: £71.20 DR", "71.2"),
        ("Saldo: 71,20 S", "?"),
        ("The result was ($7,100) after tax.", "-7100"),
        ("Result: $(1.2) million for the year", "-1200000"),
        ("Result (7,100.00)", "-7100"),
        ("Result ($7,100.00) before tax", "-7100"),
        ("Result for 2030 ($7,100)", "2030 -7100"),
        ("The result ($7,100) was poor.", "?"),
        ("Parking ($70)", "?"),
        ("Pay the deposit ($700)\nbefore you move in", "700"),
        ("A deposit of 10% ($700.00)", "700"),
        ("Closing balance 71,20 H", "?"),
        ("Preis: -,70 €", "0.7"),
        ("Tea 12.000\nRice 35.500\nTotal 47.500", "12000 35500 47500"),
        ("Total: KWD 47.500\nPaid 12.000", "47.5 12"),
        ("Balance: CR £71.20", "-71.2"),
        ("Balance: CR 71.20", "-71.2"),
        ("Total:\n\n- $71.20\n", "?"),
        ("Sales 4,100 (3,200) 900", "4100 -3200 900"),
        ("The deposit ($700.00) is due.", "700"),
        ("It is seven hundred dollars ($700.00)", "700 700"),
        ("It costs €100.00 ($110.00)", "100 110"),
        ("Rent - $950", "950"),
        ("Rent:- Rs. 950/-", "950"),
        ("Fees:\n- $950\n- $20", "950 20"),
        ("Total------$950.00", "950"),
        ("It costs $10-$20, or 30.00-40.00, or 50–60 €.", "10 20 30 40 50 60"),
        ("A $50 credit applies.", "50"),
        ("Miete: 950,- €", "950"),
        ("Total: Fr. 7'100.—", "7100"),
    ],
)
def test_signs(text, expected):
    assert values("money", text) == decimals(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Preis: ,75 €", "0.75"),
        ("Total: 31 907.15", "31907.15"),
        ("It came to USD 31 907.15 in all.", "31907.15"),
        ("Bolts 3 907.15 2721.45", "3 907.15 2721.45"),
        ("Total: $31, 907. 15", "31907.15"),
        ("Total: 31 ,907.15", "31907.15"),
        ("It was $5. 15 people paid.", "5 15"),
        ("Sizes: 100, 200", "100 200"),
        ("5,00 € 10,00 €", "5 10"),
        ("2 € 10,00", "2 10"),
        ("7 Mio. €, 1,5 Mrd. Euro, 40 TEUR, T€ 12, 9 k€, 2 M€, 80 Tsd. EUR", "7e6 1.5e9 4e4 12e3 9e3 2e6 8e4"),
        ("3 millions d'euros, 4 mil millones de euros, € 2,5 mln", "3e6 4e9 2.5e6"),
        ("The debt is $2 billion.", "2e9"),
        ("Die Schuld ist eine Billion Euro.", "1e12"),
        ("$4.5M, £3 bn, USD 7m, $1.5tn, ₹2.5 Cr, Rs 4 lakh", "4.5e6 3e9 7e6 1.5e12 2.5e7 4e5"),
        ("Balance: Rs 12,500.00 Cr", "-12500"),
        ("Milk 2.49 B", "2.49"),
        ("Sales were 2.3M, of 1.1B in all.", "2.3e6 1.1e9"),
        ("Total: 1.23E+11", ""),
        ("It is $1,500 (one thousand four hundred dollars).", "? ?"),
        ("It is nine hundred euros (EUR 90.00).", "? ?"),
        ("It is $1,500 (in words: fifteen hundred dollars).", "1500 1500"),
        ("It is nine hundred euros ($990.00).", "900 990"),
        ("Milk $2.49 B", "?"),
        ("It is $2-3 million, or 5 million 300 thousand euros.", "2e6 3e6 5.3e6"),
        ("It is half a million dollars, or a million and a half euros.", "5e5 1.5e6"),
        ("Total: kr 1.850,-", "1850"),
        ("Total: $1,2O0.00", "?"),
        ("合計88,000円、１億2000万円、3.5万元", "88000 1.2e8 35000"),
        ("Prix : 12€50", "12.5"),
        ("Pay Two Hundred Five and 50/100 Dollars", "205.5"),
        ("It costs six cents, or 75p.", "0.06 0.75"),
        ("Pay 1.850 € now.", "1850"),
        ("Pay $1,850 now, at 7,5 %, and 19,99 € later.", "1850 19.99"),
        ("Fuel is €1.659 per litre.", "?"),
        ("Pay $1.850 now.", "?"),
        ("See INV-7731, A4, 2031/118, 061-0075, 12AB34 and part_7.", ""),
        ("Total-500.00 for 10-20 people, at 950/month", "500 10 20 950"),
    ],
)
def test_sizes(text, expected):
    assert values("money", text) == decimals(expected)


@pytest.mark.parametrize(("raised", "expected"), [("410<sup>50", "?"), ("410<sup>00", "410"), ("410.00<sup>12", "410")])
def test_raised_digits_may_be_cents(raised, expected, tmp_path):
    (tmp_path / "price.html").write_text(f"<p>It costs ${raised}</sup>")
    assert values("money", read_document(tmp_path / "price.html"))[:1] == decimals(expected)


TABLE = "| {} | 2031 | 2030 |\n| --- | --- | --- |\n| Sales | 7,410 | (215) |\n| Earnings per share | 1.25 | 12% |\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[
            (f"{note}\n\n{TABLE.format('')}", "2031 2030 7410e3 -215e3 1.25")
            for note in ("(in thousands, except per share data)", "Amounts in EUR thousands", "Angaben in TEUR")
        ],
        *[
            (TABLE.format(corner), "2031 2030 7410e6 -215e6 1.25")
            for corner in ("$m", "in Mio. €", "en millions d'euros", "USD millions", "(in millions)")
        ],
        (f"{TABLE.format('')}\nAmounts in thousands.", "2031 2030 7410e3 -215e3 1.25"),
        ("| Site | Sales (£'000) | Rent |\n| --- | --- | --- |\n| York | 410 | 950 |", "0 410e3 950"),
        ("Bedragen x € 1.000\n\nOmzet: 410\nKosten: 300", "1000 410e3 300e3"),
        ("Sales (in thousands): 410\nRent: 950", "410e3 950"),
        ("(in thousands)\n\nSales: 410\n\nThe rent that we pay for the hall is the same.\n\nRent: 950", "410e3 950"),
        ("It resulted in thousands of letters.\n\nRent: 950", "950"),
        ("Distance (in miles)\n\nYork: 950", "950"),
        ("Umsatz: 3 Mio. €\nMiete: 950", "3e6 950"),
    ],
)
def test_a_heading_scales_the_figures_under_it(text, expected, tmp_path):
    (tmp_path / "accounts.md").write_text(text, encoding="utf-8")
    assert values("money", read_document(tmp_path / "accounts.md")) == decimals(expected)


@pytest.mark.parametrize(
    ("kind", "heading", "stored", "code", "value"),
    [
        ("money", "Sum", 7410000, "#,##0,", 7410000),
        ("money", "Sum", 7410.49, "$#,##0", Decimal("7410.49")),
        ("money", "Sum (in thousands)", 7410400, "#,##0,", 7410400),
        ("money", "Sum (in thousands)", 7410.4, "#,##0", 7410400),
        ("money", "Sum", 0, '0;-0;"-"', 0),
        ("percent", "Rate", 0.0525, "0%", Decimal("5.25")),
        ("date", "Day", date(1931, 4, 3), "dd/mm/yy", date(1931, 4, 3)),
        ("date", "Day", 20310423, "0", date(2031, 4, 23)),
    ],
)
def test_a_cell_has_the_value_that_it_stores(kind, heading, stored, code, value, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Site", heading, "Owner"])
    book.active.append(["York", stored, "Mara"])
    book.active["B2"].number_format = code
    book.save(tmp_path / "sites.xlsx")
    assert values(kind, read_document(tmp_path / "sites.xlsx")) == [value]


APRIL, MARCH = date(2030, 4, 3), date(2030, 3, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Date: 3.4.2030\nPrinted 8/27/2033", APRIL),
        ("Date: 03/04/2030\nPrinted 8/27/2033", None),
        ("Date: 03/04/2030\nPrinted 08/27/2033, 10:12", None),
        ("Date: 03/04/2030\nTotal: £20.00", APRIL),
        ("Date: 03/04/2030\nTotal: $20.00", None),
        ("Date: 03/04/2030\nTotal: $20.00\n9 Elm St, Dayton, OH 45402", MARCH),
        ("Date: 03/04/2030\nTotal: $20.00\n9 Elm St, Hobart TAS 7000", APRIL),
        ("Date: 03/04/2030\nTotal: $20.00\n9 Elm St, Leeds LS1 4AP", None),
        ("Date: 03/04/2030\nDayton, OH 45402\nLeeds LS1 4AP", None),
        ("Date: 03/04/2030\nToronto ON M5V 2T6", None),
        ("Date: 03/04/2030\nPhone +353 1 555 0104", APRIL),
        ("Date: 03/04/2030\nDue: 03/24/2030\nTotal: €20.00", MARCH),
        ("Date (MM/DD/YYYY): 03/04/2030", MARCH),
        ("Fecha de la factura: 03/04/2030", APRIL),
        ("Date: 3.4.2030\nDayton, OH 45402", None),
        ("Born 3 Apr 29. Signed 1 May 2025.", date(1929, 4, 3)),
        ("Born 3 Apr 19. Signed 1 May 2025.", date(2019, 4, 3)),
        ("Sent 3 Apr 34, about yours of 1 May 1934.", date(1934, 4, 3)),
        ("It expires on 3 Apr 61. Signed 1 May 2025.", date(2061, 4, 3)),
        ("A tres de abril de dos mil treinta.", APRIL),
        ("This third day of April, two thousand and thirty.", APRIL),
        ("Date: 03 04 2030\nTotal: £5", APRIL),
        ("Sent 3 Apr 88.", date(1988, 4, 3)),
        *[(f"Date: {day}", APRIL) for day in ("3. APRIL 2030", "3 avr. 2030", "3 de abril del 2030", "3.IV.2030")],
        *[
            (f"Date: {day}", APRIL)
            for day in ("二〇三〇年四月三日", "令和12年4月3日", "２０３０年４月３日", "April 3 , 2030")
        ],
        *[(text, APRIL) for text in ("No. 71/03.04.2030", "Date-2030-04-03", "2030-04-03T10:00:00Z", "3/4/2030, 9 €")],
    ],
)
def test_the_document_settles_a_date(text, expected):
    assert values("date", text)[0] == expected


@pytest.mark.parametrize(
    "text", ["INV/2030/04/03", "PO-2030-04-03", "2030-04-03-007", "INV-20300403", "scan_2030-04-03.pdf", "3 set 20"]
)
def test_no_date_is_cut_out_of_an_identifier(text):
    assert values("date", f"See {text} for more.") == []


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("from the 3rd to the 9th of April 2030", APRIL, date(2030, 4, 9)),
        ("vom 3. bis 9. April 2030", APRIL, date(2030, 4, 9)),
        ("du 3 au 9 avril 2030", APRIL, date(2030, 4, 9)),
        ("3.–9.4.2030", APRIL, date(2030, 4, 9)),
        ("03.04.-31.05.2030", APRIL, date(2030, 5, 31)),
        ("03.04.30-31.05.30", APRIL, date(2030, 5, 31)),
        ("April 3 - January 9, 2031", APRIL, date(2031, 1, 9)),
        ("2030年4月3日～9日", APRIL, date(2030, 4, 9)),
    ],
)
def test_both_ends_of_a_range_are_dates(text, first, last):
    assert values("date", text) == [first, last]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("id", "Order order_no_7 of 3 April 2030 at 10:45, for $20.00 and 1,200.50", ["order_no_7"]),
        ("id", "See **INV/2030/04/0012**, Nr.42, n°5620 and #77-B.", ["INV/2030/04/0012", "42", "5620", "77-B"]),
        ("id", "Number / date: 7731 / 23.04.2030", ["7731"]),
        ("id", "Reference: RF18 5390 0754\nBooking: XKCDQP", ["RF18 5390 0754", "XKCDQP"]),
        ("id", "Nr. RE 2030-0042\nOur VAT no GB 123 4567 89 is new", ["RE 2030-0042", "GB 123 4567 89"]),
        ("id", "Invoice No 4471 PO 7781", ["4471", "7781"]),
        ("id", "INVOICE NO 20300403", ["20300403"]),
        ("currency", "Pay 20,00 €, £3, CHF 4, 5 Swedish kronor, or in Canadian dollars.", "EUR GBP CHF SEK CAD"),
        ("currency", "Total: $20.00\nAll prices are in NZD.", "NZD NZD"),
        ("currency", "Total: $20.00\nToronto ON M5V 2T6", "CAD"),
        ("currency", "Total: $20.00\nDayton, OH 45402", "USD"),
        ("currency", "Total: $20.00", [None]),
        ("currency", "ALL TOP 10 items cost R$ 5,00 or 7 zł", "BRL PLN"),
        ("iban", "IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF", "DE89370400440532013000"),
        ("iban", "Pay gb82 west 1234 5698 7654 32 or NO9386011117947.", "GB82WEST12345698765432 NO9386011117947"),
        ("iban", "IBAN: DE89 3704 0044 0532 0130 01", [None]),
        ("iban", "IBAN: DE89 3704 0044 0532 0130 001", [None]),
        ("iban", "VAT DE123456789, NL810433941B01", []),
        ("duration", "in 30 Tagen, drei Monate, 10 jours ouvrés", ["30 days", "3 months", "10 business days"]),
        ("number", "It is due once, on the tenth, in one go.", [1]),
        ("percent", "It is 2 1/2%, 3¼ % or 10-20%.", [Decimal("2.5"), Decimal("3.25"), 10, 20]),
        ("phone", "See INV-2030-5550104, or TEL-555-010-4477.", "5550104477"),
        ("number", "Il contratto è di due camere.", [2]),
        ("percent", "Change: (5.2)%, then a share (12%) of drei Prozent", [Decimal("-5.2"), 12, 3]),
    ],
)
def test_other_types(kind, text, expected):
    assert values(kind, text) == (expected.split() if isinstance(expected, str) else expected)


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("It runs 3–9 April 2030.", "When does it begin?", [("3–9 April 2030", 3, False)]),
        ("It runs April 3-9, 2030.", "When does it end?", [("April 3-9, 2030", 9, False)]),
        ("It runs 3–9 April 2030.", "When is it?", [("3", 3, True), ("9 April 2030", 9, True)]),
        ("From 3 April 2030 to 9 May 2030.", "When does it expire?", [("9 May 2030", 9, False)]),
        ("On 3 May 2030 and 9 May 2030.", "When does it end?", [("3 May 2030", 3, False), ("9 May 2030", 9, False)]),
    ],
)
def test_the_question_chooses_an_end_of_a_range(text, question, expected):
    [found] = DocumentValues.of(Document(text)).answering(value_type("date"), question)
    assert [(text[each.start : each.end], each.value.day, bool(each.flag)) for each in found] == expected
