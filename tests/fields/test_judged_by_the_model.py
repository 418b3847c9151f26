"""Yes or no, categories and clauses, with the bundled models."""

import pytest
from document_files import column, write_pdf

from rasor import Document, Reader, extract

ENDING = """3. Termination
3.1 Either party may terminate this agreement on sixty days' notice.
3.2 The Client may terminate it at once if the Supplier:
(a) becomes insolvent; or
(b) misses three deadlines."""
AGREEMENT = f"""SERVICES AGREEMENT

1. Services. The Supplier shall clean the Client's offices every weekday.

2. Term. This agreement runs for one year, and does not renew automatically.

{ENDING}

4. Liability. The Supplier's total liability shall not exceed the fees paid in one year.

5. Insurance. The Supplier shall insure its vans.

6. Law. The laws of Ohio govern this agreement."""


def test_the_ready_contract_fields_use_all_three_kinds():
    [record] = extract("contract", Document(AGREEMENT))
    assert [record[name].value for name in ("renews", "capped", "kind")] == [False, True, "services agreement"]
    assert (record["termination"].text, record["liability"].text[:12]) == (ENDING, "4. Liability")


def test_a_clause_is_found_by_other_words_and_none_is_made_up():
    questions = {"ending": "How can the agreement be ended?", "pets": "What are the rules on pets?"}
    [record] = extract(
        {name: {"question": each, "type": "clause"} for name, each in questions.items()}, Document(AGREEMENT)
    )
    assert (record["ending"].text, record["pets"]) == (ENDING, None)


def test_many_gives_every_such_clause():
    text = f"{AGREEMENT}\n\n7. Further Insurance. The Supplier shall also insure its staff against accidents."
    [record] = extract(
        {"own": {"question": "What insurance is required?", "type": "clause", "many": True}}, Document(text)
    )
    assert [each.text[:2] for each in record["own"]] == ["5.", "7."]


def test_a_clause_has_boxes_on_each_of_its_pages(tmp_path):
    first = column("1. Fees. The fee is $90 a day.", "2. Termination. Either party may terminate this agreement by")
    second = column("giving notice in writing.", "3. Law. The laws of Ohio apply.")
    write_pdf(tmp_path / "a.pdf", first, second)
    [record] = extract({"own": {"question": "Quote the termination clause.", "type": "clause"}}, tmp_path / "a.pdf")
    assert record["own"].text.startswith("2. Termination")
    assert record["own"].text.endswith("in writing.")
    assert {box.page for box in record["own"].boxes} == {1, 2}


@pytest.mark.parametrize(("boxes", "verdict"), [("[X] Yes [ ] No", True), ("[ ] Yes [X] No", False)])
def test_a_box_with_the_questions_own_label_decides_in_a_long_text(boxes, verdict):
    fields = {"own": {"question": "Is the office furnished?", "type": "yes_no"}}
    [record] = extract(fields, Document(f"{AGREEMENT}\n\nFurnished: {boxes}"))
    assert (record["own"].value, record["own"].text) == (verdict, f"Furnished: {boxes}")


@pytest.mark.parametrize(
    ("question", "verdict"),
    [("Is parking included?", True), ("Is breakfast included?", False), ("Is there a late fee?", None)],
)
def test_a_box_decides(question, verdict):
    form = "Booking form\n\nGuest: Omar Lund\n\n☒ Parking included\n☐ Breakfast included"
    answers = Reader.load().answer(question, form, allow_no_answer=True)
    assert [each.value for each in answers] == ([] if verdict is None else [verdict])
