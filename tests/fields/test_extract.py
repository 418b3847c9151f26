"""`extract`, with the bundled model."""

import itertools
import pickle
from datetime import date
from decimal import Decimal

import pytest
from document_files import column, write_docx, write_pdf, write_text

from rasor import Document, RasorError, RasorWarning, Reader, extract
from rasor._runtime.tokens import SubwordSplitter

INVOICE = """INVOICE

Invoice number: INV-20417
Invoice date: 14 March 2030
Due date: 03/04/2030
Status: Overdue
Payment terms: thirty (30) days
VAT rate: 20%
Quantity: 12
Subtotal: $1,000.00
Total: $1,200.00
Email: billing@example.org
Phone: +44 20 7946 0958
Website: www.example.org
"""
TYPED = {
    "issued": ({"question": "What is the invoice date?", "type": "date"}, date(2030, 3, 14)),
    "due": ({"question": "What is the due date?", "type": "date", "date_order": "dmy"}, date(2030, 4, 3)),
    "total": ({"question": "What is the total?", "type": "money"}, Decimal(1200)),
    "quantity": ({"question": "What is the quantity?", "type": "number"}, 12),
    "vat": ({"question": "What is the VAT rate?", "type": "percent"}, 20),
    "terms": ({"question": "What are the payment terms?", "type": "duration"}, "30 days"),
    "email": ({"question": "What is the email address?", "type": "email"}, "billing@example.org"),
    "phone": ({"question": "What is the phone number?", "type": "phone"}, "+442079460958"),
    "site": ({"question": "What is the website?", "type": "URL"}, "www.example.org"),
    "status": ({"question": "What is the status?", "choices": ["paid", "overdue"]}, "overdue"),
    "number": ({"question": "What is the invoice number?", "pattern": r"INV-\d+"}, "INV-20417"),
    "plain": ("What is the invoice number?", None),
}
RENT = {"rent": {"question": "What is the rent?", "type": "money"}}


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def test_every_type_gives_its_value_and_quotes_the_text(reader):
    [record] = extract({name: field for name, (field, _) in TYPED.items()}, Document(INVOICE, id=7), reader)
    assert {name: answer.value for name, answer in record.items()} == {name: each[1] for name, each in TYPED.items()}
    assert all(INVOICE[answer.start : answer.end] == answer.text for answer in record.values())
    assert (record.id, record.error, pickle.loads(pickle.dumps(record))) == (7, None, record)


def test_two_readings_keep_their_text_and_are_flagged(reader):
    [record] = extract({"due": {"question": "What is the due date?", "type": "date"}}, [Document(INVOICE)], reader)
    assert (record["due"].text, record["due"].value) == ("03/04/2030", None)
    assert "day and the month" in record["due"].flag


def test_an_absent_field_stays_empty_though_the_text_has_a_value_of_its_type(reader):
    fields = RENT | {"born": {"question": "When was the tenant born?", "type": "date"}}
    [record] = extract(fields, [Document("The ferry was launched on 4 March 1990. A ticket costs $12.")], reader)
    assert dict(record) == {"rent": None, "born": None}


def test_a_field_with_no_type_is_what_answer_gives(reader):
    questions = ["What is the total?", "What is the status?", "Who founded Rome?"]
    [record] = extract({question: question for question in questions}, [Document(INVOICE)], reader)
    alone = [reader.answer(question, INVOICE, allow_no_answer=True) for question in questions]
    assert list(record.values()) == [found[0] if found else None for found in alone]


def test_min_score_of_a_field_comes_before_that_of_the_call(reader):
    fields = {"a": "What is the total?", "b": {"question": "What is the total?", "min_score": 0}}
    [record] = extract(fields, [Document(INVOICE)], reader, min_score=1)
    assert (record["a"], record["b"].text) == (None, "$1,200.00")


def test_a_document_that_fails_has_a_record_and_the_rest_go_on(reader, tmp_path):
    write_pdf(tmp_path / "a.pdf", column("The rent is 900 euros."))
    (tmp_path / "b.docx").write_bytes(b"PK damaged")
    write_docx(tmp_path / "c.docx", "The rent is $1,850 a month.")
    records = list(extract(RENT, [tmp_path, tmp_path / "gone.txt", Document("The rent is £70.")], reader))
    assert [each["rent"] and each["rent"].value for each in records] == [900, None, 1850, None, 70]
    assert [bool(each.error) for each in records] == [False, True, False, True, False]
    assert (records[0].source, records[0]["rent"].page) == (str(tmp_path / "a.pdf"), 1)


def test_a_fault_in_a_library_is_one_documents_error(reader, tmp_path, monkeypatch):
    monkeypatch.setattr("rasor._fields.opening.read_file", lambda file: 1 / 0)
    first, second = extract(RENT, [write_text(tmp_path / "a.txt", "Hi."), Document("The rent is £70.")], reader)
    assert "ZeroDivisionError" in first.error
    assert second["rent"].value == 70


def test_a_blank_document_is_named_in_a_warning(reader):
    with pytest.warns(RasorWarning, match="no text"):
        [record] = extract(RENT, [Document(" ")], reader)
    assert (record["rent"], len(record.warnings)) == (None, 1)


def test_it_is_lazy(reader):
    numbers = itertools.count(1)
    records = extract(RENT, (Document(f"The rent is ${number}.") for number in numbers), reader)
    assert next(records)["rent"].value == 1
    assert next(numbers) < 20


def test_a_document_is_tokenised_once(reader, monkeypatch):
    split, texts = SubwordSplitter.split, []
    monkeypatch.setattr(SubwordSplitter, "split", lambda self, text: texts.append(text) or split(self, text))
    list(extract({name: field for name, (field, _) in TYPED.items()}, [Document(INVOICE)], reader))
    assert sum("INV-20417" in text for text in texts) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_fields_from_a_toml_file(reader, tmp_path, encoding):
    (tmp_path / "f.toml").write_bytes(
        '\r\n[rent]\r\nQuestion = "What is the rent?"\r\ntype = "Money"\r\n'.encode(encoding)
    )
    [record] = extract(tmp_path / "f.toml", [Document("The rent is £70.")], reader)
    assert record["rent"].value == 70


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "0 fields"),
        (["What?"], "dict or the path"),
        ({"a": 3}, "field a: it is int"),
        ({"a": " "}, "question is empty"),
        ({"": "What?"}, "field's name"),
        ({"a": {"type": "date"}}, "question"),
        ({"a": {"question": "What?", "tpye": "date"}}, "tpye"),
        ({"a": {"question": "What?", "type": "colour"}}, "no type 'colour'"),
        ({"a": {"question": "What?", "type": "choice"}}, "needs the key choices"),
        ({"a": {"question": "What?", "type": "money", "date_order": "dmy"}}, "date_order does not go"),
        ({"a": {"question": "What?", "pattern": "("}}, "not a regular expression"),
        ("missing.toml", "there is no file missing.toml"),
    ],
)
def test_mistaken_fields_are_refused_before_any_reading(fields, cause):
    with pytest.raises(RasorError, match=cause):
        extract(fields, [])


@pytest.mark.parametrize(
    ("line", "total"), [("Total:- 410.00", 410), ("**Total:**– 410.00", 410), ("Total:-410.00", -410)]
)
def test_a_dash_that_ends_a_label_is_no_minus(reader, line, total):
    fields = {"total": {"question": "What is the total?", "type": "money"}}
    [record] = extract(fields, Document(f"Bill 7\nTax: 10.00\n{line}\n"), reader)
    assert record["total"].value == total


@pytest.mark.parametrize(
    "consignee",
    ["Brenner GmbH", "Quay Depot"],
)
def test_addresses_that_are_typed_side_by_side_stay_apart(reader, consignee):
    rows = [("Bill to:", "Ship to:"), ("Orla Foods Ltd", consignee), ("4 Mill Lane", "9 Dock Road")]
    document = Document("Invoice 12\n\n" + "\n".join(f"{left:28}{right}" for left, right in rows))
    assert [block.column_headings for block in document.blocks[-4:]] == [("Bill to",), ("Ship to",)] * 2
    [record] = extract({"bill": "Who is it billed to?", "ship": "Who is it shipped to?"}, document, reader)
    assert (record["bill"].text, record["ship"].text) == ("Orla Foods Ltd", consignee)
