"""Values that are hard for the bundled model, though the document is read and parsed as it should be."""

import pytest

from rasor import extract, read_document

ROW_OF_SUMS = """<table><tr><th>Work<th>Net<th>VAT<th>Gross
<tr><td>Roof repair<td>410.00<td>82.00<td>492.00
<tr><td>Gutters<td>150.00<td>30.00<td>180.00
<tr><td>Amount due<td>560.00<td>112.00<td>672.00</table>"""
ORDER = "<p>From: sales@norbeck.example<p>Order 5512<p>Supplier: 똠양물산<p>Quantity: 12"
UNLEARNED = pytest.mark.xfail(strict=True, raises=AssertionError, reason="the model has not learned this")


@pytest.mark.parametrize(
    ("html", "field", "expected"),
    [
        pytest.param(ROW_OF_SUMS, "What is the amount due?", "672.00", marks=UNLEARNED),
        (ORDER, "Who is the supplier?", "똠양물산"),
    ],
    ids=["net against gross, with no type", "a name in letters that the tokenizer lacks"],
)
def test_the_model_finds(html, field, expected, tmp_path):
    (path := tmp_path / "order.html").write_text(html, encoding="utf-8")
    [record] = extract({"value": field}, [read_document(path)])
    assert (record["value"] and record["value"].text) == expected
    assert record["value"].score >= 0.7
