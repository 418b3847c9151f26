"""Documents that each answer a question are not rivals, and an aside never beats its document's own text."""

import json
from dataclasses import replace

import msgspec
import pytest

from rasor import Document, Index, Reader, extract, read_document
from rasor._reading.answers import place_of
from rasor._reading.candidates import all_evidence
from rasor._reading.decision import decide
from rasor._reading.names import PARTY, weighed_by_mention

RENT = "What is the rent?"
TENANTS = ["Ida Voss", "Piet Marlow", "Noor Aziz", "Tom Reed"]
CLAUSE = (
    "The tenant shall keep the rooms clean, and shall report any damage without delay. No animal may be kept without "
    "written consent. Each notice must be given in writing and sent to the address on record. The headings are for "
    "convenience only, and do not change what a clause means. A waiver counts only if it is signed."
)


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def lease(number, rent=None):
    return (
        f"This lease is made between Birch Estates and {TENANTS[number % 4]}. The term is twelve months. "
        f"The monthly rent is ${rent or 900 + 15 * number}, due on the first of each month."
    )


def test_each_lease_keeps_the_score_that_it_has_alone(reader):
    leases = [*map(lease, range(3)), lease(3, rent=900), CLAUSE]
    alone = {number: reader.answer(RENT, text)[0] for number, text in enumerate(leases[:4])}
    answers = reader.answer(RENT, leases, top_k=4, allow_no_answer=True)
    assert {each.document: replace(each, document=0) for each in answers} == alone
    assert [each.score for each in answers] == sorted((each.score for each in answers), reverse=True)
    assert [each.text for each in reader.answer_all(RENT, leases)] == ["$900", "$915", "$930", "$900"]


def test_forty_leases_in_an_index(reader, tmp_path):
    """Their other clause matches the question's word better than the one that answers it."""
    late = f"Late rent is still rent, and rent that is paid is first set against older rent. {CLAUSE}"
    leases = [Document(f"{late}\n\n{lease(number)}", id=number) for number in range(40)]
    with Index.build(leases, tmp_path / "index") as index:
        [best] = index.ask(RENT, reader, allow_no_answer=True)
        every = index.ask(RENT, reader, top_k=40, allow_no_answer=True)
        assert index.ask("Who insures the lift?", reader, allow_no_answer=True) == []
    assert best.score == pytest.approx(reader.answer(RENT, leases[best.id])[0].score, abs=0.15)
    assert {(each.id, each.text) for each in every} == {(number, f"${900 + 15 * number}") for number in range(40)}


def test_a_long_lease_is_found_by_its_tenant_and_read_for_its_rent(reader, tmp_path):
    def long_lease(tenant, rent):
        return "\n\n".join(
            [f"This lease is granted to {tenant}. {CLAUSE}", *[CLAUSE] * 6, f"The rent is ${rent}. {CLAUSE}"]
        )

    leases = [Document(long_lease(tenant, 900 + 15 * number)) for number, tenant in enumerate(TENANTS * 5)]
    with Index.build([*leases, Document(long_lease("Omar Lund", 777))], tmp_path / "index") as index:
        assert index.ask("What is the rent for Omar Lund?", reader, allow_no_answer=True)[0].text == "$777"
        assert index.ask("What is the rent for Edda Quist?", reader, allow_no_answer=True) == []


def test_where_no_document_answers_the_guess_is_the_best_span_of_all(reader):
    question, texts = "Who insures the lift?", [CLAUSE, lease(0), "The lift was serviced in May.", "Blue."]
    [decision] = decide(reader._scorer, [(question, texts)], reader._search(1, None, False))  # as parts of one text
    [guess], [span] = reader.answer(question, texts), decision.best(allow_no_answer=False)
    assert (guess.document, guess.start) == (span.document, span.start)
    assert guess.score == reader.answer(question, texts[guess.document])[0].score < 0.25


def test_a_document_that_answers_only_for_want_of_rivals_comes_after_the_real_answer(reader):
    question, bus = "From where does the ferry leave?", "The bus leaves from Perth."
    ferry = "The shelves are made of oak.\n" * 30 + "\nThe ferry leaves from Oslo.\n\nOnce the ferry left from Lima."
    assert reader.answer(question, [bus, ferry], top_k=2)[0].text == "Oslo"


def test_the_records_of_a_collection_are_not_rivals(reader, tmp_path):
    (tmp_path / "leases.jsonl").write_text("".join(json.dumps({"text": lease(n)}) + "\n" for n in range(4)))
    answers = reader.answer(RENT, read_document(tmp_path / "leases.jsonl"), top_k=4, min_score=0.7)
    assert {each.line for each in answers} == {1, 2, 3, 4}


@pytest.mark.parametrize("number", range(4))
def test_a_question_that_names_a_tenant_is_about_that_lease(reader, number):
    answers = reader.answer(f"What is {TENANTS[number]}'s rent?", list(map(lease, range(4))), top_k=4, min_score=0.25)
    assert [each.document for each in answers] == [number]


@pytest.mark.parametrize("question", ["What is the Invoice Number?", "Which number has the Invoice got?"])
def test_a_label_with_capitals_is_no_name(reader, question):
    invoices = ["Invoice Number: 4417\nTotal: $20", "Bill no: 5120\nTotal: $35"]
    scores = {each.score for each in reader.answer(question, invoices, top_k=9)}
    assert {reader.answer(question, text)[0].score for text in invoices} <= scores


UNLEARNED = pytest.mark.xfail(strict=True, reason="the model has not learned to check whom a text is about")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the rent for Omar Lund?", lease(0)),
        ("How much is Omar Lund's rent?", [lease(0), lease(1)]),
        ("When does Alder Homes collect the rent?", lease(0)),
        pytest.param("What is the rent for Omar Voss?", lease(0), marks=UNLEARNED),
        pytest.param("Who is the tenant?", "Landlord: Ida Voss\nRent: $900 a month", marks=UNLEARNED),
        ("Who is the tenant?", "This lease is granted by the landlord, Ida Voss. The rent is $900 a month."),
    ],
)
def test_a_party_that_is_not_in_the_text_has_no_answer(reader, question, text):
    assert reader.answer(question, text, allow_no_answer=True) == []


@pytest.mark.parametrize(
    "document",
    [
        Document("Mr Lund rents the flat. The rent is $900 a month."),
        Document("O. L. rents the flat. The rent is $900 a month."),
        Document("The rent is $900 a month.", "leases/omar_lund.txt"),
        Document("The rent is $900 a month.", metadata={"tenant": "Omar Lund"}),
    ],
)
def test_any_trace_of_a_party_will_do(document):
    question = "What is the rent for Omar Lund?"
    assert [each.log_prior for each in weighed_by_mention(question, all_evidence([document]))] == [0]


def test_a_field_that_names_a_party_is_filled_only_from_its_documents(reader):
    fields = {"rent": {"question": "What is the rent for Piet Marlow?", "type": "money"}}
    records = extract(fields, [Document(lease(number)) for number in range(3)], reader)
    assert [record["rent"] and record["rent"].value for record in records] == [None, 915, None]


def with_aside(paragraphs, aside, kind="comment"):
    plain = Document("\n\n".join(paragraphs))
    blocks = [
        msgspec.structs.replace(block, aside=kind if plain.text[block.start : block.end] in aside else "")
        for block in plain.blocks
    ]
    return replace(plain, _blocks=tuple(blocks))


OWN, DISPUTE = "The tenant pays $1,200 each month for the flat.", "The rent is $950. That is the rent we agreed."


@pytest.mark.parametrize("paragraphs", [[OWN, DISPUTE], [DISPUTE, OWN], [CLAUSE, DISPUTE, CLAUSE, OWN]])
def test_an_aside_never_beats_the_documents_own_answer(reader, paragraphs):
    assert reader.answer(RENT, "\n\n".join(paragraphs))[0].text == "$950"
    document = with_aside(paragraphs, DISPUTE)
    [record] = extract({"rent": {"question": RENT, "type": "money"}}, document, reader)
    for answer in (record["rent"], *reader.answer(RENT, document), *reader.answer_all(RENT, document)):
        assert (answer.text[:6], answer.aside) == ("$1,200", "")
    assert reader.answer(RENT, document, min_score=0.999) == []


def test_nor_does_one_that_the_skimmer_prefers(reader):
    paragraphs = [*[CLAUSE] * 12, OWN, *[CLAUSE] * 12, *[DISPUTE] * 90]
    assert reader.answer(RENT, with_aside(paragraphs, DISPUTE))[0].text.startswith("$1,200")


def test_nor_does_one_that_a_search_prefers(reader, tmp_path):
    document = with_aside([f"{OWN} {CLAUSE}", *[CLAUSE] * 20, f"{DISPUTE} {'What rent? ' * 30}"], "")
    last = msgspec.structs.replace(document.blocks[-1], aside="comment")
    with Index.build(replace(document, _blocks=(*document.blocks[:-1], last)), tmp_path / "index") as index:
        assert index.ask(RENT, reader)[0].text.startswith("$1,200")


@pytest.mark.parametrize("kind", ["comment", "quoted mail"])
def test_an_aside_that_holds_the_only_answer_gives_it_and_says_so(reader, kind):
    document = with_aside([CLAUSE, DISPUTE], DISPUTE, kind)
    [record] = extract({"rent": {"question": RENT, "type": "money"}}, document, reader)
    for answer in (record["rent"], *reader.answer(RENT, document, allow_no_answer=True)):
        assert (answer.text, answer.aside) == ("$950", kind)
        assert kind in place_of(answer)


@pytest.mark.parametrize(
    ("question", "parties"),
    [
        ("Wie hoch ist die Miete für Omar Lund?", ["Omar Lund"]),
        ("Quel est le loyer de Omar Lund ?", ["Omar Lund"]),
        ("¿Cuál es la renta de Omar Lund?", ["Omar Lund"]),
        ("Quanto è l'affitto per Omar Lund?", ["Omar Lund"]),
        ("Wat is de huur van Omar Lund?", ["Omar Lund"]),
        ("Qual é a renda de Omar Lund?", ["Omar Lund"]),
        ("Who won the von Neumann Prize?", []),
    ],
)
def test_a_party_is_found_in_each_language(question, parties):
    assert PARTY.findall(question) == parties
