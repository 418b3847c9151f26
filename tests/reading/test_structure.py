"""Answers from tables and forms, with the default model."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from document_files import FERRY, filler

from rasor import Document, Index, RasorError, Reader
from rasor._document.views import view_of
from rasor._search.retrieval import retrieve
from rasor._search.store import Entry, Store

TABLE = "# Depots\n\n| Depot | 2031 | 2030 |\n| --- | --- | --- |\n| Lima | 410 | 385 |\n| Perth | 96 | 122 |\n"
YEARS = TABLE, "What was Perth in 2030?"
VANS = TABLE.replace("2031", "Staff").replace("2030", "Vans"), "How many vans does Perth have?"
FORM = "Member number: KT-20417\nPartner:\nNext of kin: Noor Aziz\n"


class IndifferentNetwork:
    """It scores every span alike, where the default model drops some."""

    batch_size = 1

    def run_all(self, batches):
        for inputs in (build() for build in batches):
            [tokens] = inputs["passage_lengths"]
            yield np.zeros((1, tokens, inputs["width"])), np.arange(tokens)[None], np.zeros(1)


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(("table", "question"), [VANS, YEARS], ids=["words", "years"])
def test_a_cell_is_found_by_its_row_and_column(reader, table, question):
    [answer] = reader.answer(question, table, allow_no_answer=True)
    assert (answer.text, answer.start, answer.section) == ("122", table.index("122"), ("Depots",))
    assert answer.sentence == "Perth | 96 | 122"


@pytest.mark.parametrize("text", [TABLE, FORM])
def test_the_candidates_are_exactly_the_spans_within_a_block(reader, text):
    document = Document(text.removeprefix("# Depots\n\n").replace("-20417", ""))
    expected = set()
    for block in document.blocks:
        words = document.text[block.start : block.end].split()
        expected |= {
            " ".join(words[first:last]) for first in range(len(words)) for last in range(first + 1, len(words) + 1)
        }
    indifferent = Reader(replace(reader._scorer.first, network=IndifferentNetwork()), ())
    answers = indifferent.answer("Which one?", document, top_k=999, overlap=True)
    assert {answer.text for answer in answers} == expected
    assert all(document.text[answer.start : answer.end] == answer.text for answer in answers)


def test_a_forms_line_is_quoted_alone_and_a_blank_one_has_no_answer(reader):
    [answer] = reader.answer("What is the member number?", FORM, allow_no_answer=True)
    assert (answer.text, answer.sentence) == ("KT-20417", "Member number: KT-20417")
    assert reader.answer("Who is the partner?", FORM, allow_no_answer=True) == []


def test_a_blank_field_does_not_hide_the_same_field_filled_in_or_a_sentence(reader):
    for text in "Business partner: Omar Diaz", "\nHer partner is Omar Diaz, who lives in Lima.":
        assert reader.answer("Who is the partner?", FORM + text)[0].text == "Omar Diaz"


def test_a_blank_field_between_two_names(reader):
    form = "Member: Ivo Lang\nPartner:\nNext of kin: Noor Aziz"
    assert reader.answer("Who is the partner?", form, allow_no_answer=True) == []


@pytest.mark.parametrize(
    "text", ["Buyer:\nNoor Aziz\n\nSeller:\nIvo Lang", "Buyer:\nName: Noor Aziz\nSeller:\nName: Ivo Lang"]
)
def test_a_label_above_its_value_is_not_blank(reader, text):
    assert reader.answer("Who is the buyer?", text, allow_no_answer=True)[0].text == "Noor Aziz"


def lengthened(table):
    rows = "".join(f"| Shed {number} | {number + 500} | {number + 1500} |\n" for number in range(900))
    return Document(table.replace("| Lima", f"{rows}| Lima"))


def test_a_retrieved_row_still_has_its_headings():
    [found] = retrieve(Store.in_memory([Entry.of(lengthened(VANS[0]))]), VANS[1])
    assert "Vans" not in found.passage.text
    shown = view_of(found.passage).text
    assert shown.startswith("Depots")
    assert "Vans of Perth is 122" in shown


@pytest.mark.parametrize(("table", "question"), [VANS, YEARS], ids=["words", "years"])
def test_a_cell_of_a_long_table(reader, tmp_path, table, question):
    assert Index.build(lengthened(table), tmp_path).ask(question, reader)[0].text == "122"


@pytest.mark.parametrize("paragraphs", [0, 20])
def test_an_answer_carries_its_documents_id_and_metadata(reader, tmp_path, paragraphs):
    documents = [Document(filler(paragraphs), id="a"), Document(FERRY[1], id=7, metadata={"tags": ["sea"]})]
    index = pickle.loads(pickle.dumps(Index.build(iter(documents), tmp_path)))
    for [answer] in (index.ask(FERRY[0], reader), reader.answer(FERRY[0], documents)):
        assert (answer.text, answer.document, answer.id, answer.metadata) == ("Oslo", 1, 7, {"tags": ["sea"]})
        assert answer in {answer}


def test_mistakes_are_named(reader, tmp_path):
    for use, cause in [
        (lambda: Document(b"text"), "not bytes"),
        (lambda: Document("text", metadata="sea"), "not str"),
        (lambda: Index.build(Document("text", id="a", metadata={"tags": {"sea"}}), tmp_path), "document 'a'"),
        (lambda: Index.build([None], tmp_path), "not from NoneType"),
        (lambda: list(reader.answer_many([FERRY, (FERRY[0], float("nan"))])), r"row 1 .* not float"),
        (lambda: list(reader.answer_many([FERRY, FERRY, (" ", FERRY[1])])), r"row 2 .* empty"),
    ]:
        with pytest.raises(RasorError, match=cause):
            use()


def test_a_bar_at_the_edge_of_an_unframed_table_stands_beside_an_empty_cell():
    unframed = " | 2031 | 2030\nRent | 410 | 395\nFuel | 62 | \nWages | 900 | 870"
    framed = "\n".join(f"| {line} |" for line in unframed.splitlines())

    def headings(text):
        cells = (block for block in Document(text).blocks if text[block.start : block.end] in ("410", "395", "62"))
        return [(*cell.row_headings, *cell.column_headings) for cell in cells]

    assert headings(unframed) == headings(framed) == [("Rent", "2031"), ("Rent", "2030"), ("Fuel", "2031")]
