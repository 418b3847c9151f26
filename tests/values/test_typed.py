"""A value that a person typed is read as its document is, and found wherever the document states it."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from rasor import Document
from rasor._data.extracted import read_cells
from rasor._values.document import DocumentValues
from rasor._values.types import value_type


@pytest.mark.parametrize(
    ("kind", "text", "typed", "value"),
    [
        ("money", "It was 19,99 €.", "1,659 €", Decimal("1.659")),
        ("money", "It was $19.99.", "1,659 €", 1659),
        ("money", "It was 1,659 € a litre, so 19,99 €.", "1.659", Decimal("1.659")),
        ("money", "It was $19.99.", "($350.00)", -350),
        ("money", "It was $19.99.", 8.1, Decimal("8.1")),
        ("money", "It was $19.99.", "ask Mara", None),
        ("money", "It was $19.99.", "$5 or $6", None),
        ("date", "Sent 25/03/2030.", "03/04/2030", date(2030, 4, 3)),
        ("date", "Sent on 4 March 2030.", "03/04/2030", date(2030, 3, 4)),
        ("date", "Sent 03/04/2030.", "03/04/2030", None),
        ("date", "Sent 03/04/2030.", datetime(2030, 4, 3), date(2030, 4, 3)),
        ("phone", "Call us.", 5550104477, "5550104477"),
    ],
)
def test_a_typed_value_is_read_as_its_document_is(kind, text, typed, value):
    read = DocumentValues.of(Document(text)).read(value_type(kind), typed)
    assert (read.value, read.flag is None) == (value, value is not None)


@pytest.mark.parametrize(
    ("kind", "text", "typed", "quotes"),
    [
        ("money", "Pay $1,200.00, not $200: one thousand two hundred dollars.", "1200", 2),
        ("money", "Pay $1,200.00.", "200", 0),
        ("date", "On 3 April 2030, or 03/04/2030, not 4 March 2030 or 25/12/2030.", "2030-04-03", 2),
        ("date", "On 03/04/2030.", date(2030, 3, 4), 1),
        ("date", "On 03/04/2030.", "03/04/2030", 1),
        ("date", "On 03/04/2030 and 25/12/2030.", "March 4, 2030", 1),
    ],
)
def test_every_place_that_states_it_is_found(kind, text, typed, quotes):
    assert len(DocumentValues.of(Document(text)).places(value_type(kind), typed)) == quotes


@pytest.mark.parametrize(
    ("kind", "text", "cell", "quote"),
    [
        ("money", "Figures in thousands\n\nSales: 7,410\nCosts: 320", "7410000", "7,410"),
        ("date", "Born 3 Apr 29. Signed 1 May 2025.", "1929-04-03", "3 Apr 29"),
        ("currency", "Total: $20.00\nToronto ON M5V 2T6", "CAD", "$20.00"),
    ],
)
def test_a_checked_cell_is_a_label_where_its_document_states_it(kind, text, cell, quote, tmp_path):
    (path := tmp_path / "a.txt").write_text(text)
    row = {"source": str(path), "checked": "x", "it": cell, "it_question": "What is it?", "it_type": kind}
    [label] = read_cells(row, str(tmp_path / "table.csv"))
    assert [(each.text, each.start) for each in label.references] == [(quote, text.index(quote))]
