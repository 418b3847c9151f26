"""The reasons for which a cell needs a look."""

from email.message import EmailMessage

import pytest
from pdf_files import read, text

from rasor import Document, RasorWarning, extract

RENT = {"rent": {"question": "What is the rent?", "type": "money"}}


def test_a_sure_cell_has_none_and_a_weak_one_its_score():
    sure, weak = extract(RENT, [Document("The rent is $900."), Document("A ticket costs $12.")], min_score=0)
    assert (sure.check, weak.check) == ({}, {"rent": "low score"})


def test_an_answer_from_quoted_mail(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ann@example.org", "Re: flat"
    mail.set_content("Thank you, I will think about it.\n\nOn 3 May 2031, Tom wrote:\n> The rent is $900 a month.\n")
    (tmp_path / "a.eml").write_bytes(bytes(mail))
    [record] = extract(RENT, tmp_path)
    assert (record["rent"].value, "quoted mail" in record.check["rent"]) == (900, True)


def test_only_letters_that_depend_on_a_guessed_encoding(tmp_path):
    (tmp_path / "a.txt").write_bytes("The tenant is Иван Петров. The rent is $900.".encode("cp1251"))
    fields = RENT | {"tenant": {"question": "Who is the tenant?", "min_score": 0}}
    [guessed], [named] = extract(fields, tmp_path), extract(fields, tmp_path, encoding="cp1251")
    assert ("encoding" in guessed.check["tenant"], "rent" in guessed.check) == (True, False)
    assert "encoding" not in named.check.get("tenant", "")


def test_every_cell_of_a_language_that_the_model_does_not_read_until_examples_teach_it():
    def lease(number):
        terms = f"Mieszkanie leży w podwórzu i jest wynajmowane bez mebli.\nCzynsz: {number},00 €\nKaucja: 90,00 €"
        return Document(terms, id=number)

    fields = RENT | {"pets": "Which pets are allowed?"}
    with pytest.warns(RasorWarning):
        [record] = extract(fields, [lease(700)])
    assert all("language (pl)" in record.check[name] for name in fields)
    examples = [{"source": lease(number), "rent": number} for number in range(801, 807)]
    [record] = extract(fields, [lease(700)], examples=examples)
    assert (record["rent"].value, list(record.check)) == (700, ["pets"])


def test_a_part_of_what_is_printed_at_the_label_that_the_question_names():
    page = read(text("Contact: Oda Brill or else anyone at the front desk", 50, 150) + text("Kiln: North", 50, 200))
    [record] = extract({"contact": "Who is the contact?", "kiln": "What is the kiln?"}, [page])
    assert "desk" not in record["contact"].text and record["kiln"].text == "North"
    assert ("only a part" in record.check["contact"], "only a part" in record.check.get("kiln", "")) == (True, False)


def test_an_empty_cell_unless_the_reader_is_sure_that_there_is_no_value():
    missed, absent = extract(RENT, [Document("The rent is $900."), Document("The garden faces south.")], min_score=1)
    assert (missed["rent"], missed.check) == (None, {"rent": "the document may have a value"})
    assert (absent["rent"], absent.check) == (None, {})
