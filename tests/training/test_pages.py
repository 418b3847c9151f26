"""Generated pages, and the places of their answers once the pages are read."""

from random import Random

import pytest

from rasor._training.mix.generated.draft import Draft, marked
from rasor._training.mix.generated.pages.blocks import beside
from rasor._training.mix.generated.pages.paper import LANGUAGES, stock
from rasor._training.mix.generated.pages.printing import printed


def read(lines):
    return printed(*Draft(lines).written(Random(0)), Random(0))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_the_same_facts(language):
    def shape(words):
        rare = {kind: labels.count("|") for kind, labels in words["rare"].items()}
        return rare, [list(words[group]) for group in ("words", "facts", "sentences")]

    assert shape(stock(language)) == shape(stock("en"))


def test_an_answer_is_the_marked_one_of_two_equal_values():
    document, marks = read(["Lieferdatum:     03.05.2031", f"Rechnungsdatum:  {marked('date', '03.05.2031')}"])
    [answer] = marks["date"]
    assert answer.text == "03.05.2031"
    assert document.text[: answer.start].strip(": \t").endswith("Rechnungsdatum")


def test_an_address_is_one_answer_unless_other_text_comes_between_its_lines():
    street, town = (marked("buyer_address", line) for line in ("Via Roma 4", "38016 Trento"))
    [whole] = read(["Rossi S.r.l.", street, town])[1]["buyer_address"]
    assert whole.text.split() == ["Via", "Roma", "4", "38016", "Trento"]
    assert read([street, "Scala B", town])[1]["buyer_address"] == []


def test_a_page_keeps_the_structure_that_its_geometry_gave_it():
    document, _ = read(beside(["Numero:", "F-17"], ["Data:", "03/05/2031"]))
    fields = [document.text[block.start : block.end].rstrip(":") for block in document.blocks]
    assert fields == ["Numero", "F-17", "Data", "03/05/2031"]
